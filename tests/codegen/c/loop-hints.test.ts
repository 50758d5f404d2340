import { expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { compile, findGcc } from "../../support/c.js";

const gcc = findGcc();

const SOURCE = `#define BLOCK 16
void update(int n, float *a, float *restrict sum) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < BLOCK; j++) a[i * n + j] -= sum[j], sum[j] *= 0.5f;
}
int main(void) {}
`;

test.skipIf(!gcc)("gcc vectorizes a short vector loop, and does not write it out first", async () => {
  const options = { force: true, runtime: "none", target: "x86-64-v2", tiling: false, registerTiling: false } as const;
  const { code } = await optimize({ source: SOURCE, options });
  const withoutOriginal = code.replace("for (int i = 0", "__builtin_trap(); $&");
  const { warnings } = await compile(gcc!, withoutOriginal, ["-O3", "-fopt-info-optimized"]);
  const line = code.split("\n").findIndex((text) => /^\s*lw_rolled_simd$/.test(text));
  expect(line).toBeGreaterThan(0);
  expect(warnings).toMatch(/loop vectorized/);
  expect(warnings).not.toMatch(/loop with 1[56] iterations completely unrolled/);
});

import { describe, expect, test } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compilers, runEverywhere } from "../../../codegen/c/fixture.js";
import { compileAndRun } from "../../../support/c.js";

interface Written {
  name: string;
  parameters: (string | { name: string; value?: string })[];
  arrays: { name: string; temporary?: boolean }[];
}

const SOURCE = `#include <math.h>
void first(int n, int max, double a[][9], double *restrict b, float gain, short *restrict level) {
  for (int i = n - 1; i >= 0; i -= 2) {
    double sum = 0;
    for (int j = 0; j < (i < 9 ? i : 9); j++) sum += fabs(a[i][j] - 1) * gain + (i - 7) / 2 % 3;
    b[i * max + 1] = sum > 2 ? sum : -(float)sum;
    level[i] += level[i] * 3u >> 1;
    if (b[i * max] > 1) a[i][(level[i] & 7)] /= 3;
  }
}
void second(int n, int *restrict c) { for (int i = 1; i < n; i++) c[i] = c[i - 1] ^ i; }
`;

async function written(): Promise<{ text: string; scops: Written[] }> {
  const { code } = await optimize({ source: SOURCE, options: { emit: "scop" } });
  return { text: code, scops: (JSON.parse(code) as { scops: Written[] }).scops };
}

test("several regions are one document, with constant extents as numbers and names that isl accepts", async () => {
  const { text, scops } = await written();
  expect(scops.map(({ name }) => name)).toEqual(["first", "second"]);
  expect(scops[0]!.parameters.filter((entry) => typeof entry === "string" || !entry.value)).toEqual(["n", "max_"]);
  expect(text).toContain('"extents": [null, "9"]');
});

describe.skipIf(compilers.length === 0)("compiled", () => {
  test("a region that is written and read back computes what its source does", async () => {
    const { text, scops } = await written();
    const { code } = await optimize({ source: text, options: { force: true } });
    const values = new Map(Object.entries({ n: "20", max_: "3", gain: "0.3f", a: "x.a", b: "x.b", level: "x.level" }));
    const { parameters, arrays } = scops[0]!;
    const formals = [
      ...parameters.filter((entry) => typeof entry === "string" || !entry.value),
      ...arrays.filter(({ temporary }) => !temporary),
    ];
    const actuals = formals.map((formal) => values.get(typeof formal === "string" ? formal : formal.name));
    const main = `int printf(const char *, ...);
int main(void) {
  static struct { double a[20][9], b[64]; short level[20]; } x, y, start;
  for (int i = 0; i < 180; i++) x.a[i / 9][i % 9] = i % 13 / 7.0, x.b[i % 64] = i % 5, x.level[i % 20] = (short)(i * 190);
  start = y = x;
  first(${actuals.join(", ")});
  source_first(20, 3, y.a, y.b, 0.3f, y.level);
  printf("%d %d", !__builtin_memcmp(&x, &y, sizeof x), !__builtin_memcmp(&x, &start, sizeof x));
  return 0;
}`;
    expect(await runEverywhere(code + SOURCE.replaceAll("void ", "void source_") + main, [["-O1"]])).toBe("1 0");
  });
});

test.skipIf(compilers.length === 0).each(["const", "pure"])("a call of a %s function reads back", async (purity) => {
  const source = `__attribute__((${purity})) double min(double, int);
    void f(int n, double *restrict a) { for (int i = 0; i < n; i++) a[i] = min(a[i], i); }`;
  const { code: text } = await optimize({ source, options: { emit: "scop" } });
  const { code, report } = await optimize({ source: text, options: { force: true } });
  expect(report.regions[0]!.parallel).toBe(purity === "const");
  const main = `double min(double x, int i) { return x + 10 * i; }
    int main(void) { double a[] = {1, 2, 3}; f(3, a); __builtin_printf("%g %g", a[0], a[2]); }`;
  expect(await compileAndRun(compilers[0]!, code + main)).toBe("1 23");
});

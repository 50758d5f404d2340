import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compile, findClang, outputOf } from "../support/c.js";

const clang = findClang();

const SOURCE = `#include <stdio.h>
static float a[600][600], c[600][600];
__attribute__((noinline)) static int fetch(void) { return puts("fetched"); }
__attribute__((noinline)) void scaled(int scales) {
  float gain;
  int width, height;
  if (scales) gain = fetch(), width = fetch();
  height = 600;
  for (int i = 0; i < height; i++)
    for (int j = 0; j < 600; j++) {
      c[i][j] = scales ? a[j][i] * gain : a[j][i] + 1;
      if (scales && j < width) c[i][j] = 0;
    }
}
int main(int count, char **arguments) {
  a[5][5] = arguments != 0;
  scaled(count - 1);
  printf("%g\\n", c[5][5]);
}`;

test.skipIf(!clang)("a variable that has a value only where the source reads it loses no path", async () => {
  const { code, report } = await optimize({ source: SOURCE, options: { target: "x86-64-v2" } });
  expect(report.regions).toMatchObject([{ status: "optimized" }]);
  expect(code).not.toContain('"+m"(height)');
  const { program, warnings } = await compile(clang!, code, ["-O2", "-Wall", "-Wextra"]);
  expect(await outputOf(program)).toBe("2\n");
  expect(warnings).toBe("");
});

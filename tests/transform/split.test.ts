import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compileAndRun, findGcc } from "../support/c.js";

const gcc = findGcc();

test.skipIf(!gcc)("the long part after a fixed pivot starts on a whole cache line", async () => {
  const source = `#include <stdio.h>
static int originals;
void first(int n, float *a) { for (int i = 0 /* counted */; i < n; i++) a[i] += a[0]; }
void later(int n, float *a) { for (int i = 0 /* counted */; i < n; i++) a[i] += a[20]; }
int main(void) {
  for (int n = 21; n < 40; n++) {
    float a[40];
    int at = 0;
    do a[at] = 1 + at % 7; while (++at < 40);
    first(n - 20, a), later(n, a);
    do printf("%a %d\\n", a[--at], originals); while (at);
  }
}
`;
  const options = { target: "x86-64-v2", runtime: "none", force: true } as const;
  const { code } = await optimize({ source, options });
  expect([code.includes("long i = 16;"), code.includes("long i = 32;")]).toEqual([true, true]);
  const counting = code.replaceAll("/* counted */", "* originals++");
  expect(await compileAndRun(gcc!, counting, ["-O1"])).toBe(await compileAndRun(gcc!, source, ["-O1"]));
});

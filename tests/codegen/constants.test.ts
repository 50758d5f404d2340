/** Unrolling, inlining and outlining change which values a compiler sees as constants. That must not show. */
import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compileAndRun, findClang, findGcc, run } from "../support/c.js";

const [gcc, clang] = [findGcc(), findClang()];

async function optimized(source: string): Promise<string> {
  const { code, report } = await optimize({ source, options: { force: true, target: "x86-64-v2" } });
  const kernels = report.regions.filter((region) => region.function !== "main");
  expect(new Set(kernels.map(({ status }) => status))).toEqual(new Set(["optimized"]));
  return code;
}

test.skipIf(!gcc)("a call of libm is folded in the output just where it is in the source", async () => {
  const source = `#include <math.h>
#include <stdio.h>
void invariant(int h, int w, float *restrict out, const float *restrict x) {
  const float gain = 0.21f;
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) out[i * w + j] = x[i * w + j] * tanhf(gain) * log10f(gain * 23) * sinhf(gain * 7);
}
void window(int h, int w, float *restrict out, const float *restrict x) {
  for (int i = 2; i < h - 2; i++)
    for (int j = 2; j < w - 2; j++) {
      float sum = 0;
      for (int u = -2; u <= 2; u++)
        for (int v = -2; v <= 2; v++) sum += x[(i + u) * w + j + v] * tanhf(u * 0.77f + v * 0.21f);
      out[i * w + j] = sum;
    }
}
void power(int h, int w, float *restrict out, const float *restrict x) {
  const float order = 2;
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++) out[i * w + j] = powf(x[i * w + j], order);
}
int main(void) {
  static float x[9 * 21], first[9 * 21], second[9 * 21], third[9 * 21];
  for (int i = 0; i < 9 * 21 && printf(" "); i++) x[i] = 1.0f / (1 + i % 13);
  invariant(9, 21, first, x);
  window(9, 21, second, x);
  x[0] = 0x1.001p+0f;
  power(9, 21, third, x);
  for (int i = 0; i < 9 * 21; i++) printf("%a %a %a\\n", first[i], second[i], third[i]);
}`;
  const flags = ["-O1", "-fopenmp"];
  expect(await compileAndRun(gcc!, await optimized(source), flags)).toBe(await compileAndRun(gcc!, source, flags));
});

test.skipIf(!gcc || !clang)("constants and comparisons in the place of variables draw no warning", async () => {
  const code = await optimized(`
static int share(int v, int parts) { return parts ? v / parts : v; }
static float scaled(float v, int top) { return v / top; }
void inlined(int n, float *out, const int *x) {
  for (int i = 0; i < n; i++) out[i] = share(x[i], 0) + scaled(x[i], 2147483647);
}
void shifted(int n, int m, unsigned *out, const unsigned char *x) {
  for (int i = 0; i < n; i++)
    for (int j = 2; j < m - 2; j++) {
      unsigned bits = 0;
      for (int v = -2; v <= 2; v++) bits |= x[i * m + j + v] > x[i * m + j] ? 1u << (v * 9 + 15) : 0;
      out[i * m + j] = bits;
    }
}
void forwarded(int n, int *out, const int *x) {
  for (int i = 0; i < n; i++) {
    int less = x[i] < 3, more = x[i] > 7;
    out[i] = ~less + (more < 2);
  }
}`);
  for (const compiler of [gcc!, clang!]) {
    const flags = ["-Wall", "-Wextra", "-fsyntax-only", "-x", "c", "-"];
    expect(await run(compiler, flags, { input: code }), compiler).toMatchObject({ status: 0, stderr: "" });
  }
});

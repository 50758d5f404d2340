import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../src/index.js";
import { compileAndRun, findGcc, SANITIZERS } from "../support/c.js";
import { each } from "./square-kernel.js";

const gcc = findGcc(SANITIZERS);
const target = "x86-64-v3";

/** Only the source keeps this comment, so a counter in its place tells how often the original loops run. */
const first = (counter: string, to: string) => each(counter, "0 /* counted */", to);
const cells = first("m", "M") + each("y", "0", "H") + each("x", "0", "W");
const taps = each("c", "0", "C") + each("i", "0", "K") + each("j", "0", "K");
const weight = "w[((m * C + c) * K + i) * K + j]";
const inside = "y + i - P >= 0 && y + i - P < H && x + j - P >= 0 && x + j - P < W";
const pixel = "in[(c * H + y + i - P) * W + x + j - P]";
const summed = (loops: string, update: string) => `{ float s = 1; ${loops} ${update}; out[(m * H + y) * W + x] = s; }`;

/** Each shape is M, C, H, W, K and P. */
async function check(body: string, shapes: number[][], options: Options) {
  const source = `#include <stdio.h>
#include <stdlib.h>
static int originals;
static int clamp(int at, int size) { return at < 0 ? 0 : at >= size ? size - 1 : at; }
void kernel(int M, int C, int H, int W, int K, int P, const float *in, const float *w, float *out) {
${body}
}
static float *filled(int count) {
  float *cells = malloc(sizeof(float) * count);
  for (int at = 0; at < count; at++) cells[at] = 1.0f / (1 + at % 89) - 0.1f;
  return cells;
}
int main(void) {
  static const int shapes[][6] = {${shapes.map((shape) => `{${shape.join()}}`).join()}};
  for (int at = 0; at < ${shapes.length}; at++) {
    const int *s = shapes[at], count = s[0] * s[2] * s[3];
    float *in = filled(s[1] * s[2] * s[3]), *w = filled(s[0] * s[1] * s[4] * s[4]), *out = filled(count);
    kernel(s[0], s[1], s[2], s[3], s[4], s[5], in, w, out);
    unsigned hash = clamp(0, 1);
    for (int byte = 0; byte < 4 * count; byte++) hash = hash * 31 + ((unsigned char *)out)[byte];
    printf("%u %d\\n", hash, originals);
  }
}
`;
  const { code, report } = await optimize({ source, options: { target, ...options } });
  const counting = code.replace("/* counted */", "* originals++");
  expect(counting).not.toBe(code);
  const [expected, actual] = await Promise.all([
    compileAndRun(gcc!, source, ["-O1"]),
    compileAndRun(gcc!, counting, ["-O1", "-fopenmp", ...SANITIZERS]),
  ]);
  expect(actual).toBe(expected);
  return report.regions.find((region) => region.function === "kernel")!.transformations.join("; ");
}

const SHAPES = [
  [7, 35, 4, 37, 3, 1],
  [13, 2, 9, 18, 5, 2],
  [6, 3, 2, 3, 5, 4],
  [1, 1, 1, 1, 1, 0],
];

describe.skipIf(!gcc).concurrent("the new loops run, and give the same bits", () => {
  test.each([
    {
      name: "a padded convolution is a packed product between its borders",
      body: cells + summed(taps, `if (${inside}) s += ${pixel} * ${weight}`),
      says: /borders of loop x run apart.* 6 x 16 cells, .* over c, i and j; w and in are packed.* 8 x 1 cells/,
    },
    {
      name: "a convolution that adds zeros outside loses its tests in the interior",
      body: cells + summed(taps, `s += (${inside} ? ${pixel} : 0) * ${weight}`),
      says: /borders of the window run apart.* w and in are packed/,
    },
    {
      name: "a filter that clamps its subscripts runs in vectors",
      body: `${first("y", "H")}${each("x", "0", "W")}{ float s = 0; ${each("i", "0", "K")}${each("j", "0", "K")}
        s += in[clamp(y + i - P, H) * W + clamp(x + j - P, W)] * w[i * K + j]; out[y * W + x] = s; }`,
      says: /borders of the window run apart.* x is a vector loop/,
    },
    {
      name: "a sum into every second cell gets a register tile",
      body: `${first("m", "M")}${each("x", "0", "H")}${each("c", "0", "C")} out[m * W + 2 * x] += w[m * C + c] * in[c * W + x];`,
      says: /register tile of 6 x 16 .* packed/,
    },
  ])("$name", async ({ body, says }) => {
    expect(await check(body, SHAPES, { force: true })).toMatch(says);
  });

  test("a product with one short loop still leaves the source", async () => {
    const body = `${first("m", "M")}${each("x", "0", "W")}{ float s = 0; ${each("c", "0", "C")} s += w[m * C + c] * in[x * C + c]; out[m * W + x] = s; }`;
    const shapes = [1, 3, 4, 10].flatMap((short) => [
      [short, 600, 1, 603, 1, 0],
      [603, 800, 1, short, 1, 0],
    ]);
    expect(await check(body, shapes, {})).toMatch(/where M is at most \d, another version runs/);
  });
});

test("a product of any shape takes under 600 lines after its support code", async () => {
  const source = `void product(int M, int N, int K, const float *a, const float *b, float *c) {
  ${each("i", "0", "M")}${each("j", "0", "N")}{ float s = 0; ${each("k", "0", "K")} s += a[i * K + k] * b[j * K + k]; c[i * N + j] = s; }
}`;
  const { code, report } = await optimize({ source, options: { target } });
  expect(report.regions[0]!.status).toBe("optimized");
  expect(code.slice(code.indexOf("#define lw_outlined")).split("\n").length).toBeLessThan(600);
});

test("a loop that only reads ahead of its stores is not traded for scalar tiles", async () => {
  const source =
    "void f(int n, double *v) { for (int t = n; t > 0; t--) for (int i = 0; i < t; i++) v[i] = 0.4 * v[i + 1] + 0.6 * v[i]; }";
  const { report } = await optimize({ source, options: { target, runtime: "none" } });
  expect(report.regions[0]!.status).toBe("unchanged");
});

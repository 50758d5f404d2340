import { describe, expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { readSource } from "../../src/pipeline/model.js";
import { optimizeRegion } from "../../src/pipeline/region.js";
import { openRequest } from "../../src/pipeline/request.js";
import { compile, findGcc, outputOf } from "../support/c.js";
import { announcingNests, splitAnnouncements } from "../support/fallback.js";
import { MACHINE } from "../support/machine.js";

const gcc = findGcc();

async function nestsOf(source: string) {
  const job = openRequest({ source, machine: MACHINE });
  return { job, regions: (await readSource(job)).regions };
}

/** `f(n, m, a, b, c)`, and for pairs of sizes which loops run on one thread. */
type Case = [kind: string, nest: string, runs: [n: number, m: number, loops: "new" | "source"][]];

const CASES: Case[] = [
  [
    "an interchange that would make a few channels the inner loop",
    "for (int k = 0; k < m; k++) for (int i = 0; i < n; i++) a[i * m + k] = a[i * m + k] * 0.5f + b[k];",
    [
      [50000, 2, "source"],
      [20000, 6, "source"],
      [4000, 64, "new"],
    ],
  ],
  [
    "a gather whose taps would be the long loop",
    "for (int j = 0; j < m; j++) for (int i = 0; i < n; i++) a[i + j] += b[i] * c[j];",
    [
      [20000, 16, "source"],
      [16, 20000, "new"],
    ],
  ],
  [
    "recurrences in many rows that lie a power of two apart",
    `for (int i = 0; i < n; i++) for (int j = 1; j < m; j++)
      a[i * m + j] = 0.9f * a[i * m + j - 1] + b[i * m + j] * c[i * m + j];`,
    [
      [400, 1024, "source"],
      [400, 1000, "new"],
    ],
  ],
];

describe.skipIf(!gcc)("the guard admits only the sizes at which the plan wins", () => {
  test.each(CASES)("%s", async (_, nest, runs) => {
    const source = `#include <stdio.h>
void f(int n, int m, float *a, const float *b, const float *c) {
  ${nest}
}
static float a[500000], b[500000], c[500000];
static void run(int n, int m) {
  double sum = 0;
  for (int i = 0; i < 500000; i++) a[i] = i % 7, b[i] = i % 5, c[i] = i % 3;
  f(n, m, a, b, c);
  for (int i = 0; i < 500000; i++) sum += a[i] * (i % 11);
  printf("%a;", sum);
}
int main(void) { ${runs.map(([n, m]) => `run(${n}, ${m});`).join(" ")} }
`;
    const { code } = await optimize({ source, machine: MACHINE });
    const { span } = (await nestsOf(source)).regions[0]!;
    const [original, output] = await Promise.all(
      [source, announcingNests(code, source, [span])].map(async (text) =>
        outputOf((await compile(gcc!, text, ["-O1", "-march=native", "-fopenmp"])).program, 1),
      ),
    );
    expect(splitAnnouncements(output!).printed).toBe(original);
    const ran = output!.split(";").map((part) => (part.includes("@nest") ? "source" : "new"));
    expect(ran.slice(0, -1)).toEqual(runs.map(([, , loops]) => loops));
  });
});

async function reportOf(source: string) {
  return (await optimize({ source, options: { target: "x86-64-v4", threads: 2 } })).report.regions[0]!;
}

test("a small table stays in its cache, and is not tiled", async () => {
  const { status } = await reportOf(`float a[256][256], b[256][256];
    void f(void) { for (int i = 1; i < 256; i++) for (int j = 1; j < 256; j++) a[i][j] = a[i - 1][j - 1] + b[i][j]; }`);
  expect(status).toBe("unchanged");
});

test("products of 16-bit rows are paired, since a register tile would be slower than the compiler's loop", async () => {
  const { transformations } = await reportOf(`void f(int n, int m, int p, const short *a, const short *b, int *c) {
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {
      int s = 0;
      for (int k = 0; k < p; k++) s += a[i * p + k] * b[j * p + k];
      c[i * m + j] = s; } }`);
  expect(transformations.join()).toMatch(/paired for pmaddwd/);
  expect(transformations.join()).not.toMatch(/register tile/);
});

test("a clamped value with clamped subscripts is computed once", async () => {
  const source = `static inline int sat(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }
    void f(int n, const int *a, int *b) {
      for (int i = 0; i < n; i++) for (int c = 0; c < 3; c++) b[3 * i + c] = sat(77 * a[3 * (i > 0 ? i - 1 : 0) + c]); }`;
  const { code } = await optimize({ source, machine: MACHINE, options: { force: true } });
  expect(code.match(/77 \* a_/g)).toHaveLength(1);
});

test.each([
  ["size", "for (int i = 0; i < 100; i++) a[i] += b[i];"],
  ["memory", "for (int i = 0; i < n; i++) a[i] += b[i];"],
  ["chain", "for (int i = 1; i < n; i++) a[i] = b[i] / a[i - 1];"],
  ["vectors", "for (int i = 0; i < n; i++) a[i] = 1 / (1 + 1 / (2 + 1 / (3 + 1 / (4 + 1 / b[i]))));"],
  ["scalars", "for (int i = 0; i < n; i++) a[i] = expf(b[i]);"],
])("the estimate names the source's limit: %s", async (limit, loop) => {
  const { job, regions } = await nestsOf(`#include <math.h>\nvoid f(int n, float *a, const float *b) { ${loop} }`);
  const { estimate } = await optimizeRegion(regions[0]!.scop!, job);
  expect(estimate!.limit).toBe(limit);
  expect(estimate!.speedup).toBeGreaterThanOrEqual(1);
});

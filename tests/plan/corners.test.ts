import { expect, test } from "vitest";
import { holds } from "../../bench/model/choice.js";
import { readSource } from "../../src/pipeline/model.js";
import { optimizeRegion } from "../../src/pipeline/region.js";
import { openRequest } from "../../src/pipeline/request.js";

type Sizes = [n: number, m: number, p?: number];

/** Each size that is turned away made the new loops slower than the source, and each admitted one faster. */
interface Case {
  readonly kind: string;
  readonly type?: string;
  readonly nest: string;
  readonly admitted?: readonly Sizes[];
  readonly turnedAway: readonly Sizes[];
}

const CASES: Case[] = [
  {
    kind: "a register tile over a band that is narrower than the tile",
    nest: "for (int j = 0; j < m; j++) for (int i = 0; i < n; i++) c[i + j] += a[i] * b[j];",
    admitted: [[16, 200000]],
    turnedAway: [[200000, 16]],
  },
  {
    kind: "a transposition in tiles, unless the rows that it walks down collide",
    nest: "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) c[j * n + i] = a[i * m + j];",
    admitted: [[1024, 1024]],
    turnedAway: [[2000, 1500]],
  },
  {
    kind: "sums across more rows than the first cache's ways or the prefetchers hold",
    nest: `for (int i = 0; i < n; i++) {
      double s = 0;
      for (int j = 0; j < m; j++) s += a[i * m + j] * b[i * m + j];
      c[i] = s; }`,
    type: "double",
    admitted: [[64, 500]],
    turnedAway: [
      [64, 512],
      [2000, 1500],
    ],
  },
  {
    kind: "packing for each of many small products",
    nest: `for (int t = 0; t < n; t++) for (int i = 0; i < m; i++) for (int j = 0; j < m; j++) {
      double s = 0;
      for (int k = 0; k < m; k++) s += a[(t * m + i) * m + k] * b[(t * m + k) * m + j];
      c[(t * m + i) * m + j] = s; }`,
    type: "double",
    admitted: [[100, 20]],
    turnedAway: [[1000, 8]],
  },
  {
    kind: "a packed product with two short loops",
    nest: `for (int k = 0; k < p; k++) for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)
      c[i * m + j] += a[k * n + i] * b[k * m + j];`,
    admitted: [[2000, 16, 16]],
    turnedAway: [[8000, 8, 8]],
  },
  {
    kind: "a register tile in a pyramid of a few strips",
    nest: `for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) {
        for (int k = 0; k < j; k++) c[i * n + j] -= c[i * n + k] * c[k * n + j];
        c[i * n + j] /= c[j * n + j]; }
      for (int j = i; j < n; j++) for (int k = 0; k < i; k++) c[i * n + j] -= c[i * n + k] * c[k * n + j]; }`,
    type: "double",
    admitted: [[400, 0]],
    turnedAway: [[40, 0]],
  },
  {
    kind: "vectors of gathered bytes for the sake of a division by a constant",
    nest: `for (int i = 0; i < n; i++) {
      unsigned alpha = a[i * m + 3];
      if (alpha == 0) continue;
      for (int k = 0; k < 3; k++) c[i * m + k] = (a[i * m + k] * alpha + c[i * m + k] * (255 - alpha) + 127) / 255;
      c[i * m + 3] = 255; }`,
    type: "unsigned char",
    turnedAway: [[1000000, 4]],
  },
  {
    kind: "a search for the position in each short row",
    nest: `for (int i = 0; i < n; i++) {
      int at = 0;
      float most = a[i * m];
      for (int j = 1; j < m; j++) if (a[i * m + j] > most) most = a[i * m + j], at = j;
      c[i] = at; }`,
    admitted: [[300, 1000]],
    turnedAway: [[40000, 100]],
  },
  {
    kind: "an interchange that saves no traffic where short rows share their lines",
    nest: `for (int k = 0; k < p; k++) for (int y = 0; y < n; y++) for (int x = 0; x < m; x++)
      c[(k * n + y) * m + x] = a[(y * m + x) * p + k] / 255.f;`,
    turnedAway: [[1080, 1920, 3]],
  },
  {
    kind: "a choice that the compiler puts under a mask itself",
    nest: "for (int i = 0; i < n; i++) c[i] = a[i] > 1 ? a[i] : 0.1f * a[i];",
    turnedAway: [[70000, 0]],
  },
  {
    kind: "a row that is looked up outside the inner loop",
    nest: "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) c[i * m + j] = a[row[i] * m + j] + b[i * m + j];",
    turnedAway: [[2000, 64]],
  },
  {
    kind: "terms in vectors behind a test of gathered cells",
    nest: `double sum = 0;
      for (int i = 0; i < n; i++) for (int j = i + 1; j < n; j++) {
        double r = 0;
        for (int d = 0; d < 3; d++) r += (x[i][d] - x[j][d]) * (x[i][d] - x[j][d]);
        if (r < 0.05) sum += 1 / (r * r * r); }
      *c = sum;`,
    type: "double",
    turnedAway: [[500, 0]],
  },
];

test.each(CASES)("on one thread, the source runs in place of $kind", async (own) => {
  const { type = "float", nest, admitted = [], turnedAway } = own;
  const arrays = `const ${type} *a, const ${type} *b, ${type} *c, const int *row, const double x[n][3]`;
  const source = `void f(int n, int m, int p, ${arrays}) { ${nest} }`;
  const job = openRequest({ source, options: { target: "x86-64-v4", runtime: "none" } });
  const { program, estimate } = await optimizeRegion((await readSource(job)).regions[0]!.scop!, job);
  const runs = ([n, m, p = 0]: Sizes): boolean =>
    program !== undefined && holds(program.worthwhile, new Map(Object.entries({ n, m, p })));
  expect(estimate).toBeDefined();
  expect([...admitted, ...turnedAway].filter(runs)).toEqual(admitted);
});

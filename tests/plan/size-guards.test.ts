import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compile, findGcc, outputOf } from "../support/c.js";
import { MACHINE } from "../support/machine.js";

const gcc = findGcc();

/** Its rows fit the first cache, so tiles gain nothing but threads. */
const SOURCE = `#include <stdio.h>
#include <stdlib.h>
static double a[1500], b[1500];
int original;
#define NOTED (original = 1)
void smooth(int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 1499; i++) b[i] = 0.25 * (a[i - 1] + a[i + 1]);
    for (int i = 1; i < 1499; i++) a[i] = 0.25 * (b[i - 1] + b[i + 1]);
  }
}
int main(void) {
  for (int steps = 100; steps <= 10000; steps *= 100) original = 0, smooth(steps), printf("%d", original);
}
`;

test.skipIf(!gcc)("a plan that gains by threads alone runs only where it gets them", async () => {
  const { code, report } = await optimize({ source: SOURCE, machine: MACHINE });
  expect(report.regions[0]!.guards).toContain("there is more than one thread");
  const noted = code.replace("for (int t = 0; t < steps", "NOTED; $&");
  const { program } = await compile(gcc!, noted, ["-O1", "-fopenmp"]);
  expect([await outputOf(program, 1), await outputOf(program, 2)]).toEqual(["11", "10"]);
});

test("a plan that gains by threads alone takes one row at a time", async () => {
  const source = `void f(int n, int m, const double *mean, const double *spread, const double x[n][m], double z[n][m]) {
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) z[i][j] = (x[i][j] - mean[j]) / spread[j]; }`;
  const [region] = (await optimize({ source, machine: MACHINE })).report.regions;
  expect(region!.parallel).toBe(true);
  expect(region!.transformations!.join()).not.toContain("together");
});

test("threads that cut rows into narrow strips must be many, and two are enough for whole rows", async () => {
  const guardsOf = async (row: string, cores: number) => {
    const source = `void f(int w, int h, unsigned char a[h][w], const unsigned char b[h][w]) {
      for (int y = 1; y < h; y++) for (int x = 0; x < w; x++) a[y][x] += ${row}[y - 1][x]; }`;
    const { report } = await optimize({ source, machine: { ...MACHINE, cores } });
    return report.regions[0]!.guards?.filter((guard) => guard.includes("thread"));
  };
  expect(await guardsOf("b", 2)).toEqual(["there is more than one thread"]);
  expect(await guardsOf("a", 2)).toEqual([]);
  expect(await guardsOf("a", 16)).toEqual([expect.stringMatching(/at least ([5-9]|1\d) threads/)]);
});

/** The numbers that the sizes are compared with, in ascending order. */
async function thresholdsOf(source: string, runtime?: "none") {
  const { code } = await optimize({ source, machine: MACHINE, options: { runtime } });
  return [...new Set(code.match(/(?<=>= )\d+\.0\b/g))].map(Number).sort((a, b) => a - b);
}

test("where the source starts threads anyway, ours start from less work", async () => {
  const columns = (pragma: string) => `void f(int n, float *restrict a, const float *b) {\n${pragma}
    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[j * n + i] += b[j * n + i]; }`;
  const [plain, threaded] = await Promise.all(
    [columns(""), columns("#pragma omp parallel for")].map((one) => thresholdsOf(one)),
  );
  expect(threaded!.at(-1)).toBeLessThan(plain!.at(-1)! / 4);
});

test("one sweep with clamped subscripts is rewritten, and its long statement needs fewer cells", async () => {
  const source = `void f(int n, int m, float *restrict a, const float *b, const float *w) {
    for (int y = 0; y < n; y++) for (int x = 0; x < m; x++)
      a[y * m + x] = w[0] * b[y * m + (x == 0 ? x : x - 1)] + w[1] * b[y * m + (x == m - 1 ? x : x + 1)] + w[2] * b[y * m + x]
        + w[3] * b[(y == 0 ? y : y - 1) * m + x] + w[4] * b[(y == n - 1 ? y : y + 1) * m + x]; }`;
  expect(await thresholdsOf(source, "none")).toEqual([27_000]);
});

test("a nest whose sizes are macros runs its new loops at those sizes, and roots count as more work", async () => {
  const rows = (count: string, term: string) => `#include <math.h>\n#define ROWS 48
    void f(int n, float *restrict y, const float a[][64], const float *x) {
      for (int j = 0; j < 64; j++) for (int i = 0; i < ${count}; i++) y[64 * i + j] += ${term}; }`;
  const leastRows = async (count: string, term: string) => (await thresholdsOf(rows(count, term), "none")).at(-1)!;
  expect(await leastRows("ROWS", "a[i][j] * x[j]")).toBe(24);
  const plain = await leastRows("n", "a[i][j] * x[j]");
  expect(plain).toBeGreaterThan(48);
  expect(await leastRows("n", "a[i][j] / sqrtf(x[j])")).toBeLessThan(plain / 3);
});

test.skipIf(!gcc)("sums across a few rows run although the search after them is too short for vectors", async () => {
  const source = `#include <stdio.h>
float x[64], rows[20 * 64];
int original;
int nearest(int n, int m, const float *x, const float *rows) {
  float least = 1e30f;
  int best = -1;
  for (int c = 0; c < n; c++) {
    float sum = 0;
    for (int d = 0; d < m; d++) sum += (x[d] - rows[c * m + d]) * (x[d] - rows[c * m + d]);
    if (sum < least) least = sum, best = c;
  }
  return best;
}
int main(void) {
  for (volatile int at = 0; at < 20 * 64; at++) rows[at] = at / 64 % 6 - 4;
  printf("%d", nearest(20, 64, x, rows));
  printf(" %d", original);
}
`;
  const { code, report } = await optimize({ source, machine: MACHINE, options: { runtime: "none" } });
  expect(report.regions[0]!.transformations).toContain("a search finds its winning iteration in vectors");
  const noted = code.replace("for (int c = 0; c < n", "original = 1; $&");
  expect(await outputOf((await compile(gcc!, noted, ["-O1"])).program)).toBe("4 0");
});

test("a plan that gains only in its search needs that to be long", async () => {
  const source = `#include <stdlib.h>
  void f(int rows, int reach, int pitch, const unsigned char *a, const unsigned char *b, int *shift) {
    for (int r = 0; r < rows; r++) {
      int least = 1 << 30, at = 0;
      for (int d = 0; d < reach; d++) {
        int cost = 0;
        for (int y = 0; y < 16; y++)
          for (int x = 0; x < 16; x++) cost += abs(a[(16 * r + y) * pitch + x] - b[(16 * r + y) * pitch + x + d]);
        if (cost < least) least = cost, at = d;
      }
      shift[r] = at;
    } }`;
  const { code } = await optimize({ source, machine: MACHINE });
  expect([code.includes("a search finds"), /reach_ >= 48/.test(code)]).toEqual([true, true]);
});

import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../src/index.js";
import { compile, findGcc, outputOf } from "../support/c.js";

const gcc = findGcc();
const MIB = 2 ** 20;
const THREADS = 2;

/** Only the source keeps the comment, so a counter in its place tells whether the original loops ran. */
const FIRST = "0 /* counted */";

interface Nest {
  /** Over the sizes n, m and d, and the arrays a, b and c of doubles. */
  readonly body: string;
  /** The cells of a, b and c, all of which the nest touches. */
  readonly cells: string;
  readonly setUp?: string;
  readonly options?: Options;
}

function programOf({ body, cells, setUp = "" }: Nest, shapes: number[][]): string {
  return `#include <stdio.h>
#include <stdlib.h>
static int originals;
static size_t taken;
void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) { return taken += bytes, __real_malloc(bytes); }
void kernel(int n, int m, int d, double *a, double *b, double *c) {
${body}
}
int main(void) {
  static const int shapes[][3] = {${shapes.map((shape) => `{${shape.join()}}`).join()}};
  for (const int *shape = shapes[0]; shape < shapes[0] + ${3 * shapes.length}; shape += 3) {
    const size_t n = shape[0], m = shape[1], d = shape[2], cells[] = {${cells}}, all = cells[0] + cells[1] + cells[2];
    unsigned long long hash = 0, bits;
    double *a = calloc(all, 8);
    size_t at = 0;
    do a[at] = 1.0 / (1 + at % 89) - 0.1; while (++at < all);
    ${setUp}
    taken = originals = 0;
    kernel(n, m, d, a, a + cells[0], a + cells[0] + cells[1]);
    do __builtin_memcpy(&bits, a + --at, 8), hash = hash * 31 + bits + (hash >> 40); while (at);
    printf("%llu %d %zu %zu\\n", hash, originals, taken, 8 * all);
    free(a);
  }
}
`;
}

/** Checks the bits and the bound at each shape, and tells which loops ran and what they allocated. */
async function runsOf(nest: Nest, shapes: number[][]) {
  const source = programOf(nest, shapes);
  const options = { target: "x86-64-v3", threads: THREADS, ...nest.options };
  const { code } = await optimize({ source, options });
  const counting = code.replace("/* counted */", "* originals++");
  expect(counting).not.toBe(code);
  const linesOf = async (text: string, flags: string[]) => {
    const { program } = await compile(gcc!, text, ["-O1", "-Wl,--wrap=malloc", ...flags]);
    return (await outputOf(program, THREADS))
      .trim()
      .split("\n")
      .map((line) => line.split(" "));
  };
  const [expected, actual] = await Promise.all([linesOf(source, []), linesOf(counting, ["-fopenmp"])]);
  expect(actual.map(([hash]) => hash)).toEqual(expected.map(([hash]) => hash));
  return actual.map((line) => {
    const [, originals, scratch, touched] = line.map(Number) as [number, number, number, number];
    expect(scratch).toBeLessThan(16 * MIB * THREADS + touched / 2);
    return { loops: originals > 0 ? "original" : "new", scratch, touched };
  });
}

test("temporaries take 8 KiB of the stack at most, however many there are", async () => {
  const rows = [0, 1, 2, 3, 4, 5, 6, 7];
  const source = `void kernel(int n, const double *a, double *b) {
#pragma loopwright parallel
    for (int i = 0; i < n; i++) {
      ${rows.map((at) => `double row${at}[256]; for (int j = 0; j < 256; j++) row${at}[j] = a[i + j] * ${at};`).join("\n")}
      for (int j = 0; j < 256; j++) b[i] += ${rows.map((at) => `row${at}[255 - j]`).join(" * ")};
    }
  }`;
  const { code } = await optimize({ source, options: { target: "x86-64-v3" } });
  const cells = [...code.matchAll(/double row\d\w+\[(\d+)\]/g)].map(([, size]) => Number(size));
  expect(cells.length).toBeGreaterThan(0);
  expect(8 * cells.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(8192);
  expect(code).toMatch(/row7\w*_bytes|row0\w*_bytes/);
});

describe.skipIf(!gcc).concurrent("scratch memory", () => {
  test("strips get narrower as a temporary's rows get longer, until the original loops run", async () => {
    const body = `for (int i = ${FIRST}; i < n; i++)
      for (int j = 0; j < m; j++) {
        double dot = 0;
        for (int k = 0; k < d; k++) dot += a[i * d + k] * b[j * d + k];
        c[0] += dot * dot * dot;
      }`;
    const runs = await runsOf({ body, cells: "n * d, m * d, 1" }, [
      [400, 500, 16],
      [50, 20_000, 8],
      [13, 200_000, 8],
      [6, 1_000_000, 8],
    ]);
    expect(runs.map(({ loops }) => loops)).toEqual(["new", "new", "new", "original"]);
  });

  test("a strip's buffer is only as large as the work pays for, and short sums get none", async () => {
    const body = `for (int i = ${FIRST}; i < n; i++)
      for (int j = 0; j < m; j++) {
        double distance = 0;
        for (int k = 0; k < d; k++) distance += (a[i * d + k] - b[j * d + k]) * (a[i * d + k] - b[j * d + k]);
        c[0] = 0.5 * c[0] + distance;
      }`;
    const [short, light, heavy, half] = await runsOf({ body, cells: "n * d, m * d, 1" }, [
      [400, 2000, 2],
      [50, 2000, 16],
      [400, 2000, 64],
      [50, 1000, 16],
    ]);
    expect([light!.loops, heavy!.loops, half!.loops]).toEqual(["new", "new", "new"]);
    expect(short!.scratch).toBeLessThan(light!.scratch);
    expect(light!.scratch).toBeLessThan(heavy!.scratch);
    expect((light!.scratch - half!.scratch) / (8 * 1000)).toBeLessThan(32);
  });

  test("the factors of a dense elimination are kept for one strip of pivots", async () => {
    const body = `for (int k = ${FIRST}; k < n; k++)
      for (int i = k + 1; i < n; i++) {
        double factor = a[i * n + k] / a[k * n + k];
        for (int j = k + 1; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
        b[i] -= factor * b[k];
      }`;
    const setUp = "at = 0; do a[at] += n; while ((at += n + 1) < n * n); at = all;";
    const [small, large] = await runsOf({ body, cells: "n * n, n, 0", setUp }, [
      [450, 0, 0],
      [900, 0, 0],
    ]);
    expect([small!.loops, large!.loops]).toEqual(["new", "new"]);
    // Four times the cells, but only twice the rows.
    expect(large!.scratch - small!.scratch).toBeLessThan((large!.touched - small!.touched) / 5);
  });

  test("the factors of a banded elimination take no more as the band gets longer", async () => {
    const body = `double (*band)[m + 1] = (double (*)[m + 1])a;
    for (int k = ${FIRST}; k < n; k++)
      for (int i = 1; i <= m && k + i < n; i++) {
        double factor = band[k][i] / band[k][0];
        for (int j = i; j <= m; j++) band[k + i][j - i] -= factor * band[k][j];
      }`;
    const setUp = "at = 0; do a[at] += 4 * m; while ((at += m + 1) < all); at = all;";
    const [short, long] = await runsOf({ body, cells: "n * (m + 1), 0, 0", setUp, options: { force: true } }, [
      [3000, 20, 0],
      [30_000, 20, 0],
    ]);
    expect([short!.loops, long!.loops]).toEqual(["new", "new"]);
    expect(long!.scratch).toBe(short!.scratch);
  });

  test("a directed nest whose temporary would outgrow its arrays runs as written", async () => {
    const body = `#pragma clang loop distribute(enable)
    for (int i = ${FIRST}; i < n; i++) {
      double row[4096];
      for (int j = 0; j < 4096; j++) row[j] = a[i] * b[j];
      for (int j = 0; j < 4096; j++) c[i] += row[4095 - j];
    }`;
    const runs = await runsOf({ body, cells: "n, 4096, n" }, [
      [100, 0, 0],
      [2000, 0, 0],
    ]);
    expect(runs.map(({ loops }) => loops)).toEqual(["new", "original"]);
  });

  test("the panels of successive products take turns in one buffer", async () => {
    const product = (at: number) => `for (int i = ${at === 0 ? FIRST : 0}; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) ${"abc"[at % 3]}[i * n + j] += ${"bca"[at % 3]}[i * n + k] * ${"cab"[at % 3]}[k * n + j];`;
    const scratchOf = async (count: number) => {
      const body = ["#pragma scop", ...Array.from({ length: count }, (_, at) => product(at)), "#pragma endscop"];
      const [run] = await runsOf({ body: body.join("\n"), cells: "n * n, n * n, n * n" }, [[120, 0, 0]]);
      expect(run!.loops).toBe("new");
      return run!.scratch;
    };
    expect(await scratchOf(3)).toBeLessThan(1.5 * (await scratchOf(1)));
  });

  test("a window that is too large to pack leaves the work to the original loops", async () => {
    const body = `for (int f = ${FIRST}; f < n; f++)
      for (int x = 0; x < m; x++)
        for (int ch = 0; ch < 16; ch++)
          for (int t = 0; t < d; t++) c[f * m + x] += a[(f * 16 + ch) * d + t] * b[ch * (2 * m + d) + 2 * x + t];`;
    const runs = await runsOf({ body, cells: "n * 16 * d, 16 * (2 * m + d), n * m" }, [
      [32, 300, 5],
      [8, 32, 20_000],
    ]);
    expect(runs.map(({ loops }) => loops)).toEqual(["new", "original"]);
  });
});

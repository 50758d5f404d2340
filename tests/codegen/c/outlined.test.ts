import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../../src/index.js";
import { compile, compileAndRun, findClang, outputOf } from "../../support/c.js";
import { gcc, gccWithLibomp, LIBRARIES, QUIET_BUILD } from "./threads.js";

const clang = findClang();

const LAYOUTS = String.raw`#include <math.h>
#include <stdio.h>
#ifndef CHANNELS
#define CHANNELS 3
#endif
#ifndef WIDTH
#define WIDTH 40
#endif
#ifndef TOTAL
#define TOTAL int
#endif
int fallbacks;
static TOTAL total;
static double gain;
static double grid[40][WIDTH], taps[9] = {1, 2, 3, 4, 5}, cells[2000], *table[40];
#pragma pack(push, 1)
struct odd { char tag; double x; };
struct message { char tag; int sum, words[40]; };
#pragma pack(pop)
struct image { int rows; double *data; long sum; };

static void fields(int n) {
  static struct { char tag; float x; double v[3]; } p[40];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++) p[i].v[j] = sqrt(grid[i][j]) + p[i].x;
  printf("%a\n", p[n - 1].v[2] + p[1].v[0]);
}
static void variable(int n, int m, double a[n][m], double **rows) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) rows[i][j] += gain * a[i][j];
}
inline void filter(int n, int m, double *out, double (*in)[CHANNELS], const double *w) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++) out[i] += in[i][k] * w[k];
}
extern void filter(int, int, double *, double (*)[CHANNELS], const double *);
static int sums(struct image *image, int n) {
  register int count = 0;
  int i, j = -1;
  for (i = 1; i < n; i += 3)
    for (j = 0; j < n; j++) count += image->data[i * n + j] > 9, image->sum += j;
  return count + 1000 * i + j;
}
static void packed(int n, struct odd *p) {
  for (int i = 0; i < n; i++) p[i].x = p[i].x * 2 + i;
}
static void unaligned(int n, struct message *m) {
  for (int i = 0; i < n; i++) m->words[i] += i, m->sum += i;
}
static void seldom(int n, const struct image *absent, double *out) {
  for (int i = 0; i < n; i++) out[i] = out[i] < 0 ? absent->rows : i, total += i;
}
int main(void) {
  static struct odd odd[40];
  static struct message message __attribute__((aligned(4)));
  struct image image = {0, cells, 0};
  gain = 0.3;
  for (int at = 0; at < 2000; at++) cells[at] = at % 17, grid[at % 40][at / 50] = at, table[at % 40] = grid[39 - at % 40];
  fields(40), variable(37, 29, (double (*)[29])cells, table), filter(30, 3, grid[1], (double (*)[CHANNELS])cells, taps);
  printf("%d\n", sums(&image, 41));
  for (int at = 0; at < 1600; at++) printf("%a\n", grid[at / 40][at % 40]);
  if (fallbacks) return 1;
  printf("%ld %d\n", image.sum, sums(0, 0));
  packed(40, odd), printf("%a\n", odd[39].x);
  unaligned(40, &message), seldom(40, 0, cells), printf("%d %d %ld\\n", message.words[39], message.sum, (long)total);
  return 0;
}
`;

/** The output, in which the original loops of the kernels count their runs. */
async function optimized(source: string, options: Options) {
  const { code, report } = await optimize({ source, path: "a.c", options });
  const regions = report.regions.filter((region) => region.function !== "main" && region.status === "optimized");
  const texts = regions.map(({ start, end }) => source.slice(start, end));
  return { regions, code: texts.reduce((all, text) => all.replace(text, () => `fallbacks++;\n${text}`), code) };
}

describe.skipIf(!gcc || !clang)("outlined code", () => {
  const builds = [
    ["gomp", gcc, []],
    ["kmp", gccWithLibomp, ["-DCHANNELS=5", "-DWIDTH=43"]],
    ["thrd", clang, ["-DCHANNELS=4"]],
    ["openmp", clang, ["-DWIDTH=41", "-DTOTAL=long"]],
  ] as const;
  for (const [runtime, compiler, defines] of builds) {
    test.skipIf(!compiler)(`reaches every layout under ${runtime}, also with other -D flags`, async () => {
      const { code, regions } = await optimized(LAYOUTS, { runtime, force: true });
      const threaded = regions.filter(({ parallel }) => parallel).map((region) => region.function);
      expect(threaded).toEqual(
        expect.arrayContaining(["fields", "variable", "filter", "sums", "packed", "unaligned", "seldom"]),
      );
      const checks = ["-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"];
      const { program } = await compile(compiler!, code, [
        ...QUIET_BUILD,
        "-O1",
        ...checks,
        ...defines,
        LIBRARIES[runtime],
      ]);
      expect(await outputOf(program)).toBe(await compileAndRun(compiler!, LAYOUTS, [...defines]));
    });
  }
});

describe("the new loops", () => {
  const product = (head: string) => `${head} multiply(int n, int m, double (*a)[n], const double *b, double *c) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < m; k++) c[i * n + j] += a[i][k] * b[k * n + j];
  }\n`;
  async function functionOf(source: string, options: Options = {}) {
    const { code } = await optimize({ source, path: "a.c", options });
    return code.slice(code.indexOf(" multiply(int"));
  }

  test("leave the user's function, where only the original loops remain", async () => {
    const text = await functionOf(product("void"));
    expect(text.match(/\bfor \(/g)).toHaveLength(3);
    expect(text).not.toMatch(/lw_(apart|allocate|fp_control)/);
    expect(text).toMatch(/lw_multiply_guarded_\w+\(/);
  });

  test("stay in a function that chooses its instruction set", async () => {
    const attribute = '__attribute__((target("avx2")))';
    const sources = [product(`${attribute} void`), product(`#define WIDE ${attribute}\nWIDE void`)];
    for (const source of sources)
      expect(await functionOf(source, { force: true, runtime: "openmp" })).toContain("omp parallel");
  });
});

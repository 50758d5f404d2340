import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { compile, compileAndRun, findGcc } from "../../support/c.js";

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "latin1");
const gcc = findGcc();

async function optimized(text: string, path = "product.c") {
  const { code, report } = await optimize({
    source: Buffer.from(text, "latin1"),
    path,
    files: { "check.h": read("tests/cases/check.h") },
    options: { force: true, target: "x86-64-v2" },
  });
  return { code: Buffer.from(code).toString("latin1"), regions: report.regions };
}

const CLEAN = `/* NOTE */
void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) // NOTE
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] /* NOTE */ * b[k][j];
}
`;

test.each<[string, (text: string) => string]>([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte-order mark", (text) => `\xef\xbb\xbf${text}`],
  ["comments in UTF-8", (text) => text.replaceAll("NOTE", "gr\xc3\xb6\xc3\x9fe \xe2\x80\xa6 \xf0\x9f\x98\x80")],
  ["comments in Latin-1", (text) => text.replaceAll("NOTE", "gr\xf6\xdfe \x85 \xa0 \xff")],
  ["no last newline", (text) => text.slice(0, -1)],
])(
  "a file with %s gives the clean file's output, saved in the same way",
  async (_, save) => {
    const [clean, saved] = [await optimized(CLEAN), await optimized(save(CLEAN))];
    expect(saved.regions).toMatchObject([{ status: "optimized", line: 3 }]);
    expect(saved.code).toBe(save(clean.code));
  },
  60_000,
);

test("a matrix product takes under 330 lines for each version, and its support code without the thread pool under 260", async () => {
  const { code } = await optimize({
    source: read("examples/matmul.c"),
    options: { target: "x86-64-v4", dispatch: "none" },
  });
  expect(code).toContain("loopwright:");
  const start = code.indexOf("#define lw_outlined");
  const support = code.slice(0, start).replace(/^#ifndef lw_(payoff|fp_mode)_defined[^]*lw_thrd_unload/m, "");
  expect(code.slice(start).split("\n").length).toBeLessThan(330);
  expect(support.split("\n").length).toBeLessThan(260);
}, 60_000);

describe.skipIf(!gcc)("compiled", () => {
  test("line marks name the file, whatever its name holds", async () => {
    const path = 'a "b"\\??/\xe9.c';
    const { code } = await optimized(`${CLEAN}int puts(const char *);\nint main(void) { puts(__FILE__); }\n`, path);
    expect(await compileAndRun(gcc!, code, ["-O0", "-trigraphs"])).toBe(`${path}\n`);
  }, 60_000);

  test("an inlined function whose arguments settle a comparison draws no warning", async () => {
    const { code, regions } = await optimized(`static int pick(int p, int q) { return p <= q ? p : q + 1; }
void f(int n, int *restrict a, int *b) { for (int i = 0; i < n; i++) a[i] = pick(b[i], b[i]); }
int main(void) { return 0; }`);
    expect(regions).toMatchObject([{ status: "optimized" }]);
    expect((await compile(gcc!, code, ["-Wall", "-Wextra"])).warnings).toBe("");
  }, 60_000);

  test("a variable that is set and used under one condition draws no warning from the guard", async () => {
    const { code, regions } =
      await optimized(`void f(int n, int m, int use, float *restrict c, const float *restrict a) {
  const float *g;
  if (use > 1) g = a + 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i * m + j] = use > 1 ? a[i * m + j] * g[j] : a[i * m + j];
}
int main(void) { return 0; }`);
    expect(regions).toMatchObject([{ status: "optimized" }]);
    expect((await compile(gcc!, code, ["-O2", "-Wall", "-Wextra"])).warnings).toBe("");
  });

  test.each(["row-pointers", "product"])(
    "optimizing the output for %s again changes nothing",
    async (name) => {
      const once = await optimized(read(`tests/cases/${name}.c`));
      const twice = await optimized(once.code);
      expect(twice.code).toBe(once.code);
      expect(twice.regions.filter((region) => region.function.startsWith("lw_"))).toEqual([]);
      expect(twice.regions.flatMap(({ reasons }) => reasons.map(({ code }) => code))).toContain("already-optimized");
    },
    60_000,
  );
});

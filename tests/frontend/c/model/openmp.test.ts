import { describe, expect, it } from "vitest";
import { optimize } from "../../../../src/index.js";
import { kernel, regionsOf } from "./read.js";

const ROW = "for (int j = 0; j < m; j++) a[i * m + j] += 1;";
const ROWS = `for (int i = 0; i < n; i++) { ${ROW} }`;
const PRELUDE =
  "#define CHUNK 4\n#define NAMES n\nint next(void); double gain; double scaled(double v) { return gain * v; }";

/** A bar ends a line, and lines that start with `omp` are pragmas. */
function sourceOf(body: string) {
  return kernel(body.replaceAll(" | ", "\n").replace(/^omp /gm, "#pragma omp "), PRELUDE);
}

async function outline(body: string, flags?: string[]) {
  const regions = await regionsOf(sourceOf(body), flags);
  return regions.map(({ scop, remarks }) =>
    scop
      ? scop.threaded
        ? "whole"
        : scop.inTeam
          ? "each thread"
          : "plain"
      : remarks[0]!.message.replace(/.* stays: /, ""),
  );
}

describe("OpenMP constructs", () => {
  it.each([
    `omp parallel for schedule(dynamic, CHUNK) if(n > 9) | ${ROWS}`,
    `omp parallel | { | omp for nowait | ${ROWS} | omp barrier | omp for | ${ROWS} }`,
    `omp parallel | for (int t = 0; t < 9; t++) { | omp for | ${ROWS} | omp single | b[t] = a[0]; }`,
    `int k = 0; | omp parallel for reduction(+: k) | for (int i = 0; i < n; i++) k -= x[i]; x[0] = k;`,
    `int i; | omp parallel for lastprivate(i) | for (i = 0; i < n; i++) ${ROW} x[0] = i;`,
  ])("are modelled whole: %s", async (body) => {
    expect(await outline(body)).toEqual(["whole"]);
  });

  it("leave a private counter dead that later constructs set again", async () => {
    const loop =
      "omp parallel for private(i) | for (i = 0; i < n; i++) { double z[4] = {0}; | omp simd | for (int j = 0; j < m; j++) a[i * m + j] += z[1]; }";
    expect(await outline(`int i; | ${loop} | ${loop}`)).toEqual(["whole", "whole"]);
  });

  it("do not cut a nest at simd", async () => {
    expect(await outline(`for (int i = 0; i < n; i++) { | omp simd | ${ROW} }`)).toEqual(["plain"]);
  });

  it.each([
    [`omp for | ${ROWS}`, "it belongs to a team that starts outside the nest"],
    [`omp parallel for num_threads(2) | ${ROWS}`, "its clause num_threads is not modelled"],
    [`omp parallel for if(next()) | ${ROWS}`, "its clause if is not modelled"],
    [`omp parallel for schedule(static, m++) | ${ROWS}`, "its clause schedule is not modelled"],
    [
      `double s = 0; | omp parallel for reduction(+: s) | for (int i = 0; i < n; i++) { ${ROW} s += b[i]; } b[0] = s;`,
      "the bits of s depend on how the iterations are dealt out",
    ],
    [
      `int k = 0; | omp parallel for reduction(+: k) | for (int i = 0; i < n; i++) { ${ROW} x[i] = k++; }`,
      "k may be used other than by +=",
    ],
    [
      `int k = 0; | omp parallel for firstprivate(k) | for (int i = 0; i < n; i++) { ${ROW} x[i] = k++; }`,
      "each thread may change its copy of k",
    ],
    [
      `int i = 0; | omp parallel for | for (i = 0; i < n; i++) ${ROW} x[0] = i;`,
      "i is private, and may be read after the loop",
    ],
    [
      `static int i; | omp parallel for | for (i = 0; i < n; i++) ${ROW}`,
      "i is private, and counts as read after the loop, since it is static",
    ],
    [
      `int i; | omp parallel for | for (i = 0; i < n; i++) ${ROW} if (m) goto end; x[0] = 1; end:;`,
      "i is private, and counts as read after the loop, since a goto, a pragma or a statement that is not understood comes later",
    ],
    [`omp parallel | { b[0] += 1; | omp for | ${ROWS} }`, "each thread runs a statement that stores"],
    [
      `omp parallel | { int k = 0; | omp for | for (int i = 0; i < n; i++) { ${ROW} x[i] = k++; } }`,
      "what each thread leaves in k depends on its iterations",
    ],
  ])("stay, and the work of each thread is searched: %s", async (body, cause) => {
    const found = await outline(body);
    expect([found[0], found.at(-1)]).toEqual([cause, "each thread"]);
    expect(await outline(body, ["-fno-openmp"])).toEqual(["plain"]);
  });

  it.each([
    `omp parallel for private(NAMES) | ${ROWS}`,
    `omp parallel for ordered(2) | ${ROWS}`,
    `omp target teams distribute | ${ROWS}`,
    `omp for collapse(2) | ${ROWS}`,
    `omp for simd | ${ROWS}`,
    `omp for | for (int i = 0; i < n; i++) { | omp atomic | a[0]++; }`,
  ])("keep all that may not change under them: %s", async (body) => {
    expect((await outline(body)).filter((found) => /^(?:whole|each thread|plain)$/.test(found))).toEqual([]);
  });

  it("bring no new name under default(none)", async () => {
    const loop = "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i * m + j] = scaled(b[j]);";
    expect((await outline(`omp parallel for num_threads(2) | ${loop}`)).at(-1)).toBe("each thread");
    const listed = await outline(`omp parallel for num_threads(2) default(none) shared(a, b, n, m) | ${loop}`);
    expect(listed.at(-1)).toContain("gain cannot be named under default(none)");
  });

  it("keep the simd directives under -fopenmp-simd", async () => {
    const body = `double s = 0; | omp simd reduction(+: s) | for (int i = 0; i < n; i++) s += a[i]; b[0] = s;`;
    expect(await outline(body, ["-fno-openmp", "-fopenmp-simd"])).toEqual([expect.stringContaining("the bits of s")]);
  });

  it("let the work of each thread gain where we start no threads", async () => {
    const product = `omp parallel for | for (int t = 0; t < 8; t++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) a[(t * n + i) * n + j] += b[i * n + k] * b[k * n + j];`;
    const options = { runtime: "none", target: "x86-64-v3" } as const;
    const { report } = await optimize({ source: sourceOf(product), path: "a.c", options });
    expect(report.regions.map(({ status }) => status)).toEqual(["unchanged", "optimized"]);
  });
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { optimize, type Options } from "../../../../src/index.js";
import { compile, compileAndRun, findClang, findGcc, outputOf, SANITIZERS } from "../../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../../support/fallback.js";
import { doubtsOf, optimizeAndInterpret } from "../../../support/interpreter.js";
import { MACHINE } from "../../../support/machine.js";
import { buildWithIr, emitIr, hasTools, NATIVE } from "../../llvm/build.js";

const [gcc, clang] = [findGcc(), findClang()];
const source = readFileSync(new URL("reductions.c", import.meta.url), "utf8");
const SPLIT = "floating-point reductions are split over the lanes of vectors";
const FORCED: Options = { fp: "reassociate", force: true };

async function regionsOf(text: string, options: Options) {
  const { report } = await optimize({ source: text, options: { target: "x86-64-v3", runtime: "none", ...options } });
  return report.regions.filter((region) => region.function !== "main");
}

test.skipIf(!gcc || !clang).each([
  ["gcc", gcc, "none", ["-O1", ...SANITIZERS]],
  ["clang", clang, "auto", ["-O2", ...NATIVE]],
] as const)("reductions in vectors lose no term under %s", async (_, compiler, runtime, flags) => {
  const { code, report } = await optimize({ source, machine: MACHINE, options: { ...FORCED, runtime } });
  const regions = report.regions.filter((region) => region.function !== "main");
  expect(regions.map(({ transformations }) => transformations.includes(SPLIT))).toEqual(Array(7).fill(true));
  const output = await compileAndRun(compiler!, announcingNests(code, source, regions), ["-fopenmp", ...flags]);
  expect(splitAnnouncements(output)).toEqual({ printed: await compileAndRun(gcc!, source, []), runs: [] });
});

test("the interpreter follows them, on threads too", async () => {
  const options: Options = { ...FORCED, target: "x86-64-v3" };
  const { interpret } = await optimizeAndInterpret({ source: source.slice(0, source.indexOf("float a[")), options });
  expect(await doubtsOf(interpret)).toEqual([]);
});

const HARMONIC = `#include <stdio.h>
float total(int n) {
  float s = 0, top = -1;
  for (int i = 0; i < n; i++) {
    float v = 1.0f / (i % 1000 + 1);
    s += v;
    top = v > top ? v : top;
  }
  return s + top;
}
int main(void) { printf("%a %a %a\\n", total(0), total(63), total(3000001)); }
`;

test.skipIf(!hasTools).each(["thrd", "openmp", "llvm"])("the threads of %s don't show in a sum", async (form) => {
  const options: Options = { fp: "reassociate", force: true };
  const { code, report } = await optimize({
    source: HARMONIC,
    options: { ...options, runtime: form === "openmp" ? form : "auto" },
  });
  expect(report.regions[0]!.parallel).toBe(true);
  const program =
    form === "llvm"
      ? await buildWithIr(await emitIr(HARMONIC, options), gcc!, ["-pthread"])
      : (await compile(gcc!, code, ["-O1", "-fopenmp"])).program;
  const outputs = await Promise.all([1, 2, 3, 7].map((threads) => outputOf(program, threads)));
  expect(new Set(outputs).size).toBe(1);
  // 3000 times the thousandth harmonic number, and 2: 22458.4.
  expect(outputs[0]).toMatch(/^-0x1p\+0 0x1\.6e9\w+p\+2 0x1\.5ee\w+p\+14\n$/);
});

test("lone loops gain by themselves, unless the compiler's flags give it the same freedom", async () => {
  const statuses = async (options: Options) => new Set((await regionsOf(source, options)).map(({ status }) => status));
  expect(await statuses({ fp: "reassociate" })).toEqual(new Set(["optimized"]));
  expect(await statuses({ fp: "reassociate", compilerFlags: ["-ffast-math"] })).toEqual(new Set(["unchanged"]));
  expect(await statuses({ fp: "reassociate", compilerFlags: ["-Ofast", "-fno-associative-math"] })).toContain(
    "optimized",
  );
});

test("the new loops and the source never take turns by the number of threads", async () => {
  const options: Options = { fp: "reassociate", compilerFlags: ["-ffast-math"], runtime: "auto", threads: 8 };
  const [region] = await regionsOf(HARMONIC, options);
  expect(region).toMatchObject({ parallel: true });
  expect(region!.guards).not.toContain("there is more than one thread");
});

test("a loop that the compiler gives a vector library keeps it", async () => {
  const roots = `#include <math.h>
void f(int n, float *y, const float *x) { for (int i = 0; i < n; i++) y[i] = sqrtf(x[i] * x[i] + 1); }
void g(int n, float *y, const float *x, float s) { for (int i = 0; i < n; i++) y[i] = expf(x[i]) * logf(s); }`;
  const statuses = async (compilerFlags: string[]) => (await regionsOf(roots, { compilerFlags })).map((r) => r.status);
  expect(await statuses([])).toEqual(["optimized", "optimized"]);
  expect(await statuses(["-ffast-math"])).toEqual(["unchanged", "unchanged"]);
});

test("a maximum on threads stores only where it has grown", async () => {
  const text = "void f(int n, const int *a, int *m) { for (int i = 0; i < n; i++) if (a[i] > *m) *m = a[i]; }";
  const { report, interpret } = await optimizeAndInterpret({ source: text, options: { force: true } });
  expect(report.regions[0]!.parallel).toBe(true);
  expect(await doubtsOf(interpret)).toEqual([]);
});

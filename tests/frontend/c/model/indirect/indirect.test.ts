import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { optimize } from "../../../../../src/index.js";
import { compileAndRun, findClang, findGcc, outputOf, SANITIZERS } from "../../../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../../../support/fallback.js";
import { doubtsOf, optimizeAndInterpret } from "../../../../support/interpreter.js";
import { buildWithIr, emitIr, hasTools } from "../../../../codegen/llvm/build.js";

const [gcc, clang] = [findGcc(SANITIZERS), findClang()];
const source = readFileSync(new URL("indirect.c", import.meta.url), "utf8");
const kernels = source.slice(0, source.indexOf("enum {"));
const callers = source.slice(kernels.length);

test.skipIf(!gcc || !clang)("the new loops run unless the indices or the pointers lead to an overlap", async () => {
  const { code, report, interpret } = await optimizeAndInterpret({ source: kernels, options: { force: true } });
  expect(report.regions.map(({ parallel, reasons }) => parallel || reasons[0]?.message)).toEqual(Array(5).fill(true));
  expect(await doubtsOf(interpret)).toEqual([]);
  const expected = { printed: await compileAndRun(gcc!, source, []), runs: report.regions.map(({ line }) => line) };
  const announcing = announcingNests(code, kernels, report.regions) + callers;
  for (const [compiler, flags] of [
    [gcc!, ["-O1", ...SANITIZERS]],
    [clang!, ["-O2"]],
  ] as const)
    expect(splitAnnouncements(await compileAndRun(compiler, announcing, ["-fopenmp", ...flags]))).toEqual(expected);
});

test.skipIf(!hasTools)("LLVM IR follows the tables too", async () => {
  const apart = callers.replace("overlaps < 2", "overlaps < 1");
  const { code, host } = await emitIr(kernels);
  const program = await buildWithIr({ code, host: host + apart }, gcc!, ["-pthread"]);
  expect(await outputOf(program)).toBe(await compileAndRun(gcc!, kernels + apart, []));
});

test("where nothing repays the look at the indices, the source stays and the report says so", async () => {
  const { report } = await optimize({ source: kernels, options: { runtime: "none" } });
  expect(report.regions[0]!.reasons[0]).toMatchObject({ code: "no-gain", message: expect.stringContaining("indices") });
});

test.each([
  ["an index that is read only under a test", "if (x[i] > 0) y[i] = x[at[i]];"],
  ["a row that may end early", "for (int e = at[i]; e < at[i + 1]; e++) { if (x[at[e]] > 0) break; y[i]++; }"],
  ["a row that is skipped by data", "if (y[i] > 0) for (int e = at[i]; e < at[i + 1]; e++) y[i] += x[e];"],
  ["indices that the nest changes", "{ y[i] = x[at[i]]; at[i + 1] = i; }"],
  ["a counter that is used after its loop", "{ int e = at[i]; for (; e < at[i + 1]; e++) y[i]++; y[i] += x[e]; }"],
  ["a scattered store", "y[at[i]] += x[i];"],
])("no scan stands for %s", async (_, body) => {
  const text = `void f(int n, int *at, const double *x, double *y) { for (int i = 0; i < n; i++) ${body} }`;
  const { report } = await optimize({ source: text, options: { force: true } });
  expect(report.regions[0]!.reasons[0]!.code).toBe("possible-overlap");
});

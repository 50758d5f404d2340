import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileAndRun, findGcc, outputOf, SANITIZERS } from "../../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../../support/fallback.js";
import { doubtsOf, optimizeAndInterpret } from "../../../support/interpreter.js";
import { buildWithIr, emitIr, hasTools } from "../../llvm/build.js";

const gcc = findGcc(SANITIZERS);
const source = readFileSync(new URL("bins.c", import.meta.url), "utf8");
const kernels = source.slice(0, source.indexOf("int main"));
const main = source.slice(kernels.length);

test.skipIf(!gcc).each([
  ["none", /take turns/, [true, true, false, false, true]],
  ["auto", /its own part of/, [true, true, true, true, true]],
] as const)("histograms keep their counts in private copies (runtime %s)", async (runtime, note, expected) => {
  const { code, report, interpret } = await optimizeAndInterpret({
    source: kernels,
    options: { force: true, runtime },
  });
  expect(report.regions.map(({ transformations }) => note.test(transformations.join()))).toEqual(expected);
  expect(await doubtsOf(interpret)).toEqual([]);
  const announcing = announcingNests(code, kernels, report.regions) + main;
  const output = await compileAndRun(gcc!, announcing, ["-O1", "-fopenmp", ...SANITIZERS]);
  expect(splitAnnouncements(output)).toEqual({ printed: await compileAndRun(gcc!, source, SANITIZERS), runs: [] });
});

test.skipIf(!hasTools)("and so they do in LLVM IR", async () => {
  const { code, host } = await emitIr(kernels);
  const program = await buildWithIr({ code, host: host + main }, gcc!, ["-pthread"]);
  expect(await outputOf(program)).toBe(await compileAndRun(gcc!, source, []));
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { optimize, type Options } from "../../../../src/index.js";
import { compileAndRun, findClang, findGcc, outputOf, SANITIZERS } from "../../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../../support/fallback.js";
import { doubtsOf, optimizeAndInterpret } from "../../../support/interpreter.js";
import { buildWithIr, emitIr, hasTools, NATIVE } from "../../llvm/build.js";

const [gcc, clang] = [findGcc(), findClang()];
const source = readFileSync(new URL("strips.c", import.meta.url), "utf8");
const main = readFileSync(new URL("main.c", import.meta.url), "utf8");
const ORDERED = expect.stringMatching(/terms are computed in vectors/);
const INDEPENDENT = expect.stringMatching(/are written out where compilers make none/);
const FORCED: Options = { force: true, parallel: false };

test("loops with roots, branches and fmin get vectors by default, also where they have dependences", async () => {
  const { report, code } = await optimize({
    source,
    options: { target: "x86-64-v4", runtime: "none", dispatch: "none" },
  });
  const notes = report.regions.map(({ transformations }) => transformations.join());
  expect(notes).toEqual([ORDERED, ORDERED, ORDERED, ORDERED, INDEPENDENT, INDEPENDENT]);
  expect(code.match(/__builtin_popcount/g)).toHaveLength(2);
});

test.skipIf(!gcc || !clang).each([
  ["gcc", gcc, "x86-64-v4", ["-O2", ...NATIVE]],
  ["the sanitizers", gcc, "x86-64-v3", ["-O0", ...SANITIZERS]],
  ["clang", clang, "x86-64-v4", ["-O1"]],
] as const)("they keep their bits under %s", async (_, compiler, target, flags) => {
  const { code, report } = await optimize({ source, options: { ...FORCED, target } });
  const output = await compileAndRun(compiler!, announcingNests(code, source, report.regions) + main, [...flags]);
  expect(splitAnnouncements(output)).toEqual({ printed: await compileAndRun(gcc!, source + main, []), runs: [] });
});

test.skipIf(!hasTools)("and as LLVM IR", async () => {
  const { code, host } = await emitIr(source, FORCED);
  const program = await buildWithIr({ code, host: host + main }, gcc!, []);
  expect(await outputOf(program, 1)).toBe(await compileAndRun(gcc!, source + main, []));
});

test.each(["x86-64-v3", "aarch64"] as const)("the interpreter follows them for %s", async (target) => {
  const { interpret } = await optimizeAndInterpret({ source, options: { ...FORCED, target } });
  expect(await doubtsOf(interpret)).toEqual([]);
});

import { describe, expect, it } from "vitest";
import { buildWithIr, emitIr, hasTools, NATIVE } from "../codegen/llvm/build.js";
import { compileAndRun, findGcc, outputOf, SANITIZERS } from "../support/c.js";
import { doubtsOf, optimizeAndInterpret } from "../support/interpreter.js";
import { branchyProgram } from "./branchy.js";

const gcc = findGcc(SANITIZERS);
const OPTIONS = { force: true, runtime: "none", target: "x86-64-v2" } as const;

describe.skipIf(!gcc)("random bodies with branches on data", () => {
  it("keep their bits in C, and touch nothing that the source would not", async () => {
    const source = branchyProgram([4, 18, 25, 26, 32]);
    const { code, report, interpret } = await optimizeAndInterpret({ source, path: "a.c", options: OPTIONS });
    expect(await doubtsOf(interpret)).toEqual([]);
    const output = Buffer.from(code).toString();
    for (const form of ["lw_pick_", "lw_select(", "lw_any_", "lw_load_"]) expect(output).toContain(form);
    // The original loops trap, so a result can only come from the new ones.
    const trapping = report.regions.reduce(
      (text, { start, end }) => text.replace(source.slice(start, end), (nest) => `__builtin_trap(); ${nest}`),
      output,
    );
    expect(trapping.match(/__builtin_trap\(\);/g)).toHaveLength(5);
    expect(await compileAndRun(gcc!, trapping, SANITIZERS)).toBe(await compileAndRun(gcc!, source, []));
  });

  it.skipIf(!hasTools)("keep their bits in LLVM IR", async () => {
    const source = branchyProgram([25, 26]);
    const emitted = await emitIr(source, { runtime: "none" });
    expect(emitted.code).toContain("@llvm.masked.load");
    const program = await buildWithIr(emitted, gcc!, ["-w", ...NATIVE]);
    expect(await outputOf(program)).toBe(await compileAndRun(gcc!, source, []));
  });
});

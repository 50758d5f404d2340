import { describe, expect, it } from "vitest";
import { findGcc, SANITIZERS, scratchFolder } from "../support/c.js";
import { runSeeds } from "./campaign.js";
import { CONSTRUCTS, constructsIn } from "./constructs.js";
import { generateOptions, generateProgram } from "./generate.js";
import { MARK, printProgram } from "./print.js";
import { placesOf, type Program } from "./program.js";
import { shrink } from "./shrink.js";
import { Trials } from "./trial.js";

const compiler = findGcc(SANITIZERS);
const programs = Array.from({ length: 400 }, (_, seed) => generateProgram(seed));
const textOf = (program: Program) => printProgram(program).definition;

/** With a change to the text in place of the optimizer. */
function trialsOf(change: (source: string) => string) {
  const optimize = ({ source }: { source: string }) =>
    Promise.resolve({ code: change(source), report: { regions: [] } });
  return new Trials(optimize, { compiler: compiler!, level: "-O0", folder: scratchFolder() });
}

describe("the generator", () => {
  it("gives the same program for the same seed, and others for other seeds", () => {
    expect(textOf(generateProgram(7))).toBe(textOf(programs[7]!));
    expect(new Set(programs.map((program) => textOf(program).replace(/_\d+\(/, "("))).size).toBeGreaterThan(395);
  });

  it.each([
    "while (",
    "do {",
    " != ",
    "size_t i",
    "-- > ",
    "i += ",
    "continue;",
    "->data[",
    "].value",
    " **",
    "_next++",
    "_row0",
    "% 2]",
    "break;",
    "memset(",
    "memcpy(",
    "_of_",
    "exits[0] = ",
  ])("writes programs that contain `%s`", (text) =>
    expect(programs.some((program) => textOf(program).includes(text))).toBe(true),
  );

  it("draws each construct that the tally counts", () => {
    const drawn = new Set(Array.from({ length: 1500 }, (_, seed) => constructsIn(generateProgram(seed))).flat());
    expect(Object.keys(CONSTRUCTS).filter((name) => !drawn.has(name))).toEqual([]);
  });
});

describe("the shrinker", () => {
  it("keeps only what the failure needs", async () => {
    const fails = (program: Program) => textOf(program).includes("halfway");
    const program = programs.find((candidate) => fails(candidate) && placesOf(candidate.body).length > 8)!;
    const start = { program, options: generateOptions(program.seed) };
    const small = await shrink(start, (candidate) => Promise.resolve(fails(candidate.program)), 2000);
    expect(fails(small.program)).toBe(true);
    expect(placesOf(small.program.body).filter(({ statement }) => statement.kind === "assign")).toHaveLength(1);
    expect(small.program.calls).toHaveLength(1);
    expect(small.options).toEqual({});
  });
});

describe.skipIf(!compiler)("the comparison", () => {
  const product = programs.find((program) => /float \*A,/.test(textOf(program)) && program.family === "product")!;
  const outcomeOf = async (change: (source: string) => string) => (await trialsOf(change).run([product], {}))[0]!;

  it("finds unchanged programs defined and nearly always finite, and sees no fast path in them", async () => {
    const { failures, calls } = await runSeeds(
      trialsOf((source) => source),
      { first: 1000, count: 60 },
    );
    expect(failures.map(({ failure }) => failure)).toEqual([]);
    expect(calls.fast).toBe(0);
    expect(calls.notFinite).toBeLessThan(calls.all / 20);
  });

  it("sees a fast path where the source's own assignments don't run", async () => {
    const { calls, failure } = await outcomeOf((source) => source.replaceAll(MARK, ""));
    expect(failure).toBeUndefined();
    expect(calls.some(({ fast }) => fast)).toBe(true);
  });

  it.each([
    ["mismatch", "A[0] = nextafterf(A[0], 1e30f);"],
    ["crash", "A[-1] = 0;"],
    ["compile-error", "undeclared = 0;"],
  ])("reports a %s for a stray `%s`", async (kind, stray) => {
    const { failure } = await outcomeOf((source) => source.replace(/}\n$/, `${stray}}\n`));
    expect(failure?.kind).toBe(kind);
  });

  it("puts an exception in a batch down to the program that causes it", async () => {
    const trials = trialsOf((source) => {
      if (source.includes("kernel_1(")) throw new Error("broken");
      return source;
    });
    const outcomes = await trials.run(programs.slice(0, 3), {});
    expect(outcomes.map(({ failure }) => failure?.kind)).toEqual([undefined, "exception", undefined]);
  });
});

/** Compares two versions of a program that has a `main`, by what they print and how they end. */
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Build, type Compiler } from "./compiler.js";
import { differenceBetween } from "./difference.js";
import { runVersion, type Run } from "./process.js";
import { EXACT_PRINTING, SILENT_MAIN, FAKE_CLOCKS, withTrueClockForPool } from "./shims.js";
import type { Verdict } from "./verdict.js";

/** Short programs run several times, and the best time counts. */
const MAX_ROUNDS = 5;
const ENOUGH_SECONDS = 2;

const subject = "program";

/** A program whose output shows every bit and no time. */
export function buildExactProgram(compiler: Compiler, name: string, source: string): Promise<Build> {
  return build(compiler, name, [withTrueClockForPool(source), EXACT_PRINTING, FAKE_CLOCKS, SILENT_MAIN]);
}

/** All versions run under one name, in case they print it. */
export function runUnderOneName(compiler: Compiler, program: string, args: readonly string[]): Promise<Run> {
  copyFileSync(program, join(compiler.folder, "program"));
  return runVersion(join(compiler.folder, "program"), args, compiler.limits);
}

/** Gives nothing where there is nothing to compare: no `main`, or one that prints nothing. */
export async function comparePrograms(
  compiler: Compiler,
  sources: { readonly original: string; readonly optimized: string },
  programArguments: readonly string[],
): Promise<Verdict | undefined> {
  const runAsSameName = (program: string): Promise<Run> => runUnderOneName(compiler, program, programArguments);

  const original = await buildExactProgram(compiler, "original", sources.original);
  if (original.program === undefined) {
    return { subject, outcome: "not verified", message: "the original does not build", notes: [original.complaint] };
  }
  const expected = await runAsSameName(original.program);
  if (expected.status === undefined)
    return { subject, outcome: "not verified", message: `the original ${expected.ending}` };
  const printed = expected.stdout.length + expected.stderr.length;
  if (printed === 0 && expected.status === 0) return undefined;

  const optimized = await buildExactProgram(compiler, "optimized", sources.optimized);
  if (optimized.program === undefined) {
    return { subject, outcome: "different", message: "the output does not build", notes: [optimized.complaint] };
  }
  let [originalSeconds, optimizedSeconds] = [expected.seconds, Infinity];
  for (let round = 0, spent = 0; round < MAX_ROUNDS && spent < ENOUGH_SECONDS; round++) {
    const actual = await runAsSameName(optimized.program);
    const again = await runAsSameName(original.program);
    const variation = differenceBetween(expected, again);
    if (variation) {
      const message = "two runs of the original differ; try --driver";
      return { subject, outcome: "not verified", message, notes: variation.slice(0, 1) };
    }
    const [message, ...notes] = differenceBetween(expected, actual) ?? [];
    if (message !== undefined) return { subject, outcome: "different", message, notes };
    originalSeconds = Math.min(originalSeconds, again.seconds);
    optimizedSeconds = Math.min(optimizedSeconds, actual.seconds);
    spent += again.seconds + actual.seconds;
  }
  return {
    subject,
    outcome: "same",
    message: `both print the same ${printed} bytes and exit with ${expected.status}`,
    notes: expected.status === 0 ? [] : ["the status is not 0: if the program needs arguments, give them with --arg"],
    timing: { workload: "the whole run", originalSeconds, optimizedSeconds },
  };
}

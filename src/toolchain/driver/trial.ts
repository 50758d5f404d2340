/** Runs built drivers on one sample. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Compiler } from "../compiler.js";
import { differenceBetween } from "../difference.js";
import { runProgram, type Run } from "../process.js";
import type { Slot } from "./harness.js";
import { slotValues, type Sample } from "./samples.js";

export interface Bench {
  readonly compiler: Compiler;
  /** The function's number in the driver. */
  readonly index: number;
  readonly slots: readonly Slot[];
  /** The relative error that counts as equal; 0 asks for the same bits. */
  readonly tolerance: number;
}

interface Call {
  readonly run: Run;
  readonly difference?: string;
  /** Absent where the call did not return. */
  readonly done?: {
    readonly cells: number;
    readonly notFinite: number;
    readonly changed: boolean;
    readonly seconds: number;
  };
}

export type Trial =
  | { readonly kind: "unusable"; readonly cause: string }
  | { readonly kind: "different"; readonly program: string; readonly lines: readonly string[] }
  | {
      readonly kind: "same";
      readonly cells: number;
      readonly notFinite: number;
      /** Whether the call had an effect that the driver can see. */
      readonly visible: boolean;
      /** Of the original, and then of each other program. */
      readonly seconds: readonly number[];
    };

const TIMING_SECONDS = 0.5;
/** An odd number of threads divides no tile count evenly; waiting passively spares a machine with fewer cores. */
const UNEVEN_THREADS = { OMP_NUM_THREADS: "3", OMP_WAIT_POLICY: "passive" };

async function call(
  bench: Bench,
  program: string,
  mode: "store" | "compare",
  sample: Sample,
  timed: boolean,
  roomy: boolean,
): Promise<Call> {
  const { folder, limits } = bench.compiler;
  const outcome = join(folder, "outcome");
  rmSync(outcome, { force: true });
  const numbers = [
    ...[bench.index, timed ? TIMING_SECONDS : 0, bench.tolerance, Number(sample.mixedSigns), sample.indexLimit],
    ...slotValues(bench.slots, sample, roomy),
  ];
  const args = [mode, join(folder, "results"), outcome, ...numbers.map(String)];
  const run = await runProgram(program, args, { ...limits, cwd: folder, env: timed ? {} : UNEVEN_THREADS });
  const [word, ...rest] = (existsSync(outcome) ? readFileSync(outcome, "utf8") : "").trim().split(" ");
  if (word === "differs") return { run, difference: rest.join(" ") };
  if (word !== "done" || run.status !== 0) return { run };
  const [cells, notFinite, changed, seconds] = rest.map(Number) as [number, number, number, number];
  return { run, done: { cells, notFinite, changed: changed === 1, seconds } };
}

function differenceOf(expected: Call, actual: Call, exact: boolean): string[] | undefined {
  if (actual.difference !== undefined) return [actual.difference];
  if (!actual.done) return [`the original returns, but the output ${actual.run.ending}`];
  return exact ? differenceBetween(expected.run, actual.run) : undefined;
}

/**
 * Code outside the nests may reach past the cells that they touch. So a sample that fails is tried again with spare
 * cells, and a difference counts only if the original gives the same results twice.
 */
export async function runTrial(
  bench: Bench,
  original: string,
  others: readonly string[],
  sample: Sample,
  timed: boolean,
): Promise<Trial> {
  let roomy = false;
  let expected = await call(bench, original, "store", sample, timed, roomy);
  if (!expected.done && expected.run.seconds < bench.compiler.limits.timeoutSeconds) {
    roomy = true;
    expected = await call(bench, original, "store", sample, timed, roomy);
  }
  if (!expected.done) return { kind: "unusable", cause: `the original ${expected.run.ending}` };
  const seconds = [expected.done.seconds];
  for (const program of others) {
    const actual = await call(bench, program, "compare", sample, timed, roomy);
    const lines = differenceOf(expected, actual, bench.tolerance === 0);
    if (!lines) {
      seconds.push(actual.done!.seconds);
      continue;
    }
    const again = await call(bench, original, "compare", sample, timed, roomy);
    if (differenceOf(expected, again, true)) return { kind: "unusable", cause: "two runs of the original differ" };
    return { kind: "different", program, lines };
  }
  const { cells, notFinite, changed } = expected.done;
  return { kind: "same", cells, notFinite, visible: changed || expected.run.stdout !== "", seconds };
}

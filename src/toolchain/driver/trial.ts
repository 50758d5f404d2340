/** Runs built drivers on one sample. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Compiler } from "../compiler.js";
import { differenceBetween } from "../difference.js";
import { runVersion, type Run } from "../process.js";
import type { Slot } from "./harness.js";
import { slotValues, type Sample } from "./samples.js";

export interface Bench {
  readonly compiler: Compiler;
  /** The function's number in the driver. */
  readonly index: number;
  readonly slots: readonly Slot[];
  /** The relative error that counts as equal; 0 asks for the same bits. */
  readonly tolerance: number;
  /** For how long a timed run repeats the call, and with which environment. */
  readonly timing?: { readonly seconds: number; readonly env: Readonly<Record<string, string>> };
}

export interface Call {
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
  | { readonly kind: "unusable"; readonly cause: string; readonly endless?: boolean }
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
const PATIENCE_SECONDS = 10;
const SLOWEST_INSTANCES_PER_SECOND = 1e7;
/** Sizes for the timing stop growing once the original takes this long. */
const LONG_ENOUGH_SECONDS = 0.2;
/** An odd number of threads divides no tile count evenly; waiting passively spares a machine with fewer cores. */
const UNEVEN_THREADS = { OMP_NUM_THREADS: "3", LOOPWRIGHT_THREADS: "3", OMP_WAIT_POLICY: "passive" };

export async function call(
  bench: Bench,
  program: string,
  mode: "store" | "compare" | "time",
  sample: Sample,
  timed: boolean,
  roomy: boolean,
): Promise<Call> {
  const { folder, limits } = bench.compiler;
  const { timing = { seconds: TIMING_SECONDS, env: {} } } = bench;
  const outcome = join(folder, "outcome");
  rmSync(outcome, { force: true });
  const numbers = [
    ...[bench.index, timed ? timing.seconds : 0, bench.tolerance, Number(sample.mixedSigns), sample.indexLimit],
    ...slotValues(bench.slots, sample, roomy),
  ];
  const args = [mode, join(folder, "results"), outcome, ...numbers.map(String)];
  const run = await runVersion(program, args, { ...limits, cwd: folder, env: timed ? timing.env : UNEVEN_THREADS });
  const [word, ...rest] = (existsSync(outcome) ? readFileSync(outcome, "utf8") : "").trim().split(" ");
  if (word === "differs") return { run, difference: rest.join(" ") };
  if (word !== "done" || run.status !== 0) return { run };
  const [cells, notFinite, changed, seconds] = rest.map(Number) as [number, number, number, number];
  return { run, done: { cells, notFinite, changed: changed === 1, seconds } };
}

export function differenceOf(expected: Call, actual: Call, exact: boolean): string[] | undefined {
  if (actual.difference !== undefined) return [actual.difference];
  if (!actual.done) return [`the original returns, but the output ${actual.run.ending}`];
  return exact ? differenceBetween(expected.run, actual.run) : undefined;
}

/**
 * Code outside the nests may reach past the cells that they touch, so a sample that fails is tried again with spare
 * cells. A loop that waits for convergence may never end on random data, so the wait is short unless the work is large.
 */
export async function callOriginal(
  bench: Bench,
  original: string,
  sample: Sample,
  timed: boolean,
): Promise<{ expected: Call; roomy: boolean; endless: boolean }> {
  const { limits } = bench.compiler;
  const patience = Math.ceil(PATIENCE_SECONDS + sample.footprint.work / SLOWEST_INSTANCES_PER_SECOND);
  const timeoutSeconds = timed ? limits.timeoutSeconds : Math.min(limits.timeoutSeconds, patience);
  const impatient = { ...bench, compiler: { ...bench.compiler, limits: { ...limits, timeoutSeconds } } };
  const tight = await call(impatient, original, "store", sample, timed, false);
  const roomy = !tight.done && !tight.run.stopped;
  const expected = roomy ? await call(impatient, original, "store", sample, timed, true) : tight;
  return { expected, roomy, endless: expected.run.stopped === true };
}

/** A difference counts only if the original gives the same results twice. */
export async function runTrial(
  bench: Bench,
  original: string,
  others: readonly string[],
  sample: Sample,
  timed: boolean,
): Promise<Trial> {
  const { expected, roomy, endless } = await callOriginal(bench, original, sample, timed);
  if (!expected.done) return { kind: "unusable", cause: `the original ${expected.run.ending}`, endless };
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

/** The access sets don't show all the work, such as that of a rejected outer loop, so the original is timed too. */
export async function largestAffordable(
  bench: Bench,
  original: string,
  samples: readonly Sample[],
): Promise<Sample | undefined> {
  if (samples.length === 1) return samples[0];
  let largest: Sample | undefined;
  for (const sample of samples) {
    const { expected, endless } = await callOriginal(bench, original, sample, false);
    if (expected.done) largest = sample;
    if (endless || (expected.done?.seconds ?? 0) > LONG_ENOUGH_SECONDS) break;
  }
  return largest;
}

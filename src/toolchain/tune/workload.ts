/** What candidates run in: the file's own `main`, or the generated driver around one function. */
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ResolvedOptions } from "../../api/options.js";
import { build, type Build, type Compiler } from "../compiler.js";
import { differenceBetween } from "../difference.js";
import { buildDriver, describe, toleranceFor } from "../driver/drive.js";
import { writeHarness } from "../driver/harness.js";
import { classifyInputs, edgeSamples, timingSamples } from "../driver/samples.js";
import type { Subject } from "../driver/subject.js";
import { call, callOriginal, differenceOf, largestAffordable, runTrial, type Bench } from "../driver/trial.js";
import { runProgram, type Run } from "../process.js";
import { CannotVerify } from "../verdict.js";
import { buildExactProgram, runUnderOneName } from "../whole-program.js";
import { Disqualified } from "./contest.js";
import { readingTimes, STOPWATCH_INTERFACE, stopwatchRuntime } from "./stopwatch.js";

/** Codes are whole files. The functions reject with `Disqualified`. */
export interface Workload {
  /** Such as `n = 1000`. */
  readonly description: string;
  /** Compares the code with the original, without contraction, on the inputs that are timed. */
  check(code: string): Promise<void>;
  /** Compares it at the edges of these tiles. Absent where the sizes are the program's own. */
  readonly checkEdges?: (code: string, tileSizes: readonly number[]) => Promise<void>;
  /** Builds code that has watches, with the compiler's own contraction. The result gives the seconds of each. */
  prepareTiming(code: string, watches: number): Promise<() => Promise<number[]>>;
  /** Frees the disk space of the original's results. */
  release(): void;
}

/** The driver repeats a short call for this long, and the best counts. */
const TIMING_SECONDS = 0.2;
/** A candidate is stopped once it has run this many times as long as the original, plus the grace. */
const [PATIENCE, GRACE_SECONDS] = [4, 10];

function inFolder(compiler: Compiler, name: string): Compiler {
  const folder = join(compiler.folder, name);
  mkdirSync(folder, { recursive: true });
  return { ...compiler, folder };
}

function impatient(compiler: Compiler, original: Run): Compiler {
  const timeoutSeconds = Math.min(
    compiler.limits.timeoutSeconds,
    Math.ceil(PATIENCE * original.seconds + GRACE_SECONDS),
  );
  return { ...compiler, limits: { ...compiler.limits, timeoutSeconds } };
}

function contracting(compiler: Compiler): Compiler {
  return { ...compiler, command: compiler.command.filter((word) => word !== "-ffp-contract=off") };
}

function programOf(built: Build): string {
  if (built.program === undefined) throw new Disqualified(`it does not build:\n${built.complaint}`);
  return built.program;
}

/** `run` rejects where the program fails. */
function timerOf(folder: string, run: (env: Record<string, string>) => Promise<void>): () => Promise<number[]> {
  return async () => {
    const times = await readingTimes(join(folder, "times"), run);
    if (!times) throw new Disqualified("it ends without calling exit, so it leaves no times; try --driver");
    return times;
  };
}

/** A difference counts only if the original gives the same results twice. */
async function verdictOn(
  lines: readonly string[],
  actual: Run,
  isRepeatable: () => Promise<boolean>,
): Promise<Disqualified> {
  if (actual.stopped) return new Disqualified(`it ${actual.ending}`);
  return (await isRepeatable())
    ? new Disqualified(lines.join("\n"), true)
    : new Disqualified("two runs of the original differ");
}

/** Gives nothing where the file has no `main` that prints. Throws `CannotVerify`. */
export async function programWorkload(
  compiler: Compiler,
  relocate: (code: string) => string,
  source: string,
  args: readonly string[],
): Promise<Workload | undefined> {
  const original = await buildExactProgram(compiler, "original", relocate(source));
  if (original.program === undefined) throw new CannotVerify(`the original does not build:\n${original.complaint}`);
  const expected = await runUnderOneName(compiler, original.program, args);
  if (expected.status === undefined) throw new CannotVerify(`the original ${expected.ending}`);
  if (expected.stdout === "" && expected.stderr === "" && expected.status === 0) return undefined;
  const limited = impatient(compiler, expected);
  const isRepeatable = async (): Promise<boolean> =>
    !differenceBetween(expected, await runUnderOneName(compiler, original.program, args));
  let builds = 0;
  return {
    description: ["the program's own run", ...args].join(" "),
    async check(code) {
      const program = programOf(await buildExactProgram(compiler, "exact", relocate(code)));
      const actual = await runUnderOneName(limited, program, args);
      const lines = differenceBetween(expected, actual);
      if (lines) throw await verdictOn(lines, actual, isRepeatable);
    },
    async prepareTiming(code, watches) {
      const sources = [STOPWATCH_INTERFACE + relocate(code), stopwatchRuntime(watches)];
      const program = programOf(await build(contracting(compiler), `timed-${builds++}`, sources));
      return timerOf(compiler.folder, async (env) => {
        const run = await runProgram(program, args, { ...limited.limits, env });
        if (run.status !== expected.status) throw new Disqualified(`it ${run.ending}`);
      });
    },
    release() {},
  };
}

/** Throws `Undrivable` or `CannotVerify`. */
export async function driverWorkload(
  shared: Compiler,
  relocate: (code: string) => string,
  source: string,
  subject: Subject,
  options: ResolvedOptions,
): Promise<Workload> {
  const harness = writeHarness(subject);
  const driven = [{ subject, harness }];
  const compiler = inFolder(shared, `driver-${subject.definition.span.start}`);
  const built = await buildDriver(compiler, "original", relocate(source), driven);
  const original = built.program;
  if (original === undefined)
    throw new CannotVerify(`the original does not build with the driver:\n${built.complaint}`);
  const tolerance = toleranceFor(subject, options);
  // Reassociated sums drift apart as they grow, so their values are compared at the edges only.
  const bench: Bench = { compiler, index: 0, slots: harness.slots, tolerance: tolerance === 0 ? 0 : Infinity };
  const sample = await largestAffordable(
    bench,
    original,
    timingSamples(classifyInputs(subject, harness.slots), options.size),
  );
  const first = sample && (await callOriginal(bench, original, sample, false));
  if (!sample || !first?.expected.done)
    throw new CannotVerify("the driver found no inputs that it runs on; see --size");
  const { expected, roomy } = first;
  if (!expected.done!.changed && expected.run.stdout === "") {
    throw new CannotVerify("a call changes nothing that the driver can see; give a main that calls it");
  }
  const limited = { ...bench, compiler: impatient(compiler, expected.run) };
  const isRepeatable = async (): Promise<boolean> =>
    !differenceOf(expected, await call(bench, original, "compare", sample, false, roomy), true);
  const exactProgram = async (code: string): Promise<string> =>
    programOf(await buildDriver(compiler, "exact", relocate(code), driven));
  let builds = 0;
  return {
    description: describe(sample),
    async check(code) {
      const actual = await call(limited, await exactProgram(code), "compare", sample, false, roomy);
      const lines = differenceOf(expected, actual, tolerance === 0);
      if (lines) throw await verdictOn(lines, actual.run, isRepeatable);
    },
    async checkEdges(code, tileSizes) {
      const program = await exactProgram(code);
      const apart = { ...limited, compiler: inFolder(limited.compiler, "edges"), tolerance };
      for (const edge of edgeSamples(classifyInputs({ ...subject, tileSizes }, harness.slots))) {
        const signs = { ...edge, mixedSigns: edge.mixedSigns && tolerance === 0 };
        const trial = await runTrial(apart, original, [program], signs, false);
        if (trial.kind === "different") throw new Disqualified(`at ${describe(edge)}, ${trial.lines.join("\n")}`, true);
        if (trial.kind === "unusable" && trial.endless) break;
      }
    },
    async prepareTiming(code, watches) {
      const watched = STOPWATCH_INTERFACE + relocate(code);
      const runtime = stopwatchRuntime(watches);
      const program = programOf(
        await buildDriver(contracting(compiler), `timed-${builds++}`, watched, driven, runtime),
      );
      return timerOf(compiler.folder, async (env) => {
        const timing = { seconds: TIMING_SECONDS, env };
        const { done, run } = await call({ ...limited, timing }, program, "time", sample, true, roomy);
        if (!done) throw new Disqualified(`it ${run.ending}`);
      });
    },
    release: () => rmSync(compiler.folder, { recursive: true, force: true }),
  };
}

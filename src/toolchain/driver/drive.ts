/** Verifies functions one by one, from a driver that is appended to the file and so reaches its static names. */
import { toText } from "../../bytes.js";
import type { ResolvedOptions } from "../../api/options.js";
import { build, type Build, type Compiler } from "../compiler.js";
import { EXACT_PRINTING, standaloneSource } from "../shims.js";
import type { Verdict } from "../verdict.js";
import { Undrivable } from "./declarations.js";
import { writeHarness, type Harness } from "./harness.js";
import { spellPath } from "./paths.js";
import { classifyInputs, edgeSamples, timingSamples, type Sample } from "./samples.js";
import type { Subject } from "./subject.js";
import { largestAffordable, runTrial, type Bench, type Trial } from "./trial.js";

/** Sources or built programs. `forced` is the output without size guards. */
export interface Versions {
  readonly original: string;
  readonly optimized: string;
  readonly forced: string;
}

interface Driven {
  readonly subject: Subject;
  readonly harness: Harness;
}

const DRIVER_INTERFACE = standaloneSource("driver.h");
const DRIVER_RUNTIME = standaloneSource("driver.c");

/** The file's own `main` steps aside. */
const DRIVER_FLAGS = ["-w", "-Dmain=lwv_unused_main"];

const MAX_ENDLESS_RUNS = 2;

function withDriver(source: string, driven: readonly Driven[]): string {
  // The declaration makes a C99 inline definition an external one.
  const external = driven.map(
    ({ subject: { definition } }) => `extern __typeof__(${definition.name}) ${definition.name};`,
  );
  const cases = driven.map(({ harness }, index) => `if (lwv_which == ${index}) ${harness.code}`);
  return [
    source,
    "",
    '#line 1 "driver"',
    DRIVER_INTERFACE,
    ...external,
    "void lwv_drive(int lwv_which) {",
    ...cases,
    "}\n",
  ].join("\n");
}

/** `extra` is one more file to link. */
export function buildDriver(
  compiler: Compiler,
  name: string,
  source: string,
  driven: readonly Driven[],
  extra: string = EXACT_PRINTING,
): Promise<Build> {
  return build(compiler, name, [withDriver(source, driven), DRIVER_RUNTIME, extra], DRIVER_FLAGS);
}

export function describe({ sizes }: Sample): string {
  return [...sizes].map(([path, value]) => `${toText(spellPath(path))} = ${value}`).join(", ") || "the fixed sizes";
}

export function toleranceFor({ scops, isRoundedOnDevice }: Subject, options: ResolvedOptions): number {
  if (options.fp === "exact" && !isRoundedOnDevice) return 0;
  return scops.some(({ arrays }) => arrays.some(({ type }) => type.name === "float")) ? 1e-3 : 1e-8;
}

function notesOn(trials: readonly { readonly sample: Sample; readonly trial: Trial }[]): string[] {
  const unusable = trials.flatMap(({ sample, trial }) =>
    trial.kind === "unusable" ? [`at ${describe(sample)}, ${trial.cause}`] : [],
  );
  const same = trials.flatMap(({ trial }) => (trial.kind === "same" ? [trial] : []));
  const share =
    same.reduce((sum, { notFinite }) => sum + notFinite, 0) / same.reduce((sum, { cells }) => sum + cells, 0);
  return [
    ...(unusable.length > 0 ? [`left out ${unusable.length} of ${trials.length} runs: ${unusable[0]}`] : []),
    ...(share >= 0.05
      ? [`${Math.round(100 * share)}% of the values are infinite or NaN, which can hide a difference`]
      : []),
  ];
}

async function driveOne(
  bench: Bench,
  programs: Versions,
  { subject, harness }: Driven,
  options: ResolvedOptions,
): Promise<Verdict> {
  const name = toText(subject.definition.name);
  const inputs = classifyInputs(subject, harness.slots);
  const large = await largestAffordable(bench, programs.original, timingSamples(inputs, options.size));
  // Under reassociation, data of one sign keeps the relative error small, and long sums are only timed.
  const edges = edgeSamples(inputs).map((sample) =>
    bench.tolerance === 0 ? sample : { ...sample, mixedSigns: false },
  );
  const trials: { sample: Sample; trial: Trial }[] = [];
  for (const sample of large ? [...edges, large] : edges) {
    const timed = sample === large;
    const endless = trials.filter(({ trial }) => trial.kind === "unusable" && trial.endless);
    if (!timed && endless.length >= MAX_ENDLESS_RUNS) continue;
    const others = timed ? [programs.optimized] : [...new Set([programs.optimized, programs.forced])];
    const tolerance = timed && bench.tolerance > 0 ? Infinity : bench.tolerance;
    const trial = await runTrial({ ...bench, tolerance }, programs.original, others, sample, timed);
    if (trial.kind === "different") {
      const [first, ...notes] = trial.lines;
      const variant = trial.program === programs.optimized ? "" : " with --force";
      return { subject: name, outcome: "different", message: `at ${describe(sample)}${variant}, ${first}`, notes };
    }
    trials.push({ sample, trial });
  }
  const same = trials.filter(({ trial }) => trial.kind === "same");
  const notes = [...harness.notes, ...notesOn(trials)];
  if (!same.some(({ trial }) => trial.kind === "same" && trial.visible)) {
    const message = `${same.length > 0 ? "no call changed anything that the driver can see" : "the driver found no inputs that it runs on"}; give a main that calls it`;
    return { subject: name, outcome: "not verified", message, notes };
  }
  const last = trials.find(({ sample }) => sample === large)?.trial;
  const timing =
    large && last?.kind === "same"
      ? { workload: describe(large), originalSeconds: last.seconds[0]!, optimizedSeconds: last.seconds[1]! }
      : undefined;
  const agreement = bench.tolerance === 0 ? "the same bits" : `the same values, within a relative ${bench.tolerance},`;
  const untimed = timing ? [] : ["not timed: the original does not run at the sizes for that; see --size"];
  return {
    subject: name,
    outcome: "same",
    message: `${agreement} in ${same.length} runs`,
    notes: [...notes, ...untimed],
    timing,
  };
}

async function* driveTogether(
  compiler: Compiler,
  sources: Versions,
  driven: readonly Driven[],
  options: ResolvedOptions,
): AsyncGenerator<Verdict> {
  const buildOne = (name: keyof Versions): Promise<Build> => buildDriver(compiler, name, sources[name], driven);
  const building = buildOne("optimized");
  const [original, optimized, forced] = await Promise.all([
    buildOne("original"),
    building,
    sources.forced === sources.optimized ? building : buildOne("forced"),
  ]);
  if (original.program !== undefined && optimized.program !== undefined && forced.program !== undefined) {
    const programs = { original: original.program, optimized: optimized.program, forced: forced.program };
    for (const [index, one] of driven.entries()) {
      const bench = { compiler, index, slots: one.harness.slots, tolerance: toleranceFor(one.subject, options) };
      yield await driveOne(bench, programs, one, options);
    }
  } else if (original.program === undefined && driven.length > 1) {
    // One function that needs a missing file must not cost the others.
    for (const one of driven) yield* driveTogether(compiler, sources, [one], options);
  } else {
    const subject = driven.map((one) => toText(one.subject.definition.name)).join(", ");
    const notes = [original, optimized, forced]
      .flatMap((built) => (built.program === undefined ? [built.complaint] : []))
      .slice(0, 1);
    yield original.program === undefined
      ? { subject, outcome: "not verified", message: "the original does not build with the driver", notes }
      : { subject, outcome: "different", message: "the output does not build", notes };
  }
}

export async function* driveFunctions(
  compiler: Compiler,
  sources: Versions,
  subjects: readonly Subject[],
  options: ResolvedOptions,
): AsyncGenerator<Verdict> {
  const driven: Driven[] = [];
  for (const subject of subjects) {
    try {
      driven.push({ subject, harness: writeHarness(subject) });
    } catch (error) {
      if (!(error instanceof Undrivable)) throw error;
      yield { subject: toText(subject.definition.name), outcome: "not verified", message: toText(error.message) };
    }
  }
  if (driven.length > 0) yield* driveTogether(compiler, sources, driven, options);
}

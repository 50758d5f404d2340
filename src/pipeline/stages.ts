/** A job from its text to its answer: read the regions, optimize each, and write them out. */
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Region, SourceModel } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
import { encloses } from "../ir/source.js";
import type { RecordedNest } from "../api/profile.js";
import { toByteText } from "../bytes.js";
import type { RegionOutcome } from "../api/report.js";
import type { Job } from "./request.js";
import type { ConstantSizes, Printed } from "../codegen/back-end.js";
import { planTogether } from "./crew.js";
import { checkScheduleTargets } from "./directed.js";
import { printerOf, type Rewritten } from "./emit.js";
import type { Entry } from "./exchange-input.js";
import { jobFor, readScops, readSource } from "./model.js";
import { entriesOf, leftCold, nestDigestOf, optimizeRecorded, staleRemark, type RecordedResult } from "./recorded.js";
import { allowsPipelines } from "./streaming.js";
import { optimizerFor } from "./tuning.js";
import { optimizeVersions, type VersionedResult } from "./versions.js";

/** `scop` is the region as it was read, where it could be modelled. */
export type Outcome = RegionOutcome & VersionedResult & { readonly scop?: Scop };

export interface Answer extends Printed {
  readonly outcomes: readonly Outcome[];
  /** For input without typed bodies: what was read, one for each outcome. */
  readonly entries?: readonly Entry[];
}

async function printed(job: Job, outcomes: readonly Outcome[], file?: Rewritten): Promise<Answer> {
  // Most sources stay as they are, and then no printer is loaded.
  const isIntact = file && !file.probes && outcomes.every(({ status }) => status !== "optimized");
  if (isIntact && job.options.emit === "c") return { code: job.text, sourceMap: [], outcomes };
  const results = outcomes.flatMap((result) => (result.scop ? [{ scop: result.scop, result }] : []));
  const print = async (): Promise<Printed> => (await printerOf(job)).print(job, results, file);
  return { ...(await job.clock.timeAsync("printing", print)), outcomes };
}

/** Each pipeline goes before the first nest that follows it in its file. */
function inSourceOrder<Entry extends [Region, Outcome]>(nests: Entry[], pipelines: readonly Entry[]): Entry[] {
  return pipelines.reduce((all, entry) => {
    const { file, start } = entry[0].span;
    const next = all.findIndex(([{ span }]) => span.file === file && span.start > start);
    return all.toSpliced(next < 0 ? all.length : next, 0, entry);
  }, nests);
}

interface Planned extends Required<Pick<Rewritten, "programs" | "constantVersions">> {
  readonly all: ReadonlyMap<Region, Outcome>;
}

async function planSource(model: SourceModel, job: Job): Promise<Planned> {
  const optimizeNest = optimizerFor(model.regions, job);
  const programs = new Map<Region, LoopProgram>();
  const constantVersions = new Map<Region, readonly ConstantSizes[]>();
  const entries = entriesOf(model.regions, job);
  const plan = async (region: Region, entry?: RecordedNest): Promise<RecordedResult | undefined> =>
    region.scop &&
    optimizeRecorded(entry, region.scop, { model, job }, (_, own) =>
      optimizeVersions(region, model, own, optimizeNest),
    );
  let nests: readonly Region[] = [];
  const planned = job.crew && (await planTogether(model.regions, plan, job.crew));
  /** `whole` is the entry of the nest that the regions are parts of. */
  async function optimizeAll(regions: readonly Region[], whole?: RecordedNest): Promise<[Region, Outcome][]> {
    const all: [Region, Outcome][] = [];
    for (const region of regions) {
      const { scop, parts } = region;
      const entry = entries.get(region);
      const isCold = (entry ?? whole)?.use === "cold";
      const result: RecordedResult | undefined =
        scop && (isCold ? leftCold(scop) : (planned?.get(region) ?? (await plan(region, entry))));
      const isStale = job.profile && !entry && regions === nests;
      const remarks = [...region.remarks, ...(result?.remarks ?? []), ...(isStale ? [staleRemark(region)] : [])];
      all.push([region, { ...region, status: "rejected", ...result, remarks }]);
      if (result?.program) programs.set(region, result.program);
      if (result?.constantVersions) constantVersions.set(region, result.constantVersions);
      if (result?.program || !parts) continue;
      const inner = parts();
      for (const [part, own] of entriesOf(inner, job)) entries.set(part, own);
      all.push(...(await optimizeAll(inner, entry ?? whole)).filter(([, { status }]) => status === "optimized"));
    }
    return all;
  }
  const candidates = (allowsPipelines(job) && model.pipelines?.()) || [];
  for (const [region, entry] of entriesOf(candidates, job)) entries.set(region, entry);
  // One that stays as it is leaves the report to the nests in it, unless we are at fault.
  const pipelines = (await optimizeAll(candidates)).filter(
    ([, { program, remarks }]) => program || remarks.some(({ code }) => code === "internal-error"),
  );
  nests = model.regions.filter(
    ({ span }) => !pipelines.some(([whole]) => programs.has(whole) && encloses(whole.span, span)),
  );
  return { all: new Map(inSourceOrder(await optimizeAll(nests), pipelines)), programs, constantVersions };
}

async function advised(all: Planned["all"], model: SourceModel, job: Job): Promise<Planned["all"]> {
  const plan = async (...changed: [SourceModel, Job]): Promise<Outcome[]> => [
    ...(await planSource(...changed)).all.values(),
  ];
  const outcomes = await (await import("./advice.js")).withAdvice([...all.values()], model, job, plan);
  return new Map([...all.keys()].map((region, at) => [region, outcomes[at]!]));
}

async function optimizeSource(given: Job): Promise<Answer> {
  const model = await given.clock.timeAsync("reading", () => readSource(given));
  const job = jobFor(model, given);
  checkScheduleTargets(
    model.regions.flatMap(({ scop }) => scop ?? []),
    job,
  );
  const { all: planned, programs, constantVersions } = await planSource(model, job);
  const all = job.options.advice ? await advised(planned, model, job) : planned;
  const { recording } = job;
  const probes = recording && { ...recording, folder: toByteText(recording.folder), regions: [...all.keys()] };
  const answer = await printed(job, [...all.values()], { model, programs, constantVersions, probes });
  if (!probes) return answer;
  const probeOf = (region: Region): Outcome["probe"] => ({
    ...answer.probes?.get(region),
    digest: nestDigestOf(region, job),
    followsProfile: (all.get(region) as RecordedResult).followsProfile,
  });
  return { ...answer, outcomes: [...all].map(([region, outcome]) => ({ ...outcome, probe: probeOf(region) })) };
}

/** For SCoPs that have statement bodies and no source text. */
export async function optimizeScops(scops: readonly Scop[], job: Job): Promise<Answer> {
  checkScheduleTargets(scops, job);
  const optimizeNest = optimizerFor(
    scops.map((scop) => ({ function: scop.name, scop })),
    job,
  );
  const outcomes: Outcome[] = [];
  for (const scop of scops)
    outcomes.push({ ...(await optimizeNest(scop)), scop, function: scop.name, span: scop.span });
  return printed(job, outcomes);
}

export async function runStages(job: Job): Promise<Answer> {
  if (job.language === "c") return optimizeSource(job);
  if (job.language === "scop") return optimizeScops(await job.clock.timeAsync("reading", () => readScops(job)), job);
  return (await import("./exchange.js")).optimizeExchange(job);
}

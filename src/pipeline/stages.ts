/** A job from its text to its answer: read the regions, optimize each, and write them out. */
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Region } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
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

async function optimizeSource(given: Job): Promise<Answer> {
  const model = await given.clock.timeAsync("reading", () => readSource(given));
  const job = jobFor(model, given);
  checkScheduleTargets(
    model.regions.flatMap(({ scop }) => scop ?? []),
    job,
  );
  const optimizeNest = optimizerFor(model.regions, job);
  const programs = new Map<Region, LoopProgram>();
  const constantVersions = new Map<Region, readonly ConstantSizes[]>();
  const entries = entriesOf(model.regions, job);
  const plan = async (region: Region, entry?: RecordedNest): Promise<RecordedResult | undefined> =>
    region.scop &&
    optimizeRecorded(entry, region.scop, { model, job }, (_, own) =>
      optimizeVersions(region, model, own, optimizeNest),
    );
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
      const isStale = job.profile && !entry && regions === model.regions;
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
  const all = new Map(await optimizeAll(model.regions));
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

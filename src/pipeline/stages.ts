/** A job from its text to its answer: read the regions, optimize each, and write them out. */
import type { LoopProgram } from "../ir/loop-ast.js";
import type { Region } from "../ir/region.js";
import type { Scop } from "../ir/scop.js";
import type { RegionOutcome } from "../api/report.js";
import type { Job } from "./request.js";
import type { Printed } from "../codegen/back-end.js";
import { checkScheduleTargets } from "./directed.js";
import { printerOf, type Rewritten } from "./emit.js";
import type { Entry } from "./exchange-input.js";
import type { RegionResult } from "./finish.js";
import { jobFor, readScops, readSource } from "./model.js";
import { optimizerFor } from "./tuning.js";

/** `scop` is the region as it was read, where it could be modelled. */
export type Outcome = RegionOutcome & RegionResult & { readonly scop?: Scop };

export interface Answer extends Printed {
  readonly outcomes: readonly Outcome[];
  /** For input without typed bodies: what was read, one for each outcome. */
  readonly entries?: readonly Entry[];
}

async function printed(job: Job, outcomes: readonly Outcome[], file?: Rewritten): Promise<Answer> {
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
  async function optimizeAll(regions: readonly Region[]): Promise<Outcome[]> {
    const all: Outcome[] = [];
    for (const region of regions) {
      const result = region.scop && (await optimizeNest(region.scop));
      all.push({ ...region, status: "rejected", ...result, remarks: [...region.remarks, ...(result?.remarks ?? [])] });
      if (result?.program) programs.set(region, result.program);
      else if (region.parts) all.push(...(await optimizeAll(region.parts())).filter(({ program }) => program));
    }
    return all;
  }
  return printed(job, await optimizeAll(model.regions), { model, programs });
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

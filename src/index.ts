/** The library: `optimize` runs the stages in order. */
import { printFunction, spliceC } from "./codegen/c/index.js";
import type { LoopProgram } from "./ir/loop-ast.js";
import type { Region } from "./ir/region.js";
import type { Scop } from "./ir/scop.js";
import { readScops, readSource } from "./pipeline/model.js";
import { withSourceOrder } from "./pipeline/region.js";
import { optimizerFor } from "./pipeline/tuning.js";
import type { RegionOutcome } from "./report.js";
import { answerRequest, type Job, type OptimizeRequest, type ResultOf } from "./request.js";

export { InputError } from "./ir/source.js";
export type { Options } from "./options.js";
export type { Tuning } from "./pipeline/tuning-format.js";
export type { Report } from "./report.js";
export type { OptimizeRequest, OptimizeResult } from "./request.js";
export { RequestError } from "./validation.js";

interface Answer {
  readonly code: string;
  readonly outcomes: readonly RegionOutcome[];
}

async function writeScops(scops: readonly Scop[]): Promise<string> {
  const { writeScopJson } = await import("./frontend/json/index.js");
  return writeScopJson(scops);
}

async function optimizeSource(job: Job): Promise<Answer> {
  const model = await readSource(job);
  const optimizeNest = optimizerFor(model.regions, job);
  const programs = new Map<Region, LoopProgram>();
  const outcomes: RegionOutcome[] = [];
  for (const region of model.regions) {
    const result = region.scop && (await optimizeNest(region.scop));
    if (result?.program) programs.set(region, result.program);
    outcomes.push({
      ...region,
      status: "rejected",
      ...result,
      remarks: [...region.remarks, ...(result?.remarks ?? [])],
    });
  }
  if (job.options.emit === "scop")
    return { code: await writeScops(model.regions.flatMap(({ scop }) => scop ?? [])), outcomes };
  return { code: spliceC(job.text, model, programs, { path: job.path, runtime: job.options.runtime }).code, outcomes };
}

async function optimizeScops(job: Job): Promise<Answer> {
  const scops = await readScops(job);
  const optimizeNest = optimizerFor(
    scops.map((scop) => ({ function: scop.name, scop })),
    job,
  );
  const functions: string[] = [];
  const outcomes: RegionOutcome[] = [];
  for (const scop of scops) {
    const result = await optimizeNest(scop);
    functions.push(printFunction(withSourceOrder(scop, result.program, job), { runtime: job.options.runtime }).code);
    outcomes.push({ ...result, function: scop.name, span: scop.span });
  }
  return { code: job.options.emit === "scop" ? await writeScops(scops) : functions.join("\n"), outcomes };
}

/**
 * Optimizes the loop nests of a C file or a JSON SCoP. A nest that can't be improved is passed through, and the report
 * says why. Rejects with `InputError` for malformed input and with `RequestError` for a malformed request.
 */
export function optimize<Request extends OptimizeRequest>(request: Request): Promise<ResultOf<Request>> {
  return answerRequest(request, (job) => (job.language === "c" ? optimizeSource(job) : optimizeScops(job)));
}

/** The library. The stages that `optimize` runs stand in order in pipeline/stages.ts. */
import { runStages } from "./pipeline/stages.js";
import { answerRequest, type OptimizeRequest, type ResultOf } from "./pipeline/request.js";

export { InputError } from "./ir/source.js";
export type { Options } from "./api/options.js";
export type { Tuning } from "./pipeline/tuning-format.js";
export type { Report } from "./api/report.js";
export type { OptimizeRequest, OptimizeResult } from "./pipeline/request.js";
export type { Machine } from "./machine/target.js";
export { RequestError } from "./api/validation.js";

/**
 * Optimizes the loop nests of a C file, or of SCoPs in an exchange format. A nest that can't be improved is passed
 * through, and the report says why. Rejects with `InputError` for malformed input and with `RequestError` for a
 * malformed request.
 */
export function optimize<Request extends OptimizeRequest>(request: Request): Promise<ResultOf<Request>> {
  return answerRequest(request, runStages);
}

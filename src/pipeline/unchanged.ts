/** What the report says of a region that keeps its order, and of the loops that stay serial. */
import { explainSerialLoops } from "../analysis/blockers.js";
import type { Job } from "./request.js";
import type { Dependence } from "../ir/dependence.js";
import type { Remark } from "../ir/remark.js";
import type { Scop } from "../ir/scop.js";
import { InputError } from "../ir/source.js";
import { attempt, TooComplex } from "../polyhedral/budget.js";
import { budgetsOf } from "./budgets.js";
import type { RegionResult } from "./finish.js";

interface Analyzed {
  readonly scop: Scop;
  readonly dependences?: readonly Dependence[];
}

export function keptInOrder({ scop, dependences = [] }: Analyzed, ...remarks: Remark[]): RegionResult {
  return { status: "unchanged", remarks, stages: { scop, dependences, original: scop.schedule, final: scop.schedule } };
}

export function noGain(message: string, { span }: Scop): Remark {
  return { code: "no-gain", message, span };
}

/** Why a region keeps its order after this error. A fault in the input is thrown on. */
export function causeOf(error: unknown, { span }: Scop): Remark {
  if (error instanceof InputError) throw error;
  if (error instanceof TooComplex)
    return { code: "too-complex", message: `the nest is too complex: ${error.message}`, span };
  return {
    code: "internal-error",
    message: `internal error: ${error instanceof Error ? error.message : String(error)}`,
    span,
  };
}

export function blockersOf({ scop, dependences = [] }: Analyzed, job: Job): readonly Remark[] {
  const explain = (): readonly Remark[] => explainSerialLoops(scop, dependences, job.text);
  return job.clock.time("analysis", () => attempt(budgetsOf(job).analysis, explain) ?? []);
}

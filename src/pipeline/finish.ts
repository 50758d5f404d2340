/** From a region's final tree to its program: the certificate, the loop AST, its passes, and what the report says. */
import { certify } from "../analysis/certificate.js";
import { generateAst } from "../codegen/generate.js";
import { guardOf } from "../codegen/guard.js";
import type { Dependence } from "../ir/dependence.js";
import { descendantsOf, type LoopProgram } from "../ir/loop-ast.js";
import { subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import type { RegionOutcome } from "../report.js";
import type { Job } from "../request.js";
import type { Site } from "../transform/site.js";
import { whenWorthwhile, withThreadThresholds } from "../transform/size-guards.js";
import { lower } from "./lowering.js";

/** A region between the stages. The trees are over `scop`, whose temporaries may be expanded. */
export interface Stages {
  readonly scop: Scop;
  readonly dependences: readonly Dependence[];
  readonly original: ScheduleTree;
  /** Set where the final tree started from the scheduler's. */
  readonly rescheduled?: ScheduleTree;
  readonly final: ScheduleTree;
}

export interface RegionResult extends Omit<RegionOutcome, "function" | "span"> {
  readonly program?: LoopProgram;
  readonly stages?: Stages;
}

export interface FinalPlan {
  readonly tree: ScheduleTree;
  readonly rescheduled?: ScheduleTree;
  /** Sentences for the report. */
  readonly notes: readonly string[];
  /** No size guard and no threshold for threads, as under `--force`. */
  readonly isUnconditional?: boolean;
  /** The statement instances from which the plan pays, where that is less than usual. */
  readonly leastInstances?: number;
}

export function tileSizesIn(tree: ScheduleTree): number[] {
  const members = subtreesOf(tree).flatMap((node) => (node.kind === "band" ? node.members : []));
  return [...new Set(members.flatMap(({ tile }) => (tile && tile > 1 ? [tile] : [])))];
}

/** Throws where the certificate fails. */
export function finish(plan: FinalPlan, root: Site, job: Job): RegionResult {
  const { options, clock } = job;
  const { model, dependences } = root.setting;
  const { scop } = model;
  const isUnconditional = plan.isUnconditional ?? options.force;
  const tree = isUnconditional ? plan.tree : clock.time("planning", () => withThreadThresholds(plan.tree, model));
  const fault = clock.time("certificate", () => certify(scop, tree, { reassociate: options.fp === "reassociate" }));
  if (fault !== undefined) throw new Error(`the certificate failed: ${fault}`);

  return clock.time("generation", () => {
    const { body, buffers, notes } = generateAst(scop, tree, {
      isGuarded: true,
      sumVectorBytes: model.splitsSums ? model.target.vectorBytes : undefined,
    });
    const worthwhile = isUnconditional
      ? undefined
      : whenWorthwhile(tree, model, buffers.length > 0, plan.leastInstances);
    const summary = [...plan.notes, ...notes].join("; ") || "the source order";
    const { program, passes, notes: lowered = [] } = lower({ scop, body, buffers, worthwhile, summary }, job);
    guardOf(program);
    return {
      status: "optimized",
      program,
      stages: { scop, dependences, original: scop.schedule, rescheduled: plan.rescheduled, final: tree },
      passes,
      remarks: [],
      transformations: [...plan.notes, ...notes, ...lowered],
      parallel: descendantsOf(body).some(({ kind }) => kind === "team"),
      tileSizes: tileSizesIn(tree),
      guards: [
        ...new Set(scop.assumptions.map(({ description }) => description)),
        ...(worthwhile ? ["the sizes are large enough to gain"] : []),
        ...(buffers.length > 0 ? ["memory for the buffers is available"] : []),
      ],
    };
  });
}

/** What every plan for a region starts from: its dependences, its cost model, and the orders of its loops. */
import { computeDependences, distinctDependences } from "../analysis/dependences.js";
import type { Dependence } from "../ir/dependence.js";
import type { Scop, Statement } from "../ir/scop.js";
import { withBudget } from "../polyhedral/budget.js";
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import { withKnownLayout } from "../machine/corners.js";
import { costModelOf } from "../machine/model.js";
import { typicalInstance } from "../machine/sizes.js";
import { flushesInVectors } from "../machine/subnormals.js";
import { normalize, type Freedom } from "../normalize/index.js";
import { budgetsOf } from "./budgets.js";
import { basesOf, insistsOnScheduler, type Bases } from "./search.js";
import { planOptionsOf, tileSizesOf } from "./plan-options.js";
import { mayRepayThreads } from "../plan/size-guards.js";
import { rootSite, type PlanSite } from "../plan/site.js";

/** What the scheduler and the planner start from. */
export function openDependences(dependences: readonly Dependence[], { options }: Job): readonly Dependence[] {
  return options.simplifyDependences ? distinctDependences(dependences) : dependences;
}

/** Tile sizes and printed schedules are for the loops as written, and so is the fallback of a SCoP without C text. */
export function plannerFreedom(job: Job): Freedom {
  const { isCode, isOnDevice } = outputOf(job.options);
  const staysCode = job.language === "c" && isCode && !isOnDevice;
  return staysCode && job.options.reschedule && !insistsOnScheduler(job) && tileSizesOf(job).length === 0
    ? "variables"
    : "domains";
}

/** A quarter of the budget for the analysis is left for the dependences. */
export function normalized(source: Scop, freedom: Freedom, job: Job): Scop {
  const { fp, size } = job.options;
  const settings = {
    reassociate: fp === "reassociate",
    typicalInstance: (scop: Scop, statement: Statement) => typicalInstance(scop, size, statement),
  };
  return normalize(source, freedom, settings, 0.75 * budgetsOf(job).analysis);
}

/** The region's root, without any run of the scheduler. */
export function analyze(source: Scop, freedom: Freedom, job: Job): PlanSite {
  const { options, target } = job;
  const rootOf = (): PlanSite => {
    const scop = normalized(source, freedom, job);
    const dependences = computeDependences(scop, { reassociate: options.fp === "reassociate" });
    // Threads that were asked for are wanted even where this machine has one core, but not on a bare one.
    const cores = options.threads ?? (options.force ? Math.max(2, target.cores) : target.cores);
    const prevectorize = options.prevectorize && !flushesInVectors(scop, target);
    const model = withKnownLayout(costModelOf(scop, { ...target, cores }, options.size));
    const mayStartThreads = target.heap !== false && !source.inTeam && !source.needsOwnThread;
    const isWanted = options.runtime !== "none" && options.parallel && mayStartThreads;
    const allowed = planOptionsOf(
      { ...job, options: { ...options, prevectorize } },
      isWanted && (options.force || (cores > 1 && mayRepayThreads(model))),
    );
    const splitsSums = options.fp === "reassociate" && allowed.vectors;
    const ownVectors = allowed.vectors && !target.smallCode && !scop.readsFlags && !scop.directions;
    return rootSite(
      { ...model, splitsSums, ownVectors, sourceVectorBytes: job.sourceVectorBytes },
      dependences,
      allowed,
      openDependences(dependences, job),
    );
  };
  return job.clock.time("analysis", () => withBudget(budgetsOf(job).analysis, rootOf));
}

export async function prepare(source: Scop, freedom: Freedom, job: Job): Promise<{ root: PlanSite; bases: Bases }> {
  const root = analyze(source, freedom, job);
  return { root, bases: await job.clock.timeAsync("scheduling", () => basesOf(root, job)) };
}

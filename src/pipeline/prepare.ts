/** What every plan for a region starts from: its dependences, its cost model, and the orders of its loops. */
import { computeDependences, distinctDependences } from "../analysis/dependences.js";
import { convertBranches } from "../normalize/if-conversion.js";
import { reindex, reindexExpanded } from "../normalize/reindex.js";
import { expandTemporaries } from "../normalize/temporaries.js";
import type { Dependence } from "../ir/dependence.js";
import type { Scop } from "../ir/scop.js";
import { attempt, withBudget } from "../polyhedral/budget.js";
import type { Job } from "../api/request.js";
import { costModelOf } from "../machine/model.js";
import { flushesInVectors } from "../machine/subnormals.js";
import { separateBulk } from "../normalize/borders.js";
import { budgetsOf } from "./budgets.js";
import { basesOf, insistsOnScheduler, type Bases } from "./search.js";
import { planOptionsOf, tileSizesOf } from "./plan-options.js";
import { rootSite, type PlanSite } from "../plan/site.js";

export interface Preparation {
  /** Leaves the statements and arrays as they are: no temporary is expanded, and no branch converted. */
  readonly keepsStatements?: boolean;
  /** The planner picks all loops, so statements may be split to suit it. */
  readonly isForPlanner?: boolean;
}

/** What the scheduler and the planner start from. */
export function openDependences(dependences: readonly Dependence[], { options }: Job): readonly Dependence[] {
  return options.simplifyDependences ? distinctDependences(dependences) : dependences;
}

/** Tile sizes and printed schedules are for the loops as written, and so is the fallback of a SCoP without C text. */
function mayReindex(job: Job): boolean {
  const { emit, reschedule } = job.options;
  const staysCode = job.language === "c" && (emit === "c" || emit === "llvm");
  return staysCode && reschedule && !insistsOnScheduler(job) && tileSizesOf(job).length === 0;
}

/** The region's root, without any run of the scheduler. */
export function analyze(source: Scop, job: Job, how: Preparation = {}): PlanSite {
  const { keepsStatements = false } = how;
  const { options, target } = job;
  const budget = budgetsOf(job).analysis;
  const changed = (scop: Scop, change: (scop: Scop) => Scop): Scop =>
    (how.isForPlanner && mayReindex(job) && attempt(budget / 8, () => change(scop))) || scop;
  const rewrite = (): Scop => {
    const converted = convertBranches(source, { reassociate: options.fp === "reassociate" });
    return changed(expandTemporaries(changed(converted, reindex), { reuseDestinations: true }), reindexExpanded);
  };
  const rootOf = (): PlanSite => {
    const whole = keepsStatements ? source : (attempt(budget / 2, rewrite) ?? source);
    const scop = (how.isForPlanner && attempt(budget / 4, () => separateBulk(whole, options.size))) || whole;
    const dependences = computeDependences(scop, { reassociate: options.fp === "reassociate" });
    // Threads that were asked for are wanted even where this machine has one core, but not on a bare one.
    const cores = options.threads ?? (options.force ? Math.max(2, target.cores) : target.cores);
    const prevectorize = options.prevectorize && !flushesInVectors(scop, target);
    const model = costModelOf(scop, { ...target, cores }, options.size);
    const isWanted = options.runtime !== "none" && options.parallel && target.heap !== false;
    const allowed = planOptionsOf(
      { ...job, options: { ...options, prevectorize } },
      isWanted && (cores > 1 || options.force),
    );
    const splitsSums = options.fp === "reassociate" && allowed.vectors;
    return rootSite({ ...model, splitsSums }, dependences, allowed, openDependences(dependences, job));
  };
  return job.clock.time("analysis", () => withBudget(budget, rootOf));
}

export async function prepare(
  source: Scop,
  job: Job,
  how: Preparation = {},
): Promise<{ root: PlanSite; bases: Bases }> {
  const root = analyze(source, job, how);
  return { root, bases: await job.clock.timeAsync("scheduling", () => basesOf(root, job)) };
}

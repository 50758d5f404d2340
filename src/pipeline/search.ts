/** Compares the variants of a region. A base that is too hard for its work budget drops out. */
import { treeKey, type ScheduleTree } from "../ir/schedule-tree.js";
import { SOLVER_BOUND } from "../api/options/scheduler.js";
import { attempt } from "../polyhedral/budget.js";
import type { Job } from "./request.js";
import { computeSchedule, withSolver, type Fusion, type ScheduleOptions } from "../schedule/index.js";
import { distribute } from "../transform/distribute.js";
import type { Base } from "../plan/recipe.js";
import { bestVariant, isPermutable, type Variant } from "../plan/variants.js";
import { budgetsOf } from "./budgets.js";
import { heavyAmong, type PlanSite } from "../plan/site.js";
import { sourceLoopOf } from "../transform/site.js";

export type Bases = ReadonlyMap<Base, ScheduleTree>;

/** The kinds of fusion under which the scheduler could find something new. */
function promisingFusions(root: PlanSite): Fusion[] {
  const { scop, statements, order } = root.setting;
  const isDeep = scop.statements.some(({ iterators }) => iterators.length > 1);
  const heavy = heavyAmong([...statements.keys()], root.position).map((id) => statements.get(id)!);
  const sharesData = heavy.some((a) =>
    heavy.some(
      (b) =>
        sourceLoopOf(a) !== sourceLoopOf(b) &&
        a.accesses.some(({ array }) => b.accesses.some((other) => other.array === array)),
    ),
  );
  const needsOrder = isDeep && !isPermutable(distribute(scop.schedule, root.open, order), root);
  return [...(needsOrder ? ["none" as const] : []), ...(sharesData ? ["smart" as const] : [])];
}

function scheduleOptionsOf({ options }: Job, fusion: Fusion): ScheduleOptions {
  const { optimizeFor, maximizeBands, outerCoincidence } = options;
  const lifted = (bound: number): number => (bound < 0 ? SOLVER_BOUND : bound);
  const [maxCoefficient, maxConstant] = [lifted(options.maxCoefficient), lifted(options.maxConstant)];
  return { fusion, optimizeFor, maximizeBands, outerCoincidence, maxCoefficient, maxConstant };
}

/** Who says how the scheduler should work wants its loops, and not the source's. */
export function insistsOnScheduler({ options }: Job): boolean {
  const { fusion, optimizeFor, maximizeBands, outerCoincidence, postOptimizations } = options;
  return fusion !== "model" || optimizeFor !== "all" || !maximizeBands || outerCoincidence || !postOptimizations;
}

/** The source's order and the scheduler's, as far as the options allow them. */
export async function basesOf(root: PlanSite, job: Job): Promise<Bases> {
  const { scop } = root.setting.model;
  const { reschedule, fusion, optimizeFor } = job.options;
  const budgets = budgetsOf(job);
  const source: Bases = new Map([["source", scop.schedule]]);
  if (!reschedule || scop.statements.every(({ iterators }) => iterators.length === 0)) return source;
  const insists = insistsOnScheduler(job);
  const wanted: readonly Fusion[] = fusion === "model" ? ["none", "smart"] : [fusion];
  // Simplification may leave a read after a write to another kind of dependence between the same instances.
  const dependences = optimizeFor === "raw" ? root.setting.dependences : root.open;
  const scheduled = new Map<Base, ScheduleTree>();
  for (const kind of insists ? wanted : (attempt(budgets.analysis, () => promisingFusions(root)) ?? [])) {
    const options = scheduleOptionsOf(job, kind);
    const tree = await withSolver((solver) =>
      attempt(budgets.schedule, () => computeSchedule(scop, dependences, options, solver)),
    );
    if (tree) scheduled.set(kind === "none" ? "rescheduled" : "fused", tree);
  }
  return insists && scheduled.size > 0 ? scheduled : new Map([...source, ...scheduled]);
}

/** The best variant of each distinct base, the cheapest first. */
export function rankVariants(bases: Bases, root: PlanSite, job: Job): Variant[] {
  const distinct = new Map([...bases].toReversed().map(([base, tree]) => [treeKey(tree), base]));
  return [...bases]
    .filter(([base]) => [...distinct.values()].includes(base))
    .flatMap(([base, tree]) => attempt(budgetsOf(job).plan, () => bestVariant(base, tree, root)) ?? [])
    .sort((a, b) => a.cycles - b.cycles);
}

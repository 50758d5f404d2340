/**
 * A new order for a SCoP whose code someone else generates, or whose statements are only text. The planner works as
 * usual, less the steps that rewrite statements or need buffers, and its tree is certified in the form that leaves.
 */
import { remarkOnViolation } from "../analysis/violation-remark.js";
import { routesOf } from "../frontend/formats/isl/routes.js";
import { mapChildren, type ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, statementNamed, type Scop } from "../ir/scop.js";
import { mentions, type Term } from "../polyhedral/affine.js";
import { withBudget } from "../polyhedral/budget.js";
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import { followSchedule } from "../transform/directed/given.js";
import { hasBand } from "../transform/site.js";
import { budgetsOf, builtInTurn } from "./budgets.js";
import { obstaclesAt } from "./directed.js";
import { certified, type FinalPlan, type RegionResult, type Stages } from "./finish.js";
import { givenScheduleOf, hasGivenSchedule } from "./given-schedules.js";
import { analyze, prepare } from "./prepare.js";
import { planOf, promisingRecipes } from "./region.js";
import { causeOf, keptInOrder, noGain } from "./unchanged.js";
import { withUnusedSizes } from "./unused-sizes.js";
import type { PlanSite } from "../plan/site.js";

/** The same loops in the same order, with only those marks that ask nothing of the statements. */
function plain(tree: ScheduleTree): ScheduleTree {
  if (tree.kind === "promote") return plain(tree.child);
  if (tree.kind === "choice") return plain(tree.otherwise);
  if (tree.kind !== "band") return mapChildren(tree, plain);
  const members = tree.members.map(({ mark, ...member }, at) => {
    const isInnermost = at === tree.members.length - 1 && !hasBand(tree.child);
    const stays = mark?.kind === "parallel" ? mark.reductions.length === 0 : mark?.kind === "simd" && isInnermost;
    return stays ? { ...member, mark } : member;
  });
  return { ...tree, members, child: plain(tree.child) };
}

function asOrder(plan: FinalPlan, root: PlanSite, job: Job): RegionResult {
  return certified({ ...plan, tree: plain(plan.tree) }, root, job);
}

/**
 * After an import, Polly computes exact dependences again under the new schedule, and isl's time for that grows steeply
 * with each skewed tile and loop. Three loops take it seconds; four have not finished in minutes.
 */
const DEEPEST_SKEWED_TILES = 3;

function stallsPolly({ scop, final }: Stages): boolean {
  return routesOf(final).some(({ statement, times }) => {
    const iterators = iteratorNames(statementNamed(scop, statement));
    const isSkewedTile = ({ atom }: Term): boolean =>
      typeof atom !== "string" && iterators.filter((name) => mentions(atom.numerator, name)).length > 1;
    return iterators.length > DEEPEST_SKEWED_TILES && times.some(({ terms }) => terms.some(isSkewedTile));
  });
}

function followGiven(scop: Scop, given: ScheduleTree, job: Job): RegionResult {
  const root = analyze(scop, "nothing", { ...job, options: { ...job.options, force: true } });
  return withBudget(budgetsOf(job).build, () => {
    const verdict = followSchedule(given, root, obstaclesAt(root, job));
    if (verdict.kind === "followed")
      return { ...asOrder({ ...verdict, isUnconditional: true }, root, job), remarks: verdict.remarks };
    // No access of these formats has a source text to quote.
    const remark = remarkOnViolation(verdict.violation, scop, "", { subject: "the given schedule", span: scop.span });
    return keptInOrder({ scop }, remark);
  });
}

async function search(scop: Scop, job: Job): Promise<RegionResult> {
  const given = await givenScheduleOf(scop, job);
  if (given !== undefined) return followGiven(scop, given, job);
  if (scop.statements.length === 0) return keptInOrder({ scop }, noGain("no statement ever runs", scop));
  const { root, bases } = await prepare(scop, "nothing", job);
  const { recipes } = job.clock.time("planning", () => promisingRecipes(bases, root, job));
  const isForPolly = outputOf(job.options).isForPolly && root.setting.options.tileSizes.length === 0;
  let cause = "no variant is expected to be faster";
  for (const result of builtInTurn(recipes, job, (recipe) => asOrder(planOf(recipe, bases, root, job), root, job))) {
    if (!isForPolly || !stallsPolly(result.stages!)) return result;
    cause = "each faster variant has skewed tiles that Polly would take minutes to import; --tile-sizes asks for them";
  }
  return keptInOrder({ scop, dependences: root.setting.dependences }, noGain(cause, scop));
}

/** The result has `stages`, whose final tree is over `scop` itself, and no program. */
export async function reorder(scop: Scop, job: Job): Promise<RegionResult> {
  const options = { ...job.options, fp: "exact" as const, registerTiling: false, productKernel: false };
  try {
    const result = await search(scop, { ...job, options });
    return hasGivenSchedule(scop, job) ? result : withUnusedSizes(result, scop, job);
  } catch (error) {
    return keptInOrder({ scop }, causeOf(error, scop));
  }
}

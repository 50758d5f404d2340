/** Whether sizes that have become known call for another plan than the one that was made without them. */
import type { Scop } from "../ir/scop.js";
import { cyclesOf, followSteps } from "../plan/planner.js";
import type { Recipe } from "../plan/recipe.js";
import { attempt, TooComplex } from "../polyhedral/budget.js";
import { budgetsOf } from "./budgets.js";
import { prepareForPlanner } from "./region.js";
import type { Job } from "./request.js";
import { rankVariants } from "./search.js";

/** The cost model is rough, so a plan that is known to run gives way only to one that should be this much faster. */
const CLEAR_GAIN = 1.5;

/** `job` has the sizes. */
export async function isClearlyBeaten({ base, steps }: Recipe, scop: Scop, job: Job): Promise<boolean> {
  try {
    const { root, bases } = await prepareForPlanner(scop, job);
    const tree = bases.get(base);
    const [best] = rankVariants(bases, root, job);
    const cycles = tree && attempt(budgetsOf(job).build, () => cyclesOf(followSteps(steps)(tree, root), root));
    return best !== undefined && cycles !== undefined && cycles > CLEAR_GAIN * best.cycles;
  } catch (error) {
    if (error instanceof TooComplex) return false;
    throw error;
  }
}

/** Each stage of a region has its own share of the work budget, so a hard stage only drops out. */
import type { Job } from "./request.js";
import { attempt, withBudget } from "../polyhedral/budget.js";

export type Budgets = Readonly<Record<"analysis" | "schedule" | "plan" | "build", number>>;

export function budgetsOf({ options: { workBudget } }: Job): Budgets {
  return { analysis: 0.8 * workBudget, schedule: 0.6 * workBudget, plan: workBudget, build: workBudget };
}

/** The results of the plans that can be built within the budget, on demand. Throws `TooComplex` where the last cannot. */
export function* builtInTurn<Plan, Result>(
  plans: readonly Plan[],
  job: Job,
  build: (plan: Plan) => Result | undefined,
): Generator<Result> {
  for (const [at, plan] of plans.entries()) {
    const result = (at < plans.length - 1 ? attempt : withBudget)(budgetsOf(job).build, () => build(plan));
    if (result) yield result;
  }
}

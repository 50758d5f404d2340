/** Each stage of a region has its own share of the work budget, so a hard stage only drops out. */
import type { Job } from "../api/request.js";

export type Budgets = Readonly<Record<"analysis" | "schedule" | "plan" | "build", number>>;

export function budgetsOf({ options: { workBudget } }: Job): Budgets {
  return { analysis: 0.8 * workBudget, schedule: 0.6 * workBudget, plan: workBudget, build: workBudget };
}

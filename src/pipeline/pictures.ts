/** The picture of a region's outcome, or why it has none. */
import { pictureOf } from "../picture/compute.js";
import type { Picture } from "../picture/picture.js";
import { TooComplex, withBudget } from "../polyhedral/budget.js";
import type { Outcome } from "./stages.js";

const BUDGET = 4_000_000;

export type Pictured = { readonly picture: Picture } | { readonly noPicture: string };

/** A size that is not given gets a small default. */
export function pictureFor({ scop, stages, remarks }: Outcome, sizes: Readonly<Record<string, number>>): Pictured {
  const model = stages?.scop ?? scop;
  if (!model) return { noPicture: "the nest is not modelled" };
  const example = remarks.find(({ code }) => code === "illegal-transformation")?.example;
  try {
    const picture = withBudget(BUDGET, () => pictureOf(model, stages?.final ?? model.schedule, sizes, example));
    return picture.points.length > 0 ? { picture } : { noPicture: "at these sizes the nest does not run" };
  } catch (error) {
    if (error instanceof TooComplex) return { noPicture: error.message };
    throw error;
  }
}

/** Recipes: the choices that turn a region into one variant, as plain data. Type and schema come from the registry. */
import { Type, type Static } from "@sinclair/typebox";
import { closed, oneOf } from "../ir/schema.js";
import type { Behaviour } from "./step.js";
import { STEPS } from "./steps.js";

export const StepSchema = Type.Union(STEPS.toSorted((a, b) => (a.kind < b.kind ? -1 : 1)).map(({ schema }) => schema));

export const RecipeSchema = closed({
  /** Where the loops come from: the source, the scheduler without or with fusion, or the stages of a pipeline in step. */
  base: oneOf(["source", "rescheduled", "fused", "streamed"]),
  /** One for each nest, in the order in which the planner meets them. */
  steps: Type.Array(StepSchema, { maxItems: 1024 }),
});

export type Step = Static<typeof StepSchema>;
export type Recipe = Static<typeof RecipeSchema>;
export type Base = Recipe["base"];

/** The recipe with one iteration of each outer loop at a time; undefined where it is so already. */
export function withoutJams({ base, steps }: Recipe): Recipe | undefined {
  const plain = steps.map((step): Step => {
    if (step.kind !== "tile" || !step.jam) return step;
    const { kind, sizes, threads, innermost } = step;
    return { kind, sizes, threads, innermost };
  });
  return plain.some((step, at) => step !== steps[at]) ? { base, steps: plain } : undefined;
}

/** A kind of step, for steps that are known to be its own. */
export type AnyKind = Behaviour<object> & { readonly kind: Step["kind"] };

export function kindOf(step: Step): AnyKind {
  return STEPS.find(({ kind }) => kind === step.kind)!;
}

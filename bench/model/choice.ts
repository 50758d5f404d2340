/**
 * What the planner would gain if the stored variants were all that it had. It picks one at the guessed sizes, as for any
 * program, and its guard then decides at each timed size between the source, one thread and all.
 */
import type { Expression } from "../../src/ir/expression.js";
import { numericValue } from "../../src/ir/numeric-value.js";
import { cyclesOf } from "../../src/plan/planner.js";
import { whenThreaded, withThreadThresholds } from "../../src/plan/size-guards.js";
import { hasThreads } from "../../src/plan/variants.js";
import { beatsSource, estimateOf, verdictOn } from "../../src/plan/verdict.js";
import { whenWorthwhile } from "../../src/plan/worthwhile.js";
import { geometricMean } from "../results.js";
import { labelOf, type Nest } from "./nests.js";
import type { PlannedNest, PlannedVariant } from "./plans.js";

/** One nest at one size, on one thread or on all. Speed-ups are over the source. */
export interface Choice {
  readonly nest: Nest;
  readonly label: string;
  readonly speedUp: number;
  /** Among the stored variants and the source. */
  readonly best: number;
}

/** Two timings of the same code differ by up to this factor. */
export const NOISE = 0.9;

export function holds(condition: Expression | undefined, values: ReadonlyMap<string, number>): boolean {
  const valueOf = (name: string): number => values.get(name) ?? NaN;
  const value = condition ? numericValue(condition, valueOf, valueOf) : 1;
  if (Number.isNaN(value)) throw new Error(`a size guard has no value: ${JSON.stringify(condition)}`);
  return value !== 0;
}

type Outcome = (size: number, isThreaded: boolean) => number;

/** Undefined where the plan is expected to win at no size. The machine has the threads that a verdict asks for. */
function guarded({ recipe, plan, root, one, all = one }: PlannedVariant, { values }: PlannedNest): Outcome | undefined {
  const verdict = verdictOn(recipe, plan, root, "none", true);
  if (!verdict) return undefined;
  const tree = withThreadThresholds(plan.tree, root.setting.model);
  // Only lowering knows of buffers, and the guard admits more without them.
  const { worthwhile, needsThreads, sizesFor } = whenWorthwhile({ ...verdict, tree, hasBuffers: false }, root, true);
  return (size, isThreaded) => {
    const at = (condition: Expression | undefined): boolean => holds(condition, values[size]!);
    const hasEnough = !needsThreads || (sizesFor && at(sizesFor.one)) || (isThreaded && at(sizesFor?.several));
    if (!at(worthwhile) || !hasEnough) return 1;
    return (isThreaded && at(whenThreaded(tree)) ? all : one)[size]!;
  };
}

function outcomeOf(planned: PlannedNest): Outcome {
  const ranked = planned.variants
    .map((variant) => {
      const { plan, root } = variant;
      return {
        ...variant,
        cycles: cyclesOf(plan, root),
        isParallel: hasThreads(plan.tree),
        isPriced: Boolean(plan.prices?.size),
      };
    })
    .sort((a, b) => a.cycles - b.cycles);
  const estimate = estimateOf(ranked[0]!, planned.root);
  for (const variant of ranked) {
    const outcome = beatsSource(variant, estimate, planned.root) ? guarded(variant, planned) : undefined;
    if (outcome) return outcome;
  }
  return () => 1;
}

export function choicesOf(planned: PlannedNest): Choice[] {
  const { nest, processor, variants } = planned;
  const outcome = outcomeOf(planned);
  return nest.sizes.flatMap((sizes, at) =>
    [false, true].map((isThreaded) => ({
      nest,
      label: `${labelOf(nest, sizes)} on ${isThreaded ? "all threads" : "one thread"} of ${processor}`,
      speedUp: outcome(at, isThreaded),
      best: Math.max(1, ...variants.flatMap(({ one, all = one }) => [one[at]!, isThreaded ? all[at]! : 0])),
    })),
  );
}

export function shareOfBest(choices: readonly Choice[]): number | undefined {
  return geometricMean(choices.map(({ speedUp, best }) => speedUp / best));
}

export function behindSource(choices: readonly Choice[]): Choice[] {
  return choices.filter(({ speedUp }) => speedUp < NOISE);
}

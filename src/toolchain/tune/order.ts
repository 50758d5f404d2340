/**
 * Decides which recipe to measure next. The cost model is good at sizes and poorer at comparing kinds of step, so each
 * outline (the base and the kinds of its steps) is tried once first. After that, two picks take turns: a shape (all
 * but the sizes) that is still untried, and other sizes for the fastest shape so far.
 */
import type { Recipe } from "../../plan/recipe.js";

export interface Expectation {
  readonly recipe: Recipe;
  readonly cycles: number;
}

export interface RecipeOrder {
  next(): Recipe | undefined;
  record(recipe: Recipe, seconds: number): void;
}

/** An outline that is expected to be this many times slower than the best waits with the shapes. */
const HOPELESS = 8;
const SIZES = new Set(["size", "sizes", "count", "tile", "depth"]);

function outlineOf({ base, steps }: Recipe): string {
  return [base, ...steps.map(({ kind }) => kind)].join();
}

function shapeOf(recipe: Recipe): string {
  return JSON.stringify(recipe, (key, value: unknown) => (SIZES.has(key) ? undefined : value));
}

/** `variants` come with the most promising first. Each is given once. */
export function orderRecipes(variants: readonly Expectation[]): RecipeOrder {
  const waiting = variants.map((one) => ({ ...one, outline: outlineOf(one.recipe), shape: shapeOf(one.recipe) }));
  const limit = HOPELESS * (variants[0]?.cycles ?? 0);
  const tried = new Set<string>();
  const fastest = new Map<string, number>();
  let refines = false;

  const otherSizes = (): number =>
    [...fastest]
      .sort(([, a], [, b]) => a - b)
      .map(([wanted]) => waiting.findIndex(({ shape }) => shape === wanted))
      .find((at) => at >= 0) ?? -1;
  const pick = (): number => {
    const newOutline = waiting.findIndex(({ outline, cycles }) => !tried.has(outline) && cycles <= limit);
    if (newOutline >= 0) return newOutline;
    const newShape = waiting.findIndex(({ shape }) => !tried.has(shape));
    const picks = refines ? [otherSizes(), newShape] : [newShape, otherSizes()];
    refines = !refines;
    return picks.find((at) => at >= 0) ?? 0;
  };
  return {
    next() {
      const [chosen] = waiting.splice(pick(), 1);
      if (chosen) tried.add(chosen.outline).add(chosen.shape);
      return chosen?.recipe;
    },
    record(recipe, seconds) {
      const shape = shapeOf(recipe);
      fastest.set(shape, Math.min(seconds, fastest.get(shape) ?? Infinity));
    },
  };
}

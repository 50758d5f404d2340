/** The stored variants as today's planner builds them. Like the timed ones, they are made without knowing the sizes. */
import { isDeepStrictEqual } from "node:util";
import { nodesOf } from "../../src/ir/expression.js";
import type { Scop } from "../../src/ir/scop.js";
import type { Target } from "../../src/machine/target.js";
import type { FinalPlan } from "../../src/pipeline/finish.js";
import { planOf, prepareSearch } from "../../src/pipeline/region.js";
import { withModel, type PlanSite } from "../../src/plan/site.js";
import { parameterValues } from "../../src/toolchain/driver/footprint.js";
import { pathOf } from "../../src/toolchain/driver/paths.js";
import { extentOf, namedSizes, type Nest } from "./nests.js";
import { readNests, regionOf } from "./planning.js";
import { timedNest, type TimedNest, type TimedVariant, type Timings } from "./store.js";

export interface PlannedVariant extends TimedVariant {
  readonly plan: FinalPlan;
  /** With the plan's own prices. */
  readonly root: PlanSite;
}

export interface PlannedNest extends Pick<TimedNest, "nanoseconds"> {
  readonly nest: Nest;
  readonly processor: string;
  readonly root: PlanSite;
  /** Of the region's parameters, at each of the nest's sizes. */
  readonly values: readonly ReadonlyMap<string, number>[];
  /** Without those whose recipes no longer apply. */
  readonly variants: readonly PlannedVariant[];
}

/** The front end measures the rows of an array with `sizeof`. */
function valuesOf({ parameters }: Scop, nest: Nest, sizes: readonly number[]): Map<string, number> {
  const known = new Map(Object.entries(namedSizes(nest, sizes)));
  for (const node of parameters.flatMap(({ value }) => nodesOf(value)).filter((one) => one.kind === "captured")) {
    const [, array, subscripts] = /sizeof (\w+)((?:\[0\])*) \//.exec(node.text) ?? [];
    if (array) known.set(pathOf(node.text, new Map()), extentOf(nest, sizes, array, subscripts!.length / "[0]".length));
  }
  return parameterValues(parameters, known, new Map());
}

/** `adjust` changes the constants of the cost model. */
export async function planNests(
  nests: readonly Nest[],
  timings: Timings,
  adjust: (target: Target) => Target = (target) => target,
): Promise<PlannedNest[]> {
  const file = await readNests(nests, timings.machine);
  const job = { ...file.job, target: adjust(file.job.target) };
  const all: PlannedNest[] = [];
  for (const nest of nests) {
    const [timed, scop] = [timedNest(timings, nest), regionOf(file, nest)?.scop];
    if (!timed || !scop) continue;
    const { root, bases } = await prepareSearch(scop, job);
    const variants = timed.variants.flatMap((variant) => {
      const plan = bases.has(variant.recipe.base) ? planOf(variant.recipe, bases, root, job) : undefined;
      if (!plan || !isDeepStrictEqual(JSON.parse(JSON.stringify(plan.steps)), variant.recipe.steps)) return [];
      return [{ ...variant, plan, root: withModel(root, { ...root.setting.model, prices: plan.prices }) }];
    });
    const values = nest.sizes.map((sizes) => valuesOf(root.setting.scop, nest, sizes));
    if (variants.length > 0)
      all.push({ nest, processor: timings.processor, nanoseconds: timed.nanoseconds, root, values, variants });
  }
  return all;
}

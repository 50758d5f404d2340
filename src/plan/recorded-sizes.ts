/**
 * The guard's least number of instances is made for sizes that nobody knows. Where a profile has shown smaller ones, the
 * cost model can tell whether a plan repays its guard there.
 */
import { heaviestIn, instancesIn } from "../machine/position.js";
import { WRITTEN_OUT } from "./constant-sizes.js";
import type { PlanSite } from "./site.js";
import { LEAST_INSTANCES } from "./size-guards.js";
import type { PricedRewrite } from "./step.js";
import { sourceCycles } from "./source.js";
import { serialCycles } from "./variants.js";

/** What a call must save: the tests, the remainders and, with buffers, the allocation and the copies. */
const SAVED_CYCLES = { plain: 500, buffered: 2000 };
/** The plan may take this share of the source's time. */
const SHARE = 0.6;
/** Calls that are somewhat smaller than the usual one are admitted too. */
const LEEWAY = 4;

/** `root` has the recorded sizes. With `hasConstantVersions`, the source runs with them as constants, and a plan for loops of any length is slower. */
export function leastInstancesAt(
  plan: PricedRewrite,
  root: PlanSite,
  hasConstantVersions: boolean,
): PricedRewrite["leastInstances"] {
  const { model } = root.setting;
  const id = heaviestIn(model.root);
  const extents = model.extents.get(id)!;
  const [source, planned] = [sourceCycles(root), serialCycles(plan.tree, model)];
  const isWrittenOut = hasConstantVersions && (extents.at(-1)?.typical ?? 0) <= WRITTEN_OUT;
  if (isWrittenOut || planned > SHARE * source || extents.some(({ isGuess }) => isGuess)) return plan.leastInstances;
  const instances = instancesIn(model.root.get(id)!);
  const usual = { ...LEAST_INSTANCES, ...plan.leastInstances };
  const least = (kind: keyof typeof usual): number =>
    Math.min(usual[kind], instances * Math.max(1 / LEEWAY, SAVED_CYCLES[kind] / (source - planned)));
  return { plain: least("plain"), buffered: least("buffered") };
}

/** Whether a plan replaces the source, and at which sizes. */
import { binnedBy } from "../ir/bins.js";
import { assignmentsOf } from "../machine/idioms.js";
import { unswitches } from "../machine/cases.js";
import { estimateCycles } from "../machine/cost.js";
import { staysScalar } from "../machine/lanes.js";
import { walksLookedUpRow } from "../machine/looked-up-rows.js";
import { gainsByReassociation } from "../machine/reductions.js";
import { admissionOf, EVERYWHERE, type Admission } from "./admission.js";
import { leastThreadsOf } from "./least-threads.js";
import { withoutJams, type Recipe } from "./recipe.js";
import type { PlanSite } from "./site.js";
import { TOLERATED_SHARE } from "./short-loops.js";
import { LEAST_INSTANCES } from "./size-guards.js";
import { limitOf, sourceCycles, type Limit } from "./source.js";
import type { PricedRewrite } from "./step.js";
import { hasThreads, serialCycles, type Variant } from "./variants.js";

/** What the cost model expects of a region at typical sizes, on all cores. */
export interface Estimate {
  readonly sourceCycles: number;
  /** Of the best plan, whether or not it is taken. */
  readonly planCycles: number;
  readonly limit: Limit;
}

export function estimateOf(best: Variant, root: PlanSite): Estimate {
  const { scop, target } = root.setting.model;
  // A source with threads of its own is taken to use all cores without loss.
  const cycles = sourceCycles(root) / (scop.threaded ? target.cores : 1);
  return { sourceCycles: cycles, planCycles: best.cycles, limit: limitOf(root) };
}

/**
 * A variant replaces the source if it is expected to take at most this share of its time. A step that gives its own
 * price needs no margin: the guessed sizes may hide its gain behind traffic that the source has too.
 */
export const REQUIRED_SHARE = 0.8;

export function beatsSource({ cycles, isParallel, isPriced }: Variant, estimate: Estimate, root: PlanSite): boolean {
  return (
    cycles < estimate.sourceCycles * (isPriced ? 1 : REQUIRED_SHARE) && (isParallel || !root.setting.scop.threaded)
  );
}

/** Loops that keep their order cost no more than the guard, so vectors in place of scalars soon repay them. */
const IN_ORDER = { share: 0.65, leastInstances: { plain: 256 } };
/** Private copies of a histogram must be cleared and added up. */
const BINNED = { plain: 8192 };
/** A scalar sum waits for each addition, so vectors repay the guard sooner still. */
const REASSOCIATED = { inOrder: { plain: 32 }, reordered: { plain: 2048 } };

function leastInstancesOf({ base, steps }: Recipe, plan: PricedRewrite, share: number, root: PlanSite) {
  const { model } = root.setting;
  if (model.scop.statements.some(({ body }) => assignmentsOf(body).some(binnedBy))) return BINNED;
  const keepsOrder = base === "source" && steps.every(({ kind }) => kind === "loop" || kind === "flatten");
  if (gainsByReassociation(model) && share < REQUIRED_SHARE)
    return keepsOrder ? REASSOCIATED.inOrder : { ...REASSOCIATED.reordered, ...plan.leastInstances };
  const paysSoon = keepsOrder && share < IN_ORDER.share && (staysScalar(model.scop, model.target) || unswitches(model));
  return paysSoon ? IN_ORDER.leastInstances : plan.leastInstances;
}

/** Several rows at once are several streams from memory. Where only threads gain, they must promise this much. */
const JAMMED_SHARE = 0.9;

/** Why a plan is taken even where the cost model doubts it: a run has shown its gain, or the user asks for its like. */
export type Trust = "measured" | "prescribed" | "none";

export interface Verdict extends Pick<PricedRewrite, "leastInstances"> {
  readonly admission: Admission;
}

/**
 * For a plan that beats the source at typical sizes; undefined where it surely does so at none. Unless the guard
 * `mayAskForThreads`, a plan for several also runs on one.
 */
export function verdictOn(
  recipe: Recipe,
  plan: PricedRewrite,
  root: PlanSite,
  trust: Trust,
  mayAskForThreads: boolean,
): Verdict | undefined {
  const { model } = root.setting;
  const serial = serialCycles(plan.tree, model);
  const share = serial / sourceCycles(root);
  if (!mayAskForThreads && trust !== "measured" && share > TOLERATED_SHARE) return undefined;
  const leastInstances = leastInstancesOf(recipe, plan, share, root);
  if (trust !== "none") {
    const needsThreads = trust === "prescribed" && share >= 1 && hasThreads(plan.tree);
    return { leastInstances, admission: { [needsThreads ? "shared" : "alone"]: EVERYWHERE } };
  }
  const admission = admissionOf(plan.tree, root, { share, leastInstances: (leastInstances ?? LEAST_INSTANCES).plain });
  if (admission.alone) return { leastInstances, admission };
  if (share > JAMMED_SHARE && withoutJams(recipe)) return undefined;
  // A gain on one thread is in doubt, so the threads must bring all of the margin.
  if (estimateCycles(model, plan.tree) > REQUIRED_SHARE * serial || walksLookedUpRow(model.scop)) return undefined;
  const leastThreads = leastThreadsOf(recipe, share, root);
  const hasEnough = leastThreads <= Math.max(2, mayAskForThreads ? model.target.cores : 0);
  return admission.shared && hasEnough ? { leastInstances, admission: { ...admission, leastThreads } } : undefined;
}

/**
 * Proves that a finished schedule tree computes what the source does. It trusts no dependence and no flag of the
 * scheduler: it derives the conflicts again from the accesses and the source order. It shares with the rest of the
 * optimizer only the set engine.
 *
 * Each proof shows that a set of counterexamples is empty, and may use any superset for that. So a tree may be
 * refused wrongly, but none is accepted wrongly.
 */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { checkAccumulators } from "./certificate/accumulators.js";
import { conflictsOf } from "./certificate/conflicts.js";
import { checkInstances } from "./certificate/instances.js";
import { checkOrder } from "./certificate/order.js";
import { checkPacks } from "./certificate/packs.js";
import { checkPrivates } from "./certificate/privates.js";
import { Refusal } from "./certificate/refusal.js";
import { checkRepeats } from "./certificate/repeats.js";
import { locate } from "./certificate/sites.js";
import { sourceOf } from "./certificate/source.js";

/** What is wrong with the tree, or undefined. Throws `TooComplex` where the work budget runs out. */
export function certify(
  scop: Scop,
  tree: ScheduleTree,
  { reassociate }: { readonly reassociate: boolean },
): string | undefined {
  try {
    const source = sourceOf(scop, reassociate);
    const root = locate(tree, scop);
    checkInstances(source, root);
    const privatized = checkPrivates(source, root);
    checkRepeats(source, root);
    checkPacks(source, root, privatized);
    checkAccumulators(source, root, privatized);
    checkOrder(source, root, conflictsOf(source), privatized);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

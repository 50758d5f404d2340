/** Works out which bands are permutable and which members coincident, since rewrites don't keep those flags. */
import type { Dependence } from "../ir/dependence.js";
import { mapChildren, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { among, type Order } from "./order.js";

/** Conditions are ignored, and tiles close no dependence, so a flag may be missing but is never wrong. */
export function withBandFlags(tree: ScheduleTree, outer: readonly Dependence[], order: Order): ScheduleTree {
  if (tree.kind !== "band") return mapChildren(tree, (child) => withBandFlags(child, outer, order));
  const open = among(outer, statementsOf(tree));
  const inside = tree.members.filter(({ tile }) => tile === undefined).reduce(order.inside, open);
  return {
    ...tree,
    permutable: tree.members.every((member) => order.allows(open, member)),
    members: tree.members.map((member) => ({ ...member, coincident: order.isParallel(open, member) })),
    child: withBandFlags(tree.child, inside, order),
  };
}

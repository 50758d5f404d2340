/**
 * Loop distribution (Allen and Kennedy): each loop is copied for each group of statements that no cycle joins.
 *
 *     for i  { A(i); B(i) }   →   for i  A(i);  for i  B(i)
 */
import type { Dependence } from "../ir/dependence.js";
import { bandOf, restrictTo, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { among, separableGroups, type Order } from "./order.js";

export function distribute(tree: ScheduleTree, open: readonly Dependence[], order: Order): ScheduleTree {
  if (tree.kind === "sequence")
    return sequenceOf(tree.children.map((child) => distribute(child, among(open, statementsOf(child)), order)));
  if (tree.kind !== "band") return tree;
  const member = tree.members[0]!;
  const rest = bandOf(tree.members.slice(1), tree.child);
  return sequenceOf(
    separableGroups(open, statementsOf(tree)).map((group) =>
      bandOf([member], distribute(restrictTo(rest, new Set(group))!, order.inside(among(open, group), member), order)),
    ),
  );
}

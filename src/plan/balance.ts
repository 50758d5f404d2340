/** Tells each parallel loop whether its iterations differ in length. Such iterations are handed out one by one. */
import { placementsOf } from "../ir/placement.js";
import { mapChildren, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Statement } from "../ir/scop.js";
import type { CostModel } from "../machine/model.js";
import {
  heaviestIn,
  instancesIn,
  positionInFilter,
  positionInMember,
  positionOf,
  type Box,
  type Position,
} from "../machine/position.js";
import { variablesOf } from "../polyhedral/affine.js";

/** Whether the bounds of one of the statement's free loops depend on another. */
function isTriangular(statement: Statement, { iterators, extents }: Box): boolean {
  const free = iterators.filter((_, at) => extents[at]! > 1);
  return placementsOf(statement).some(({ constraints }) =>
    constraints.some(({ expression }) => [...variablesOf(expression)].filter((name) => free.includes(name)).length > 1),
  );
}

/** An iteration with fewer instances is not worth handing out by itself, and one with the most always is. */
const TASK_INSTANCES = { least: 500, most: 1e6 };

export function withBalance(tree: ScheduleTree, model: CostModel, outer: Position = model.root): ScheduleTree {
  if (tree.kind === "filter") return { ...tree, child: withBalance(tree.child, model, positionInFilter(outer, tree)) };
  if (tree.kind !== "band") return mapChildren(tree, (child) => withBalance(child, model, outer));
  let position = positionOf(outer, statementsOf(tree));
  const members = tree.members.map((member): Member => {
    const around = position;
    position = positionInMember(around, member);
    if (member.mark?.kind !== "parallel") return member;
    const id = heaviestIn(around);
    const box = position.get(id)!;
    const instances = instancesIn(box) / box.runs;
    const differ = box.width < Infinity || isTriangular(model.statements.get(id)!, around.get(id)!);
    const isUneven = instances >= (differ ? TASK_INSTANCES.least : TASK_INSTANCES.most);
    return { ...member, mark: { ...member.mark, balance: isUneven ? "uneven" : "even" } };
  });
  return { ...tree, members, child: withBalance(tree.child, model, position) };
}

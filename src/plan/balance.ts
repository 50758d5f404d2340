/** Tells each parallel loop whether its iterations differ in length. Such iterations are handed out one by one. */
import { placementsOf } from "../ir/placement.js";
import {
  mapChildren,
  statementsOf,
  type Band,
  type Mark,
  type Member,
  type ScheduleTree,
} from "../ir/schedule-tree.js";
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

/** Changes the mark of each parallel loop. `change` gets the loop without that mark, and the position around it. */
export function mapParallelLoops(
  tree: ScheduleTree,
  outer: Position,
  change: (serial: Band, around: Position) => Partial<Extract<Mark, { kind: "parallel" }>>,
): ScheduleTree {
  let position = positionOf(outer, statementsOf(tree));
  if (tree.kind === "filter") position = positionInFilter(position, tree);
  if (tree.kind !== "band") return mapChildren(tree, (child) => mapParallelLoops(child, position, change));
  const members = tree.members.map((member, at): Member => {
    const around = position;
    position = positionInMember(around, member);
    if (member.mark?.kind !== "parallel") return member;
    const serial = { ...tree, members: [{ ...member, mark: undefined }, ...tree.members.slice(at + 1)] };
    return { ...member, mark: { ...member.mark, ...change(serial, around) } };
  });
  return { ...tree, members, child: mapParallelLoops(tree.child, position, change) };
}

export function withBalance(tree: ScheduleTree, model: CostModel): ScheduleTree {
  return mapParallelLoops(tree, model.root, ({ members }, around) => {
    const id = heaviestIn(around);
    const box = positionInMember(around, members[0]!).get(id)!;
    const differ = box.width < Infinity || isTriangular(model.statements.get(id)!, around.get(id)!);
    const isUneven = instancesIn(box) / box.runs >= (differ ? TASK_INSTANCES.least : TASK_INSTANCES.most);
    return { balance: isUneven ? "uneven" : "even" };
  });
}

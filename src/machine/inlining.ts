/** Whether a stage of a pipeline is cheaper to compute in its consumers than to store and load again. */
import { mapChildren, restrictTo, subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import { estimateCycles } from "./cost.js";
import { costModelOf, type CostModel } from "./model.js";

/** The price leaves out that a stored row goes through the second cache, and has a loop of its own. */
const STORING = 1.15;

function inVectors(tree: ScheduleTree): ScheduleTree {
  if (tree.kind !== "band" || subtreesOf(tree.child).some(({ kind }) => kind === "band"))
    return mapChildren(tree, inVectors);
  return { ...tree, members: tree.members.with(-1, { ...tree.members.at(-1)!, mark: { kind: "simd" } }) };
}

/** `like` gives the machine and the sizes. */
export function inliningPays(like: CostModel) {
  const { target, hints, sizes, ownVectors } = like;
  const values = { ...hints, ...Object.fromEntries(sizes.values) };
  const cyclesOf = (scop: Scop, ids: readonly string[]): number => {
    const statements = scop.statements.filter(({ id }) => ids.includes(id));
    const model = costModelOf({ ...scop, statements }, target, values);
    const tree = inVectors(restrictTo(scop.schedule, new Set(ids))!);
    return estimateCycles({ ...model, ownVectors, resident: 0, temporaries: new Map() }, tree);
  };
  return (before: Scop, after: Scop, producer: string, consumers: readonly string[]): boolean =>
    cyclesOf(after, consumers) <= STORING * cyclesOf(before, [producer, ...consumers]);
}

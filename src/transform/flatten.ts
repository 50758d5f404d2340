/** Writes out the short loops of fixed length inside a parallel loop, such as a 3 x 3 window, and makes that a vector loop. */
import { enter, inequalitiesOf, shadowOf } from "../ir/placement.js";
import { bandOf, childrenOf, mapChildren, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import {
  affine,
  atLeast,
  coefficientOf,
  hasFloor,
  isConstant,
  substitute,
  type Constraint,
} from "../polyhedral/affine.js";
import { rangeOf, simplify } from "../polyhedral/convex.js";
import { listed, nameOf } from "./members.js";
import { hasBand, placementsAt, siteInside, type Nest, type Plan, type Site } from "./site.js";

/** The most statement instances that are worth writing out. */
export const MAX_COPIES = 100;

function tripsOf({ schedule }: Member, id: string, { setting, position }: Site): number {
  const value = schedule.get(id)!;
  const at = position.get(id)!.iterators.findIndex((name) => Math.abs(coefficientOf(value, name)) === 1);
  const span = setting.model.extents.get(id)![at]?.span;
  return value.terms.length === 1 && span && isConstant(span) && span.constant > 0 ? span.constant : Infinity;
}

function copiesIn(tree: ScheduleTree, site: Site): number {
  if (tree.kind === "sequence") return tree.children.reduce((sum, child) => sum + copiesIn(child, site), 0);
  if (tree.kind !== "band") return 1;
  const [id] = statementsOf(tree);
  return tree.members.reduce((product, member) => product * tripsOf(member, id!, site), copiesIn(tree.child, site));
}

/** The condition under which the statements run at all points of the loops around them in the tree: away from borders. */
function whereWhole(tree: ScheduleTree, site: Site, loops: readonly Member[]): Constraint[] {
  if (tree.kind === "band") return whereWhole(tree.child, site, [...loops, ...tree.members]);
  if (tree.kind !== "leaf") return childrenOf(tree).flatMap((child) => whereWhole(child, site, loops));
  const [placement, other] = placementsAt(site, tree.statement);
  const constraints = placement && !other && loops.length > 0 ? shadowOf(loops.reduce(enter, placement)) : [];
  const ranges = new Map(loops.map(({ counter }) => [counter, rangeOf(constraints, affine(counter))]));
  if (
    constraints.some(({ expression }) => hasFloor(expression)) ||
    [...ranges.values()].some((range) => !range?.every(Number.isFinite))
  )
    return [];
  return constraints.flatMap(inequalitiesOf).map(({ expression }) =>
    atLeast(
      substitute(expression, (name) => ranges.get(name)?.[coefficientOf(expression, name) > 0 ? 0 : 1]),
      0,
    ),
  );
}

export function flatten(nest: Nest, site: Site, maxCopies: number, isDraft: boolean): Plan | undefined {
  const member = nest.members[0]!;
  const rest = bandOf(nest.members.slice(1), nest.body);
  if (!hasBand(rest) || copiesIn(rest, site) > maxCopies || !site.setting.order.isParallel(site.open, member))
    return undefined;
  const names = new Set<string>();
  const unrolled = (tree: ScheduleTree): ScheduleTree => {
    if (tree.kind !== "band") return mapChildren(tree, unrolled);
    const [id] = statementsOf(tree);
    const members = tree.members.map((inner): Member => ({
      ...inner,
      mark: { kind: "unroll", count: tripsOf(inner, id!, site) },
    }));
    for (const inner of members) names.add(nameOf(inner));
    return bandOf(members, unrolled(tree.child));
  };
  const condition = isDraft ? [] : simplify(whereWhole(rest, siteInside(site, member), []));
  if (!condition) return undefined;
  const cases = [{ label: site.setting.label(), condition, child: unrolled(rest) }];
  const tree = bandOf([{ ...member, mark: { kind: "simd" } }], { kind: "choice", cases, otherwise: rest });
  return {
    tree,
    steps: [],
    notes: [`${listed([...names])} ${names.size > 1 ? "are" : "is"} written out in vector loop ${nameOf(member)}`],
  };
}

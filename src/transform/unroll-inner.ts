/**
 * Outer-loop vectorization: the short loops of fixed length inside a parallel loop, such as a 3 x 3 window, are unrolled
 * in full, which makes that loop innermost and a vector loop.
 *
 *     for x                        vector for x
 *       for k < 3  S(x, k)   →       S(x, 0); S(x, 1); S(x, 2)
 */
import { enter, shadowOf } from "../ir/placement.js";
import { bandOf, childrenOf, mapChildren, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import {
  affine,
  atLeast,
  coefficientOf,
  hasFloor,
  inequalitiesOf,
  substitute,
  type Constraint,
} from "../polyhedral/affine.js";
import { rangeOf, simplify } from "../polyhedral/convex.js";
import { listed } from "./members.js";
import { hasBand, placementsAt, siteInside, type Nest, type Rewrite, type Site } from "./site.js";

/** The fixed number of iterations of a loop around the statement. */
export type Trips = (member: Member, statement: string) => number;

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

/** With `isOrdered`, the loop may carry dependences, and gets no mark. */
export function unrollInner(
  tripsOf: Trips,
  nest: Nest,
  site: Site,
  isDraft: boolean,
  isOrdered: boolean,
): Rewrite | undefined {
  const { order, nameOf } = site.setting;
  const member = nest.members[0]!;
  const rest = bandOf(nest.members.slice(1), nest.body);
  if (!hasBand(rest) || !(isOrdered || order.isParallel(site.open, member))) return undefined;
  const names = new Set<string>();
  const unrolled = (tree: ScheduleTree): ScheduleTree => {
    if (tree.kind !== "band") return mapChildren(tree, unrolled);
    const [id] = statementsOf(tree);
    const members = tree.members.map((inner): Member => ({
      ...inner,
      mark: { kind: "unroll", count: tripsOf(inner, id!) },
    }));
    for (const inner of members) names.add(nameOf(inner));
    return bandOf(members, unrolled(tree.child));
  };
  const condition = isDraft ? [] : simplify(whereWhole(rest, siteInside(site, member), []));
  if (!condition) return undefined;
  const cases = [{ label: site.setting.label(), condition, child: unrolled(rest) }];
  const tree = bandOf([isOrdered ? member : { ...member, mark: { kind: "simd" } }], {
    kind: "choice",
    cases,
    otherwise: rest,
  });
  return {
    tree,
    notes: [`${listed([...names])} ${names.size > 1 ? "are" : "is"} written out in loop ${nameOf(member)}`],
  };
}

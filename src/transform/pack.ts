/**
 * Packing: an operand of a register tile is computed once into a buffer, in the order in which the tile reads it.
 *
 *     for i, k, j  … alpha * b[k][j] …   →   for k, j  packed[k][j] = alpha * b[k][j];  for i, k, j  … packed[k][j] …
 */
import type { Dependence } from "../ir/dependence.js";
import { nodesOf, type Expression } from "../ir/expression.js";
import { placementsOf } from "../ir/placement.js";
import type { BufferDimension, Member } from "../ir/schedule-tree.js";
import {
  affine,
  atLeast,
  atMost,
  equal,
  mentionsInFloor,
  minus,
  plus,
  times,
  type Affine,
  type AffineLike,
  type Constraint,
} from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";
import type { FullTile } from "./isolate.js";
import { among } from "./order.js";
import { outerMembers, type Nest, type Site } from "./site.js";

/** The place of an inner loop's counter in the tile or strip `outer` of the same member, which has this number. */
export function dimensionIn(outer: Member, inner: Member, number: AffineLike = outer.counter): BufferDimension {
  const size = outer.tile! / (inner.tile ?? 1);
  return { position: minus(inner.counter, times(number, size)), size: affine(size) };
}

/** The array that a packed value is named after. */
export function packedArrayOf(value: Expression): string {
  return nodesOf(value).find((node) => node.kind === "element")!.array;
}

/** Ties a member's counter to one end of a dependence. */
function binding({ counter, tile }: Member, value: Affine): Constraint[] {
  const atom = value.terms[0]?.atom;
  if (tile === undefined || value.terms.length !== 1 || typeof atom !== "object") return [equal(counter, value)];
  const first = times(counter, atom.denominator);
  return [atLeast(atom.numerator, first), atMost(atom.numerator, plus(first, atom.denominator - 1))];
}

/** The pairs of a dependence that share the counters of `shared`, and whose target satisfies the condition. */
export function pairsWhere(
  dependence: Dependence,
  shared: readonly Member[],
  all: readonly Member[],
  condition: readonly Constraint[],
  site: Site,
): Constraint[] {
  const { atTarget } = site.setting.order;
  const tied = (members: readonly Member[], value: (member: Member) => Affine): Constraint[] =>
    members.flatMap((member) => binding(member, value(member)));
  return [
    ...dependence.constraints,
    ...tied(shared, ({ schedule }) => schedule.get(dependence.source.statement)!),
    ...tied(all, ({ schedule }) => atTarget(schedule.get(dependence.target.statement)!)),
    ...condition,
  ];
}

/** Whether the full tile's reads in `value` may happen at the start of each run of `site`; `inner` lies at the full tile. */
export function mayPack(id: string, value: Expression, full: FullTile, nest: Nest, site: Site, inner: Site): boolean {
  // The copy runs over a projection of the domain, which has no points of its own only if that is this simple.
  const [piece, other] = placementsOf(site.setting.statements.get(id)!);
  const isSimple = piece?.constraints.every(
    ({ expression }) =>
      !mentionsInFloor(expression, piece.unknowns) &&
      expression.terms.every(({ atom, coefficient }) => typeof atom !== "string" || Math.abs(coefficient) === 1),
  );
  if (!isSimple || other) return false;
  const reads = nodesOf(value).flatMap((node) => (node.kind === "element" ? [node.access] : []));
  return among(site.setting.dependences, nest.statements)
    .filter(({ kind, target }) => kind === "flow" && reads.includes(target.access))
    .every(
      (dependence) =>
        !isFeasible(pairsWhere(dependence, outerMembers(site), outerMembers(inner), full.condition, site)),
    );
}

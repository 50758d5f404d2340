/** Temporaries that have one cell for each iteration of their outer loops: what expansion makes of a scalar. */
import { priming } from "../../ir/dependence.js";
import { iteratorNames, type Scop, type ScopArray } from "../../ir/scop.js";
import {
  affine,
  affineKey,
  equal,
  substitute,
  substituteConstraint,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { isFeasible } from "../../polyhedral/convex.js";
import { intersect, isSubset, piecesOf } from "../../polyhedral/set.js";
import { factsOf, referencesTo, type Reference } from "../../analysis/references.js";
import { commonDepth, placesOf, plainDepth, type Place } from "../../analysis/source-order.js";

export interface IterationScalar {
  /** The number of those loops, at least 1. */
  readonly depth: number;
  /** All places of the Scop. */
  readonly places: readonly Place[];
  readonly references: readonly Reference[];
}

export function iterationScalar(scop: Scop, array: ScopArray): IterationScalar | undefined {
  const depth = array.extents.length;
  if (array.layout.kind !== "temporary" || depth === 0) return undefined;
  const places = placesOf(scop);
  const references = referencesTo(array.name, places);
  if (references.length === 0 || plainDepth(references.map((reference) => reference.place)) < depth) return undefined;
  const isOwnCell = ({ cell, place }: Reference): boolean =>
    cell.every((subscript, at) => affineKey(subscript) === affineKey(affine(place.statement.iterators[at]!.name)));
  return references.every(isOwnCell) ? { depth, places, references } : undefined;
}

/** Whether `anchor`, which has only the outer iterators, runs in each iteration in which one of the references does. */
export function accompanies(scop: Scop, anchor: Place, references: readonly Reference[]): boolean {
  return references.every(({ place }) =>
    isSubset(intersect(place.statement.domain, scop.context), anchor.statement.domain),
  );
}

/** Whether `place` stands in the loops of `anchor`, and may run after some instance of `first` in one iteration. */
export function mayFollow(place: Place, first: Place, anchor: Place): boolean {
  const depth = anchor.loops.length;
  return commonDepth(place, anchor) === depth && (first.rank < place.rank || commonDepth(first, place) > depth);
}

/** Whether `other`, in the same iteration of the loops of `anchor`, may touch `cell`, which is over its iterators. */
export function mayTouch(scop: Scop, other: Reference, anchor: Place, cell: readonly (Affine | undefined)[]): boolean {
  const names = iteratorNames(anchor.statement);
  const prime = priming(names);
  const links: Constraint[] = [
    ...anchor.times.map((time, at) => equal(substitute(time, prime), other.place.times[at]!)),
    ...cell.flatMap((subscript, at) => (subscript ? [equal(substitute(subscript, prime), other.cell[at]!)] : [])),
    ...factsOf(scop),
  ];
  return piecesOf(anchor.statement.domain).some((domain) => {
    const renamed = domain.map((constraint) => substituteConstraint(constraint, prime));
    return other.pieces.some((piece) => isFeasible([...links, ...renamed, ...piece]));
  });
}

/** The accesses of a statement grouped by the cells they touch, so that each question about them is asked once. */
import { priming } from "../ir/dependence.js";
import { cellVariable, iteratorNames, type Access, type Scop } from "../ir/scop.js";
import {
  affine,
  affineKey,
  equal,
  piecesKey,
  substitute,
  substituteConstraint,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { piecesOf, simpleHull, substituteSet } from "../polyhedral/set.js";
import { bodyFlowOf } from "./body-flow.js";
import type { Place } from "./source-order.js";

export interface Reference {
  readonly place: Place;
  readonly array: string;
  readonly accesses: readonly Access[];
  /** For each dimension the subscript, or the cell variable where that is no affine function. */
  readonly cell: readonly Affine[];
  /** The cell variables in `cell`. */
  readonly unknowns: readonly string[];
  /** The iterators and the unknowns. */
  readonly variables: readonly string[];
  /** The values of the variables at which a cell may be touched. */
  readonly pieces: readonly (readonly Constraint[])[];
  /** Whether it may read a value from before its own instance. */
  readonly reads: boolean;
  readonly writes: boolean;
  /** Whether it is sure to overwrite its cell. */
  readonly kills: boolean;
}

/** The context as one conjunction. */
export function factsOf(scop: Scop): readonly Constraint[] {
  const pieces = piecesOf(scop.context);
  return pieces.length === 0 ? [] : pieces.length === 1 ? pieces[0]! : simpleHull(scop.context);
}

/** The references to one array, in the order of the places. */
export function referencesTo(array: string, places: readonly Place[]): Reference[] {
  return places.flatMap((place) => {
    const groups = new Map<
      string,
      { cell: Affine[]; limits: readonly (readonly Constraint[])[]; accesses: Access[] }
    >();
    for (const access of place.statement.accesses) {
      if (access.array !== array) continue;
      const cell = access.subscripts.map((subscript, at) => subscript ?? affine(cellVariable(at)));
      const values = new Map(cell.map((value, at) => [cellVariable(at), value]));
      const limits = piecesOf(substituteSet(access.cells, (name) => values.get(name)));
      const key = `${cell.map(affineKey).join()}:${piecesKey(limits)}`;
      if (!groups.has(key)) groups.set(key, { cell, limits, accesses: [] });
      groups.get(key)!.accesses.push(access);
    }
    if (groups.size === 0) return [];
    const domain = piecesOf(place.statement.domain);
    const { served, certain } = bodyFlowOf(place.statement.body);
    return [...groups.values()].map(({ cell, limits, accesses }): Reference => {
      const unknowns = accesses[0]!.subscripts.flatMap((subscript, at) => (subscript ? [] : [cellVariable(at)]));
      return {
        place,
        array,
        accesses,
        cell,
        unknowns,
        variables: [...iteratorNames(place.statement), ...unknowns],
        pieces: domain.flatMap((piece) => limits.map((limit) => [...piece, ...limit])),
        reads: accesses.some(({ kind, id }) => kind === "read" && !served.has(id)),
        writes: accesses.some((access) => access.kind !== "read"),
        kills: accesses.some(({ kind, id }) => kind === "must-write" || (unknowns.length === 0 && certain.has(id))),
      };
    });
  });
}

/** The pairs of instances at which both touch one cell, as convex pieces. The second's variables are primed. */
export function meetings(first: Reference, second: Reference): Constraint[][] {
  const prime = priming(second.variables);
  const sameCell = first.cell.map((subscript, at) => equal(substitute(second.cell[at]!, prime), subscript));
  if (sameCell.some(({ expression }) => expression.terms.length === 0 && expression.constant !== 0)) return [];
  const later = second.pieces.map((piece) => piece.map((constraint) => substituteConstraint(constraint, prime)));
  return first.pieces.flatMap((piece) => later.map((other) => [...sameCell, ...piece, ...other]));
}

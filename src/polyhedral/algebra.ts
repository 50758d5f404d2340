/** The operations on integer sets, but for lexicographic optima. `set.ts` is the module to import. */
import {
  affine,
  affineKey,
  equal,
  hasFloor,
  inequalitiesOf,
  mentions,
  minus,
  substituteConstraint,
  times,
  variablesOf,
  type Affine,
  type AffineLike,
  type Constraint,
} from "./affine.js";
import { spend } from "./budget.js";
import { Conjunction, implies, isFeasible, rangeOf, shadow, simplify } from "./convex.js";
import { liftFloors, nonnegative } from "./floors.js";
import { covers, distinct, mergePieces, subtractPiece, tidy } from "./pieces.js";
import { type Piece, projectPiece } from "./projection.js";

export interface IntegerSet {
  /** Some may be empty or hold redundant constraints. Outside this folder, read them through `piecesOf`. */
  readonly pieces: readonly Piece[];
}

export const UNIVERSE: IntegerSet = { pieces: [[]] };
export const EMPTY: IntegerSet = { pieces: [] };

export function setOf(constraints: readonly Constraint[]): IntegerSet {
  return { pieces: [[...constraints]] };
}

export function constrain(set: IntegerSet, constraints: readonly Constraint[]): IntegerSet {
  return intersect(set, { pieces: [constraints] });
}

export function intersect(...sets: readonly IntegerSet[]): IntegerSet {
  let pieces = UNIVERSE.pieces;
  for (const set of sets) {
    const multiplies = pieces.length > 1 && set.pieces.length > 1;
    const product: Piece[] = [];
    for (const left of pieces) {
      for (const right of set.pieces) {
        spend(1 + ((left.length + right.length) >> 3));
        const both = multiplies ? simplify([...left, ...right]) : [...left, ...right];
        if (both) product.push(both);
      }
    }
    pieces = multiplies ? distinct(product) : product;
  }
  return { pieces };
}

export function unite(...sets: readonly IntegerSet[]): IntegerSet {
  const pieces = sets.flatMap((set) => set.pieces);
  spend(1 + (pieces.length >> 3));
  return { pieces };
}

export function subtract(set: IntegerSet, removed: IntegerSet): IntegerSet {
  let pieces = set.pieces;
  for (const cut of removed.pieces) pieces = pieces.flatMap((piece) => subtractPiece(piece, cut));
  return { pieces };
}

export function complement(set: IntegerSet): IntegerSet {
  return subtract(UNIVERSE, set);
}

export function isEmpty(set: IntegerSet): boolean {
  return !set.pieces.some(isFeasible);
}

export function isSubset(set: IntegerSet, of: IntegerSet): boolean {
  return set.pieces.every((piece) => of.pieces.includes(piece) || covers(of.pieces, piece));
}

/**
 * A point that a person can read, with a value for each mentioned variable. Each of `first`, and then each variable,
 * takes its least value that is not negative, or else its greatest.
 */
export function samplePoint(set: IntegerSet, first: readonly Affine[] = []): ReadonlyMap<string, number> | undefined {
  const fixed = set.pieces.find(isFeasible)?.slice();
  if (!fixed) return undefined;
  const fix = (value: Affine): number => {
    const nearest = rangeOf([...fixed, nonnegative(value)], value)?.[0] ?? rangeOf(fixed, value)![1];
    fixed.push(equal(value, nearest));
    return nearest;
  };
  first.forEach(fix);
  return new Map(variablesOfSet({ pieces: [...set.pieces, fixed] }).map((name) => [name, fix(affine(name))]));
}

/** Sorted. */
export function variablesOfSet(set: IntegerSet): readonly string[] {
  const names = new Set<string>();
  for (const piece of set.pieces) for (const { expression } of piece) variablesOf(expression, names);
  return [...names].sort();
}

/** Exact: the points for which some integer values of `names` exist. */
export function projectOut(set: IntegerSet, names: readonly string[]): IntegerSet {
  const pieces = set.pieces.flatMap((piece) => {
    const present = [...new Set(names)].filter((name) => piece.some(({ expression }) => mentions(expression, name)));
    return present.length === 0 ? [piece] : projectPiece(piece, present);
  });
  return { pieces: distinct(pieces) };
}

/** Simultaneous substitution, which also renames. */
export function substituteSet(set: IntegerSet, replacement: (name: string) => AffineLike | undefined): IntegerSet {
  const pieces = set.pieces.map((piece) => {
    spend(8 * piece.length);
    return piece.map((constraint) => substituteConstraint(constraint, replacement));
  });
  return { pieces };
}

/** A simpler set that equals `set` inside `context`. */
export function gist(set: IntegerSet, context: IntegerSet): IntegerSet {
  const cases = context.pieces.filter(isFeasible);
  if (cases.length === 0) return UNIVERSE;
  const gistAll = (pieces: readonly Piece[]): Piece[] =>
    pieces.map((piece) => gistPiece(piece, cases)).filter((piece) => piece !== undefined);
  const pieces = gistAll(set.pieces);
  if (pieces.length < 2) return { pieces };
  if (cases.every((known) => covers(pieces, known))) return UNIVERSE;
  const merged = gistAll(mergePieces(pieces));
  if (merged.length < 2 || cases.length > 1) return { pieces: merged };
  // Some pieces have a convex union only inside the context.
  const inside = mergePieces(merged.map((piece) => [...piece, ...cases[0]!]));
  return { pieces: inside.length < merged.length ? gistAll(inside) : merged };
}

/** Keeps the constraints that some case of the context needs. */
function gistPiece(piece: Piece, cases: readonly Piece[]): Piece | undefined {
  if (cases.length === 1) return tidy(piece, cases[0]);
  let kept = tidy(piece);
  if (!kept || !cases.some((known) => isFeasible([...known, ...piece]))) return undefined;
  for (const constraint of kept.toReversed()) {
    const others: Piece = kept.filter((other) => other !== constraint);
    if (cases.every((known) => implies([...known, ...others], constraint))) kept = others;
  }
  return kept;
}

/** The same set in fewer pieces, none empty, without redundant constraints. */
export function coalesce(set: IntegerSet): IntegerSet {
  const pieces = mergePieces(piecesOf(set));
  if (pieces.length < 3) return { pieces };
  // Three or more pieces can fill a convex set although no two of them do.
  const shared = sharedConstraints(pieces);
  return { pieces: covers(pieces, shared) ? [tidy(shared)!] : pieces };
}

function sharedConstraints(pieces: readonly Piece[]): Piece {
  const systems = pieces.map((piece) => new Conjunction(piece));
  return pieces
    .flat()
    .flatMap(inequalitiesOf)
    .filter((constraint) => systems.every((system) => system.implies(constraint)));
}

/** The non-empty convex pieces, which may overlap. Existential variables come out as floors. */
export function piecesOf(set: IntegerSet): readonly (readonly Constraint[])[] {
  return distinct(set.pieces.map((piece) => tidy(piece)).filter((piece) => piece !== undefined));
}

/** A convex superset without floors: those constraints of the pieces, shifted where needed, that hold in all. */
export function simpleHull(set: IntegerSet): readonly Constraint[] {
  const pieces = piecesOf(set);
  if (pieces.length === 0) return [nonnegative(minus(0, 1))];
  if (pieces.length === 1 && !pieces[0]!.some(({ expression }) => hasFloor(expression))) return pieces[0]!;
  const directions = new Map<string, Affine>();
  for (const { expression } of pieces.flatMap(withoutFloors).flatMap(inequalitiesOf)) {
    const direction = { terms: expression.terms, constant: 0 };
    directions.set(affineKey(direction), direction);
  }
  const hull = [...directions.values()].flatMap((direction) => {
    const least = minimum({ pieces }, direction);
    return least === -Infinity ? [] : [nonnegative(minus(direction, least))];
  });
  return simplify(hull)!;
}

function withoutFloors(piece: Piece): Piece {
  const names = variablesOfSet({ pieces: [piece] });
  const lifted = liftFloors(piece, names);
  return shadow(lifted.constraints, lifted.names.slice(names.length));
}

/** The least integer value over all variables: -Infinity if unbounded, Infinity if the set is empty. */
export function minimum(set: IntegerSet, objective: Affine): number {
  let least = Infinity;
  for (const piece of set.pieces) {
    if (least > -Infinity) least = Math.min(least, rangeOf(piece, objective)?.[0] ?? Infinity);
  }
  return least;
}

export function maximum(set: IntegerSet, objective: Affine): number {
  return 0 - minimum(set, times(objective, -1));
}

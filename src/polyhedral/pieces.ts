/** Algorithms on unions of convex pieces. Floors are functions of the variables, so any constraint can be negated. */
import {
  constraintKey,
  hasFloor,
  inequalitiesOf,
  lessThan,
  minus,
  ofAtom,
  plus,
  times,
  type Constraint,
  type Floor,
} from "./affine.js";
import { attempt, spend } from "./budget.js";
import { Conjunction, isFeasible, rangeOf, simplify } from "./convex.js";
import { fixFloor, floorsOf, negate, nonnegative, unfloor } from "./floors.js";
import type { Piece } from "./projection.js";

/** For finding out whether a floor has just one value in its piece. */
const FLOOR_RANGE_BUDGET = 5000;

/** Without needless floors and redundant constraints; undefined if it has no point in the context. */
export function tidy(piece: Piece, context: Piece = []): Piece | undefined {
  if (!piece.some(({ expression }) => hasFloor(expression))) return simplify(piece, context);
  const plain = piece.flatMap(unfloor);
  const floorsLast = plain.sort((a, b) => Number(hasFloor(a.expression)) - Number(hasFloor(b.expression)));
  const simple = simplify(floorsLast, context);
  if (!simple) return undefined;
  for (const [key, atom] of floorsOf(simple.map(({ expression }) => expression))) {
    const fixed = attempt(FLOOR_RANGE_BUDGET, () => withConstantFloor(simple, context, key, atom));
    if (fixed) return tidy(fixed, context);
  }
  return simple;
}

/** The piece without the floor, if that has only one value there. */
function withConstantFloor(piece: Piece, context: Piece, key: string, atom: Floor): Piece | undefined {
  const [low, high] = rangeOf([...piece, ...context], ofAtom(atom))!;
  if (low !== high) return undefined;
  const remainder = minus(atom.numerator, times(low, atom.denominator));
  const fixed = piece.map(({ kind, expression }) => ({ kind, expression: fixFloor(expression, key, low) }));
  return [...fixed, nonnegative(remainder), lessThan(remainder, atom.denominator)];
}

/** Disjoint, non-empty parts of `piece`: each satisfies the first few constraints of `removed` and breaks the next. */
export function subtractPiece(piece: Piece, removed: Piece): Piece[] {
  const cuts = simplify(removed, piece);
  if (!cuts) return [piece];
  const parts: Piece[] = [];
  const inside = [...piece];
  for (const cut of cuts) {
    for (const side of inequalitiesOf(cut)) {
      const part = [...inside, negate(side)];
      if (cut.kind === "nonnegative" || isFeasible(part)) parts.push(part);
    }
    inside.push(cut);
  }
  return parts;
}

/** Whether the union holds the whole piece. It stops at the first part left over. */
export function covers(union: readonly Piece[], piece: Piece): boolean {
  const pending = isFeasible(piece) ? [{ part: piece, next: 0 }] : [];
  for (let task = pending.pop(); task; task = pending.pop()) {
    const cover = union[task.next];
    if (!cover) return false;
    if (task.next === union.length - 1) {
      const part = new Conjunction(task.part);
      if (!cover.every((constraint) => part.implies(constraint))) return false;
    } else {
      for (const part of subtractPiece(task.part, cover)) pending.push({ part, next: task.next + 1 });
    }
  }
  return true;
}

/** Without pieces that repeat another one constraint for constraint. */
export function distinct(pieces: readonly Piece[]): readonly Piece[] {
  if (pieces.length < 2) return pieces;
  const byKey = new Map<string, Piece>();
  for (const piece of pieces) {
    spend(3 * piece.length);
    byKey.set(piece.map(constraintKey).sort().join(), piece);
  }
  return [...byKey.values()];
}

/**
 * Replaces two pieces by one wherever their union is convex and bounded by their own constraints, each moved outwards
 * by at most 1. That covers the main cases of Verdoolaege, "Integer Set Coalescing" (2015). The pieces are non-empty.
 */
export function mergePieces(pieces: readonly Piece[]): Piece[] {
  const done: Piece[] = [];
  for (let piece of pieces) {
    let place = done.length;
    for (let at = done.length - 1; at >= 0; at--) {
      const union = convexUnion(done[at]!, piece);
      if (!union) continue;
      piece = union;
      done.splice(at, 1);
      place = Math.min(place, at);
      at = done.length;
    }
    done.splice(place, 0, piece);
  }
  return done;
}

function convexUnion(a: Piece, b: Piece): Piece | undefined {
  const ofA = compare(a, b);
  if (ofA.broken.length === 0) return a;
  const ofB = compare(b, a);
  if (ofB.broken.length === 0) return b;
  const hull = [...ofA.valid, ...ofB.valid, ...ofA.moved, ...ofB.moved];
  const system = new Conjunction(hull);
  for (const outsideA of ofA.broken) {
    if (ofB.broken.some((outsideB) => system.allows([outsideA, outsideB]))) return undefined;
  }
  return tidy(hull);
}

/** Sorts the inequalities of `piece` by whether `other` satisfies them; `broken` holds the negations of the rest. */
function compare(piece: Piece, other: Piece): Record<"valid" | "moved" | "broken", Constraint[]> {
  const system = new Conjunction(other);
  const valid: Constraint[] = [];
  const moved: Constraint[] = [];
  const broken: Constraint[] = [];
  for (const constraint of piece.flatMap(inequalitiesOf)) {
    if (system.implies(constraint)) {
      valid.push(constraint);
      continue;
    }
    broken.push(negate(constraint));
    const relaxed = nonnegative(plus(constraint.expression, 1));
    if (system.implies(relaxed)) moved.push(relaxed);
  }
  return { valid, moved, broken };
}

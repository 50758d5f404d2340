/**
 * A statement's instances in terms of the loop counters above it.
 *
 * Each member gives one equation, `counter = schedule(iterators)`, which is solved for one unknown. The unknowns are
 * the iterators and one variable for each floor, so a tile is a dimension with two inequalities. Under a tile of 32 and
 * a point loop, `0 <= i < n` becomes `0 <= @i < n and 32 @i_tile <= @i < 32 @i_tile + 32`, with `i = @i`.
 */
import {
  addScaled,
  affine,
  atLeast,
  atMost,
  atomKey,
  coefficientOf,
  equal,
  floorDiv,
  hasFloor,
  inequalitiesOf,
  isConstant,
  mentions,
  minus,
  modulo,
  plus,
  substitute,
  substituteConstraint,
  times,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { isFeasible, shadow, simplify } from "../polyhedral/convex.js";
import { coalesce, piecesOf } from "../polyhedral/set.js";
import { repetitionOf } from "./overlap.js";
import type { Member } from "./schedule-tree.js";
import { iteratorNames, type Statement } from "./scop.js";

/** One convex piece of a domain. */
export interface Placement {
  readonly statement: Statement;
  /** Over the counters, the parameters and the unknowns. */
  readonly constraints: readonly Constraint[];
  readonly unknowns: readonly string[];
  /** Each iterator and floor met so far, over the same variables as the constraints. */
  readonly values: ReadonlyMap<string, Affine>;
}

/** Inequalities that exclude each other, of which one holds exactly where the constraint fails. */
export function negationsOf(constraint: Constraint): Constraint[] {
  return inequalitiesOf(constraint).map(({ expression }) => atMost(expression, -1));
}

/** Convex parts that exclude each other, of which one holds exactly where some constraint fails. */
export function complementOf(constraints: readonly Constraint[]): Constraint[][] {
  return constraints.flatMap((constraint, at) =>
    negationsOf(constraint).map((outside) => [...constraints.slice(0, at), outside]),
  );
}

function withoutPiece(piece: readonly Constraint[], removed: readonly Constraint[]): (readonly Constraint[])[] {
  if (!isFeasible([...piece, ...removed])) return [piece];
  return complementOf(removed)
    .map((outside) => [...piece, ...outside])
    .filter((part) => isFeasible(part));
}

const initialPlacements = new WeakMap<Statement, readonly Placement[]>();

/** The disjoint pieces of the domain, under no loop yet. */
export function placementsOf(statement: Statement): readonly Placement[] {
  let placements = initialPlacements.get(statement);
  if (!placements) {
    const unknowns = iteratorNames(statement);
    const values = new Map(unknowns.map((name) => [name, affine(name)]));
    placements = piecesOf(coalesce(statement.domain))
      .flatMap((piece, at, pieces) =>
        pieces.slice(0, at).reduce((parts, earlier) => parts.flatMap((part) => withoutPiece(part, earlier)), [piece]),
      )
      .map((piece) => restrict({ statement, constraints: [], unknowns, values }, simplify(piece) ?? piece));
    initialPlacements.set(statement, placements);
  }
  return placements;
}

/** Rewrites a function of the iterators in the placement's variables. */
export function valueIn(placement: Placement, value: Affine): Affine {
  return substitute(value, (name) => placement.values.get(name));
}

/** Adds constraints on the iterators, counters and parameters. */
export function restrict(placement: Placement, constraints: readonly Constraint[]): Placement {
  return constraints.reduce((current, { kind, expression }) => {
    const value = valueIn(current, expression);
    return kind === "zero" && !hasFloor(value) ? solve(current, value) : add(current, [{ kind, expression: value }]);
  }, placement);
}

/** The placement inside the member's loop. */
export function enter(placement: Placement, member: Member): Placement {
  const repetition = repetitionOf(member, placement.statement.id);
  if (repetition) return restrict(placement, repetition);
  const [current, value] = nameFloors(placement, member.schedule.get(placement.statement.id)!);
  return withKnownFloors(solve(current, minus(value, member.counter)));
}

/** Removes each floor that no member solves for, once the counters determine its numerator. */
function withKnownFloors(placement: Placement): Placement {
  const { unknowns, constraints, statement } = placement;
  for (const name of unknowns) {
    if (statement.iterators.some((iterator) => iterator.name === name)) continue;
    const own = constraints.filter(({ expression }) =>
      unknowns.every((unknown) => mentions(expression, unknown) === (unknown === name)),
    );
    for (const { expression } of own) {
      // The pair `0 <= numerator - divisor * name <= divisor - 1`.
      const divisor = -coefficientOf(expression, name);
      const isOtherSide = (other: Constraint): boolean => {
        const sum = plus(expression, other.expression);
        return isConstant(sum) && sum.constant === divisor - 1;
      };
      const numerator = addScaled(expression, affine(name), divisor);
      if (divisor < 1 || mentions(numerator, name) || !own.some(isOtherSide)) continue;
      const rest = { ...placement, unknowns: unknowns.filter((unknown) => unknown !== name) };
      return withKnownFloors(replace(rest, name, floorDiv(numerator, divisor)));
    }
  }
  return placement;
}

/** A superset of the values that the counters and parameters take. */
export function shadowOf(placement: Placement): readonly Constraint[] {
  return placement.unknowns.length === 0 ? placement.constraints : shadow(placement.constraints, placement.unknowns);
}

/** Adds constraints on the placement's own variables. */
export function add(placement: Placement, constraints: readonly Constraint[]): Placement {
  return { ...placement, constraints: [...placement.constraints, ...constraints] };
}

/** A point loop with its strip: `counter` takes the `count` values from `count * strip` on. */
export interface StripPoints {
  readonly counter: string;
  readonly strip: string;
  readonly count: number;
}

/** Conditions on the other counters under which constraints without floors hold at all points of the strips. */
export function atAllPoints(constraints: readonly Constraint[], strips: readonly StripPoints[]): Constraint[] {
  return constraints.flatMap((constraint) => {
    if (!strips.some(({ counter }) => mentions(constraint.expression, counter))) return [constraint];
    return inequalitiesOf(constraint).map(({ expression }) => {
      const worst = (name: string): Affine | undefined => {
        const points = strips.find(({ counter }) => counter === name);
        return (
          points && plus(times(points.strip, points.count), coefficientOf(expression, name) > 0 ? 0 : points.count - 1)
        );
      };
      return atLeast(substitute(expression, worst), 0);
    });
  });
}

function nameFloors(placement: Placement, value: Affine): [Placement, Affine] {
  let current = placement;
  let result = affine(value.constant);
  for (const { atom, coefficient } of value.terms) {
    const name = atomKey(atom);
    if (typeof atom !== "string" && !current.values.has(name)) {
      const [inner, numerator] = nameFloors(current, atom.numerator);
      if (!inner.unknowns.some((unknown) => mentions(numerator, unknown))) {
        // Such a floor is known already, and no member would ever solve for it.
        [current, result] = [inner, addScaled(result, floorDiv(numerator, atom.denominator), coefficient)];
        continue;
      }
      const first = times(name, atom.denominator);
      current = {
        ...add(inner, [atLeast(numerator, first), atMost(numerator, plus(first, atom.denominator - 1))]),
        unknowns: [...inner.unknowns, name],
        values: new Map([...inner.values, [name, affine(name)]]),
      };
    }
    result = addScaled(result, current.values.get(name) ?? affine(name), coefficient);
  }
  return [current, result];
}

function replace(placement: Placement, unknown: string, value: Affine): Placement {
  const replacement = (name: string): Affine | undefined => (name === unknown ? value : undefined);
  return {
    ...placement,
    constraints: placement.constraints.map((constraint) => substituteConstraint(constraint, replacement)),
    values: new Map([...placement.values].map(([name, old]) => [name, substitute(old, replacement)])),
  };
}

/** Adds `equation = 0`, and removes an unknown if it has one. */
function solve(placement: Placement, equation: Affine): Placement {
  const size = (name: string): number => Math.abs(coefficientOf(equation, name));
  const [pivot, other] = placement.unknowns
    .filter((name) => size(name) > 0)
    .reverse()
    .sort((a, b) => size(a) - size(b));
  if (pivot === undefined) return add(placement, [equal(equation, 0)]);
  const coefficient = coefficientOf(equation, pivot);
  const divisor = size(pivot);
  if (divisor > 1 && other !== undefined) {
    // One step of Euclid's algorithm, as a change of variables.
    const changed = addScaled(affine(pivot), affine(other), -Math.trunc(coefficientOf(equation, other) / coefficient));
    const rest = substitute(equation, (name) => (name === pivot ? changed : undefined));
    return solve(replace(placement, pivot, changed), rest);
  }
  const multiple = times(addScaled(equation, affine(pivot), -coefficient), -Math.sign(coefficient));
  const solved = { ...placement, unknowns: placement.unknowns.filter((name) => name !== pivot) };
  if (divisor === 1) return replace(solved, pivot, multiple);
  // `divisor * pivot = multiple`: scaling the constraints keeps them free of floors, so that they remain bounds.
  const constraints = placement.constraints.map(({ kind, expression }) => {
    const factor = coefficientOf(expression, pivot);
    const others = times(addScaled(expression, affine(pivot), -factor), factor === 0 ? 1 : divisor);
    return { kind, expression: addScaled(others, multiple, factor) };
  });
  const divisible = equal(modulo(multiple, divisor), 0);
  return replace({ ...solved, constraints: [...constraints, divisible] }, pivot, floorDiv(multiple, divisor));
}

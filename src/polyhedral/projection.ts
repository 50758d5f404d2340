/**
 * Exact integer projection of a convex piece, as pieces whose only existentials are floors of the remaining variables.
 *
 * Most variables go by exact elimination. For the rest, a constraint whose bound variables share a factor is divided by
 * it, the free part going into a floor: `4x <= n` becomes `x <= floor(n / 4)`. What is still inexact is split as in
 * Pugh, "The Omega Test" (1991): the dark shadow, and slices close to a bound. Each slice has a new equality, which
 * removes a variable, so the recursion ends.
 */
import {
  addScaled,
  coefficientOf,
  divisorOf,
  equal,
  floorDiv,
  gcd,
  inequalitiesOf,
  minus,
  plus,
  times,
  type Affine,
  type Constraint,
} from "./affine.js";
import { spend, TooComplex } from "./budget.js";
import { Conjunction, rangeOf, simplify } from "./convex.js";
import { liftFloors, nonnegative, simpleFloor, unfloor } from "./floors.js";
import { eliminateNames } from "./shadow.js";

export type Piece = readonly Constraint[];

const SLICE_LIMIT = 10_000;

export function projectPiece(piece: Piece, names: readonly string[]): Piece[] {
  const lifted = liftFloors(piece.flatMap(unfloor), names);
  return project(lifted.constraints, lifted.names);
}

function project(piece: Piece, candidates: readonly string[]): Piece[] {
  const { columns, rows } = eliminateNames(piece, candidates, "exact");
  const rest = rows && simplify(rows.flatMap((row) => columns.constraintsOf(row)));
  if (!rest) return [];
  const names = candidates.filter((name) => rest.some(({ expression }) => coefficientOf(expression, name) !== 0));
  if (names.length === 0) return [rest];
  if (names.length < candidates.length) return project(rest, names);

  const divided = (isChosen: (constraint: Constraint) => boolean): Piece[] =>
    project(
      rest.flatMap((constraint) => (isChosen(constraint) ? divide(constraint, names) : constraint)),
      names,
    );
  const stride = rest.find((constraint) => constraint.kind === "zero" && factorOf(constraint, names) > 1);
  if (stride) return divided((constraint) => constraint === stride);
  const steps = names.map((name) => stepFor(rest, name)).sort((a, b) => a.dark.length - b.dark.length);
  const exact = steps.find(isExact);
  if (exact) return project(exact.dark, names);
  if (rest.some((constraint) => factorOf(constraint, names) > 1)) return divided(() => true);
  return split(rest, steps).flatMap((part) => project(part, names));
}

function boundPart({ expression }: Constraint, names: readonly string[]): Affine {
  return {
    terms: expression.terms.filter(({ atom }) => typeof atom === "string" && names.includes(atom)),
    constant: 0,
  };
}

function factorOf(constraint: Constraint, names: readonly string[]): number {
  return divisorOf(boundPart(constraint, names));
}

/** The same condition with coprime coefficients of `names`. */
export function divide(constraint: Constraint, names: readonly string[]): Constraint[] {
  const factor = factorOf(constraint, names);
  if (factor <= 1) return [constraint];
  const bound = boundPart(constraint, names);
  const free = minus(constraint.expression, bound);
  if (constraint.kind === "nonnegative") return [nonnegative(plus(floorDiv(bound, factor), simpleFloor(free, factor)))];
  const sign = (free.terms[0]?.coefficient ?? 0) < 0 ? -1 : 1;
  const quotient = times(simpleFloor(times(free, sign), factor), sign);
  return [equal(plus(floorDiv(bound, factor), quotient), 0), equal(free, times(quotient, factor))];
}

/** The Fourier-Motzkin step for one variable. */
interface Step {
  readonly name: string;
  readonly lower: readonly Affine[];
  readonly upper: readonly Affine[];
  readonly real: Piece;
  readonly dark: Piece;
}

function stepFor(piece: Piece, name: string): Step {
  const real = piece.filter(({ expression }) => coefficientOf(expression, name) === 0);
  const dark = [...real];
  const bounds = piece.flatMap(inequalitiesOf).map(({ expression }) => expression);
  const lower = bounds.filter((bound) => coefficientOf(bound, name) > 0);
  const upper = bounds.filter((bound) => coefficientOf(bound, name) < 0);
  spend(bounds.length + 10 * lower.length * upper.length);
  for (const below of lower) {
    for (const above of upper) {
      const a = coefficientOf(below, name);
      const b = -coefficientOf(above, name);
      const common = gcd(a, b);
      const gap = nonnegative(addScaled(times(below, b / common), above, a / common));
      const margin = Number((BigInt(a - 1) * BigInt(b - 1) + BigInt(common - 1)) / BigInt(common));
      real.push(gap);
      dark.push(margin === 0 ? gap : nonnegative(minus(gap.expression, margin)));
    }
  }
  return { name, lower, upper, real, dark };
}

function isExact({ real, dark }: Step): boolean {
  const outer = new Conjunction(real);
  return dark.every((constraint, at) => constraint === real[at] || outer.implies(constraint));
}

/** The slices `bound = 0, 1, ..., count - 1`. */
interface Slices {
  readonly bound: Affine;
  readonly count: number;
}

/** Parts with the same projection as the piece, by the way that makes the fewest. */
function split(piece: Piece, steps: readonly Step[]): Piece[] {
  const ways: { readonly shadows: Piece[]; readonly slices: Slices[] }[] = [];
  const values = new Map<Affine, number>();
  for (const { name, lower, upper, dark } of steps) {
    for (const [near, far] of [
      [lower, upper],
      [upper, lower],
    ] as const) {
      const steepest = Math.max(...far.map((bound) => Math.abs(coefficientOf(bound, name))));
      const slices = near.map((bound) => {
        if (!values.has(bound)) values.set(bound, rangeOf(piece, bound)![1] + 1);
        const size = Math.abs(coefficientOf(bound, name));
        return { bound, count: Math.min(size - Math.ceil(size / steepest), values.get(bound)!) };
      });
      ways.push({ shadows: [dark], slices });
    }
  }
  for (const [bound, count] of values) ways.push({ shadows: [], slices: [{ bound, count }] });
  const sizes = ways.map((way) => way.slices.reduce((sum, { count }) => sum + count, way.shadows.length));
  const fewest = Math.min(...sizes);
  if (fewest > SLICE_LIMIT) throw new TooComplex("a projection has too many pieces");
  const { shadows, slices } = ways[sizes.indexOf(fewest)]!;
  const sliced = slices.flatMap(({ bound, count }) =>
    Array.from({ length: count }, (_, value) => [...piece, equal(bound, value)]),
  );
  return [...shadows, ...sliced];
}

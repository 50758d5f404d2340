/**
 * Parametric lexicographic optima of sets. In each piece, equalities are solved first, by substitutions that keep the
 * order; `parametric.ts` does the rest. Where pieces compete for the same parameters, their optima are compared.
 */
import {
  addScaled,
  affine,
  affineKey,
  coefficientOf,
  equal,
  floorDiv,
  gcd,
  hasFloor,
  lessThan,
  mentions,
  minus,
  ofAtom,
  substitute,
  substituteConstraint,
  times,
  type Affine,
  type Constraint,
} from "./affine.js";
import { coalesce, type IntegerSet, piecesOf, projectOut, substituteSet } from "./algebra.js";
import { attempt } from "./budget.js";
import { Conjunction, isFeasible, rangeOf, shadow, simplify } from "./convex.js";
import { absorbConstant, liftFloors, simplifyFloors } from "./floors.js";
import { parametricMinimum, type PieceOptimum } from "./parametric.js";
import { subtractPiece, tidy } from "./pieces.js";
import { divide, type Piece } from "./projection.js";

/** On `domain`, a set over the remaining variables, the optimum is `values`. Domains are disjoint. */
export interface Optimum {
  readonly domain: IntegerSet;
  readonly values: readonly Affine[];
}

/** Gomory cuts may converge slowly. Past this work, a piece that is thin in some direction is sliced instead. */
const CUTTING_BUDGET = 200_000;
const SLICE_LIMIT = 32;

/** Parametric in all other variables, of any sign. Throws `TooComplex` if it is unbounded. */
export function lexmin(set: IntegerSet, names: readonly string[]): readonly Optimum[] {
  let best: PieceOptimum[] = [];
  for (const piece of piecesOf(set)) {
    const lifted = liftFloors(piece, names);
    const optima = pieceMinimum(lifted.constraints, lifted.names).map(({ domain, values }) => ({
      domain: tidy(domain)!,
      values: values.slice(0, names.length).map((value) => simplifyValue(value, domain)),
    }));
    best = lesserOf(best, optima);
  }
  const optima = grouped(best);
  const [only] = optima;
  if (!only || optima.length > 1 || floorCount(only.domain) === 0) return optima;
  // A single domain is the projection, and elimination often gives that with fewer floors than the cuts did.
  const domain = attempt(CUTTING_BUDGET, () => coalesce(projectOut(set, names)));
  return domain && floorCount(domain) < floorCount(only.domain) ? [{ domain, values: only.values }] : optima;
}

function floorCount(set: IntegerSet): number {
  return set.pieces.flat().filter(({ expression }) => hasFloor(expression)).length;
}

export function lexmax(set: IntegerSet, names: readonly string[]): readonly Optimum[] {
  const mirrored = substituteSet(set, (name) => (names.includes(name) ? times(name, -1) : undefined));
  return lexmin(mirrored, names).map(({ domain, values }) => ({
    domain,
    values: values.map((value) => times(value, -1)),
  }));
}

function pieceMinimum(constraints: Piece, names: readonly string[]): PieceOptimum[] {
  const piece = simplify(constraints);
  if (!piece) return [];
  const isBound = ({ expression }: Constraint): boolean => names.some((name) => mentions(expression, name));
  const equality = piece.find((constraint) => constraint.kind === "zero" && isBound(constraint));
  if (!equality) return inequalityMinimum(piece, piece.filter(isBound), names);

  const [coprime, ...divisibility] = divide(equality, names);
  const { solution, solved } = solveInOrder(coprime!.expression, names);
  const rest = piece
    .filter((other) => other !== equality)
    .map((other) => substituteConstraint(other, (name) => solution.get(name)));
  const remaining = names.filter((name) => name !== solved);
  return pieceMinimum([...rest, ...divisibility], remaining).map(({ domain, values }) => ({
    domain,
    values: names.map((name) =>
      substitute(solution.get(name) ?? affine(name), (other) => values[remaining.indexOf(other)]),
    ),
  }));
}

function inequalityMinimum(piece: Piece, bounds: Piece, names: readonly string[]): PieceOptimum[] {
  const context = simplify(shadow(piece, names))!;
  const optima = attempt(CUTTING_BUDGET, () => parametricMinimum(bounds, names, context));
  if (optima) return optima;
  const widths = bounds.map(({ expression }) => rangeOf(piece, expression)![1] + 1);
  const narrowest = Math.min(...widths);
  if (narrowest > SLICE_LIMIT) return parametricMinimum(bounds, names, context);
  const { expression } = bounds[widths.indexOf(narrowest)]!;
  const slices = Array.from({ length: narrowest }, (_, value) =>
    pieceMinimum([...piece, equal(expression, value)], names),
  );
  return slices.reduce(lesserOf);
}

/**
 * All integer solutions of `expression = 0`, where the coefficients of `names` are coprime. The last name in it is
 * solved for. Each other one becomes a positive multiple of itself plus earlier ones, which keeps the order.
 */
function solveInOrder(expression: Affine, names: readonly string[]): { solution: Map<string, Affine>; solved: string } {
  const present = names.filter((name) => coefficientOf(expression, name) !== 0);
  const solution = new Map<string, Affine>();
  let known = substitute(expression, (name) => (present.includes(name) ? 0 : undefined));
  let divided = 1;
  for (const [at, name] of present.entries()) {
    const coefficient = coefficientOf(expression, name) / divided;
    const step = present
      .slice(at + 1)
      .reduce((common, later) => gcd(coefficientOf(expression, later) / divided, common), 0);
    const value =
      step === 0 ? times(known, -coefficient) : addScaled(times(name, step), known, -inverse(coefficient, step));
    solution.set(name, value);
    if (step > 0) known = floorDiv(addScaled(known, value, coefficient), step);
    divided *= step;
  }
  return { solution, solved: present.at(-1)! };
}

/** A small `x` with `value * x = 1` modulo `modulus`; the two are coprime. */
function inverse(value: number, modulus: number): number {
  let [remainder, next, factor, nextFactor] = [modulus, value % modulus, 0, 1];
  while (next !== 0) {
    const rest = remainder % next;
    [remainder, next, factor, nextFactor] = [next, rest, nextFactor, factor - ((remainder - rest) / next) * nextFactor];
  }
  return factor * remainder;
}

/** Drops the floors that the domain makes constant or linear. */
function simplifyValue(value: Affine, domain: Piece): Affine {
  let result = simplifyFloors(value);
  for (const { atom, coefficient } of result.terms) {
    if (typeof atom === "string") continue;
    const floor = ofAtom(atom);
    const [low, high] = rangeOf(domain, floor)!;
    if (low === high) result = addScaled(result, minus(low, floor), coefficient);
    else if (coefficient % atom.denominator === 0) {
      const remainder = addScaled(atom.numerator, floor, -atom.denominator);
      const [least, greatest] = rangeOf(domain, remainder)!;
      if (least === greatest) result = addScaled(result, minus(remainder, least), coefficient / atom.denominator);
    }
  }
  return absorbConstant(result);
}

/** The pointwise minimum of two functions, each defined on disjoint domains. */
function lesserOf(first: readonly PieceOptimum[], second: readonly PieceOptimum[]): PieceOptimum[] {
  return [...unbeaten(first, second, false), ...unbeaten(second, first, true)];
}

function unbeaten(
  optima: readonly PieceOptimum[],
  rivals: readonly PieceOptimum[],
  losesTies: boolean,
): PieceOptimum[] {
  return optima.flatMap(({ domain, values }) => {
    let parts = [domain];
    for (const rival of rivals) {
      if (!isFeasible([...domain, ...rival.domain])) continue;
      const tied = [...rival.domain];
      const beaten = rival.values.map((value, at) => {
        const less = [...tied, lessThan(value, values[at]!)];
        tied.push(equal(value, values[at]!));
        return less;
      });
      for (const lost of losesTies ? [...beaten, tied] : beaten)
        parts = parts.flatMap((part) => subtractPiece(part, lost));
    }
    return parts.map((part) => ({ domain: tidy(part)!, values }));
  });
}

/** One optimum for each formula. A domain on which another formula gives the same values joins that one. */
function grouped(optima: readonly PieceOptimum[]): Optimum[] {
  const byFormula = new Map<string, { pieces: Piece[]; values: readonly Affine[] }>();
  for (const { domain, values } of optima) {
    const key = values.map(affineKey).join();
    if (!byFormula.has(key)) byFormula.set(key, { pieces: [], values });
    byFormula.get(key)!.pieces.push(domain);
  }
  const groups = new Set(byFormula.values());
  const floorsFirst = [...groups].sort((a, b) => Number(b.values.some(hasFloor)) - Number(a.values.some(hasFloor)));
  for (const group of floorsFirst) {
    const systems = group.pieces.map((piece) => new Conjunction(piece));
    const agrees = (values: readonly Affine[]): boolean =>
      systems.every((system) => values.every((value, at) => system.implies(equal(value, group.values[at]!))));
    const host = [...groups].find((other) => other !== group && agrees(other.values));
    if (!host) continue;
    host.pieces.push(...group.pieces);
    groups.delete(group);
  }
  return [...groups].map(({ pieces, values }) => ({ domain: coalesce({ pieces }), values }));
}

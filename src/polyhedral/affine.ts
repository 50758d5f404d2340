/**
 * Quasi-affine expressions over named integer variables, such as `2i + floor((n - 1) / 32) + 3`.
 *
 * Invariant: terms are sorted by `atomKey`, no atom repeats, no coefficient is zero, and every number is a safe
 * integer. So equal structure means equal `affineKey`. Arithmetic that would leave the safe range throws `TooComplex`.
 */
import { TooComplex } from "./budget.js";

export interface Floor {
  readonly numerator: Affine;
  /** At least 2. */
  readonly denominator: number;
}
export type Atom = string | Floor;
export interface Term {
  readonly atom: Atom;
  readonly coefficient: number;
}
export interface Affine {
  readonly terms: readonly Term[];
  readonly constant: number;
}
/** `expression = 0` or `expression >= 0`. */
export interface Constraint {
  readonly kind: "zero" | "nonnegative";
  readonly expression: Affine;
}
export type AffineLike = Affine | string | number;

function safe(value: number): number {
  if (!Number.isSafeInteger(value)) throw new TooComplex("a coefficient is too large");
  return value + 0; // turns -0 into 0
}

export function gcd(a: number, b: number): number {
  while (b !== 0) {
    const remainder = a % b;
    a = b;
    b = remainder;
  }
  return Math.abs(a);
}

/** A name stands for that variable, a number for that constant. */
export function affine(value: AffineLike): Affine {
  if (typeof value === "number") return { terms: [], constant: safe(value) };
  return typeof value === "string" ? ofAtom(value) : value;
}

export function ofAtom(atom: Atom): Affine {
  return { terms: [{ atom, coefficient: 1 }], constant: 0 };
}

export function atomKey(atom: Atom): string {
  return typeof atom === "string" ? atom : `~(${affineKey(atom.numerator)})/${atom.denominator}`;
}

export function affineKey(value: Affine): string {
  let key = "";
  for (const term of value.terms) key += `${term.coefficient}*${atomKey(term.atom)}+`;
  return key + value.constant;
}

export function constraintKey(constraint: Constraint): string {
  return affineKey(constraint.expression) + (constraint.kind === "zero" ? "=" : ">");
}

/** Equal for equally written unions. No piece, which is no point, differs from one without constraints, which is all. */
export function piecesKey(pieces: readonly (readonly Constraint[])[]): string {
  return pieces.map((piece) => `{${piece.map(constraintKey).join()}}`).join("");
}

/** `a + factor * b` */
export function addScaled(a: Affine, b: Affine, factor: number): Affine {
  if (factor === 0) return a;
  const terms: Term[] = [];
  let at = 0;
  for (const term of b.terms) {
    const key = atomKey(term.atom);
    while (at < a.terms.length && atomKey(a.terms[at]!.atom) < key) terms.push(a.terms[at++]!);
    let coefficient = safe(term.coefficient * factor);
    if (at < a.terms.length && atomKey(a.terms[at]!.atom) === key) {
      coefficient = safe(coefficient + a.terms[at++]!.coefficient);
    }
    if (coefficient !== 0) terms.push({ atom: term.atom, coefficient });
  }
  while (at < a.terms.length) terms.push(a.terms[at++]!);
  return { terms, constant: safe(a.constant + safe(b.constant * factor)) };
}

export const ZERO: Affine = affine(0);

export function plus(...values: readonly AffineLike[]): Affine {
  return values.reduce<Affine>((sum, value) => addScaled(sum, affine(value), 1), ZERO);
}

export function minus(a: AffineLike, b: AffineLike): Affine {
  return addScaled(affine(a), affine(b), -1);
}

export function times(value: AffineLike, factor: number): Affine {
  return addScaled(ZERO, affine(value), factor);
}

/** `floor(value / denominator)` for a positive denominator. */
export function floorDiv(value: AffineLike, denominator: number): Affine {
  const { terms, constant } = affine(value);
  const common = terms.reduce((divisor, term) => gcd(divisor, term.coefficient), denominator);
  const numerator: Affine = {
    terms: terms.map((term) => ({ atom: term.atom, coefficient: term.coefficient / common })),
    constant: floorQuotient(constant, common),
  };
  if (common === denominator) return numerator;
  return ofAtom({ numerator, denominator: denominator / common });
}

export function ceilDiv(value: AffineLike, denominator: number): Affine {
  return floorDiv(plus(value, denominator - 1), denominator);
}

/** The remainder in `[0, modulus)`. */
export function modulo(value: AffineLike, modulus: number): Affine {
  return addScaled(affine(value), floorDiv(value, modulus), -modulus);
}

function floorQuotient(a: number, b: number): number {
  const remainder = a % b;
  return (a - remainder) / b - (remainder < 0 ? 1 : 0) + 0;
}

/** The coefficient of a variable outside all floors. */
export function coefficientOf(value: Affine, name: string): number {
  for (const term of value.terms) if (term.atom === name) return term.coefficient;
  return 0;
}

export function isConstant(value: Affine): boolean {
  return value.terms.length === 0;
}

export function hasFloor(value: Affine): boolean {
  return value.terms.some((term) => typeof term.atom !== "string");
}

/** Whether the variable occurs, also inside a floor. */
export function mentions(value: Affine, name: string): boolean {
  return value.terms.some(({ atom }) => (typeof atom === "string" ? atom === name : mentions(atom.numerator, name)));
}

/** Whether one of the variables stands inside a floor. */
export function mentionsInFloor({ terms }: Affine, names: readonly string[]): boolean {
  return terms.some(({ atom }) => typeof atom !== "string" && names.some((name) => mentions(atom.numerator, name)));
}

/** The gcd of the coefficients; 0 for a constant. */
export function divisorOf(value: Affine): number {
  return value.terms.reduce((divisor, term) => gcd(term.coefficient, divisor), 0);
}

export function variablesOf(value: Affine, into: Set<string> = new Set()): Set<string> {
  for (const { atom } of value.terms) {
    if (typeof atom === "string") into.add(atom);
    else variablesOf(atom.numerator, into);
  }
  return into;
}

/** The same sum of changed atoms. */
export function mapAtoms(value: Affine, change: (atom: Atom) => Affine): Affine {
  let result = affine(value.constant);
  for (const { atom, coefficient } of value.terms) result = addScaled(result, change(atom), coefficient);
  return result;
}

/** Replaces all variables at once; those for which `replacement` gives nothing stay. */
export function substitute(value: Affine, replacement: (name: string) => AffineLike | undefined): Affine {
  return mapAtoms(value, (atom) =>
    typeof atom === "string"
      ? affine(replacement(atom) ?? atom)
      : floorDiv(substitute(atom.numerator, replacement), atom.denominator),
  );
}

export function substituteConstraint(
  constraint: Constraint,
  replacement: (name: string) => AffineLike | undefined,
): Constraint {
  return { kind: constraint.kind, expression: substitute(constraint.expression, replacement) };
}

export function evaluate(value: Affine, valueOf: (name: string) => number): number {
  let sum = value.constant;
  for (const { atom, coefficient } of value.terms) {
    const factor =
      typeof atom === "string" ? valueOf(atom) : floorQuotient(evaluate(atom.numerator, valueOf), atom.denominator);
    sum += coefficient * factor;
  }
  return sum;
}

/** An equality as its two inequalities. */
export function inequalitiesOf(constraint: Constraint): Constraint[] {
  return constraint.kind === "zero"
    ? [atLeast(constraint.expression, 0), atMost(constraint.expression, 0)]
    : [constraint];
}

export function equal(a: AffineLike, b: AffineLike): Constraint {
  return { kind: "zero", expression: minus(a, b) };
}

export function atLeast(a: AffineLike, b: AffineLike): Constraint {
  return { kind: "nonnegative", expression: minus(a, b) };
}

export function atMost(a: AffineLike, b: AffineLike): Constraint {
  return atLeast(b, a);
}

export function lessThan(a: AffineLike, b: AffineLike): Constraint {
  return atLeast(b, plus(a, 1));
}

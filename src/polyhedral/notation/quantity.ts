/**
 * The values of expressions while they are parsed: fractions of minima and maxima of affine expressions.
 *
 * Sums, multiples and floors are monotone, so they move inside `min` and `max`. Then `min(a, b) >= 0` is a conjunction
 * and `max(a, b) >= 0` a disjunction, and `i <= min(n, m)` stays one convex piece.
 */
import { affine, type Affine, atLeast, floorDiv, gcd, isConstant, plus, times } from "../affine.js";
import { spend, TooComplex } from "../budget.js";
import { type IntegerSet, intersect, setOf, unite } from "../set.js";

interface Extreme {
  readonly choose: "min" | "max";
  readonly among: readonly Tree[];
}
type Tree = Affine | Extreme;

export interface Quantity {
  readonly numerator: Tree;
  readonly denominator: number;
}

const SIZE_LIMIT = 2000;
const DEPTH_LIMIT = 200;

function sizeOf(value: Affine): number {
  return value.terms.reduce((size, { atom }) => size + (typeof atom === "string" ? 1 : 1 + sizeOf(atom.numerator)), 0);
}

function mapLeaves(tree: Tree, change: (leaf: Affine) => Tree, flips = false, depth = 0): Tree {
  if ("choose" in tree) {
    if (depth > DEPTH_LIMIT) throw new TooComplex("an expression is too large");
    const choose = flips === (tree.choose === "min") ? "max" : "min";
    return { choose, among: tree.among.map((branch) => mapLeaves(branch, change, flips, depth + 1)) };
  }
  const size = sizeOf(tree);
  if (size > SIZE_LIMIT) throw new TooComplex("an expression is too large");
  spend(10 + size);
  return change(tree);
}

function scaled(tree: Tree, factor: number): Tree {
  return factor === 1 ? tree : mapLeaves(tree, (leaf) => times(leaf, factor), factor < 0);
}

function product(a: number, b: number): number {
  return times(a, b).constant;
}

function commonDenominator(values: readonly Quantity[]): number {
  return values.reduce((common, { denominator }) => product(common / gcd(common, denominator), denominator), 1);
}

export function whole(value: Affine): Quantity {
  return { numerator: value, denominator: 1 };
}

/** The value as a quasi-affine expression, if it has no `min`, `max` or fraction. */
export function affineOf({ numerator, denominator }: Quantity): Affine | undefined {
  if ("choose" in numerator) return undefined;
  const divides =
    numerator.constant % denominator === 0 && numerator.terms.every((term) => term.coefficient % denominator === 0);
  return divides ? floorDiv(numerator, denominator) : undefined;
}

export function integerOf(value: Quantity): number | undefined {
  const plain = affineOf(value);
  return plain && isConstant(plain) ? plain.constant : undefined;
}

export function multiple({ numerator, denominator }: Quantity, factor: number): Quantity {
  return { numerator: scaled(numerator, factor), denominator };
}

/** Undefined unless one of the two is constant. */
export function multiply(a: Quantity, b: Quantity): Quantity | undefined {
  for (const [{ numerator, denominator }, other] of [
    [a, b],
    [b, a],
  ] as const) {
    if (!("choose" in numerator) && isConstant(numerator))
      return fraction(multiple(other, numerator.constant), denominator);
  }
  return undefined;
}

export function fraction({ numerator, denominator }: Quantity, divisor: number): Quantity {
  return { numerator, denominator: product(denominator, divisor) };
}

export function add(a: Quantity, b: Quantity): Quantity {
  const denominator = commonDenominator([a, b]);
  const right = scaled(b.numerator, denominator / b.denominator);
  const numerator = mapLeaves(scaled(a.numerator, denominator / a.denominator), (left) =>
    mapLeaves(right, (leaf) => plus(left, leaf)),
  );
  return { numerator, denominator };
}

export function floor({ numerator, denominator }: Quantity): Quantity {
  return { numerator: mapLeaves(numerator, (leaf) => floorDiv(leaf, denominator)), denominator: 1 };
}

export function ceiling(value: Quantity): Quantity {
  return floor(add(value, fraction(whole(affine(value.denominator - 1)), value.denominator)));
}

export function remainder(value: Quantity, modulus: number): Quantity {
  return add(value, multiple(floor(fraction(value, modulus)), -modulus));
}

export function extreme(choose: "min" | "max", values: readonly Quantity[]): Quantity {
  const denominator = commonDenominator(values);
  return {
    numerator: { choose, among: values.map((value) => scaled(value.numerator, denominator / value.denominator)) },
    denominator,
  };
}

function whereAtLeast(tree: Tree, least: number): IntegerSet {
  if (!("choose" in tree)) return setOf([atLeast(tree, least)]);
  const sets = tree.among.map((branch) => whereAtLeast(branch, least));
  return sets.reduce((a, b) => (tree.choose === "min" ? intersect(a, b) : unite(a, b)));
}

export const RELATIONS: ReadonlySet<string> = new Set(["<", "<=", "=", "!=", ">=", ">"]);

/** Where one of the `RELATIONS` holds. */
export function compare(a: Quantity, relation: string, b: Quantity): IntegerSet {
  const excess = add(a, multiple(b, -1)).numerator;
  const margin = relation.endsWith("=") && relation !== "!=" ? 0 : 1;
  if (relation.startsWith(">")) return whereAtLeast(excess, margin);
  if (relation === "=" && !("choose" in excess)) return setOf([{ kind: "zero", expression: excess }]);
  const below = whereAtLeast(scaled(excess, -1), margin);
  if (relation.startsWith("<")) return below;
  return (relation === "=" ? intersect : unite)(below, whereAtLeast(excess, margin));
}

/**
 * The values that an integer expression can have, by interval arithmetic:
 *
 *     (unsigned char)x + (y & 15)        [0, 270]
 *     (short)x * (short)y * 4            may overflow, so it is all of `int`
 *
 * Invariant: the range holds every value, also where signed arithmetic wraps. It only assumes that no divisor is zero.
 */
import type { Affine } from "../polyhedral/affine.js";
import { isTruth, type Expression } from "./expression.js";
import type { ScalarType } from "./types.js";

export type Range = readonly [least: bigint, greatest: bigint];

/** The range of a counter or a parameter, where more is known than its type. */
export type Known = (variable: string) => Range | undefined;

const NOTHING_KNOWN: Known = () => undefined;
const TRUTH: Range = [0n, 1n];

export function rangeOfType({ kind, bits, signed }: ScalarType): Range {
  if (kind === "bool") return TRUTH;
  const size = 1n << BigInt(bits);
  return signed ? [-size / 2n, size / 2n - 1n] : [0n, size - 1n];
}

export function isWithin([least, greatest]: Range, outer: Range): boolean {
  return outer[0] <= least && greatest <= outer[1];
}

export function hullOf(...values: bigint[]): Range {
  return [values.reduce((a, b) => (a < b ? a : b)), values.reduce((a, b) => (a > b ? a : b))];
}

export function magnitudeOf([least, greatest]: Range): bigint {
  return -least > greatest ? -least : greatest;
}

/** Of an operation that is monotonic in each operand. */
function atCorners(a: Range, b: Range, operation: (x: bigint, y: bigint) => bigint): Range {
  return hullOf(...a.flatMap((x) => b.map((y) => operation(x, y))));
}

/** The range of each term. Undefined unless all variables are known. */
export function rangesOfTerms({ terms, constant }: Affine, known: Known): Range[] | undefined {
  const ranges: Range[] = [[BigInt(constant), BigInt(constant)]];
  for (const { atom, coefficient } of terms) {
    const inner = typeof atom === "string" ? known(atom) : rangeOfAffine(atom.numerator, known);
    if (!inner) return undefined;
    const divisor = BigInt(typeof atom === "string" ? 1 : atom.denominator);
    const floorOf = (value: bigint): bigint => (value < 0n ? value - divisor + 1n : value) / divisor;
    ranges.push(hullOf(...inner.map((value) => floorOf(value) * BigInt(coefficient))));
  }
  return ranges;
}

function rangeOfAffine(value: Affine, known: Known): Range | undefined {
  return rangesOfTerms(value, known)?.reduce((a, b) => [a[0] + b[0], a[1] + b[1]]);
}

function rangeOfLiteral(text: string): Range | undefined {
  const [, digits, character] = /^(?:(0x[\da-f]+|0b[01]+|\d+)[ul]*|'([ -[\]-~])')$/i.exec(text) ?? [];
  const value = character?.charCodeAt(0) ?? digits?.replace(/^0(?=\d)/, "0o");
  return value === undefined ? undefined : hullOf(BigInt(value));
}

function rangeOfBinary(node: Extract<Expression, { kind: "binary" }>, known: Known): Range | undefined {
  const [a, b] = [rangeOf(node.left, known), rangeOf(node.right, known)];
  switch (node.operator) {
    case "+":
      return [a[0] + b[0], a[1] + b[1]];
    case "-":
      return [a[0] - b[1], a[1] - b[0]];
    case "*":
      return atCorners(a, b, (x, y) => x * y);
    case "/":
      return b[0] > 0n
        ? atCorners(a, b, (x, y) => x / y)
        : hullOf(a[0] < 0n || b[0] < 0n ? -magnitudeOf(a) : 0n, magnitudeOf(a));
    case "%": {
      const [most] = hullOf(magnitudeOf(a), magnitudeOf(b) - 1n);
      return hullOf(a[0] < 0n ? -most : 0n, most);
    }
    case "&": {
      const masks = [a, b].flatMap(([least, greatest]) => (least < 0n ? [] : [greatest]));
      return masks.length > 0 ? [0n, hullOf(...masks)[0]] : undefined;
    }
    case "|":
    case "^":
      return a[0] < 0n || b[0] < 0n ? undefined : [0n, (1n << BigInt((a[1] | b[1]).toString(2).length)) - 1n];
    case ">>":
      return isWithin(b, [0n, BigInt(node.type.bits - 1)]) ? atCorners(a, b, (x, y) => x >> y) : hullOf(...a, 0n);
    default:
      return undefined;
  }
}

/** Of the node's own operation over all integers, before the result is brought into its type. */
function exactRangeOf(node: Expression, known: Known): Range | undefined {
  if (isTruth(node)) return node.type.lanes ? undefined : TRUTH;
  switch (node.kind) {
    case "literal":
      return rangeOfLiteral(node.text);
    case "index":
      return rangeOfAffine(node.value, known);
    case "convert":
      return node.operand.type.kind === "float" ? undefined : rangeOf(node.operand, known);
    case "unary":
      return hullOf(...rangeOf(node.operand, known).map((value) => (node.operator === "-" ? -value : ~value)));
    case "binary":
      return rangeOfBinary(node, known);
    case "conditional":
      return hullOf(...rangeOf(node.whenTrue, known), ...rangeOf(node.whenFalse, known));
    case "extremum": {
      const ranges = node.operands.map((operand) => rangeOf(operand, known));
      const endOf = (end: number): bigint =>
        hullOf(...ranges.map((range) => range[end]!))[Number(node.operator === "max")]!;
      return [endOf(0), endOf(1)];
    }
    default:
      return rangeOfType(node.type);
  }
}

/** Of an integer expression. */
export function rangeOf(node: Expression, known: Known = NOTHING_KNOWN): Range {
  const [exact, whole] = [exactRangeOf(node, known), rangeOfType(node.type)];
  return exact && isWithin(exact, whole) ? exact : whole;
}

/** Whether the node's own operation surely neither overflows nor wraps. */
export function isExact(node: Expression): boolean {
  const exact = exactRangeOf(node, NOTHING_KNOWN);
  return exact !== undefined && isWithin(exact, rangeOfType(node.type));
}

/**
 * Reads an integer expression as a sum of terms, and finds the terms that are products of narrow values.
 *
 * A sum of `bits` bits is taken modulo 2^bits, where order and signedness don't matter. So it is followed through each
 * conversion that keeps those bits, but never into a narrower sum: that one wraps or overflows at its own width.
 */
import {
  binary,
  convert,
  expressionKey,
  nodesOf,
  operandsOf,
  type Element,
  type Expression,
  type Local,
} from "../../../ir/expression.js";
import { isContiguous, type Scop } from "../../../ir/scop.js";
import { INDEX, INT, SHORT, wrappingOf, type ScalarType, type ValueType } from "../../../ir/types.js";
import { readsOf, resolved, storageOf, type Definitions } from "../../../ir/effects.js";
import { isExact, isWithin, rangeOf, rangeOfType } from "../../../ir/value-range.js";

export interface Term {
  readonly sign: 1 | -1;
  readonly value: Expression;
}

/** Each factor fits in 16 signed bits, and is a load or a sum of loads and narrow scalars that can't leave them. */
export interface Product {
  readonly sign: 1 | -1;
  readonly factors: readonly [Expression, Expression];
}

export function isSumType({ kind, bits, lanes }: ValueType): boolean {
  return kind === "integer" && !lanes && (bits === 32 || bits === 64);
}

/** The type in which sums of this width wrap. */
export function wrappingType(bits: number): ScalarType {
  return wrappingOf(bits === 32 ? INT : INDEX);
}

export function termsOf(value: Expression, bits: number = value.type.bits, sign: 1 | -1 = 1): Term[] {
  const opposite = -sign as 1 | -1;
  if (value.kind === "convert" && isSumType(value.operand.type) && value.operand.type.bits >= bits)
    return termsOf(value.operand, bits, sign);
  if (value.kind === "unary" && value.operator === "-") return termsOf(value.operand, bits, opposite);
  if (value.kind === "binary" && (value.operator === "+" || value.operator === "-"))
    return [
      ...termsOf(value.left, bits, sign),
      ...termsOf(value.right, bits, value.operator === "+" ? sign : opposite),
    ];
  return [{ sign, value }];
}

/** The sum of the terms in a type that wraps. */
export function sumOf(terms: readonly Term[], bits: number): Expression {
  const type = wrappingType(bits);
  const zero: Expression = { kind: "literal", type, text: bits === 32 ? "0u" : "0ull" };
  const [first] = terms;
  const start = first?.sign === 1 ? convert(first.value, type) : zero;
  const rest = start === zero ? terms : terms.slice(1);
  return rest.reduce((sum, { sign, value }) => binary(sign === 1 ? "+" : "-", sum, convert(value, type)), start);
}

/** What `target = value` adds to the target, if it only adds to it. */
export function addendsOf(target: Element | Local, value: Expression): Term[] | undefined {
  if (!isSumType(target.type)) return undefined;
  const terms = termsOf(value);
  const key = expressionKey(target);
  const own = terms.findIndex(
    (term) => term.sign === 1 && term.value.kind === target.kind && expressionKey(term.value) === key,
  );
  const others = terms.filter((_, at) => at !== own);
  return own >= 0 && !readsOf(...others.map((term) => term.value)).has(storageOf(target)) ? others : undefined;
}

function isFactor(node: Expression, scop: Scop): boolean {
  if (node.type.kind !== "integer" || node.type.lanes) return false;
  if (!isExact(node) || !isWithin(rangeOf(node), rangeOfType(SHORT))) return false;
  if (node.kind === "element") return node.subscripts.length === 0 || isDense(node, scop);
  const isSum = node.kind === "convert" || (node.kind === "binary" && (node.operator === "+" || node.operator === "-"));
  if (isSum) return operandsOf(node).every((operand) => isFactor(operand, scop));
  return node.kind === "literal" || node.kind === "local" || node.kind === "captured";
}

/** An array that the Scop doesn't have, or has as a temporary, is a buffer of ours. */
function isDense({ array, subscripts }: Element, scop: Scop): boolean {
  const known = scop.arrays.find(({ name }) => name === array);
  return subscripts.every(({ kind }) => kind === "index") && (!known || isContiguous(known));
}

export function withoutConversions(factor: Expression): Expression {
  return factor.kind === "convert" ? withoutConversions(factor.operand) : factor;
}

export function isLoad(node: Expression): node is Element {
  return node.kind === "element" && node.subscripts.length > 0;
}

export function loadsOf(factor: Expression): Element[] {
  return nodesOf(factor).filter(isLoad);
}

export function productOf({ sign, value }: Term, scop: Scop, definitions: Definitions): Product | undefined {
  let node = resolved(value, definitions);
  // Such a product needs 31 bits and a sign, so these conversions keep its value.
  while (node.kind === "convert" && isSumType(node.type) && isSumType(node.operand.type)) {
    if (!node.operand.type.signed && node.operand.type.bits < node.type.bits) return undefined;
    node = node.operand;
  }
  if (node.kind !== "binary" || node.operator !== "*" || !isSumType(node.type)) return undefined;
  const sides = [node.left, node.right];
  if (!sides.every((side) => isFactor(side, scop) && loadsOf(side).length > 0)) return undefined;
  return { sign, factors: [withoutConversions(node.left), withoutConversions(node.right)] };
}

/** Whether a local with this value could be part of a product, so that its definition is worth following. */
export function mayFeedProduct(value: Expression): boolean {
  return value.type.kind === "integer" && !value.type.lanes && loadsOf(value).some(({ type }) => type.bits <= 16);
}

export function termOf({ sign, factors }: Product): Term {
  return { sign, value: binary("*", convert(factors[0], INT, true), convert(factors[1], INT, true)) };
}

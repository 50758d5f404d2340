/**
 * The part of a size guard that stands before every call, however small: the products of the sizes, without the tests
 * of their shape. A power of one size becomes a comparison, which an inliner can settle for a constant argument:
 *
 *     n >= 4 && (double)n * (double)n * (double)n >= 300000.0    →    n >= 67
 */
import { binary, expressionKey, index, type Expression } from "../../ir/expression.js";

function factorsOf(product: Expression): Expression[] {
  return product.kind === "binary" && product.operator === "*"
    ? [product.left, product.right].flatMap(factorsOf)
    : [product];
}

/** `product >= least` */
function leastOf(test: Expression): { product: Expression; least: number } | undefined {
  if (test.kind !== "binary" || test.operator !== ">=" || test.right.kind !== "literal") return undefined;
  return test.left.type.kind === "float" ? { product: test.left, least: Number(test.right.text) } : undefined;
}

function withoutPower(test: Expression): Expression {
  const { product, least = 0 } = leastOf(test) ?? {};
  const factors = product ? factorsOf(product) : [];
  const [first] = factors;
  if (first?.kind !== "convert" || first.operand.kind !== "index" || new Set(factors.map(expressionKey)).size > 1)
    return test;
  const root = Math.round(least ** (1 / factors.length));
  return binary(">=", first.operand, index(root ** factors.length < least ? root + 1 : root));
}

/** So much work hides a call that comes to nothing. */
const AMPLE = 4096;

/** Of the guard's conjuncts. */
export function quickPartsOf(parts: readonly Expression[]): readonly Expression[] {
  const products = parts.filter((part) => (leastOf(part)?.least ?? 0) >= AMPLE);
  return (products.length > 0 ? products : parts).map(withoutPower);
}

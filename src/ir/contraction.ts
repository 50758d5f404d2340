/**
 * Contraction within one expression, as ISO C allows it and clang does by default: `a * b + c` is rounded once, and
 * `t = a * b; t + c` twice. A sum records in `fuses` which of the two the source says.
 *
 * So a rewrite may put any value in the place of an operand: printers keep a product that is not marked apart from the
 * sum. But it must leave a fused product where it is, and can only move that product's factors.
 */
import { mapOperands, operandsOf, productIn, type Binary, type Expression } from "./expression.js";

export function fusedProductOf(node: Expression): Binary | undefined {
  return node.kind === "binary" && node.fuses ? productIn(node[node.fuses]) : undefined;
}

/** Like `mapOperands`, but a multiply-add counts as one operation with three operands. */
export function mapRoundedOperands(node: Expression, change: (operand: Expression) => Expression): Expression {
  const product = fusedProductOf(node);
  if (node.kind !== "binary" || !product) return mapOperands(node, change);
  const inside = (part: Expression): Expression => mapOperands(part, part === product ? change : inside);
  const [left, right] = node.fuses === "left" ? [inside, change] : [change, inside];
  return { ...node, left: left(node.left), right: right(node.right) };
}

export function roundedOperandsOf(node: Expression): readonly Expression[] {
  if (!fusedProductOf(node)) return operandsOf(node);
  const found: Expression[] = [];
  mapRoundedOperands(node, (operand) => (found.push(operand), operand));
  return found;
}

/** The sum as `a * b + c`, with its signs moved into `a` and `c`. */
export function multiplyAddOf(node: Expression): readonly [a: Expression, b: Expression, c: Expression] | undefined {
  const product = fusedProductOf(node);
  if (node.kind !== "binary" || !product) return undefined;
  const signed = (operand: Expression, isNegated: boolean): Expression =>
    isNegated ? { kind: "unary", type: operand.type, operator: "-", operand } : operand;
  const [isLeft, subtracts] = [node.fuses === "left", node.operator === "-"];
  const negates = node[node.fuses!] !== product;
  return [
    signed(product.left, negates !== (subtracts && !isLeft)),
    product.right,
    signed(isLeft ? node.right : node.left, subtracts && isLeft),
  ];
}

/** Signed arithmetic that is defined for all operands, since it goes through the unsigned type. */
import { convert, mapOperands, type Expression } from "./expression.js";
import { wrappingOf } from "./types.js";

/** `a + b` as `(int)((unsigned)a + (unsigned)b)`. */
export function wrapping(node: Expression): Expression {
  const type = wrappingOf(node.type);
  const inUnsigned = (operand: Expression): Expression =>
    operand.kind === "convert" && operand.operand.type.name === type.name ? operand.operand : convert(operand, type);
  return node.type.signed ? convert({ ...mapOperands(node, inUnsigned), type }, node.type) : node;
}

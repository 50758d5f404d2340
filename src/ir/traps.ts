/**
 * What may be evaluated where the source would not evaluate it. Floating-point operations may, since the guard finds
 * their traps disabled; see `maySpeculate` for the flags. What C leaves undefined counts as a trap, also where processors shrug it off.
 */
import { bitFunctionOf, isTotalBitFunction, isUserCall } from "./callees.js";
import { expressionKey, isTruthValued, operandsOf, type Expression } from "./expression.js";

function mayTrapItself(node: Expression): boolean {
  const isInteger = node.type.kind === "integer";
  switch (node.kind) {
    case "element":
      return true;
    case "convert":
      return isInteger && node.operand.type.kind === "float";
    case "call":
      return isUserCall(node) || (isInteger && !isTotalBitFunction(node.callee));
    case "unary":
      return isInteger && node.type.signed && node.operator === "-";
    case "binary":
      if (!isInteger || isTruthValued(node.operator) || "&|^".includes(node.operator)) return false;
      return node.type.signed || !"+-*".includes(node.operator);
    default:
      return false;
  }
}

/** `evaluated` has the keys of expressions that are evaluated at that point anyway. */
export function mayTrap(node: Expression, evaluated?: ReadonlySet<string>): boolean {
  if (evaluated?.has(expressionKey(node))) return false;
  return mayTrapItself(node) || operandsOf(node).some((operand) => mayTrap(operand, evaluated));
}

/** Whether it takes many cycles by itself. */
export function isCostly(node: Expression): boolean {
  if (node.kind === "call") return !bitFunctionOf(node.callee);
  return node.kind === "binary" && (node.operator === "/" || node.operator === "%");
}

/** Structural comparison of expressions. */
import { operandsOf, type Expression } from "../ir/expression.js";
import { affineKey } from "../polyhedral/affine.js";

/** Equal keys mean equal values in one state of memory. Access ids and the spelling of conversions don't count. */
export function expressionKey(expression: Expression): string {
  return `${expression.kind} ${expression.type.name} ${labelOf(expression)}(${operandsOf(expression).map(expressionKey).join()})`;
}

function labelOf(expression: Expression): string {
  switch (expression.kind) {
    case "element":
      return expression.array;
    case "local":
      return expression.name;
    case "literal":
    case "captured":
      return JSON.stringify(expression.text);
    case "index":
      return affineKey(expression.value);
    case "call":
      return expression.callee;
    case "lane":
      return String(expression.lane);
    default:
      return "operator" in expression ? expression.operator : "";
  }
}

/**
 * Library functions whose last bit is not prescribed. A compiler that knows the arguments works out the value by itself,
 * often more exactly than the library would. So the new code should show a compiler the same constants as the source.
 */
import { fusedProductOf } from "./contraction.js";
import type { Expression } from "./expression.js";

const APPROXIMATED =
  /^(?:__builtin_)?(?:a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p)?|cbrt|erfc?|[lt]gamma|hypot|pow)[fl]?$/;

export function isApproximated(node: Expression): node is Extract<Expression, { kind: "call" }> {
  return node.kind === "call" && APPROXIMATED.test(node.callee);
}

/** Where one of these is a constant, a compiler may give the node other bits. It rounds a fused product as it likes. */
export function inexactlyFoldedOperandsOf(node: Expression): readonly Expression[] {
  return isApproximated(node) ? node.operands : [fusedProductOf(node) ?? []].flat();
}

/**
 * Under `-fwrapv`, signed arithmetic wraps around. It is then modelled in the unsigned type, so that no later stage
 * needs to know: sums of data wrap, and the guard checks that bounds and subscripts do not.
 */
import { binary, type Expression } from "../../../ir/expression.js";
import { isExact } from "../../../ir/value-range.js";
import { wrapping } from "../../../ir/wrapping.js";
import { flagsOf } from "../syntax/meaning.js";
import type { Draft } from "./draft.js";
import { choose, literal, neverWraps } from "./expressions.js";

function hasFlag(draft: Draft, flag: string): boolean {
  return flagsOf(draft.around.function).some((one) => one === flag || one === "-fno-strict-overflow");
}

export function pointersWrap(draft: Draft): boolean {
  return hasFlag(draft, "-fwrapv-pointer");
}

/** The source's operation, as the flags define it. */
export function withOverflow(draft: Draft, node: Expression): Expression {
  if (!neverWraps(node.type) || !hasFlag(draft, "-fwrapv")) return node;
  if (node.kind === "call") {
    const operand = node.operands[0]!;
    const negated: Expression = { kind: "unary", type: node.type, operator: "-", operand };
    if (!/^(?:__builtin_)?l{0,2}abs$/.test(node.callee) || isExact(negated)) return node;
    return choose(binary("<", operand, literal(draft, 0, node.type)), wrapping(negated), operand);
  }
  const mayOverflow = "operator" in node && ["+", "-", "*", "<<"].includes(node.operator) && !isExact(node);
  return mayOverflow ? wrapping(node) : node;
}

/**
 * Which products the source writes into a sum. An inlined call or a parameter may stand for a product too, but that one
 * is rounded first. The rules are those of clang's `tryEmitFMulAdd`, which sees the operands after constant folding.
 */
import { binary, type BinaryOperator, type Expression, type Side } from "../../../ir/expression.js";
import type { CExpression } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import type { Draft } from "./draft.js";
import { withOverflow } from "./overflow.js";
import { subexpressionsOf } from "./walk.js";

function isFolded(draft: Draft, node: CExpression): boolean {
  if (node.kind !== "variable") {
    const folds = /^(integer|float|constant|unary|binary|convert|conditional)$/.test(node.kind);
    return folds && subexpressionsOf(node).every((part) => isFolded(draft, part));
  }
  const { symbol } = node;
  if (!symbol.type.const) return false;
  const initializer = draft.around.provenance.initializerOf(symbol);
  const isOwn = (part: CExpression): boolean =>
    part.kind === "variable" ? part.symbol === symbol : subexpressionsOf(part).some(isOwn);
  return initializer ? !isOwn(initializer) && isFolded(draft, initializer) : symbol.storage === "global";
}

function isWrittenProduct(draft: Draft, node: CExpression): boolean {
  if (node.kind === "unary") return isWrittenProduct(draft, node.operand);
  if (node.kind === "comma") return isWrittenProduct(draft, node.right);
  if (node.kind !== "conditional") return node.kind === "binary" && node.operator === "*" && !isFolded(draft, node);
  const test = constantValue(node.condition);
  return test !== undefined && isWrittenProduct(draft, test ? node.whenTrue : node.whenFalse);
}

/** Under a constant condition, `c ? a * b : d` is no more than its product. */
function liveArm(node: CExpression, value: Expression): Expression {
  if (node.kind !== "conditional" || value.kind !== "conditional") return value;
  return constantValue(node.condition)
    ? liveArm(node.whenTrue, value.whenTrue)
    : liveArm(node.whenFalse, value.whenFalse);
}

/** `written` has the source's operands, whose values are `left` and `right`. */
export function operationOn(
  draft: Draft,
  operator: BinaryOperator,
  written: Readonly<Record<Side, CExpression>>,
  left: Expression,
  right: Expression,
): Expression {
  const mayFuse = (side: Side): boolean => left.type.kind === "float" && isWrittenProduct(draft, written[side]);
  const operand = (side: Side, value: Expression): Expression =>
    mayFuse(side) ? liveArm(written[side], value) : value;
  return withOverflow(draft, binary(operator, operand("left", left), operand("right", right), mayFuse));
}

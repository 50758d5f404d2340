/**
 * Decides which scalar choices are written without a branch. In a vector loop that is what lets the C compiler use
 * vectors. Elsewhere it pays for integers, whose masks cost a cycle, and not for floating-point values.
 *
 *     x = c ? a + 1 : b;    =>    mask = -c; x = (mask & (a + 1)) | (~mask & b);
 *
 * The pass only leaves such choices `eager`; the printer writes the masks. A device's compiler needs none.
 */
import { expressionKey, mapOperands, nodesOf, operandsOf, type Expression } from "../../ir/expression.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { mapOwnExpressions } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";

/** Compilers know `a < b ? a : b` and its kin, and would not know them in masks. */
function isExtremum({ condition, whenTrue, whenFalse }: Extract<Expression, { kind: "conditional" }>): boolean {
  if (condition.kind !== "binary" || !/^[<>]=?$/.test(condition.operator)) return false;
  const valueKey = (node: Expression): string =>
    node.kind === "convert" && nodesOf(node).every(({ kind }) => kind === "convert" || kind === "literal")
      ? valueKey(node.operand)
      : expressionKey(node);
  const [left, right] = operandsOf(condition).map(valueKey);
  return [whenTrue, whenFalse].map(valueKey).sort().join() === [left, right].sort().join();
}

/** Between such values, compilers make a conditional move by themselves. */
function isAtHand(arm: Expression): boolean {
  return nodesOf(arm).every(({ kind }) => kind !== "element" && kind !== "binary" && kind !== "conditional");
}

export function lowerSelections(nodes: readonly Node[], context: PassContext, inVectors: boolean = false): Node[] {
  const decided = (given: Expression): Expression => {
    const node = mapOperands(given, decided);
    if (node.kind !== "conditional" || !node.eager || node.type.lanes) return node;
    const pays = inVectors || (node.type.kind !== "float" && ![node.whenTrue, node.whenFalse].every(isAtHand));
    return { ...node, eager: !context.isOnDevice && pays && !isExtremum(node) };
  };
  return nodes.map((node) =>
    mapBodies(mapOwnExpressions(node, decided), (body) =>
      lowerSelections(body, context, node.kind === "loop" ? node.simd === true : inVectors),
    ),
  );
}

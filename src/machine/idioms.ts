/** The forms of a statement's body that decide whether compilers make vectors of it. */
import type { Action, Assign } from "../ir/action.js";
import { expressionKey, nodesOf, operandsOf, type Expression } from "../ir/expression.js";
import { descendantsOf } from "../ir/loop-ast.js";
import type { Compiler } from "./target.js";

export function assignmentsOf(actions: readonly Action[]): Assign[] {
  return descendantsOf(actions).filter((node) => node.kind === "assign");
}

/** Compilers have one instruction for a vector of `sum += abs(a[i] - b[i])` on bytes, but only along the sum's loop. */
export function sumsByteDistances([assignment, other]: readonly Assign[]): boolean {
  const bare = (node: Expression): Expression => (node.kind === "convert" ? bare(node.operand) : node);
  const operandsIf = (node: Expression | undefined, operator: string): Expression[] =>
    node?.kind === "binary" && node.operator === operator ? operandsOf(node).map(bare) : [];
  const call = operandsIf(assignment && bare(assignment.value), "+").find((term) => term.kind === "call");
  const sides = call?.callee.endsWith("abs") ? operandsIf(operandsOf(call).map(bare)[0], "-") : [];
  return !other && sides.length > 0 && sides.every(({ kind, type }) => kind === "element" && type.bits === 8);
}

/** Whether a test on data guards what the compiler makes no vectors of: a narrow load, or floating-point work. */
export function keepsBranch(choice: Expression, { vectorizesGuardedFloats }: Compiler): boolean {
  const [tested, ...arms] = operandsOf(choice).map((operand) => nodesOf(operand));
  const known = new Set(tested!.map(expressionKey));
  const isWork = (node: Expression): boolean =>
    node.kind === "binary"
      ? node.left.type.kind === "float" && !vectorizesGuardedFloats
      : node.kind === "element" && node.type.bits < 32;
  const isOnData = tested!.some(({ kind }) => kind === "element" || kind === "local");
  return isOnData && arms.flat().some((node) => isWork(node) && !known.has(expressionKey(node)));
}

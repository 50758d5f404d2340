/** The forms of a statement's body that decide whether compilers make vectors of it. */
import type { Action, Assign } from "../ir/action.js";
import { dependsOn, expressionKey, isLazy, nodesOf, operandsOf, readsData, type Expression } from "../ir/expression.js";
import { descendantsOf } from "../ir/loop-ast.js";
import { arrayNamed, type Scop } from "../ir/scop.js";
import type { Compiler } from "./target.js";

export function assignmentsOf(actions: readonly Action[]): Assign[] {
  return descendantsOf(actions).filter((node) => node.kind === "assign");
}

function bare(node: Expression): Expression {
  return node.kind === "convert" ? bare(node.operand) : node;
}

function operandsIf(node: Expression | undefined, operator: string): Expression[] {
  return node?.kind === "binary" && node.operator === operator ? operandsOf(node).map(bare) : [];
}

function isByteDifference(node: Expression | undefined): boolean {
  const sides = operandsIf(node, "-");
  return sides.length > 0 && sides.every(({ kind, type }) => kind === "element" && type.bits === 8);
}

/** Compilers have one instruction for a vector of `sum += abs(a[i] - b[i])` on bytes, but only along the sum's loop. */
export function sumsByteDistances([assignment, other]: readonly Assign[]): boolean {
  const call = operandsIf(assignment && bare(assignment.value), "+").find((term) => term.kind === "call");
  return !other && call?.callee.endsWith("abs") === true && isByteDifference(operandsOf(call).map(bare)[0]);
}

/** And one, such as `pmaddwd`, that adds products of 16-bit values to a sum of 32 bits. */
export function sumsNarrowProducts([assignment, other]: readonly Assign[]): boolean {
  if (!assignment || other || assignment.target.type.kind !== "integer" || assignment.target.type.bits !== 32)
    return false;
  const isNarrow = (node: Expression): boolean =>
    isByteDifference(node) || (node.type.kind === "integer" && node.type.bits <= 16);
  const terms = operandsIf(bare(assignment.value), "+").map((term) => operandsIf(term, "*"));
  return terms.some((factors) => factors.length > 0 && factors.every(isNarrow));
}

/** Whether a test on data guards what the compiler makes no vectors of: a narrow load, or floating-point work. */
export function keepsBranch(choice: Expression, { vectorizesGuardedFloats, masksBranches }: Compiler): boolean {
  if (masksBranches) return false;
  const [tested, ...arms] = operandsOf(choice).map((operand) => nodesOf(operand));
  const known = new Set(tested!.map(expressionKey));
  const isWork = (node: Expression): boolean =>
    node.kind === "binary"
      ? node.left.type.kind === "float" && !vectorizesGuardedFloats
      : node.kind === "element" && node.type.bits < 32;
  const isOnData = tested!.some(({ kind }) => kind === "element" || kind === "local");
  return isOnData && arms.flat().some((node) => isWork(node) && !known.has(expressionKey(node)));
}

/** Whether a test such as `j < length[i]` guards the work. Compilers split the loop there, and skip the idle part. */
export function endsEarly(body: readonly Action[], counter: string | undefined): boolean {
  const [action, other] = body;
  const value = action?.kind === "assign" ? bare(action.value) : undefined;
  const test = action?.kind === "if" ? action.condition : value?.kind === "conditional" ? value.condition : undefined;
  if (other || test?.kind !== "binary" || !/^[<>]=?$/.test(test.operator)) return false;
  const sides = operandsOf(test).map(bare);
  const isBound = (side: Expression): boolean =>
    side.type.kind === "integer" && readsData(side) && !dependsOn(side, counter);
  return sides.some((side) => side.kind === "index" && dependsOn(side, counter)) && sides.some(isBound);
}

/** The subexpressions that no test on the source's arrays guards. Lanes mostly agree on other tests. */
export function unguardedIn(root: Expression, scop: Scop): Expression[] {
  const operands = operandsOf(root);
  const isData = (node: Expression): boolean =>
    node.kind === "element" && !/^(temporary|scalar)$/.test(arrayNamed(scop, node.array).layout.kind);
  const isGuard = isLazy(root) && nodesOf(operands[0]!).some(isData);
  return [root, ...(isGuard ? operands.slice(0, 1) : operands).flatMap((operand) => unguardedIn(operand, scop))];
}

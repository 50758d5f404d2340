/**
 * Tests as masks, and choices as blends. An arm that could trap or costs much is predicated: it runs only if some lane
 * takes it, and loads only for such lanes.
 */
import {
  alwaysEvaluated,
  binary,
  constant,
  expressionKey,
  isLazy,
  isTest,
  isTruth,
  nodesOf,
  operandsOf,
  type BinaryOperator,
  type Expression,
} from "../../../ir/expression.js";
import { hasVectorForm, INT, type ValueType } from "../../../ir/types.js";
import { isCostly, mayTrap } from "../../../ir/traps.js";
import { scalarized, varies, vectorOf, widen, type Lanes, type Rule } from "./lanes.js";

/** Whether an arm may be evaluated where its test doesn't choose it, and costs little. */
function isHarmless(arm: Expression, test: Expression, { certain }: Lanes): boolean {
  const evaluated = new Set([...certain, ...alwaysEvaluated(test).map(expressionKey)]);
  return (
    !mayTrap(arm, evaluated) && nodesOf(arm).every((node) => !isCostly(node) || evaluated.has(expressionKey(node)))
  );
}

/** Whether the arm's only danger to the lanes that don't choose it is in its loads. */
function mayBePredicated(arm: Expression, lanes: Lanes): boolean {
  const nodes = nodesOf(arm);
  const exempt = nodes.filter(
    (node) =>
      !varies(node, lanes) || (node.kind === "element" && node.subscripts.every(({ kind }) => kind === "index")),
  );
  const isSlow = (node: Expression): boolean => node.kind === "call" && !/^(sqrt|fabs)f?$/.test(node.callee);
  return !nodes.some(isSlow) && !mayTrap(arm, new Set([...lanes.certain, ...exempt.map(expressionKey)]));
}

function negated(operand: Expression, type: ValueType): Expression {
  return { kind: "unary", type, operator: "!", operand };
}

export function compared(operator: BinaryOperator, left: Expression, right: Expression, lanes: Lanes): Expression {
  return { ...binary(operator, left, right), type: vectorOf(INT, lanes) };
}

/** The condition as a truth value over vectors, which evaluates all its parts. */
function maskOf(node: Expression, lanes: Lanes): Expression | undefined {
  if (!hasVectorForm(node.type)) return undefined;
  if (!isTest(node) || !varies(node, lanes))
    return compared("!=", widen(node, lanes), widen(constant(0, node.type), lanes), lanes);
  if (node.kind === "unary") {
    const operand = maskOf(node.operand, lanes);
    return operand && { ...node, type: vectorOf(INT, lanes), operand };
  }
  if (node.kind !== "binary" || !hasVectorForm(node.left.type)) return undefined;
  if (isTruth(node) && !isLazy(node))
    return compared(node.operator, widen(node.left, lanes), widen(node.right, lanes), lanes);
  if (isLazy(node) && !isHarmless(node.right, node.left, lanes)) return undefined;
  const [left, right] = operandsOf(node).map((operand) => maskOf(operand, lanes));
  return left && right && compared(node.operator.startsWith("&") ? "&&" : "||", left, right, lanes);
}

/** `test ? arm : other`, where `own` is the test's mask and `other` is a vector already. */
function predicated(test: Expression, own: Expression, arm: Expression, other: Expression, lanes: Lanes): Expression {
  const outer = lanes.predicate;
  const mask = outer ? compared("&&", outer.mask, own, lanes) : own;
  const whenTrue = widen(arm, { ...lanes, predicate: { test: outer ? binary("&&", outer.test, test) : test, mask } });
  return { kind: "conditional", type: other.type, condition: mask, whenTrue, whenFalse: other, skips: "arm" };
}

export const widenTest: Rule = (node, lanes) =>
  isTest(node) ? (maskOf(node, lanes) ?? scalarized(node, lanes)) : undefined;

export const widenChoice: Rule = (node, lanes) => {
  if (node.kind !== "conditional") return undefined;
  const { condition: test, whenTrue, whenFalse } = node;
  const [freeTrue, freeFalse] = [whenTrue, whenFalse].map((arm) => node.eager || isHarmless(arm, test, lanes));
  const mayMask = (freeTrue || mayBePredicated(whenTrue, lanes)) && (freeFalse || mayBePredicated(whenFalse, lanes));
  const condition = mayMask ? maskOf(test, lanes) : undefined;
  if (!condition) return undefined;
  const other = widen(freeFalse ? whenFalse : constant(0, node.type), lanes);
  const taken = freeTrue ? widen(whenTrue, lanes) : predicated(test, condition, whenTrue, other, lanes);
  if (!freeFalse)
    return predicated(negated(test, INT), negated(condition, vectorOf(INT, lanes)), whenFalse, taken, lanes);
  return freeTrue ? { ...node, type: other.type, condition, whenTrue: taken, whenFalse: other } : taken;
};

/**
 * Rewrites an expression so that all of it may be evaluated, whatever its conditions on data say: `?:` becomes eager,
 * `&&` and `||` become `&` and `|`, and signed arithmetic that the source might have skipped wraps.
 *
 * Invariant: the result has the source's value where that has one, and is defined for all values of its operands.
 */
import { isTotalBitFunction } from "../../ir/callees.js";
import { binary, constant, convert, expressionKey, isLazy, isTest, isTruth, readsData } from "../../ir/expression.js";
import { mapOperands, nodesOf, operandsOf, type Element, type Expression } from "../../ir/expression.js";
import { INT, type ValueType } from "../../ir/types.js";
import { isExact, rangeOf, rangeOfType } from "../../ir/value-range.js";
import { wrapping } from "../../ir/wrapping.js";

export interface Speculation {
  /** The keys of what the source evaluates on every path. */
  readonly evaluated: ReadonlySet<string>;
  readonly mayRead: (element: Element) => boolean;
  /** Whether a choice by counters alone stays as it is. Splitting the loop then decides it. */
  readonly keepsBorders: boolean;
  /** Whether a choice may stay lazy where an arm is slow, or loads what might not be there. Its test never does. */
  readonly maySkip?: boolean;
  /** Receives the cost of each operation that the source might have skipped, by its key. */
  readonly added: Map<string, number>;
}

/** The cost of a division or a square root, in additions. */
const SLOW = 12;

/** The most that is worth doing in vain: about what the other lanes of a vector save. */
export const MOST_ADDED_WORK = 48;

export function addedWork({ added }: Speculation): number {
  return [...added.values()].reduce((sum, cost) => sum + cost, 0);
}

export function choosesByData(node: Expression): boolean {
  return isLazy(node) && readsData(operandsOf(node)[0]!);
}

export function onEveryPath(node: Expression): string[] {
  const [first = [], second = [], ...others] = operandsOf(node).map(onEveryPath);
  if (!isLazy(node)) return [expressionKey(node), ...first, ...second, ...others.flat()];
  return [expressionKey(node), ...first, ...second.filter((key) => others[0]?.includes(key))];
}

function smallValueOf(node: Expression): number | undefined {
  if (node.kind === "convert" && node.type.bits >= INT.bits) return smallValueOf(node.operand);
  return node.kind === "literal" && /^(0|[1-9]\d{0,6})$/.test(node.text) ? Number(node.text) : undefined;
}

function canBeNegated(node: Expression): boolean {
  return rangeOf(node)[0] > rangeOfType(node.type)[0];
}

/** The operation itself in a form that is defined for all operands. */
function total(node: Expression): Expression | undefined {
  if (node.kind === "call") {
    const isSafe = /^(fabs|sqrt)f?$/.test(node.callee) || (node.callee === "abs" && canBeNegated(node.operands[0]!));
    return isSafe || isTotalBitFunction(node.callee) ? node : undefined;
  }
  if (node.type.kind !== "integer" || isTruth(node)) return node;
  if (node.kind === "convert") return node.operand.type.kind === "float" ? undefined : node;
  if (node.kind === "unary") return isExact(node) ? node : wrapping(node);
  if (node.kind !== "binary" || ["&", "|", "^"].includes(node.operator)) return node;
  if (["+", "-", "*"].includes(node.operator)) return isExact(node) ? node : wrapping(node);
  const right = smallValueOf(node.right);
  if (node.operator === "/" || node.operator === "%") return right ? node : undefined;
  if (right === undefined || right >= node.type.bits) return undefined;
  return node.operator === "<<" ? wrapping(node) : node;
}

function costOf(node: Expression): number {
  if (node.kind === "call") return node.callee.startsWith("sqrt") ? SLOW : 1;
  return node.kind !== "binary" ? 0 : node.operator === "/" || node.operator === "%" ? SLOW : 1;
}

/** The floating-point value whose truncation the integer is. */
function untruncated(node: Expression, type: ValueType): Expression | undefined {
  const value = smallValueOf(node);
  if (value !== undefined) return constant(value, type);
  if (node.kind === "conditional") {
    const [whenTrue, whenFalse] = [untruncated(node.whenTrue, type), untruncated(node.whenFalse, type)];
    return whenTrue && whenFalse && { ...node, type, whenTrue, whenFalse };
  }
  if (node.kind !== "convert" || node.type.kind !== "integer") return undefined;
  const { operand } = node;
  const fitsInt = node.type.bits < INT.bits || node.type.name === INT.name;
  if (operand.type.kind === "float") return fitsInt && operand.type.name === type.name ? operand : undefined;
  const literal = smallValueOf(operand);
  const keepsValue =
    literal === undefined
      ? node.type.name === INT.name && operand.type.bits < INT.bits
      : literal < 2 ** (node.type.bits - Number(node.type.signed));
  return keepsValue ? untruncated(operand, type) : undefined;
}

/** `v > 255 ? 255 : (int)v` as `(int)(v > 255 ? 255 : v)`, which truncates only what the source does. */
function truncatedLast(node: Expression): Expression | undefined {
  if (node.kind !== "conditional" || node.type.name !== INT.name) return undefined;
  const truncation = [node.whenTrue, node.whenFalse]
    .flatMap((arm) => nodesOf(arm))
    .find((inner) => inner.kind === "convert" && inner.type.kind === "integer" && inner.operand.type.kind === "float");
  return truncation && untruncated(node, operandsOf(truncation)[0]!.type);
}

function asTest(node: Expression): Expression {
  if (isTest(node)) return node;
  const promoted = node.type.bits < INT.bits ? convert(node, INT, true) : node;
  return binary("!=", promoted, constant(0, promoted.type));
}

/** gcc 12 cannot vectorize `&` and `|` on a test of the lowest bit, so that gets a choice. */
function joined(needsBoth: boolean, left: Expression, right: Expression): Expression {
  const testsBit = [...nodesOf(left), ...nodesOf(right)].some(
    (node) =>
      node.kind === "binary" &&
      smallValueOf(node.right) === (node.operator === "&" ? 1 : node.operator === "%" ? 2 : NaN),
  );
  if (!testsBit) return binary(needsBoth ? "&" : "|", left, right);
  const [whenTrue, whenFalse] = needsBoth ? [right, constant(0, INT)] : [constant(1, INT), right];
  return { kind: "conditional", type: INT, condition: left, whenTrue, whenFalse, eager: true };
}

/** With `maySkip`: eager if that is safe and cheap, and else lazy, with arms whose only danger is their loads. */
function skipping(node: Extract<Expression, { kind: "conditional" }>, how: Speculation): Expression | undefined {
  const strict = { ...how, maySkip: false, added: new Map<string, number>() };
  const eager = speculated(node, strict);
  if (eager && ![...strict.added.values()].includes(SLOW)) return eager;
  const condition = speculated(node.condition, strict);
  const [whenTrue, whenFalse] = [node.whenTrue, node.whenFalse].map((arm) => speculated(arm, how, true));
  return condition && whenTrue && whenFalse && { ...node, condition, whenTrue, whenFalse };
}

/** With `isGuarded`, the node is evaluated only where the source does so too. */
function speculated(node: Expression, how: Speculation, isGuarded: boolean = false): Expression | undefined {
  if (node.kind === "conditional" && how.maySkip) return skipping(node, how);
  const key = expressionKey(node);
  const isEvaluated = how.evaluated.has(key);
  if (node.kind === "element") return isEvaluated || isGuarded || how.mayRead(node) ? node : undefined;
  if (isEvaluated && how.keepsBorders && isLazy(node) && !choosesByData(node)) return node;
  const inner = isLazy(node) ? { ...how, maySkip: false } : how;
  const operands = operandsOf(node).map((operand) => speculated(operand, inner, isGuarded && !isLazy(node)));
  if (operands.includes(undefined)) return undefined;
  const own = mapOperands(node, () => operands.shift()!);
  if (own.kind === "conditional") return { ...own, eager: true };
  if (own.kind === "binary" && isLazy(own)) return joined(own.operator === "&&", asTest(own.left), asTest(own.right));
  if (isEvaluated) return own;
  how.added.set(key, costOf(node));
  return total(own);
}

/** Undefined where some part may trap. With `isUsed`, the source computes this very value in each instance. */
export function withoutBranches(value: Expression, how: Speculation, isUsed: boolean): Expression | undefined {
  const plain = speculated(value, how);
  if (plain || !isUsed) return plain;
  if (value.kind === "convert") {
    const operand = withoutBranches(value.operand, how, true);
    return operand && { ...value, operand };
  }
  const untruncatedValue = truncatedLast(value);
  const chosen = untruncatedValue && speculated(untruncatedValue, how);
  return chosen && convert(chosen, value.type);
}

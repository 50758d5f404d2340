/** Recognizes `cell ⊕ x` for an associative and commutative ⊕, where the cell's old value reaches nothing else. */
import { binary, convert, expressionKey, mapOperands, nodesOf } from "./expression.js";
import type { Element, Expression, Local } from "./expression.js";
import type { Node } from "./loop-ast.js";
import type { ReductionOperator } from "./schedule-tree.js";
import { INT, wrappingOf, type ScalarType } from "./types.js";

export interface Fold {
  readonly operator: ReductionOperator;
  /** False where another order could overflow a signed type, unless the arithmetic is made unsigned. */
  readonly reorderable: boolean;
}

/** The cell, as the matchers see it. */
export interface Accumulator {
  readonly type: ScalarType;
  readonly is: (node: Expression) => boolean;
  readonly occursIn: (node: Expression) => boolean;
}

function nameOf(node: Expression): string | undefined {
  return node.kind === "element" ? node.array : node.kind === "local" ? node.name : undefined;
}

export function accumulatorAt(place: Element | Local): Accumulator {
  const key = expressionKey(place);
  const is = (node: Expression): boolean => nameOf(node) === nameOf(place) && expressionKey(node) === key;
  return { type: place.type, is, occursIn: (node) => nodesOf(node).some(is) };
}

export function foldOf(value: Expression, cell: Accumulator): Fold | undefined {
  return arithmeticChain(value, cell) ?? selectionChain(value, cell);
}

export function identityOf(operator: ReductionOperator, type: ScalarType): Expression {
  const constant = (text: string): Expression => convert({ kind: "literal", type: INT, text }, type);
  const negated = (operand: Expression): Expression => ({ kind: "unary", type: operand.type, operator: "-", operand });
  if (operator === "*") return constant("1");
  if (operator === "&") return convert(negated({ kind: "literal", type: INT, text: "1" }), type);
  if (operator !== "min" && operator !== "max") return type.kind === "float" ? negated(constant("0")) : constant("0");
  if (type.kind === "float") {
    const infinity: Expression = { kind: "literal", type, text: `(${type.name})__builtin_inf()` };
    return operator === "min" ? infinity : negated(infinity);
  }
  if (!type.signed && operator === "max") return constant("0");
  const wide: ScalarType = {
    kind: "integer",
    name: type.signed ? "long long" : "unsigned long long",
    bits: 64,
    signed: type.signed,
  };
  const literal = (value: bigint): Expression => ({
    kind: "literal",
    type: wide,
    text: `${value}${type.signed ? "LL" : "ULL"}`,
  });
  const greatest = literal(type.kind === "bool" ? 1n : 2n ** BigInt(type.bits - Number(type.signed)) - 1n);
  return convert(operator === "min" ? greatest : binary("-", negated(greatest), literal(1n)), type);
}

/** Partial sums may overflow where the source's don't, so signed arithmetic on an accumulator is done in unsigned. */
export function wrapping(expression: Expression, accumulator: { readonly name: string }): Expression {
  if (!nodesOf(expression).some((node) => nameOf(node) === accumulator.name)) return expression;
  const node = mapOperands(expression, (operand) => wrapping(operand, accumulator));
  const { type } = node;
  if (node.kind !== "binary" || !"+-*".includes(node.operator) || type.kind !== "integer" || !type.signed) return node;
  const unsigned = wrappingOf(type);
  return convert(binary(node.operator, convert(node.left, unsigned), convert(node.right, unsigned)), type);
}

/** A part that does not beat the total stores nothing, since the source may not either. */
export function merged(operator: ReductionOperator, target: Element | Local, part: Local, call?: Expression): Node {
  const { type } = target;
  const store = (value: Expression): Node => ({ kind: "assign", target, value: convert(value, type) });
  const promoted = (operand: Expression): Expression =>
    type.kind !== "float" && type.bits < INT.bits ? convert(operand, INT, true) : operand;
  if (operator !== "min" && operator !== "max")
    return store(wrapping(binary(operator, promoted(target), promoted(part)), part));
  if (call?.kind === "call") return store({ ...call, operands: [target, part].map((one) => convert(one, call.type)) });
  const condition = binary(operator === "min" ? "<" : ">", promoted(part), promoted(target));
  return { kind: "if", condition, whenTrue: [store(part)], whenFalse: [] };
}

/**
 * `s + a - b`, `a * s` and the like. Integer arithmetic is exact modulo the accumulator's width in every type that is
 * at least as wide, so conversions among those do no harm.
 */
function arithmeticChain(value: Expression, cell: Accumulator): Fold | undefined {
  let operator: ReductionOperator | undefined;
  let reorderable = true;
  for (let node = value; !cell.is(node);) {
    if (node.type.kind !== cell.type.kind || node.type.bits < cell.type.bits) return undefined;
    if (node.kind === "convert") {
      node = node.operand;
      continue;
    }
    if (node.kind !== "binary") return undefined;
    const step = node.operator === "-" ? "+" : node.operator;
    if (step !== "+" && step !== "*" && step !== "&" && step !== "|" && step !== "^") return undefined;
    const isLeft = cell.occursIn(node.left);
    if ((operator ?? step) !== step || isLeft === cell.occursIn(node.right)) return undefined;
    if (node.operator === "-" && !isLeft) return undefined;
    if ((step === "+" || step === "*") && node.type.kind === "integer" && node.type.signed) reorderable = false;
    operator = step;
    node = isLeft ? node.left : node.right;
  }
  return operator && { operator, reorderable };
}

/** `max(max(m, a), b)` and the like, where every candidate fits the accumulator. */
function selectionChain(value: Expression, cell: Accumulator): Fold | undefined {
  let operator: "min" | "max" | undefined;
  for (let node = value; !cell.is(node);) {
    if (!holds(node.type, cell.type)) return undefined;
    if (node.kind === "convert") {
      node = node.operand;
      continue;
    }
    const selection = selectionOf(node);
    if (!selection || (operator ?? selection.operator) !== selection.operator) return undefined;
    const [own, other] = cell.occursIn(selection.left)
      ? [selection.left, selection.right]
      : [selection.right, selection.left];
    if (cell.occursIn(other) || !holds(cell.type, other.type)) return undefined;
    operator = selection.operator;
    node = own;
  }
  return operator && { operator, reorderable: true };
}

function selectionOf(node: Expression): { operator: "min" | "max"; left: Expression; right: Expression } | undefined {
  if (node.kind === "call") {
    const operator = /^f(min|max)[fl]?$/.exec(node.callee)?.[1] as "min" | "max" | undefined;
    return operator && { operator, left: unwidened(node.operands[0]!), right: unwidened(node.operands[1]!) };
  }
  if (node.kind !== "conditional" || node.condition.kind !== "binary") return undefined;
  const comparison = node.condition.operator;
  const isLess = comparison === "<" || comparison === "<=";
  if (!isLess && comparison !== ">" && comparison !== ">=") return undefined;
  const [left, right] = [unwidened(node.condition.left), unwidened(node.condition.right)];
  const [leftKey, rightKey] = [expressionKey(left), expressionKey(right)];
  const [trueKey, falseKey] = [expressionKey(unwidened(node.whenTrue)), expressionKey(unwidened(node.whenFalse))];
  if (trueKey === leftKey && falseKey === rightKey) return { operator: isLess ? "min" : "max", left, right };
  if (trueKey === rightKey && falseKey === leftKey) return { operator: isLess ? "max" : "min", left, right };
  return undefined;
}

/** Without the outer conversions that keep every value. */
function unwidened(node: Expression): Expression {
  return node.kind === "convert" && holds(node.type, node.operand.type) ? unwidened(node.operand) : node;
}

/** Whether every value of `narrow` is one of `wide`. */
function holds(wide: ScalarType, narrow: ScalarType): boolean {
  if (wide.kind !== narrow.kind) return false;
  return wide.signed === narrow.signed ? wide.bits >= narrow.bits : wide.signed && wide.bits > narrow.bits;
}

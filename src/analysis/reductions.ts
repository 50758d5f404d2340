/**
 * Recognizes statements that only fold a value into a cell, `cell = cell ⊕ x`, for an associative and commutative ⊕.
 *
 * Invariant: the cell's old value reaches nothing but its new value. A read that is spelled differently and may
 * still be that cell is no part of the update, so it keeps its ordinary dependences.
 */
import { expressionsOf, type Action, type Assign } from "../ir/action.js";
import { expressionKey, nodesOf, type Element, type Expression } from "../ir/expression.js";
import type { ReductionOperator } from "../ir/schedule-tree.js";
import type { Access, Statement } from "../ir/scop.js";
import type { ScalarType } from "../ir/types.js";

export interface ReductionOptions {
  /** Whether floating-point operations count as associative. */
  readonly reassociate: boolean;
}

export interface Update {
  readonly operator: ReductionOperator;
  readonly write: Access;
  /** The first of `reads`. */
  readonly read: Access;
  /** All reads of the cell: a minimum spelled with `?:` has two. */
  readonly reads: readonly Access[];
  /** False where another order could overflow a signed type, unless the arithmetic is made unsigned. */
  readonly reorderable: boolean;
}

interface Fold {
  readonly operator: ReductionOperator;
  readonly reorderable: boolean;
}

/** The accumulator, as the matchers see it. */
interface Cell {
  readonly type: ScalarType;
  readonly is: (node: Expression) => boolean;
  readonly occursIn: (node: Expression) => boolean;
}

export function updateOf(statement: Statement, { reassociate }: ReductionOptions): Update | undefined {
  const found = soleAssignment(statement.body);
  if (found?.assign.target.kind !== "element") return undefined;
  const target = found.assign.target;
  if (target.type.kind === "bool" || (target.type.kind === "float" && !reassociate)) return undefined;

  const key = expressionKey(target);
  const is = (node: Expression): boolean =>
    node.kind === "element" && node.array === target.array && expressionKey(node) === key;
  const cell: Cell = { type: target.type, is, occursIn: (node) => nodesOf(node).some(is) };
  const { value } = found.assign;
  const { conditions, declared } = found;
  const isGuard = conditions.length > 0 && cell.occursIn(conditions.at(-1)!);
  if ([...declared, ...(isGuard ? conditions.slice(0, -1) : conditions)].some(cell.occursIn)) return undefined;
  const fold = isGuard
    ? selectionChain(
        { kind: "conditional", type: target.type, condition: conditions.at(-1)!, whenTrue: value, whenFalse: target },
        cell,
      )
    : (arithmeticChain(value, cell) ?? selectionChain(value, cell));
  if (!fold) return undefined;

  const nodes = expressionsOf(statement.body).flatMap((expression) => nodesOf(expression));
  const ids = new Set(nodes.filter(is).map((node) => (node as Element).access));
  const reads = statement.accesses.filter((access) => access.kind === "read" && ids.has(access.id));
  const write = statement.accesses.find((access) => access.kind !== "read" && access.id === target.access);
  return write && reads.length > 0 ? { ...fold, write, read: reads[0]!, reads } : undefined;
}

export function isPartOf(update: Update | undefined, access: string): update is Update {
  return update !== undefined && (update.write.id === access || update.reads.some((read) => read.id === access));
}

/** The one assignment of a body, with the conditions around it and the values of the locals declared on the way. */
function soleAssignment(
  body: readonly Action[],
): { assign: Assign; conditions: Expression[]; declared: Expression[] } | undefined {
  const [last, leading] = [body.at(-1), body.slice(0, -1)];
  if (!last || leading.some((action) => action.kind !== "declare")) return undefined;
  const declared = expressionsOf(leading);
  if (last.kind === "assign") return { assign: last, conditions: [], declared };
  const inner = last.kind === "if" && last.whenFalse.length === 0 ? soleAssignment(last.whenTrue) : undefined;
  if (!inner || last.kind !== "if") return undefined;
  return { ...inner, conditions: [last.condition, ...inner.conditions], declared: [...declared, ...inner.declared] };
}

/**
 * `s + a - b`, `a * s` and the like. Integer arithmetic is exact modulo the accumulator's width in every type that is
 * at least as wide, so conversions among those do no harm.
 */
function arithmeticChain(value: Expression, cell: Cell): Fold | undefined {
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
function selectionChain(value: Expression, cell: Cell): Fold | undefined {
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

/**
 * What code without loops leaves in each variable, as one expression over the values before it: symbolic execution, with
 * a choice where two branches meet.
 *
 *     t = a[i] * 2;                          best: a[i] * 2 > best ? a[i] * 2 : best
 *     if (t > best) best = t, at = i;   =>   at:   a[i] * 2 > best ? i : at
 */
import { isConstant, minus } from "../polyhedral/affine.js";
import { affineCellOf, constant, expressionKey, mapOperands, nodesOf, rewrite } from "./expression.js";
import type { Element, Expression, Local } from "./expression.js";
import type { Node } from "./loop-ast.js";
import { flatten } from "./nodes.js";
import { INT } from "./types.js";

export interface Update {
  readonly place: Element | Local;
  readonly value: Expression;
  /** The code itself declares it. */
  readonly isNew: boolean;
}

type Updates = Map<string, Update>;

/** Each substitution may double an expression. */
const MOST_NODES = 400;

export function not(operand: Expression): Expression {
  return { kind: "unary", type: INT, operator: "!", operand };
}

function truthOfLiteral(node: Expression): boolean | undefined {
  return node.kind === "literal" && /^\d+$/.test(node.text) ? Number(node.text) !== 0 : undefined;
}

/** The expression without the choices that the condition decides. */
export function assuming(condition: Expression, holds: boolean, root: Expression): Expression {
  const key = expressionKey(condition);
  return rewrite(root, (node) =>
    node.kind === "conditional" && expressionKey(node.condition) === key
      ? assuming(condition, holds, holds ? node.whenTrue : node.whenFalse)
      : undefined,
  );
}

/** `condition ? yes : no`, where the condition is no negation, no constant and no choice of a constant. */
function choice(condition: Expression, yes: Expression, no: Expression, eager?: boolean): Expression {
  const known = truthOfLiteral(condition);
  if (known !== undefined) return known ? yes : no;
  if (condition.kind === "unary" && condition.operator === "!") return choice(condition.operand, no, yes, eager);
  if (condition.kind === "conditional") {
    const arms = [condition.whenTrue, condition.whenFalse] as const;
    if (arms.some((arm) => truthOfLiteral(arm) !== undefined))
      return choice(condition.condition, choice(arms[0], yes, no), choice(arms[1], yes, no));
  }
  const [whenTrue, whenFalse] = [assuming(condition, true, yes), assuming(condition, false, no)];
  if (expressionKey(whenTrue) === expressionKey(whenFalse)) return whenTrue;
  return { kind: "conditional", type: yes.type, condition, whenTrue, whenFalse, eager };
}

function valueOf(root: Expression, updates: Updates): Expression {
  const node = mapOperands(root, (operand) => valueOf(operand, updates));
  if (node.kind === "conditional") return choice(node.condition, node.whenTrue, node.whenFalse, node.eager);
  return (node.kind === "element" || node.kind === "local" ? updates.get(expressionKey(node))?.value : node) ?? node;
}

/** Whether it can be told that two cells of one array are the same, or that they are not. */
function isDecided(a: Element, b: Element): boolean {
  const [own, other] = [affineCellOf(a), affineCellOf(b)];
  if (!own || !other) return false;
  const distances = own.map((subscript, at) => minus(subscript, other[at]!));
  return distances.every(isConstant) || distances.some((distance) => isConstant(distance) && distance.constant !== 0);
}

function execute(nodes: readonly Node[], updates: Updates, touched: Expression[]): boolean {
  const set = (place: Element | Local, value: Expression, isNew: boolean = false): boolean => {
    const key = expressionKey(place);
    updates.set(key, { place, value, isNew: isNew || (updates.get(key)?.isNew ?? false) });
    return nodesOf(value).length <= MOST_NODES;
  };
  const evaluated = (root: Expression): Expression => (nodesOf(root, touched), valueOf(root, updates));
  return flatten(nodes).every((node) => {
    if (node.kind === "declare") return set(node.local, evaluated(node.value ?? constant(0, node.local.type)), true);
    if (node.kind === "assign") return (nodesOf(node.target, touched), set(node.target, evaluated(node.value)));
    if (node.kind !== "if") return false;
    const condition = evaluated(node.condition);
    const [taken, other] = [new Map(updates), new Map(updates)];
    if (!execute(node.whenTrue, taken, touched) || !execute(node.whenFalse, other, touched)) return false;
    return [...new Map([...taken, ...other])].every(([key, { place, isNew }]) => {
      if (isNew && !updates.has(key)) return true;
      return set(place, choice(condition, taken.get(key)?.value ?? place, other.get(key)?.value ?? place));
    });
  });
}

/** Undefined where the code has a loop, or stores to a cell that may or may not be another that it uses. */
export function netEffectOf(nodes: readonly Node[]): Update[] | undefined {
  const [updates, touched]: [Updates, Expression[]] = [new Map(), []];
  if (!execute(nodes, updates, touched)) return undefined;
  const isClear = ({ place }: Update): boolean =>
    place.kind === "local" ||
    touched.every((node) => node.kind !== "element" || node.array !== place.array || isDecided(place, node));
  return [...updates.values()].every(isClear) ? [...updates.values()] : undefined;
}

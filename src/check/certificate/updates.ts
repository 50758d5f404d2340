/**
 * The certificate's own test of whether a statement is `cell = cell ⊕ x`, so that its instances may be regrouped. It
 * follows the cell's old value up through the body, and asks that it meets one operator and loses nothing on the way.
 */
import { expressionsOf, type Action, type Assign } from "../../ir/action.js";
import { expressionKey, nodesOf, operandsOf, type Element, type Expression } from "../../ir/expression.js";
import type { ReductionOperator } from "../../ir/schedule-tree.js";
import type { Statement } from "../../ir/scop.js";
import type { ScalarType } from "../../ir/types.js";

export interface Update {
  readonly operator: ReductionOperator;
  /** The ids of the cell's accesses. */
  readonly accesses: ReadonlySet<string | undefined>;
  /** False where another order could overflow a signed type. */
  readonly reorderable: boolean;
}

/** An operation on the way from the old value to the new one. A conversion has no operator. */
interface Link {
  readonly type: ScalarType;
  readonly operator?: ReductionOperator;
  readonly other?: Expression;
}

function includes(wide: ScalarType, narrow: ScalarType): boolean {
  const digits = ({ bits, signed }: ScalarType): number => bits - Number(signed);
  return wide.kind === narrow.kind && digits(wide) >= digits(narrow) && (wide.signed || !narrow.signed);
}

function bare(node: Expression): Expression {
  while (node.kind === "convert" && includes(node.type, node.operand.type)) node = node.operand;
  return node;
}

/** What the node computes, from which two values. */
function operationOf(node: Expression): readonly [ReductionOperator | "-", readonly Expression[]] | undefined {
  if (node.kind === "binary")
    return /^[-+*&|^]$/.test(node.operator) ? [node.operator as ReductionOperator | "-", operandsOf(node)] : undefined;
  if (node.kind === "call" && /^fm(in|ax)[fl]?$/.test(node.callee))
    return [node.callee.startsWith("fmin") ? "min" : "max", node.operands.map(bare)];
  if (node.kind !== "conditional" || node.condition.kind !== "binary" || !/^[<>]=?$/.test(node.condition.operator))
    return undefined;
  const compared = operandsOf(node.condition).map(bare);
  const [lesser, greater] = (node.condition.operator.startsWith("<") ? compared : compared.toReversed()).map(
    expressionKey,
  );
  const arms = [node.whenTrue, node.whenFalse].map((arm) => expressionKey(bare(arm))).join();
  return arms === `${lesser},${greater}`
    ? ["min", compared]
    : arms === `${greater},${lesser}`
      ? ["max", compared]
      : undefined;
}

function usesOf(cell: Element, roots: readonly Expression[]): Element[] {
  const nodes = roots.flatMap((root) => nodesOf(root));
  const elements = nodes.filter((node): node is Element => node.kind === "element" && node.array === cell.array);
  return elements.filter((element) => expressionKey(element) === expressionKey(cell));
}

function linksTo(node: Expression, cell: Element): Link[] | undefined {
  const { type } = node;
  if (node.kind === "element") return usesOf(cell, [node])[0] === node ? [] : undefined;
  if (node.kind === "convert") return linksTo(node.operand, cell)?.concat({ type });
  const [operator, operands = []] = operationOf(node) ?? [];
  const [other, alsoFree] = operands.filter((operand) => usesOf(cell, [operand]).length === 0);
  if (!other || alsoFree || (operator === "-" && other === operands[0])) return undefined;
  const own = operands.find((operand) => operand !== other)!;
  return linksTo(own, cell)?.concat({ type, operator: operator === "-" ? "+" : operator, other });
}

/** The body as one assignment. An innermost test of the cell becomes a choice, and nothing else may see the cell. */
function asAssignment(
  body: readonly Action[],
  around: readonly Expression[] = [],
  test?: Expression,
): Assign | undefined {
  const [action, ...rest] = body;
  if (action?.kind === "declare") return asAssignment(rest, [...around, ...expressionsOf([action])], test);
  if (!action || rest.length > 0 || action.kind === "while") return undefined;
  if (action.kind === "if")
    return action.whenFalse.length > 0
      ? undefined
      : asAssignment(action.whenTrue, around.concat(test ?? []), action.condition);
  const { target, value } = action;
  if (target.kind !== "element" || usesOf(target, around).length > 0) return undefined;
  if (!test || usesOf(target, [test]).length === 0) return action;
  return {
    ...action,
    value: { kind: "conditional", type: target.type, condition: test, whenTrue: value, whenFalse: target },
  };
}

export function updateIn({ body }: Statement, reassociate: boolean): Update | undefined {
  const assignment = asAssignment(body);
  if (assignment?.target.kind !== "element") return undefined;
  const cell = assignment.target;
  if (cell.type.kind !== "integer" && !(cell.type.kind === "float" && reassociate)) return undefined;
  const links = linksTo(assignment.value, cell) ?? [];
  const [operator, another] = new Set(links.flatMap((link) => link.operator ?? []));
  // A choice needs whole values. Arithmetic needs only the bits that the cell keeps.
  const isFaithful = ({ type, other }: Link): boolean =>
    operator === "min" || operator === "max"
      ? includes(type, cell.type) && (!other || includes(cell.type, other.type))
      : type.kind === cell.type.kind && type.bits >= cell.type.bits;
  if (!operator || another || !links.every(isFaithful)) return undefined;
  return {
    operator,
    accesses: new Set(usesOf(cell, expressionsOf(body)).map(({ access }) => access)),
    reorderable: !links.some(
      (link) => (link.operator === "+" || link.operator === "*") && link.type.kind === "integer" && link.type.signed,
    ),
  };
}

/**
 * Turns straight code for one iteration into code for `lanes` independent ones. Each lane does the same operations on
 * the same values as before. What has no vector form is computed lane by lane.
 */
import {
  convert,
  expressionKey,
  isTruthValued,
  mapOperands,
  nodesOf,
  operandsOf,
  rewrite,
  type Element,
  type Expression,
  type Local,
} from "../ir/expression.js";
import type { Node } from "../ir/loop-ast.js";
import { isContiguous } from "../ir/scop.js";
import { hasVectorForm, INT, SHORT, type ValueType } from "../ir/types.js";
import { addScaled, affine, mentions, plus } from "../polyhedral/affine.js";
import { flatten, withValue } from "./nodes.js";
import type { Output } from "./scope.js";

const INTEGER_OPERATORS: ReadonlySet<string> = new Set(["+", "-", "*", "&", "|", "^"]);

/** Whether an arm may be evaluated where the condition doesn't choose it: it can neither trap nor overflow. */
function isHarmless(arm: Expression, evaluated: ReadonlySet<string>): boolean {
  if (evaluated.has(expressionKey(arm)) || arm.kind === "literal" || arm.kind === "captured" || arm.kind === "local")
    return true;
  const isFloatOperation =
    (arm.kind === "binary" || arm.kind === "unary" || arm.kind === "convert") && arm.type.kind === "float";
  return isFloatOperation && operandsOf(arm).every((operand) => isHarmless(operand, evaluated));
}

/** The subexpressions that are evaluated whenever the expression is. */
export function alwaysEvaluated(node: Expression): Expression[] {
  if (node.kind === "conditional") return [node, ...alwaysEvaluated(node.condition)];
  if (node.kind === "binary" && (node.operator === "&&" || node.operator === "||"))
    return [node, ...alwaysEvaluated(node.left)];
  return [node, ...operandsOf(node).flatMap(alwaysEvaluated)];
}

export function vectorized(body: readonly Node[], counter: string, lanes: number, output: Output): Node[] | undefined {
  const actions = flatten(body);
  const locals = new Set(actions.flatMap((node) => (node.kind === "declare" ? [node.local.name] : [])));
  const vectorOf = (type: ValueType): ValueType => ({ ...type, lanes });
  const varies = (expression: Expression): boolean =>
    nodesOf(expression).some((node) =>
      node.kind === "index" ? mentions(node.value, counter) : node.kind === "local" && locals.has(node.name),
    );
  const isSupported = (node: Node): boolean => {
    if (node.kind === "declare") return hasVectorForm(node.local.type);
    return node.kind === "assign" && hasVectorForm(node.target.type) && varies(node.target);
  };
  if (!actions.every(isSupported)) return undefined;

  const inLane = (expression: Expression, lane: number): Expression =>
    rewrite(withValue(expression, counter, plus(counter, lane)), (node) =>
      node.kind === "local" && locals.has(node.name)
        ? { kind: "lane", type: node.type, operand: { ...node, type: vectorOf(node.type) }, lane }
        : undefined,
    );

  const isConsecutive = ({ array, subscripts }: Element): boolean => {
    const last = subscripts.at(-1);
    if (last?.kind !== "index" || mentions(addScaled(last.value, affine(counter), -1), counter)) return false;
    const isDense =
      output.shapes.has(array) || output.scop.arrays.some((known) => known.name === array && isContiguous(known));
    return isDense && !subscripts.slice(0, -1).some(varies);
  };

  const hasVectorOperation = (node: Expression): boolean => {
    if (!operandsOf(node).every((operand) => hasVectorForm(operand.type))) return false;
    switch (node.kind) {
      case "convert":
      case "call":
        return true;
      case "unary":
        return node.operator !== "!";
      case "binary":
        return INTEGER_OPERATORS.has(node.operator) || (node.operator === "/" && node.type.kind === "float");
      default:
        return false;
    }
  };

  const byLanes = (node: Expression): Expression => ({
    kind: "vector",
    type: vectorOf(node.type),
    operands: Array.from({ length: lanes }, (_, lane) => inLane(node, lane)),
  });

  const widen = (node: Expression): Expression => {
    const type = vectorOf(node.type);
    if (!varies(node)) return { kind: "splat", type, operand: node };
    if (node.kind === "local" || (node.kind === "element" && isConsecutive(node))) return { ...node, type };
    // gcc converts lane by lane where a narrow integer more than doubles.
    if (node.kind === "convert" && node.operand.type.bits < INT.bits && type.bits > 2 * node.operand.type.bits) {
      return {
        ...node,
        type,
        operand: widen(convert(node.operand, node.operand.type.bits < SHORT.bits ? SHORT : INT)),
      };
    }
    if (hasVectorOperation(node)) return { ...mapOperands(node, widen), type };
    if (node.kind === "conditional" && node.condition.kind === "binary") {
      const { operator, left, right } = node.condition;
      const isComparison = isTruthValued(operator) && operator !== "&&" && operator !== "||";
      const evaluated = new Set(alwaysEvaluated(node.condition).map(expressionKey));
      if (
        isComparison &&
        hasVectorForm(left.type) &&
        left.type.bits === type.bits &&
        isHarmless(node.whenTrue, evaluated) &&
        isHarmless(node.whenFalse, evaluated)
      ) {
        const condition = {
          ...node.condition,
          type: vectorOf(node.condition.type),
          left: widen(left),
          right: widen(right),
        };
        return { ...node, type, condition, whenTrue: widen(node.whenTrue), whenFalse: widen(node.whenFalse) };
      }
    }
    return byLanes(node);
  };

  const widenNode = (node: Node): Node[] => {
    if (node.kind === "instance") return [{ ...node, body: node.body.flatMap(widenNode) }];
    if (node.kind === "declare")
      return [{ ...node, local: widen(node.local) as Local, value: node.value && widen(node.value) }];
    if (node.kind !== "assign") return [node];
    const target = widen(node.target);
    const value = widen(node.value);
    if (target.kind === "element" || target.kind === "local") return [{ kind: "assign", target, value }];
    const local: Local = { kind: "local", type: value.type, name: output.fresh("lanes") };
    const stores = operandsOf(target).map((cell, lane): Node => ({
      kind: "assign",
      target: cell as Element,
      value: { kind: "lane", type: cell.type, operand: local, lane },
    }));
    return [{ kind: "declare", local, value }, ...stores];
  };
  return body.flatMap(widenNode);
}

/** The affine facts that the loops and branches around a point ensure. */
import { conditionOf } from "../../ir/condition.js";
import { binary, type Expression } from "../../ir/expression.js";
import { mapBodies, type Loop, type Node } from "../../ir/loop-ast.js";
import { negationsOf } from "../../ir/placement.js";
import { INDEX } from "../../ir/types.js";
import {
  atLeast,
  atMost,
  equal,
  isConstant,
  lessThan,
  minus,
  modulo,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { implies } from "../../polyhedral/convex.js";

function affineOperands(bound: Expression, operator: "min" | "max"): Affine[] | undefined {
  const operands = bound.kind === "extremum" && bound.operator === operator ? bound.operands : [bound];
  return operands.every((operand) => operand.kind === "index") ? operands.map(({ value }) => value) : undefined;
}

/** The constraint that says the same as a comparison which `conditionOf` wrote. */
function factOf(test: Expression): Constraint | undefined {
  if (test.kind !== "binary" || test.right.kind !== "index" || test.right.type.name !== INDEX.name) return undefined;
  const { operator, left } = test;
  const right = test.right.value;
  if (operator === "==" && left.kind === "binary" && left.operator === "%" && isConstant(right) && !right.constant) {
    const { left: dividend, right: divisor } = left;
    const isPlain = dividend.kind === "index" && divisor.kind === "index" && isConstant(divisor.value);
    return isPlain && divisor.value.constant > 0 ? equal(modulo(dividend.value, divisor.value.constant), 0) : undefined;
  }
  if (left.kind !== "index") return undefined;
  if (operator === "==") return equal(left.value, right);
  const [less, greater] = operator.startsWith("<") ? [left.value, right] : [right, left.value];
  return /^[<>]=?$/.test(operator) ? (operator.endsWith("=") ? atMost : lessThan)(less, greater) : undefined;
}

/** What a true condition ensures. */
export function factsOf(condition: Expression): Constraint[] {
  if (condition.kind === "binary" && condition.operator === "&&")
    return [...factsOf(condition.left), ...factsOf(condition.right)];
  return [factOf(condition) ?? []].flat();
}

export function factsInside({ counter, lower, upper, step }: Loop): Constraint[] {
  const starts = affineOperands(lower, "max") ?? [];
  const isAligned = (start: Affine): boolean => {
    const { terms, constant } = minus(start, starts[0]!);
    return constant % step === 0 && terms.every(({ coefficient }) => coefficient % step === 0);
  };
  return [
    ...starts.map((start) => atLeast(counter, start)),
    ...(affineOperands(upper, "min") ?? []).map((end) => atMost(counter, end)),
    ...(step > 1 && starts[0] && starts.every(isAligned) ? [equal(modulo(minus(counter, starts[0]), step), 0)] : []),
  ];
}

/** Like `mapBodies`, with the facts that hold in each list. `facts` hold at the node. */
export function mapBodiesKnowing(
  node: Node,
  facts: readonly Constraint[],
  change: (body: readonly Node[], facts: readonly Constraint[]) => readonly Node[],
): Node {
  if (node.kind !== "if")
    return mapBodies(node, (body) => change(body, node.kind === "loop" ? [...facts, ...factsInside(node)] : facts));
  const fact = factOf(node.condition);
  const failures = fact ? negationsOf(fact) : [];
  return {
    ...node,
    whenTrue: change(node.whenTrue, [...facts, ...factsOf(node.condition)]),
    whenFalse: change(node.whenFalse, failures.length === 1 ? [...facts, ...failures] : facts),
  };
}

/** The conditions under which the loop has an iteration, if they are affine. */
export function entryConditionsOf({ lower, upper }: Loop): Constraint[] | undefined {
  const [starts, ends] = [affineOperands(lower, "max"), affineOperands(upper, "min")];
  return starts && ends && starts.flatMap((start) => ends.map((end) => atMost(start, end)));
}

/** What must still be tested to know that the loop has an iteration. */
export function whenEntered(loop: Loop, facts: readonly Constraint[]): Expression {
  const conditions = entryConditionsOf(loop);
  if (!conditions) return binary("<=", loop.lower, loop.upper);
  return conditionOf(conditions.filter((condition) => !implies(facts, condition)));
}

/** The affine facts that the loops and branches around a point ensure. */
import { binary, type Expression } from "../../../ir/expression.js";
import type { Loop } from "../../../ir/loop-ast.js";
import { INDEX } from "../../../ir/types.js";
import { atLeast, atMost, lessThan, type Affine, type Constraint } from "../../../polyhedral/affine.js";
import { implies } from "../../../polyhedral/convex.js";
import { conditionOf } from "../../../ir/condition.js";

function affineOperands(bound: Expression, operator: "min" | "max"): Affine[] | undefined {
  const operands = bound.kind === "extremum" && bound.operator === operator ? bound.operands : [bound];
  return operands.every((operand) => operand.kind === "index") ? operands.map(({ value }) => value) : undefined;
}

/** The affine inequalities that a true condition ensures. */
export function factsOf(condition: Expression): Constraint[] {
  if (condition.kind !== "binary") return [];
  const { operator, left, right } = condition;
  if (operator === "&&") return [...factsOf(left), ...factsOf(right)];
  if (left.kind !== "index" || right.kind !== "index" || left.type.name !== INDEX.name) return [];
  const [less, greater] = operator.startsWith("<") ? [left.value, right.value] : [right.value, left.value];
  return /^[<>]=?$/.test(operator) ? [(operator.endsWith("=") ? atMost : lessThan)(less, greater)] : [];
}

/** What must still be tested to know that the loop has an iteration. */
export function whenEntered({ lower, upper }: Loop, facts: readonly Constraint[]): Expression {
  const [starts, ends] = [affineOperands(lower, "max"), affineOperands(upper, "min")];
  if (!starts || !ends) return binary("<=", lower, upper);
  return conditionOf(
    starts.flatMap((start) => ends.map((end) => atLeast(end, start))).filter((fact) => !implies(facts, fact)),
  );
}

export function factsInside({ counter, lower, upper }: Loop): Constraint[] {
  return [
    ...(affineOperands(lower, "max") ?? []).map((start) => atLeast(counter, start)),
    ...(affineOperands(upper, "min") ?? []).map((end) => atMost(counter, end)),
  ];
}

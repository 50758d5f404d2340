/**
 * A filter near the ends of its signal has fewer taps: `k <= min(taps - 1, i)`. This finds the iterations of the outer
 * loop in which all such bounds are the ones that don't depend on it.
 */
import { extremum, index, type Expression } from "../../../ir/expression.js";
import { mapBodies, type Loop, type Node } from "../../../ir/loop-ast.js";
import { addScaled, affine, coefficientOf, mentions, minus, times, type Affine } from "../../../polyhedral/affine.js";
import { allOf } from "../../../ir/condition.js";
import { changesOf, counterKey, meets, readsOf } from "../../../ir/effects.js";
import { hasLoop } from "../../../ir/nodes.js";

/** Its iterations are some of the loop's, and its body does the same in them. */
export function interiorOf(loop: Loop): Loop {
  const { counter } = loop;
  const inner = changesOf(loop.body);
  const [lower, upper] = [[loop.lower], [loop.upper]];
  /** Narrows the iterations to those with `slack >= 0`, if that is a plain bound. */
  const ensure = (slack: Affine): boolean => {
    const factor = coefficientOf(slack, counter);
    const rest = addScaled(slack, affine(counter), -factor);
    if (Math.abs(factor) !== 1 || mentions(rest, counter) || meets(readsOf(index(rest)), inner)) return false;
    (factor > 0 ? lower : upper).push(index(times(rest, -factor)));
    return true;
  };
  const varies = (value: Expression): boolean => readsOf(value).has(counterKey(counter));
  const bound = (value: Expression): Expression => {
    if (value.kind !== "extremum") return value;
    const fixed = value.operands.find((operand) => !varies(operand));
    if (fixed?.kind !== "index") return value;
    const sign = value.operator === "min" ? 1 : -1;
    const loses = (operand: Expression): boolean =>
      operand.kind === "index" && varies(operand) && ensure(times(minus(operand.value, fixed.value), sign));
    return extremum(
      value.operator,
      value.operands.filter((operand) => !loses(operand)),
    );
  };
  /** Whether the condition can be made true. */
  const holds = (condition: Expression): boolean => {
    if (condition.kind !== "binary" || !varies(condition)) return false;
    const { operator, left, right } = condition;
    if (left.kind !== "index" || right.kind !== "index" || !/^[<>]=?$/.test(operator)) return false;
    if (left.type.bits !== 64 || !left.type.signed) return false;
    const slack = operator.startsWith("<") ? minus(right.value, left.value) : minus(left.value, right.value);
    return ensure(operator.endsWith("=") ? slack : minus(slack, 1));
  };
  const remaining = (condition: Expression): Expression[] => {
    if (condition.kind === "binary" && condition.operator === "&&")
      return [...remaining(condition.left), ...remaining(condition.right)];
    return holds(condition) ? [] : [condition];
  };
  const visit = (nodes: readonly Node[]): Node[] =>
    nodes.map((given) => {
      const node = mapBodies(given, visit);
      if (node.kind === "loop" && node.step === 1)
        return { ...node, lower: bound(node.lower), upper: bound(node.upper) };
      const guardsLoop = node.kind === "if" && node.whenFalse.length === 0 && hasLoop(node.whenTrue);
      return guardsLoop ? { ...node, condition: allOf(remaining(node.condition)) } : node;
    });
  const body = visit(loop.body);
  return {
    ...loop,
    body,
    lower: lower.length > 1 ? extremum("max", lower) : loop.lower,
    upper: extremum("min", upper),
  };
}

/**
 * Uniformity analysis (after Coutinho et al., "Divergence Analysis and Optimizations"). The iterations of a loop, be they
 * lanes, threads' shares or work-items, differ in its counter and in what its body changes. A value that reads none of
 * that is uniform. A branch on a uniform value goes one way for all, so what it holds is reached under a condition that
 * can be tested outside the loop.
 */
import { binary, index, nodesOf, type Expression } from "../../../ir/expression.js";
import type { Loop } from "../../../ir/loop-ast.js";
import { INT } from "../../../ir/types.js";
import { atLeast, coefficientOf, hasFloor, plus, ZERO } from "../../../polyhedral/affine.js";
import { conditionOf } from "../../../ir/condition.js";
import { meets, readsOf } from "../../../ir/effects.js";
import { withValue } from "../../../ir/nodes.js";
import { mayTrap } from "../../../ir/traps.js";

/** The iterations that are compared. Work-items have no loop. */
export interface Iterations {
  /** Counters, locals and arrays, as `effects.ts` names them. */
  readonly varying: ReadonlySet<string>;
  readonly loop?: Loop;
}

/** When a point of the body is reached, given that there is an iteration. */
export interface Reach {
  /** Uniform, and safe to evaluate in this order. */
  readonly conditions: readonly Expression[];
  /** Under them, every iteration gets there, or at least one does, or probably nearly all do. */
  readonly by: "all" | "some" | "likely";
}

export function isUniform(value: Expression, { varying }: Iterations): boolean {
  return !meets(readsOf(value), varying);
}

function isOnCounters(value: Expression): boolean {
  return nodesOf(value).every(({ kind }) => kind !== "element" && kind !== "local");
}

/** Whether the value is another in each iteration. */
function isDistinct(value: Expression, loop: Loop, iterations: Iterations): boolean {
  const { counter, step } = loop;
  if (value.type.kind !== "integer" || value.type.bits < INT.bits) return false;
  if (value.kind === "convert") return isDistinct(value.operand, loop, iterations);
  if (value.kind !== "index" || hasFloor(value.value) || step > 2 ** 30) return false;
  return Math.abs(coefficientOf(value.value, counter)) === 1 && isUniform(withValue(value, counter, ZERO), iterations);
}

/** `j != id` fails in one iteration at most: some iteration passes if there are two, or if the first does. */
function reachBeyond(
  inequality: Extract<Expression, { kind: "binary" }>,
  reach: Reach,
  iterations: Iterations,
): Reach | undefined {
  const { loop } = iterations;
  const sides = [inequality.left, inequality.right];
  const moving = sides.filter((side) => !isUniform(side, iterations));
  if (moving.length !== 1 || moving[0]!.type.kind !== "integer" || !isOnCounters(moving[0]!)) return undefined;
  if (reach.by !== "all" || loop?.lower.kind !== "index" || !isDistinct(moving[0]!, loop, iterations))
    return { ...reach, by: "likely" };
  const second = plus(loop.lower.value, loop.step);
  const hasTwo =
    loop.upper.kind === "index"
      ? conditionOf([atLeast(loop.upper.value, second)])
      : binary("<=", index(second), loop.upper);
  return {
    conditions: [...reach.conditions, binary("||", hasTwo, withValue(inequality, loop.counter, loop.lower.value))],
    by: "some",
  };
}

/** The reach of the arm that runs where the condition is `outcome`; undefined where that may well be seldom. */
export function reachInside(
  condition: Expression,
  outcome: boolean,
  reach: Reach | undefined,
  iterations: Iterations,
): Reach | undefined {
  if (!reach) return undefined;
  if (isUniform(condition, iterations)) {
    const test: Expression = outcome ? condition : { kind: "unary", type: INT, operator: "!", operand: condition };
    return reach.by === "likely" && mayTrap(test) ? reach : { ...reach, conditions: [...reach.conditions, test] };
  }
  if (condition.kind === "unary" && condition.operator === "!")
    return reachInside(condition.operand, !outcome, reach, iterations);
  if (condition.kind !== "binary") return undefined;
  if (condition.operator === (outcome ? "&&" : "||"))
    return reachInside(condition.right, outcome, reachInside(condition.left, outcome, reach, iterations), iterations);
  if (condition.operator === (outcome ? "!=" : "=="))
    return reachBeyond({ ...condition, operator: "!=" }, reach, iterations);
  const isBoundsGuard = outcome && /^[<>]=?$/.test(condition.operator) && isOnCounters(condition);
  return isBoundsGuard ? { ...reach, by: "likely" } : undefined;
}

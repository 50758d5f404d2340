/** Writes out a loop with a fixed number of iterations: one of a single iteration, or one that is marked for it. */
import { isApproximated } from "../../ir/approximations.js";
import { dependsOn, nodesOf, readsData, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import type { Member, ScheduleTree } from "../../ir/schedule-tree.js";
import { atLeast, isConstant, minus, plus, type Affine } from "../../polyhedral/affine.js";
import { implies } from "../../polyhedral/convex.js";
import { reusesBuffer } from "./buffers.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { mapExpressions, renamed, withValue } from "../nodes.js";
import type { Range } from "./range.js";
import type { Scope } from "./scope.js";
import { vectorized } from "../passes/vectorize.js";
import { fusedProductOf } from "../../ir/contraction.js";

/** The first iteration, where the loop always has exactly `count`. */
function startOf({ lower, upper, stride }: Range, count: number, outer: Scope): Affine | undefined {
  const [first] = lower;
  if (stride || !first || lower.length > 1) return undefined;
  const last = plus(first, count - 1);
  const isLast = (bound: Affine): boolean => isConstant(minus(bound, last)) && bound.constant === last.constant;
  const isExact =
    upper.some(isLast) && upper.every((bound) => isLast(bound) || implies(outer.context, atLeast(bound, last)));
  return isExact ? first : undefined;
}

/** Whether copies for fixed values of the counter could make a constant of a fused product, or of an argument of `exp`. */
function revealsArguments(body: readonly Node[], counter: string): boolean {
  const follows = (argument: Expression): boolean => !readsData(argument) && dependsOn(argument, counter);
  return expressionsOfProgram(body)
    .flatMap((root) => nodesOf(root))
    .some((node) => (isApproximated(node) ? node.operands : [fusedProductOf(node) ?? []].flat()).some(follows));
}

export function unrolled(
  member: Member,
  range: Range,
  child: ScheduleTree,
  outer: Scope,
  inner: Scope,
): Node[] | undefined {
  const { counter, mark } = member;
  const { output } = inner;
  const at = (body: readonly Node[], value: Affine): Node[] =>
    mapExpressions(body, (expression) => withValue(expression, counter, value));
  const only = startOf(range, 1, outer);
  if (only) return at(output.generate(child, inner), only);

  if (mark?.kind !== "unroll" && mark?.kind !== "vector") return undefined;
  const first = startOf(range, mark.count, outer);
  if (!first) return undefined;
  const body = output.generate(child, inner);
  if (isConstant(first) && revealsArguments(body, counter)) return undefined;
  const vectors =
    mark.kind === "vector" && mark.count % mark.lanes === 0 && !reusesBuffer(child, body, output)
      ? vectorized(body, counter, mark.lanes, output)
      : undefined;
  const step = vectors && mark.kind === "vector" ? mark.lanes : 1;
  const copies: Node[] = [];
  for (let offset = 0; offset < mark.count; offset += step) {
    copies.push(...renamed(at(vectors ?? body, plus(first, offset)), output.fresh));
  }
  return copies;
}

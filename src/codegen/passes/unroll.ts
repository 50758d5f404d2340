/**
 * Complete unrolling of the loops that the plan marked. Where such a loop lies inside another, this is unroll-and-jam.
 *
 *     for (i = t; i <= t + 1; i++)          c[t] += a[t] * b;
 *       c[i] += a[i] * b;             =>    c[t + 1] += a[t + 1] * b;
 */
import { inexactlyFoldedOperandsOf } from "../../ir/approximations.js";
import { dependsOn, nodesOf, readsData, type Expression } from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { isConstant, plus } from "../../polyhedral/affine.js";
import { mapExpressions, renamed, withoutRepeatedBuffers, withValue } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";
import { mapLoops } from "./walk.js";

/** Whether the copies could make a constant of a fused product or of an argument of `exp`, which compilers fold to other bits. */
export function revealsConstants({ counter, lower, body }: Loop): boolean {
  if (lower.kind !== "index" || !isConstant(lower.value)) return false;
  const follows = (argument: Expression): boolean => !readsData(argument) && dependsOn(argument, counter);
  return expressionsOfProgram(body)
    .flatMap((root) => nodesOf(root))
    .some((node) => inexactlyFoldedOperandsOf(node).some(follows));
}

export function unroll(nodes: readonly Node[], { fresh }: PassContext): Node[] {
  const copiesOf = (loop: Loop): Node[] => {
    const { counter, lower, step, span, body } = loop;
    if (!span || lower.kind !== "index" || revealsConstants(loop)) return [loop];
    return Array.from({ length: span / step }, (_, copy) => plus(lower.value, copy * step)).flatMap((value) =>
      renamed(
        mapExpressions(body, (root) => withValue(root, counter, value)),
        fresh,
      ),
    );
  };
  return withoutRepeatedBuffers(mapLoops(nodes, copiesOf));
}

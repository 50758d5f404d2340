/**
 * Gives each element of a buffer its one subscript, in row-major order. The passes before it compare subscripts dimension
 * by dimension, which a product with a size would no longer allow.
 *
 *     t[i][j]    =>    t[i * n + j]
 */
import { rewrite, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { indexProduct, indexSum, mapExpressions } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";

export function linearize(nodes: readonly Node[], { shapes }: PassContext): Node[] {
  const change = (expression: Expression): Expression =>
    rewrite(expression, (node) => {
      const sizes = node.kind === "element" ? shapes.get(node.array) : undefined;
      if (node.kind !== "element" || !sizes) return undefined;
      const offset = node.subscripts
        .map(change)
        .reduce((outer, subscript, at) => indexSum(indexProduct(outer, sizes[at]!), subscript));
      return { ...node, subscripts: [offset] };
    });
  return mapExpressions(nodes, change);
}

/**
 * Joins short rows of a fixed length, such as the arrays inside structs, so that a vector may run from one into the next.
 *
 *     a[x][d]    =>    a[0][5 * x + d]
 *
 * All elements of an array change together, since later passes compare subscripts dimension by dimension.
 */
import { affineCellOf, index, mapOperands, nodesOf, type Expression } from "../../../ir/expression.js";
import type { Node } from "../../../ir/loop-ast.js";
import { mapExpressions } from "../../../ir/nodes.js";
import { isContiguous } from "../../../ir/scop.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import { MOST_CHANNELS } from "../../../machine/lanes.js";
import { addScaled, isConstant } from "../../../polyhedral/affine.js";
import type { PassContext } from "../pass.js";

export function withJoinedRows(nodes: readonly Node[], { scop, shapes }: PassContext): readonly Node[] {
  const lengths = new Map<string, number>();
  for (const { name, layout } of scop.arrays.filter(isContiguous)) {
    const stride = layout.kind === "flat" && !shapes.has(name) ? layout.strides.at(-2) : undefined;
    if (stride?.kind === "index" && isConstant(stride.value) && stride.value.constant <= MOST_CHANNELS)
      lengths.set(name, stride.value.constant);
  }
  if (lengths.size === 0) return nodes;
  for (const node of expressionsOfProgram(nodes).flatMap((root) => nodesOf(root)))
    if (node.kind === "element" && (node.type.lanes || !affineCellOf(node))) lengths.delete(node.array);
  const joined = (given: Expression): Expression => {
    const node = mapOperands(given, joined);
    if (node.kind !== "element" || !lengths.has(node.array)) return node;
    const [row, column] = affineCellOf(node)!.slice(-2);
    const last = addScaled(column!, row!, lengths.get(node.array)!);
    return { ...node, subscripts: [...node.subscripts.slice(0, -2), index(0), index(last)] };
  };
  return mapExpressions(nodes, joined);
}

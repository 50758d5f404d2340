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
import { expressionsOfProgram } from "../../../ir/uses.js";
import { shortRowOf } from "../../../machine/lanes.js";
import { addScaled } from "../../../polyhedral/affine.js";
import type { PassContext } from "../pass.js";

export function withJoinedRows(nodes: readonly Node[], { scop, shapes, ownVectors }: PassContext): readonly Node[] {
  const lengths = new Map<string, number>();
  for (const array of scop.arrays.filter(({ name }) => !shapes.has(name))) {
    const length = shortRowOf(array, ownVectors!);
    if (length !== undefined) lengths.set(array.name, length);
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

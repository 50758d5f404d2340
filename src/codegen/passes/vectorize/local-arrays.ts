/**
 * Scalar replacement of aggregates: a buffer whose subscripts are all constants becomes one local for each cell.
 *
 *     float u[2]; u[0] = a; u[1] = -a;    =>    float u0 = 0, u1 = 0; u0 = a; u1 = -a;
 */
import { affineCellOf, constant, expressionKey, nodesOf, rewrite, type Local } from "../../../ir/expression.js";
import type { Node } from "../../../ir/loop-ast.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import { isConstant } from "../../../polyhedral/affine.js";
import { localNameFor, mapExpressions } from "../../../ir/nodes.js";
import type { PassContext } from "../pass.js";

/** Replaces the buffers that the list itself declares. */
export function withoutBuffers(nodes: readonly Node[], { fresh }: PassContext): readonly Node[] {
  return nodes
    .filter((node) => node.kind === "buffer")
    .reduce((list, { name }) => {
      const cells = expressionsOfProgram(list)
        .flatMap((root) => nodesOf(root))
        .flatMap((node) => (node.kind === "element" && node.array === name ? [node] : []));
      if (!cells.every((cell) => !cell.type.lanes && affineCellOf(cell)?.every(isConstant))) return list;
      const distinct = new Map(cells.map((cell) => [expressionKey(cell), cell]));
      const locals = new Map<string, Local>();
      for (const [key, cell] of distinct)
        locals.set(key, { kind: "local", type: cell.type, name: localNameFor(cell, "cell", fresh) });
      const declarations = [...locals.values()].map((local): Node => ({
        kind: "declare",
        local,
        value: constant(0, local.type),
      }));
      return mapExpressions(
        list.flatMap((node) => (node.kind === "buffer" && node.name === name ? declarations : [node])),
        (root) => rewrite(root, (node) => (node.kind === "element" ? locals.get(expressionKey(node)) : undefined)),
      );
    }, nodes);
}

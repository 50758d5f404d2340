/** No threads: a team has one member, for which sharing a loop or waiting for the others means nothing. */
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { TRUE } from "../../ir/condition.js";

export function withoutThreads(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node): Node[] => {
    switch (node.kind) {
      case "barrier":
        return [];
      case "team":
      case "single":
      case "reduce":
        return [{ kind: "if", condition: TRUE, whenTrue: withoutThreads(node.body), whenFalse: [] }];
      case "loop":
        return [{ ...node, shared: undefined, body: withoutThreads(node.body) }];
      default:
        return [mapBodies(node, withoutThreads)];
    }
  });
}

/** Optimizes one small function for the interpreter's tests, and edits loop ASTs. */
import { expect } from "vitest";
import { mapExpressions } from "../../src/ir/nodes.js";
import type { Options } from "../../src/index.js";
import { mapOperands, type Expression } from "../../src/ir/expression.js";
import { mapBodies, type Node } from "../../src/ir/loop-ast.js";
import { optimizeKeepingStages } from "../../src/pipeline/inspect.js";

/** Its only nest must get past the certificate. */
export async function optimized(source: string, options: Options = {}) {
  const { answer, job } = await optimizeKeepingStages({
    source: `#include <math.h>\n${source}`,
    path: "a.c",
    options: { force: true, target: "x86-64-v2", ...options },
  });
  const [region] = answer.outcomes;
  expect(region!.status, region!.remarks[0]?.message).toBe("optimized");
  return { region: region!, job };
}

/** Inner nodes first. Where `change` gives nothing, the node stays. */
export function withNodes(
  nodes: readonly Node[],
  change: (node: Node) => Node | readonly Node[] | false | undefined,
): Node[] {
  return nodes
    .map((node) => mapBodies(node, (body) => withNodes(body, change)))
    .flatMap((node) => change(node) || node);
}

export function withExpressions(
  nodes: readonly Node[],
  change: (node: Expression) => Expression | false | undefined,
): Node[] {
  const visit = (given: Expression): Expression => {
    const node = mapOperands(given, visit);
    return change(node) || node;
  };
  return mapExpressions(nodes, visit);
}

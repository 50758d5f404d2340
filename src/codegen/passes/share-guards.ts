/**
 * Each statement of a kernel gets its own test that the work-item is in bounds. Neighbours can share one.
 *
 *     if (i < n) a[i] = 0;
 *     if (i < n) b[i] = 1;    =>    if (i < n) { a[i] = 0; b[i] = 1; }
 */
import { expressionKey } from "../../ir/expression.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { changeOf, changesOf, isCounterKey, meets, readsOf, usesOf } from "../../ir/effects.js";
import { flatten } from "../../ir/nodes.js";
import type { PassContext } from "./pass.js";
import { mapRoutines } from "./walk.js";

type If = Extract<Node, { kind: "if" }>;

/** No statement can change its outcome. */
function isGuard(node: Node | undefined): node is If {
  if (node?.kind !== "if" || node.whenFalse.length > 0) return false;
  return [...readsOf(node.condition)].every(isCounterKey);
}

function declaredIn({ whenTrue }: If): Set<string> {
  return new Set(
    flatten(whenTrue).flatMap((node) => (/^(declare|let|buffer)$/.test(node.kind) ? changeOf(node)! : [])),
  );
}

function mayShare(first: If, second: If): boolean {
  const isSame = expressionKey(first.condition) === expressionKey(second.condition);
  return isSame && !meets(declaredIn(first), new Set([...changesOf([second]), ...usesOf([second])]));
}

function withSharedGuards(nodes: readonly Node[]): Node[] {
  const joined: Node[] = [];
  for (const node of nodes) {
    const last = joined.at(-1);
    if (isGuard(last) && isGuard(node) && mayShare(last, node))
      joined[joined.length - 1] = { ...last, whenTrue: [...last.whenTrue, ...node.whenTrue] };
    else joined.push(node);
  }
  return joined.map((node) => mapBodies(node, withSharedGuards));
}

export function shareGuards(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return mapRoutines(nodes, context, withSharedGuards);
}

/**
 * Common subexpression elimination for values that hold a choice. Inlining and forwarding copy such a value into each
 * place that uses it. Compilers see branches in the copies, do not find them equal, and then keep the choices around
 * them as branches too.
 *
 *     b[i] = a[i ? i - 1 : 0] < 0 ? 0 : a[i ? i - 1 : 0];    =>    v = a[i ? i - 1 : 0]; b[i] = v < 0 ? 0 : v;
 */
import {
  alwaysEvaluated,
  expressionKey,
  isLazy,
  isTest,
  nodesOf,
  productIn,
  readsData,
  rewrite,
} from "../../ir/expression.js";
import type { Expression, Local } from "../../ir/expression.js";
import { groupBy } from "../../ir/groups.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import type { PassContext } from "./pass.js";

/** The largest of them. It is evaluated in any case, so it may be evaluated first. */
function repeatIn(value: Expression): Expression | undefined {
  const nodes = nodesOf(value);
  if (nodes.filter(isLazy).length < 2 || nodes.some(({ type }) => type.lanes)) return undefined;
  const copies = groupBy(nodes, expressionKey);
  return alwaysEvaluated(value).find(
    (node) =>
      copies.get(expressionKey(node))!.length > 1 && !productIn(node) && readsData(node) && nodesOf(node).some(isLazy),
  );
}

/** A clamp of the shared value is harmless to evaluate in full, and its branches would follow the data. */
function withoutBranches(value: Expression): Expression {
  const isPlain = (node: Expression): boolean =>
    node.type.kind === "integer" && (isTest(node) || /^(local|literal|convert|conditional)$/.test(node.kind));
  return rewrite(value, (node) =>
    node.kind === "conditional" && nodesOf(node).every(isPlain) ? { ...node, eager: true } : undefined,
  );
}

function shared(node: Node, context: PassContext): Node[] {
  if (node.kind !== "assign" && node.kind !== "declare")
    return [mapBodies(node, (body) => shareRepeats(body, context))];
  const value = node.value && repeatIn(node.value);
  if (!value) return [node];
  const key = expressionKey(value);
  const local: Local = { kind: "local", type: value.type, name: context.fresh("value") };
  const rest = withoutBranches(rewrite(node.value!, (part) => (expressionKey(part) === key ? local : undefined)));
  return shareRepeats(
    [
      { kind: "declare", local, value },
      { ...node, value: rest },
    ],
    context,
  );
}

export function shareRepeats(nodes: readonly Node[], context: PassContext): Node[] {
  return nodes.flatMap((node) => shared(node, context));
}

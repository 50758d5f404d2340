/** Lists of nodes without their `instance` wrappers, for passes that work across statements. */
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { storageOf, usesOf } from "../../ir/effects.js";

export interface Labelled {
  readonly node: Node;
  /** The statement whose instance the node is part of. */
  readonly statement?: string;
}

export function labelled(nodes: readonly Node[], statement?: string): Labelled[] {
  return nodes.flatMap((node) =>
    node.kind === "instance" ? labelled(node.body, node.statement) : [{ node, statement }],
  );
}

/** Neighbours from one statement share an `instance` again. */
export function withInstances(list: readonly Labelled[]): Node[] {
  const nodes: Node[] = [];
  let open: { statement: string; body: Node[] } | undefined;
  for (const { node, statement } of list) {
    if (statement !== open?.statement) {
      open = statement === undefined ? undefined : { statement, body: [] };
      if (open) nodes.push({ kind: "instance", ...open });
    }
    (open?.body ?? nodes).push(node);
  }
  return nodes;
}

export function inInstance(statement: string | undefined, body: readonly Node[]): Node[] {
  return statement === undefined || body.length === 0 ? [...body] : [{ kind: "instance", statement, body }];
}

/** The list without the locals of its own that nothing in it reads any more. */
export function withoutDeadLocals(list: readonly Labelled[]): Labelled[] {
  const own = new Set(list.flatMap(({ node }) => (node.kind === "declare" ? [storageOf(node.local)] : [])));
  const used = new Set<string>();
  const isLive = ({ node }: Labelled): boolean => {
    const place = node.kind === "declare" ? node.local : node.kind === "assign" ? node.target : undefined;
    if (place && own.has(storageOf(place)) && !used.has(storageOf(place))) return false;
    for (const key of usesOf([node])) used.add(key);
    return true;
  };
  return list.toReversed().filter(isLive).toReversed();
}

/** The same in all lists. */
export function tidied(nodes: readonly Node[]): Node[] {
  const list = labelled(nodes).map(({ node, statement }) => ({ node: mapBodies(node, tidied), statement }));
  return withInstances(withoutDeadLocals(list));
}

/** Strongly connected components (Tarjan, "Depth-first search and linear graph algorithms"). */
import { groupBy } from "../ir/groups.js";

/**
 * The components in topological order. Where the edges leave a choice, the order of `ids` decides, also inside a
 * component. Edges with an end outside `ids` are ignored.
 */
export function stronglyConnected(ids: readonly string[], edges: Iterable<readonly [string, string]>): string[][] {
  const numbers = new Map(ids.map((id, at) => [id, at]));
  const successors = ids.map(() => new Set<number>());
  for (const [from, to] of edges) {
    const [source, target] = [numbers.get(from), numbers.get(to)];
    if (source !== undefined && target !== undefined) successors[source]!.add(target);
  }
  const leaders = findLeaders(successors);
  const members = groupBy(leaders.keys(), (node) => leaders[node]!);
  const waiting = ids.map(() => 0);
  leaders.forEach((leader, node) => {
    for (const next of successors[node]!) if (leaders[next] !== leader) waiting[leaders[next]!]!++;
  });

  const ordered: string[][] = [];
  while (members.size > 0) {
    for (const [leader, nodes] of members) {
      if (waiting[leader]! > 0) continue;
      members.delete(leader);
      ordered.push(nodes.map((node) => ids[node]!));
      for (const node of nodes) for (const next of successors[node]!) waiting[leaders[next]!]!--;
      break;
    }
  }
  return ordered;
}

/** For each node, one node that stands for its component. */
function findLeaders(successors: readonly ReadonlySet<number>[]): number[] {
  const leaders = successors.map(() => -1);
  const heights = successors.map(() => -1);
  const stack: number[] = [];
  const visit = (node: number): number => {
    const height = stack.push(node) - 1;
    heights[node] = height;
    let lowest = height;
    for (const next of successors[node]!) {
      if (leaders[next] === -1) lowest = Math.min(lowest, heights[next] === -1 ? visit(next) : heights[next]!);
    }
    if (lowest === height) for (const member of stack.splice(height)) leaders[member] = node;
    return lowest;
  };
  for (let node = 0; node < successors.length; node++) if (leaders[node] === -1) visit(node);
  return leaders;
}

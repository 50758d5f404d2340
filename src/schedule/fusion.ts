/**
 * Fusion. Each strongly connected component gets its own band first. It then joins the nearest earlier group with
 * which it shares data, if their common band is good enough (as in Verdoolaege and Janssens, "Scheduling for PPCG").
 * Groups that share nothing are never in one integer program.
 *
 * Invariant: no dependence leads from a group to an earlier one.
 */
import { stronglyConnected } from "../analysis/components.js";
import { streamAlignment } from "./alignment.js";
import { groupOf, type Group, type Settings } from "./band.js";
import {
  advance,
  componentsOf,
  idsOf,
  isCoincident,
  isShort,
  pairwise,
  type Edge,
  type Graph,
  type Hyperplane,
  type Node,
} from "./graph.js";
import { dot } from "./vectors.js";

/**
 * `none` distributes wherever that is legal. `smart` fuses where that costs no band depth and no outer parallelism.
 * `greedy` fuses wherever there is a common loop. Neither skews in order to fuse.
 */
export type Fusion = "none" | "smart" | "greedy";

/** How far back a group looks for a partner, and how large it may grow. They keep the work linear. */
const MOST_GROUPS_PASSED = 16;
const MOST_COMPONENTS = 24;

/** The graph's statements as groups, in the order in which they run. */
export function groupsOf(graph: Graph, fusion: Fusion, settings: Settings): Group[] {
  const groups: Group[] = [];
  for (const component of componentsOf(graph)) {
    groups.push(groupOf(graph, [component], [], settings));
    let at = fusion === "none" ? undefined : groups.length - 1;
    while (at !== undefined) at = joinEarlier(groups, at, graph, fusion, settings);
  }
  return groups;
}

/** Moves the group at `from` into an earlier one where it can, and gives that one's position. */
function joinEarlier(
  groups: Group[],
  from: number,
  graph: Graph,
  fusion: Fusion,
  settings: Settings,
): number | undefined {
  const later = groups[from]!;
  if (later.band.length === 0) return undefined;
  const members = new Set(idsOf(later.graph));
  const incoming = graph.edges.filter((edge) => members.has(edge.target));
  const predecessors = new Set(incoming.map((edge) => edge.source));
  const producers = new Set(incoming.filter((edge) => edge.isFlow).map((edge) => edge.source));
  const hasConsumer = graph.edges.some((edge) => edge.isFlow && members.has(edge.source) && !members.has(edge.target));
  for (let at = from - 1; at >= Math.max(0, from - MOST_GROUPS_PASSED); at--) {
    const earlier = groups[at]!;
    const isDependent = earlier.graph.nodes.some((node) => predecessors.has(node.id));
    // A group that only reuses the earlier one's memory is better off with those that read its results.
    if (isDependent && hasConsumer && !earlier.graph.nodes.some((node) => producers.has(node.id))) break;
    const fused = fuse(earlier, later, isDependent, graph, settings);
    if (fused && (fusion === "greedy" || losesNothing(fused, [earlier, later]))) {
      groups.splice(from, 1);
      groups[at] = fused;
      return at;
    }
    if (isDependent) break;
  }
  return undefined;
}

function fuse(earlier: Group, later: Group, isDependent: boolean, graph: Graph, settings: Settings): Group | undefined {
  const components = [...earlier.components, ...later.components];
  if (earlier.band.length === 0 || components.length > MOST_COMPONENTS) return undefined;
  const alignments = [...earlier.alignments, ...later.alignments];
  if (!isDependent) {
    const stream = streamAlignment(deepestOf(earlier), deepestOf(later));
    if (!stream) return undefined;
    alignments.push(stream);
  }
  const fused = groupOf(graph, components, alignments, {
    ...settings,
    maxSkew: Math.max(skewOf(earlier), skewOf(later)),
  });
  const band = sharedLoopsOf(fused);
  return band.length > 0 ? { ...fused, band } : undefined;
}

/**
 * The start of the band in which the components really run together. A legal loop can also run one of them at `-i`
 * and the other at `i`, or all of one in its first iteration, which is distribution in disguise.
 */
function sharedLoopsOf({ band, components, graph, alignments }: Group): readonly Hyperplane[] {
  const parts = components.map((ids) => graph.nodes.filter((node) => ids.includes(node.id)));
  const edges = [...pairwise(graph.edges), ...alignments];
  const movers = band.map((hyperplane) => parts.filter((nodes) => spreads(hyperplane, nodes)));
  const shortIn = (hyperplane: Hyperplane): Edge[] => edges.filter((edge) => isShort(edge, hyperplane));
  const firstApart = band.findIndex((hyperplane, at) => !areLinked(movers[at]!, shortIn(hyperplane)));
  for (let depth = firstApart < 0 ? band.length : firstApart; depth > 0; depth--) {
    const loops = band.slice(0, depth);
    const takesPart = (nodes: Node[]): boolean =>
      loops.every((_, at) => movers[at]!.includes(nodes)) ||
      loops.reduce(advance, nodes).every((node) => node.freedom.length === 0);
    if (parts.every(takesPart)) return loops;
  }
  return [];
}

/** Whether the edges, in either direction, connect all the parts. */
function areLinked(parts: readonly (readonly Node[])[], edges: readonly Edge[]): boolean {
  const partOf = new Map(parts.flatMap((nodes) => nodes.map((node) => [node.id, nodes[0]!.id] as const)));
  const ends = edges.map(({ source, target }) => [partOf.get(source) ?? "", partOf.get(target) ?? ""] as const);
  const links = [...ends, ...ends.map(([a, b]) => [b, a] as const)];
  return stronglyConnected([...new Set(partOf.values())], links).length <= 1;
}

function depthOf({ graph }: Group): number {
  return Math.max(...graph.nodes.map((node) => node.freedom.length));
}

function deepestOf(group: Group): Node[] {
  const depth = depthOf(group);
  return group.graph.nodes.filter((node) => node.freedom.length === depth);
}

function skewOf({ band }: Group): number {
  const rows = band.flatMap((hyperplane) => [...hyperplane.values()]);
  return Math.max(...rows.map((row) => row.coefficients.reduce((sum, entry) => sum + Math.abs(entry), 0)));
}

/** Whether the loop spreads the instances of some of these statements over its iterations. */
function spreads(hyperplane: Hyperplane, nodes: readonly Node[]): boolean {
  return nodes.some((node) => node.freedom.some((move) => dot(hyperplane.get(node.id)!.coefficients, move) !== 0));
}

function parallelLoopsOf({ band, graph }: Group): Hyperplane[] {
  return band.filter((hyperplane) => isCoincident(hyperplane, graph));
}

function losesNothing(fused: Group, parts: readonly Group[]): boolean {
  const keepsDepth = (part: Group): boolean => {
    const alone = part.band.reduce(advance, part.graph.nodes);
    return fused.band
      .reduce(advance, part.graph.nodes)
      .every((node, at) => node.freedom.length <= alone[at]!.freedom.length);
  };
  const parallel = parallelLoopsOf(fused);
  const staysParallel = (part: Group): boolean =>
    parallelLoopsOf(part).length === 0 || parallel.some((hyperplane) => spreads(hyperplane, deepestOf(part)));
  const heaviest = parts.filter((part) => depthOf(part) === depthOf(fused));
  return (
    parts.every((part) => keepsDepth(part) && staysParallel(part)) &&
    heaviest.some((part) => parallel.length >= parallelLoopsOf(part).length)
  );
}

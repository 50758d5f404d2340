/**
 * Permutable bands: hyperplanes are added for as long as one exists that is legal for all dependences open at the
 * start of the band. Such loops can be interchanged and tiled at will.
 */
import type { Solver } from "../polyhedral/glpk.js";
import {
  advance,
  isCoincident,
  pairwise,
  subgraph,
  type Edge,
  type Graph,
  type Hyperplane,
  type Node,
} from "./graph.js";
import { findHyperplane, type Cluster, type Limits } from "./hyperplane.js";

export interface Settings extends Limits {
  readonly outerCoincidence: boolean;
  readonly maximizeBands: boolean;
  /** Only the distances of reads after writes are kept short. */
  readonly onlyFlows: boolean;
  readonly solver: Solver;
}

/** Strongly connected components that share a band. */
export interface Group {
  readonly components: readonly (readonly string[])[];
  readonly graph: Graph;
  /** What fusion asks for beside the dependences. */
  readonly alignments: readonly Edge[];
  /** Empty where the statements have no loop left, or no legal one in common. */
  readonly band: readonly Hyperplane[];
}

/** The components as one group, with the deepest band that they have. */
export function groupOf(
  whole: Graph,
  components: Group["components"],
  alignments: readonly Edge[],
  settings: Settings,
): Group {
  const graph = subgraph(whole, components.flat());
  const mayBeLong = (edge: Edge): boolean => settings.onlyFlows && !edge.isFlow;
  const edges = [
    ...pairwise(graph.edges.filter((edge) => !mayBeLong(edge))),
    ...pairwise(graph.edges.filter(mayBeLong)).map((edge) => ({ ...edge, mayBeLong: true })),
    ...alignments,
  ];
  const band: Hyperplane[] = [];
  let nodes = graph.nodes;
  while (nodes.some((node) => node.freedom.length > 0)) {
    const clusters = clustersOf(nodes, components);
    const wantsCoincidence = settings.outerCoincidence && band.length === 0;
    const limits = settings.maximizeBands || band.length === 0 ? settings : { ...settings, maxSkew: 1 };
    const hyperplane =
      (wantsCoincidence ? findHyperplane(clusters, edges, settings, true, settings.solver) : undefined) ??
      findHyperplane(clusters, edges, limits, false, settings.solver);
    if (!hyperplane) break;
    band.push(hyperplane);
    // A serial loop stands alone, so that the dependences it carries don't bind the loops inside it.
    if (wantsCoincidence && !isCoincident(hyperplane, graph)) break;
    nodes = advance(nodes, hyperplane);
  }
  return { components, graph, alignments, band };
}

/** Statements of one basic block in one component stay together. That keeps the program as small as the loop tree. */
function clustersOf(nodes: readonly Node[], components: Group["components"]): Cluster[] {
  const componentOf = new Map(components.flatMap((ids, at) => ids.map((id) => [id, at] as const)));
  const clusters = new Map<string, { nodes: [Node, ...Node[]]; component: number }>();
  for (const node of nodes) {
    const component = componentOf.get(node.id)!;
    const key = `${component} ${node.block} ${node.statement.iterators.length} ${node.freedom.join(" ")}`;
    const cluster = clusters.get(key);
    if (cluster) cluster.nodes.push(node);
    else clusters.set(key, { nodes: [node], component });
  }
  return [...clusters.values()].sort((a, b) => b.nodes[0].freedom.length - a.nodes[0].freedom.length);
}

/**
 * The part of a scheduling problem that is still open: statements with the directions that no outer loop has fixed,
 * and the pairs of instances that no outer loop has separated.
 */
import { stronglyConnected } from "../analysis/components.js";
import type { Place } from "../analysis/source-order.js";
import type { Dependence } from "../ir/dependence.js";
import { iteratorNames, type Statement } from "../ir/scop.js";
import { spend } from "../polyhedral/budget.js";
import { farkasGenerators, type Generator } from "./farkas.js";
import { dot, orthogonalPart, unitVectors, type Vector } from "./vectors.js";

export interface Node {
  readonly id: string;
  readonly statement: Statement;
  readonly place: Place;
  /** Equal for statements with no start or end of a loop between them. */
  readonly block: number;
  /** A basis of the moves between instances that keep all outer loops in one iteration. */
  readonly freedom: readonly Vector[];
}

/** Has a vertex if it is a dependence. One made only of lines asks two statements to walk an array alike. */
export interface Edge {
  readonly source: string;
  readonly target: string;
  readonly generators: readonly Generator[];
  /** True where the target reads what the source writes. */
  readonly isFlow?: boolean;
  /** It must be respected, but its distance is no goal. */
  readonly mayBeLong?: boolean;
}

export interface Graph {
  /** In source order. */
  readonly nodes: readonly Node[];
  readonly edges: readonly Edge[];
}

/** The function of one statement's iterators that a loop counts. */
export interface Row {
  readonly coefficients: Vector;
  readonly shift: number;
}

/** One loop: a row for each statement. */
export type Hyperplane = ReadonlyMap<string, Row>;

export function graphOf(places: readonly Place[], dependences: readonly Dependence[]): Graph {
  let block = 0;
  const nodes = places.map((place, at): Node => {
    const { statement, loops } = place;
    if (loops.at(-1) !== places[at - 1]?.loops.at(-1)) block++;
    return { id: statement.id, statement, place, block, freedom: unitVectors(statement.iterators.length) };
  });
  const names = new Map(nodes.map(({ id, statement }) => [id, iteratorNames(statement)]));
  const edges = new Map<string, Edge>();
  for (const dependence of dependences) {
    const [source, target] = [dependence.source.statement, dependence.target.statement];
    const generators = farkasGenerators(dependence, names.get(source)!, names.get(target)!);
    const key = `${source} ${target} ${generators.map((generator) => generator.key).join(" ")}`;
    const edge = { source, target, generators, isFlow: dependence.kind === "flow" || edges.get(key)?.isFlow };
    if (hasVertex(edge)) edges.set(key, edge);
  }
  return { nodes, edges: [...edges.values()] };
}

function hasVertex(edge: Edge): boolean {
  return edge.generators.some((generator) => generator.weight > 0);
}

export function subgraph({ nodes, edges }: Graph, ids: readonly string[]): Graph {
  spend(1 + ((nodes.length + edges.length) >> 3));
  const kept = new Set(ids);
  return {
    nodes: nodes.filter((node) => kept.has(node.id)),
    edges: edges.filter((edge) => kept.has(edge.source) && kept.has(edge.target)),
  };
}

/** One edge for each pair of statements. It admits the same loops, but no longer tells which pieces they carry. */
export function pairwise(edges: readonly Edge[]): Edge[] {
  const pairs = new Map<string, { edge: Edge; distinct: Map<string, Generator> }>();
  for (const edge of edges) {
    const name = `${edge.source} ${edge.target}`;
    if (!pairs.has(name)) pairs.set(name, { edge, distinct: new Map() });
    const { distinct } = pairs.get(name)!;
    for (const generator of edge.generators) distinct.set(generator.key, generator);
  }
  return [...pairs.values()].map(({ edge, distinct }) => ({ ...edge, generators: [...distinct.values()] }));
}

export function idsOf(graph: Graph): string[] {
  return graph.nodes.map((node) => node.id);
}

/** The strongly connected components, in an order that respects the edges. */
export function componentsOf(graph: Graph): string[][] {
  const links = graph.edges.map((edge) => [edge.source, edge.target] as const);
  return stronglyConnected(idsOf(graph), links);
}

function distanceAt(generator: Generator, edge: Edge, hyperplane: Hyperplane): number {
  const [from, to] = [hyperplane.get(edge.source)!, hyperplane.get(edge.target)!];
  const shift = generator.weight * (to.shift - from.shift);
  return dot(to.coefficients, generator.target) - dot(from.coefficients, generator.source) + shift;
}

/** Whether no dependence runs backwards in this loop. */
export function isLegal(hyperplane: Hyperplane, { edges }: Graph): boolean {
  return edges.every((edge) => edge.generators.every((generator) => distanceAt(generator, edge, hyperplane) >= 0));
}

/** Whether every dependence stays in one iteration of this loop. */
export function isCoincident(hyperplane: Hyperplane, { edges }: Graph): boolean {
  return edges.every((edge) => edge.generators.every((generator) => distanceAt(generator, edge, hyperplane) === 0));
}

/** Whether the edge's distances in this loop are bounded by a constant. */
export function isShort(edge: Edge, hyperplane: Hyperplane): boolean {
  return edge.generators.every((generator) => generator.weight > 0 || distanceAt(generator, edge, hyperplane) === 0);
}

export function advance(nodes: readonly Node[], hyperplane: Hyperplane): Node[] {
  return nodes.map((node) => ({
    ...node,
    freedom: orthogonalPart(node.freedom, hyperplane.get(node.id)!.coefficients),
  }));
}

/**
 * What is open inside a legal loop. The pairs at distance zero are a face of each polyhedron, so their generators are
 * among the old ones.
 */
export function inside({ nodes, edges }: Graph, hyperplane: Hyperplane): Graph {
  spend(edges.length);
  const faces = edges.map((edge) => ({
    ...edge,
    generators: edge.generators.filter((generator) => distanceAt(generator, edge, hyperplane) === 0),
  }));
  return { nodes: advance(nodes, hyperplane), edges: faces.filter(hasVertex) };
}

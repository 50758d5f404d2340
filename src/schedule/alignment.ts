/** Edges that order nothing, and hold where a loop is the same function of an array's cell in two statements. */
import { iteratorNames, type Access } from "../ir/scop.js";
import { coefficientOf, hasFloor } from "../polyhedral/affine.js";
import type { Edge, Node } from "./graph.js";
import { isZero, kernelOf, negated, orthogonalPart, type Vector } from "./vectors.js";

interface Walk {
  readonly array: string;
  /** For each subscript, the coefficients of the iterators. */
  readonly matrix: readonly Vector[];
}

function walksOf({ statement }: Node, isWanted: (access: Access) => boolean): Walk[] {
  const names = iteratorNames(statement);
  return statement.accesses.filter(isWanted).flatMap(({ array, subscripts }) => {
    const matrix = subscripts.flatMap((value) =>
      value && !hasFloor(value) ? [names.map((name) => coefficientOf(value, name))] : [],
    );
    return matrix.length > 0 && matrix.length === subscripts.length ? [{ array, matrix }] : [];
  });
}

/** Its lines are the moves of both statements that take them to the same next cell. */
function alignment(
  source: Node,
  sourceWalks: readonly Walk[],
  target: Node,
  targetWalks: readonly Walk[],
): Edge | undefined {
  const split = source.statement.iterators.length;
  for (const from of sourceWalks) {
    const to = targetWalks.find((walk) => walk.array === from.array);
    if (!to) continue;
    const sameCell = from.matrix.map((row, at) => [...row, ...negated(to.matrix[at]!)]);
    const generators = kernelOf(sameCell, split + target.statement.iterators.length)
      .flatMap((line) => [line, negated(line)])
      .map((line) => ({ source: line.slice(0, split), target: line.slice(split), weight: 0, key: line.join() }))
      .filter((generator) => !isZero(generator.source) && !isZero(generator.target));
    if (generators.length > 0) return { source: source.id, target: target.id, generators };
  }
  return undefined;
}

/** Aligns two statements by the cells that they write, if they write to one array. */
export function writeAlignment(source: Node, target: Node): Edge | undefined {
  const writes = (node: Node): Walk[] => walksOf(node, (access) => access.kind !== "read");
  return alignment(source, writes(source), target, writes(target));
}

/** Aligns two groups by an array of which each reads a new cell at every step, so that it can be streamed once. */
export function streamAlignment(sources: readonly Node[], targets: readonly Node[]): Edge | undefined {
  for (const source of sources) {
    for (const target of targets) {
      if (source.freedom.length !== target.freedom.length) continue;
      const edge = alignment(source, streamsOf(source), target, streamsOf(target));
      if (edge) return edge;
    }
  }
  return undefined;
}

const streams = new WeakMap<Node, readonly Walk[]>();

function streamsOf(node: Node): readonly Walk[] {
  if (!streams.has(node)) {
    const neverRepeats = (walk: Walk): boolean => walk.matrix.reduce(orthogonalPart, node.freedom).length === 0;
    streams.set(node, walksOf(node, (access) => access.kind === "read").filter(neverRepeats));
  }
  return streams.get(node)!;
}

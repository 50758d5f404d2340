/** Between the scheduler's hyperplanes and the members of a schedule tree. */
import type { Member } from "../ir/schedule-tree.js";
import { iteratorNames } from "../ir/scop.js";
import { affineKey, coefficientOf, plus, times, type Affine } from "../polyhedral/affine.js";
import type { Hyperplane, Node, Row } from "./graph.js";

function functionOf({ statement }: Node, { coefficients, shift }: Row): Affine {
  return plus(shift, ...statement.iterators.map(({ name }, at) => times(name, coefficients[at]!)));
}

/** `taken` holds the counters of the loops outside. */
export function memberOf(
  hyperplane: Hyperplane,
  nodes: readonly Node[],
  coincident: boolean,
  taken: readonly string[],
): Member {
  const schedule = new Map(nodes.map((node) => [node.id, functionOf(node, hyperplane.get(node.id)!)]));
  return { counter: counterFor(hyperplane, nodes, taken), schedule, coincident };
}

/** Named after the innermost iterator of the deepest statement that it moves with: `2t + i` is `@i`. */
function counterFor(hyperplane: Hyperplane, nodes: readonly Node[], taken: readonly string[]): string {
  const names = nodes
    .toSorted((a, b) => b.statement.iterators.length - a.statement.iterators.length)
    .flatMap(({ id, statement }) =>
      iteratorNames(statement)
        .filter((_, at) => hyperplane.get(id)!.coefficients[at] !== 0)
        .reverse(),
    )
    .map((name) => `@${name}`);
  return names.find((name) => !taken.includes(name)) ?? freshCounter(names[0] ?? "@step", taken);
}

export function freshCounter(wanted: string, taken: readonly string[]): string {
  let counter = wanted;
  for (let suffix = 2; taken.includes(counter); suffix++) counter = `${wanted}${suffix}`;
  return counter;
}

/** Undefined where the loop is not around all the statements, or is more than a function of their iterators. */
export function hyperplaneOf(loop: number, nodes: readonly Node[]): Hyperplane | undefined {
  const hyperplane = new Map<string, Row>();
  for (const node of nodes) {
    const value = node.place.times[node.place.loops.indexOf(loop)];
    if (!value) return undefined;
    const row = {
      coefficients: iteratorNames(node.statement).map((name) => coefficientOf(value, name)),
      shift: value.constant,
    };
    if (affineKey(functionOf(node, row)) !== affineKey(value)) return undefined;
    hyperplane.set(node.id, row);
  }
  return hyperplane;
}

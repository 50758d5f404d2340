/** Which expressions a program evaluates, and which counters and parameters those name. */
import { nodesOf, type Expression } from "./expression.js";
import { descendantsOf, type Node } from "./loop-ast.js";
import type { ScopArray } from "./scop.js";
import { variablesOf } from "../polyhedral/affine.js";

/** The outermost expressions of the node itself, targets included, without those of its children. */
export function expressionsOfNode(node: Node): Expression[] {
  switch (node.kind) {
    case "assign":
      return [node.target, node.value];
    case "declare":
    case "let":
      return node.value ? [node.value] : [];
    case "if":
    case "while":
      return [node.condition];
    case "loop":
      return [node.lower, node.upper];
    case "team":
      return node.when ? [node.when] : [];
    case "prefetch":
      return [node.element];
    default:
      return [];
  }
}

export function expressionsOfProgram(nodes: readonly Node[]): Expression[] {
  return descendantsOf(nodes).flatMap(expressionsOfNode);
}

const knownLeaves = new WeakMap<readonly Node[], readonly Expression[]>();

/** The elements and the captured text in a program. */
export function referencesIn(nodes: readonly Node[]): readonly Expression[] {
  let found = knownLeaves.get(nodes);
  if (!found) {
    const all: Expression[] = [];
    for (const node of descendantsOf(nodes)) for (const expression of expressionsOfNode(node)) nodesOf(expression, all);
    knownLeaves.set(nodes, (found = all.filter(({ kind }) => kind === "element" || kind === "captured")));
  }
  return found;
}

export function layoutExpressions({ layout }: ScopArray): Expression[] {
  return layout.kind === "flat" ? [...(layout.offset ? [layout.offset] : []), ...layout.strides] : [];
}

export function variablesIn(expressions: readonly Expression[]): Set<string> {
  const names = new Set<string>();
  for (const expression of expressions) {
    for (const node of nodesOf(expression)) if (node.kind === "index") variablesOf(node.value, names);
  }
  return names;
}

/** The identifiers and numbers in the user's text that the expressions capture. */
export function wordsIn(expressions: readonly Expression[]): string[] {
  const leaves = expressions.flatMap((expression) => nodesOf(expression));
  return leaves.flatMap((leaf) => (leaf.kind === "captured" ? (leaf.text.match(/\w+/g) ?? []) : []));
}

const knownWidths = new WeakMap<readonly Node[], number>();

/** In bytes. */
export function widestVectorIn(nodes: readonly Node[]): number {
  if (!knownWidths.has(nodes)) {
    const types = expressionsOfProgram(nodes).flatMap((expression) => nodesOf(expression).map(({ type }) => type));
    knownWidths.set(
      nodes,
      types.reduce((most, { bits, lanes = 1 }) => Math.max(most, (bits * lanes) / 8), 1),
    );
  }
  return knownWidths.get(nodes)!;
}

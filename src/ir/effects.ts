/** What expressions read and nodes change, by whole variables: counters, locals and arrays. */
import { nodesOf, rewrite, type Element, type Expression, type Local } from "./expression.js";
import { descendantsOf, type Node } from "./loop-ast.js";
import { variablesOf } from "../polyhedral/affine.js";
import { expressionsOfProgram } from "./uses.js";

export function counterKey(counter: string): string {
  return `counter ${counter}`;
}

export function isCounterKey(key: string): boolean {
  return key.startsWith(counterKey(""));
}

export function storageOf(place: Element | Local): string {
  return place.kind === "local" ? `local ${place.name}` : `array ${place.array}`;
}

export function readsOf(...expressions: readonly Expression[]): Set<string> {
  const reads = new Set<string>();
  for (const node of expressions.flatMap((expression) => nodesOf(expression))) {
    if (node.kind === "local" || node.kind === "element") reads.add(storageOf(node));
    else if (node.kind === "index") for (const name of variablesOf(node.value)) reads.add(counterKey(name));
  }
  return reads;
}

/** All that the nodes read or assign to. */
export function usesOf(nodes: readonly Node[]): Set<string> {
  return readsOf(...expressionsOfProgram(nodes));
}

/** What the node itself assigns to or introduces. */
export function changeOf(node: Node): string | undefined {
  switch (node.kind) {
    case "assign":
      return storageOf(node.target);
    case "declare":
      return storageOf(node.local);
    case "buffer":
      return `array ${node.name}`;
    case "loop":
    case "let":
      return counterKey(node.counter);
    default:
      return undefined;
  }
}

export function changesOf(nodes: readonly Node[]): Set<string> {
  return new Set(descendantsOf(nodes).flatMap((node) => changeOf(node) ?? []));
}

export function meets(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  for (const key of a) if (b.has(key)) return true;
  return false;
}

/** For some locals, an expression that has the local's value at this point of the program. */
export type Definitions = ReadonlyMap<string, Expression>;

export function resolved(expression: Expression, definitions: Definitions): Expression {
  if (definitions.size === 0) return expression;
  return rewrite(expression, (node) => (node.kind === "local" ? definitions.get(node.name) : undefined));
}

/** The definitions that hold all through the nodes. */
export function definitionsThrough(nodes: readonly Node[], definitions: Definitions): Definitions {
  if (definitions.size === 0) return definitions;
  const changes = changesOf(nodes);
  return new Map(
    [...definitions].filter(([name, value]) => !changes.has(`local ${name}`) && !meets(readsOf(value), changes)),
  );
}

/** Longer definitions are forgotten, or a chain of them could double at each link. */
const DEFINITION_NODES = 40;

/** The definitions after the node, with its own if `isWanted` holds for the value. */
export function definitionsAfter(
  node: Node,
  before: Definitions,
  isWanted: (value: Expression) => boolean,
): Definitions {
  const after = definitionsThrough([node], before);
  const local = node.kind === "declare" ? node.local : node.kind === "assign" ? node.target : undefined;
  if (local?.kind !== "local" || !("value" in node) || !node.value) return after;
  const value = resolved(node.value, before);
  const isKept = isWanted(value) && nodesOf(value).length <= DEFINITION_NODES && !readsOf(value).has(storageOf(local));
  return isKept ? new Map([...after, [local.name, value]]) : after;
}

/** Finds loops, and nests of loops, that do nothing but add products to one local. */
import { expressionKey, type Expression, type Local } from "../../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../../ir/loop-ast.js";
import type { Scop } from "../../../ir/scop.js";
import { inInstance, labelled, type Labelled } from "../actions.js";
import {
  definitionsAfter,
  definitionsThrough,
  isCounterKey,
  readsOf,
  storageOf,
  type Definitions,
} from "../../../ir/effects.js";
import { addendsOf, isSumType, mayFeedProduct, productOf, type Product } from "./products.js";
import { runsAlong, runsOf, type Run } from "./runs.js";

/** An innermost loop whose iterations continue each other's runs, or without `loop`, straight code. */
export interface Sweep {
  readonly kind: "sweep";
  readonly loop?: Loop;
  readonly runs: readonly Run[];
  readonly statement?: string;
}

/** The control around the sweeps: `node` is a loop, an `if` without `else` or a `let`, and holds for `parts`. */
export type Part = Sweep | { readonly kind: "control"; readonly node: Node; readonly parts: readonly Part[] };

export function sweepsOf(parts: readonly Part[]): Sweep[] {
  return parts.flatMap((part) => (part.kind === "sweep" ? [part] : sweepsOf(part.parts)));
}

export function controlsOf(parts: readonly Part[]): Node[] {
  return parts.flatMap((part) => (part.kind === "sweep" ? (part.loop ?? []) : [part.node, ...controlsOf(part.parts)]));
}

export function factorsOf(parts: readonly Part[]): Expression[] {
  return sweepsOf(parts).flatMap(({ runs }) => runs.flatMap(({ first }) => first.factors));
}

export function generateParts(parts: readonly Part[], generate: (sweep: Sweep) => Node[]): Node[] {
  return parts.flatMap((part): Node[] => {
    if (part.kind === "sweep") return inInstance(part.statement, generate(part));
    const { node } = part;
    const body = generateParts(part.parts, generate);
    if (node.kind === "loop") return [{ ...node, body, simd: undefined, unroll: undefined }];
    return node.kind === "if" ? [{ ...node, whenTrue: body }] : [node, ...body];
  });
}

/** The locals from outside that the loop assigns to, and that could be sums. */
export function accumulatorsOf(loop: Loop): Local[] {
  const found = new Map<string, Local>();
  const nodes = descendantsOf(loop.body);
  for (const node of nodes)
    if (node.kind === "assign" && node.target.kind === "local" && isSumType(node.target.type))
      found.set(node.target.name, node.target);
  for (const node of nodes) if (node.kind === "declare") found.delete(node.local.name);
  return [...found.values()];
}

export function productsAddedBy(node: Node, sum: Local, scop: Scop, definitions: Definitions): Product[] | undefined {
  if (node.kind !== "assign" || storageOf(node.target) !== storageOf(sum)) return undefined;
  const products = addendsOf(sum, node.value)?.map((term) => productOf(term, scop, definitions));
  return products?.every((product) => product !== undefined) ? products : undefined;
}

/** What the list adds to the sum, if that is all it does. Its own locals may hold values on the way. */
function partsOf(
  list: readonly Labelled[],
  sum: Local,
  loop: Loop | undefined,
  scop: Scop,
  outer: Definitions,
): Part[] | undefined {
  const parts: Part[] = [];
  const products: Product[] = [];
  const own = new Set<string>();
  let statement: string | undefined;
  let definitions = outer;
  for (let at = 0; at < list.length; at++) {
    const { node } = list[at]!;
    const added = productsAddedBy(node, sum, scop, definitions);
    let inner: Part[] | undefined = [];
    if (added) {
      products.push(...added);
      statement = list[at]!.statement;
    } else if (node.kind === "declare" && node.value && expressionKey(node.value) === expressionKey(sum)) {
      // An inner loop keeps the sum in a local of its own, and hands it back.
      const end = list.findIndex((later, place) => place > at && isCopy(later.node, node.local, sum));
      inner = end < 0 ? undefined : partsOf(list.slice(at + 1, end), node.local, undefined, scop, definitions);
      at = end;
    } else if (node.kind === "declare") own.add(storageOf(node.local));
    else if (node.kind === "loop") inner = node.shared ? undefined : sumIn(node, sum, scop, definitions);
    else if (node.kind === "let" || (node.kind === "if" && node.whenFalse.length === 0)) {
      const scope = node.kind === "if" ? labelled(node.whenTrue) : list.slice(at + 1);
      const within = partsOf(scope, sum, undefined, scop, definitions);
      inner = within && [{ kind: "control", node, parts: within }];
      if (node.kind === "let") at = list.length;
    } else if (node.kind !== "assign" || !own.has(storageOf(node.target))) return undefined;
    if (!inner) return undefined;
    parts.push(...inner);
    definitions = definitionsAfter(node, definitions, mayFeedProduct);
  }
  if (!loop) return products.length > 0 ? [...parts, { kind: "sweep", runs: runsOf(products), statement }] : parts;
  const runs =
    parts.length === 0 && products.length > 0 && loop.step === 1 ? runsAlong(products, loop.counter) : undefined;
  if (runs) return [{ kind: "sweep", loop, runs, statement }];
  if (products.length > 0) parts.push({ kind: "sweep", runs: runsOf(products), statement });
  return [{ kind: "control", node: loop, parts }];
}

function isCopy(node: Node, from: Local, to: Local): boolean {
  return (
    node.kind === "assign" &&
    storageOf(node.target) === storageOf(to) &&
    expressionKey(node.value) === expressionKey(from)
  );
}

/** The caller must check that the parts read nothing that the loop changes, other than its counters. */
export function sumIn(loop: Loop, sum: Local, scop: Scop, definitions: Definitions): Part[] | undefined {
  return partsOf(labelled(loop.body), sum, loop, scop, definitionsThrough([loop], definitions));
}

/** The locals and arrays that the factors and the control read. */
export function dataReadBy(parts: readonly Part[]): Set<string> {
  const control = controlsOf(parts).flatMap((node) =>
    node.kind === "loop"
      ? [node.lower, node.upper]
      : node.kind === "if"
        ? [node.condition]
        : node.kind === "let"
          ? [node.value]
          : [],
  );
  return new Set([...readsOf(...factorsOf(parts), ...control)].filter((key) => !isCounterKey(key)));
}

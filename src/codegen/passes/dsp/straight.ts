/**
 * Sums that are written out, as one expression or as several statements. Statements that add to one place are taken
 * together at the last of them, so nothing between may use that place or store to what their terms read.
 */
import { alwaysEvaluated, convert, expressionKey, rewrite, type Expression } from "../../../ir/expression.js";
import type { Node } from "../../../ir/loop-ast.js";
import type { Labelled } from "../actions.js";
import {
  changesOf,
  definitionsAfter,
  meets,
  readsOf,
  storageOf,
  usesOf,
  type Definitions,
} from "../../../ir/effects.js";
import { accumulated, instructionFor, operandsFor, totalOf, zeroOf, type Pairing } from "./instructions.js";
import {
  addendsOf,
  isSumType,
  mayFeedProduct,
  productOf,
  sumOf,
  termOf,
  termsOf,
  type Product,
  type Term,
} from "./products.js";
import { partOf, productAt, runsOf } from "./runs.js";

/** A sum whose products are apart from its other terms. */
export interface Sum {
  readonly bits: number;
  readonly products: readonly Product[];
  readonly others: readonly Term[];
  readonly statement?: string;
}

/** Gives a better form of the sum in its wrapping type, if it has one. */
export type SumRewriter = (sum: Sum) => Expression | undefined;

/** Pairs the neighbours within the sum. */
export function pairedSum({ bits, products, others }: Sum, pairing: Pairing): Expression | undefined {
  const terms = [...others];
  const steps: ((sum: Expression) => Expression)[] = [];
  let isPaired = false;
  for (let run of runsOf(products)) {
    for (let instruction; (instruction = instructionFor(run.first, bits, pairing, run.length)); isPaired = true) {
      const [chosen, { sign }] = [instruction, run.first];
      const operands = operandsFor(partOf(run, 0, chosen.lanes), chosen);
      const add = (sum: Expression): Expression => accumulated(sum, operands, chosen);
      if (chosen.sum.lanes || sign < 0) terms.push({ sign, value: totalOf(add(zeroOf(chosen.sum))) });
      else steps.push(add);
      run = partOf(run, chosen.lanes, run.length - chosen.lanes);
    }
    for (let at = 0; at < run.length; at++) terms.push(termOf(productAt(run, at)));
  }
  return isPaired ? steps.reduce((sum, add) => add(sum), sumOf(terms, bits)) : undefined;
}

function separated(terms: readonly Term[], bits: number, { scop }: Pairing, definitions: Definitions): Sum {
  const products = terms.map((term) => productOf(term, scop, definitions));
  return {
    bits,
    products: products.filter((product) => product !== undefined),
    others: terms.filter((_, at) => !products[at]),
  };
}

function readsOfSum({ products, others }: Sum): Set<string> {
  return readsOf(...products.flatMap(({ factors }) => factors), ...others.map(({ value }) => value));
}

/** The sum that the assignment at `start` begins, and the places of the assignments that make it. */
function gathered(
  list: readonly Labelled[],
  start: number,
  pairing: Pairing,
  before: readonly Definitions[],
): [Sum, number[]] | undefined {
  const { node: first } = list[start]!;
  if (first.kind !== "assign" || !isSumType(first.target.type)) return undefined;
  const { target } = first;
  const { bits } = target.type;
  let sum = separated(termsOf(first.value), bits, pairing, before[start]!);
  if (sum.products.length === 0) return undefined;
  const places = [start];
  for (let at = start + 1; at < list.length; at++) {
    const { node } = list[at]!;
    if (node.kind !== "assign" && node.kind !== "declare") break;
    const terms =
      node.kind === "assign" && expressionKey(node.target) === expressionKey(target)
        ? addendsOf(target, node.value)
        : undefined;
    if (terms) {
      const { products, others } = separated(terms, bits, pairing, before[at]!);
      sum = { bits, products: [...sum.products, ...products], others: [...sum.others, ...others] };
      places.push(at);
    } else if (
      usesOf([node]).has(storageOf(target)) ||
      meets(changesOf([node]), new Set([...readsOfSum(sum), ...readsOf(target)]))
    )
      break;
  }
  // A store must not move its own target, as in `a[a[0]] += …`.
  const movesItself = target.kind === "element" && readsOf(...target.subscripts).has(storageOf(target));
  return places.length > 1 && !movesItself ? [sum, places] : undefined;
}

/** For each node of the list, the definitions that hold before it. */
export function definitionsAlong(list: readonly Labelled[], outer: Definitions): Definitions[] {
  const before = [outer];
  for (const { node } of list) before.push(definitionsAfter(node, before.at(-1)!, mayFeedProduct));
  return before;
}

/** Offers the sums of the list's own assignments and declarations to `change`, if they are sure to be evaluated. */
export function rewriteSums(
  list: readonly Labelled[],
  outer: Definitions,
  pairing: Pairing,
  change: SumRewriter,
): Labelled[] {
  const before = definitionsAlong(list, outer);
  const replacements = new Map<number, Node[]>();
  return list.flatMap(({ node, statement }, at): Labelled[] => {
    const [sum, places = []] = (replacements.has(at) ? undefined : gathered(list, at, pairing, before)) ?? [];
    const whole = sum && change({ ...sum, statement });
    if (whole && node.kind === "assign") {
      for (const place of places) replacements.set(place, []);
      replacements.set(places.at(-1)!, [{ ...node, value: convert(whole, node.target.type) }]);
    }
    const replacement = replacements.get(at);
    if (replacement) return replacement.map((own) => ({ node: own, statement }));
    if ((node.kind !== "assign" && node.kind !== "declare") || !node.value) return [{ node, statement }];

    const certain = new Set(alwaysEvaluated(node.value));
    const known = new Map<string, Expression>();
    const value = rewrite(node.value, (part) => {
      if (part.kind !== "binary" || !isSumType(part.type) || (part.operator !== "+" && part.operator !== "-"))
        return undefined;
      const key = expressionKey(part);
      const own =
        certain.has(part) && !known.has(key)
          ? separated(termsOf(part), part.type.bits, pairing, before[at]!)
          : undefined;
      const better = own && own.products.length > 1 ? change({ ...own, statement }) : undefined;
      if (better) known.set(key, convert(better, part.type));
      return known.get(key);
    });
    return [{ node: { ...node, value }, statement }];
  });
}

/**
 * Splits a written array into sections where the region walks along it from unrelated offsets. As one array,
 *
 *     for (k = 0; k < n; k++) w[word + k] -= rate * w[context + k];
 *
 * would carry a dependence for each distance between the offsets. As two, the guard checks that they don't overlap.
 * Offsets are related if one only adds terms to the other, as in `x[i]` and `x[i + lag]`, which mostly do overlap.
 */
import { groupBy } from "../../../ir/groups.js";
import { variablesOfSet } from "../../../polyhedral/set.js";
import { isOffset } from "./delinearize.js";
import type { Draft } from "./draft.js";
import type { Memory } from "./places.js";
import { polynomialKey, variablesOfPolynomial, type Monomial } from "./polynomial.js";
import type { Use } from "./uses.js";

/** The keys of the terms of its offset; undefined unless the use steps from cell to cell of a flat array. */
function offsetOf(draft: Draft, { forms }: Use, inBounds: ReadonlySet<string>): string[] | undefined {
  const [piece, other] = (forms.length === 1 && forms[0]) || [];
  const varies = (term: Monomial): boolean => [...variablesOfPolynomial([term])].some(draft.varies);
  const isStep = ({ factors, coefficient }: Monomial): boolean => factors.length === 1 && Math.abs(coefficient) === 1;
  if (!piece || other || !piece.value.filter(varies).every(isStep)) return undefined;
  return piece.value.filter((term) => isOffset(draft, term, inBounds)).map((term) => polynomialKey([term]));
}

function split(draft: Draft, memory: Memory, uses: readonly Use[]): Use[][] {
  const isFit = /^(pointer|object)$/.test(memory.root.kind) && uses.some(({ isWrite }) => isWrite);
  if (!isFit || draft.finite.has(memory.name)) return [[...uses]];
  const inBounds = new Set(uses.flatMap(({ domain }) => variablesOfSet(domain)));
  const offsets = uses.map((use) => offsetOf(draft, use, inBounds));
  if (!offsets.every((offset) => offset !== undefined)) return [[...uses]];
  const shortestFirst = offsets.toSorted((a, b) => a.length - b.length);
  const startOf = (offset: readonly string[]): string =>
    shortestFirst.find((start) => start.every((term) => offset.includes(term)))!.join();
  return [...groupBy(uses, (use) => startOf(offsets[uses.indexOf(use)]!)).values()];
}

/** The uses of each array. The sections of one memory have its key, and names of their own. */
export function sectionsOf(draft: Draft, uses: readonly Use[]): [Memory, Use[]][] {
  // The checks of indices and of calls find their arrays by the names of memories.
  const maySplit = draft.promoted.size === 0 && uses.every(({ forms }) => !forms.includes(undefined));
  return [...groupBy(uses, ({ memory }) => memory)].flatMap(([memory, own]) =>
    (maySplit ? split(draft, memory, own) : [own]).map((section, at): [Memory, Use[]] => [
      at === 0 ? memory : { ...memory, name: draft.storageName(memory.name) },
      section,
    ]),
  );
}

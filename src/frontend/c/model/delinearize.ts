/**
 * Gives a flat array several dimensions. Different subscripts are different cells if, for each stride, the subscripts
 * below it span less than that stride. This is assumed only for arrays that are written, since reads never conflict.
 */
import {
  atLeast,
  equal,
  lessThan,
  minus,
  piecesKey,
  plus,
  variablesOf,
  ZERO,
  type Affine,
} from "../../../polyhedral/affine.js";
import {
  constrain,
  intersect,
  piecesOf,
  projectOut,
  substituteSet,
  UNIVERSE,
  variablesOfSet,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import { assumeNonnegative, isPossible, provesNonnegative } from "./assumptions.js";
import type { Draft } from "./draft.js";
import { linearize } from "./parameters.js";
import {
  add,
  asAffine,
  asConstant,
  multiply,
  polynomial,
  polynomialKey,
  variablesOfPolynomial,
  viewAsLinear,
  type Monomial,
  type Polynomial,
} from "./polynomial.js";
import { boundOf, likelySignOf } from "./ranges.js";
import {
  constantStrides,
  ONE,
  orderBySize,
  ratioOf,
  split,
  symbolicStrides,
  withoutRemainders,
  type Sample,
} from "./strides.js";

/** One piece of one use's subscript. */
export interface FlatSubscript {
  readonly value: Polynomial;
  readonly domain: IntegerSet;
  readonly iterators: readonly string[];
}

export interface Shape {
  readonly offset: Affine;
  readonly strides: readonly Affine[];
  /** The same strides, as products. */
  readonly factored: readonly Polynomial[];
  /** For each given subscript, one value for each stride. */
  readonly subscripts: readonly (readonly Affine[])[];
}

/** Below this, a constant coefficient is a stride only if that helps to tell writes apart. */
const LEAST_ROW = 16;
const LEAST_WRITTEN_ROW = 3;
/** A mirrored border has the column `2*n - 2 - j`. */
const MOST_BORROWED = 2;

/** Undefined where the array is best left with one dimension, or has no shape that ordinary calls would fit. */
export function delinearize(
  draft: Draft,
  given: readonly FlatSubscript[],
  name: string,
  isWritten: boolean,
): Shape | undefined {
  const samples: Sample[] = [];
  for (const { value, domain, iterators } of given) {
    const view = viewAsLinear(value, draft.varies);
    if (!view) return undefined;
    samples.push({ view: withoutRemainders(view), iterators, signOf: (stride) => likelySignOf(draft, domain, stride) });
  }
  const symbolic = symbolicStrides(samples);
  const constants = constantStrides(samples, isWritten ? LEAST_WRITTEN_ROW : LEAST_ROW);
  const withConstants = [...symbolic.slice(0, -1), ...constants, ONE];
  for (const strides of constants.length > 0 ? [withConstants, symbolic] : [symbolic]) {
    const shape =
      strides.length > 1
        ? draft.tentatively(() => shapeWith(draft, given, samples, strides, name, isWritten))
        : undefined;
    if (shape) return shape;
  }
  return undefined;
}

function shapeWith(
  draft: Draft,
  given: readonly FlatSubscript[],
  samples: readonly Sample[],
  unordered: readonly Polynomial[],
  name: string,
  isWritten: boolean,
): Shape | undefined {
  let parts = given.map(({ value }) => split(value, unordered));
  const offset = commonOffset(
    draft,
    given,
    parts.map((all) => all.at(-1)!),
  );
  const isRowLength = (stride: Polynomial): boolean => {
    const slack = asAffine(add(stride, add(parts[0]!.at(-1)!, offset, -1), -1));
    return (
      slack !== undefined &&
      [...variablesOf(slack)].some(draft.varies) &&
      provesNonnegative(draft, given[0]!.domain, slack)
    );
  };
  const order = orderBySize(unordered, samples, isRowLength);
  let strides = order.map((position) => unordered[position]!);
  parts = parts.map((all) => order.map((position) => all[position]!));
  parts = parts.map((all, position) =>
    intoRows(draft, given[position]!.domain, [...all.slice(0, -1), add(all.at(-1)!, offset, -1)], strides),
  );
  if (parts.every((all) => all.at(-1)!.length === 0)) {
    strides = strides.slice(0, -1);
    parts = parts.map((all) => all.slice(0, -1));
  }
  const subscripts = parts.map((all) => all.map((part) => linearize(draft, part)));
  if (!subscripts.every((all): all is Affine[] => all.every((part) => part !== undefined))) return undefined;
  const sizes = strides.map((stride) => linearize(draft, stride)!);
  const description = `the strides of ${name} are ${isWritten ? "positive" : "not negative"}`;
  if (
    !sizes.every((size) => assumeNonnegative(draft, UNIVERSE, plus(size, isWritten ? -1 : 0), description, "possible"))
  )
    return undefined;
  for (let row = strides.length - 2; isWritten && row >= 0; row--) {
    const ratio = ratioOf(strides[row]!, strides[row + 1]!);
    const stays = `the subscripts of ${name} stay in their rows`;
    const fits = ratio
      ? spansLessThan(
          draft,
          given,
          subscripts.map((all) => all[row + 1]!),
          linearize(draft, ratio)!,
          stays,
        )
      : addressesSpanLessThan(
          draft,
          given,
          parts.map((all) => addressOf(all, strides, row + 1)),
          strides[row]!,
          stays,
        );
    if (!fits) return undefined;
  }
  return { offset: linearize(draft, offset)!, strides: sizes, factored: strides, subscripts };
}

/** Whether the term is fixed, and has nothing to do with the loops' bounds, which name `inBounds`. */
export function isOffset(draft: Draft, term: Monomial, inBounds: ReadonlySet<string>): boolean {
  const names = [...variablesOfPolynomial([term])];
  const isApart = term.factors.length > 1 || !names.some((name) => inBounds.has(name));
  return names.length > 0 && !names.some(draft.varies) && isApart;
}

/** The terms of an offset that all the last subscripts share. */
function commonOffset(draft: Draft, given: readonly FlatSubscript[], columns: readonly Polynomial[]): Polynomial {
  const inBounds = new Set(given.flatMap(({ domain }) => variablesOfSet(domain)));
  const isShared = (term: Monomial): boolean =>
    columns.every((column) => column.some((other) => polynomialKey([other]) === polynomialKey([term])));
  return columns[0]!.filter((term) => isOffset(draft, term, inBounds) && isShared(term));
}

/**
 * Division turns `i*n + n-1-j` into `[i+1][-1-j]`, and the last case of `i*n + (j+1) % n` into `[i-1][j+1]`. This moves
 * rows back where a subscript is always negative, or always past the row's end.
 */
function intoRows(
  draft: Draft,
  domain: IntegerSet,
  given: readonly Polynomial[],
  strides: readonly Polynomial[],
): Polynomial[] {
  const parts = [...given];
  for (let row = parts.length - 2; row >= 0; row--) {
    const ratio = ratioOf(strides[row]!, strides[row + 1]!);
    for (let borrowed = 0; ratio && borrowed < MOST_BORROWED; borrowed++) {
      const column = linearize(draft, parts[row + 1]!);
      if (!column || !isPossible(draft, domain)) break;
      const length = asAffine(ratio);
      const isBefore = !isPossible(draft, constrain(domain, [atLeast(column, 0)]));
      const isPast = (): boolean =>
        !!length && length.terms.length > 0 && !isPossible(draft, constrain(domain, [lessThan(column, length)]));
      if (!isBefore && !isPast()) break;
      parts[row] = add(parts[row]!, ONE, isBefore ? -1 : 1);
      parts[row + 1] = add(parts[row + 1]!, ratio, isBefore ? 1 : -1);
    }
  }
  return parts;
}

function addressOf(parts: readonly Polynomial[], strides: readonly Polynomial[], from: number): Polynomial {
  return parts.reduce(
    (sum, part, position) => (position < from ? sum : add(sum, multiply(part, strides[position]!))),
    [],
  );
}

function distinct<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

function spansLessThan(
  draft: Draft,
  given: readonly FlatSubscript[],
  columns: readonly Affine[],
  length: Affine,
  description: string,
): boolean {
  const [high, low] = ["$high", "$low"];
  const all = given.map(({ domain }, position) => {
    const withValue = constrain(domain, [equal(high, columns[position] ?? ZERO)]);
    return projectOut(
      withValue,
      variablesOfSet(withValue).filter((name) => name !== high && draft.varies(name)),
    );
  });
  const ranges = distinct(all, (range) => piecesKey(piecesOf(range)));
  const inRow = (range: IntegerSet): boolean =>
    provesNonnegative(draft, range, plus(high)) && provesNonnegative(draft, range, minus(length, plus(high, 1)));
  if (ranges.every(inRow)) return true;
  const slack = minus(length, plus(minus(high, low), 1));
  return ranges.every((upper) =>
    ranges.every((lower) => {
      const pairs = intersect(
        upper,
        substituteSet(lower, (name) => (name === high ? low : undefined)),
      );
      return assumeNonnegative(draft, pairs, slack, description);
    }),
  );
}

/** For strides that don't divide each other, as in `i*plane + j*row + k`. */
function addressesSpanLessThan(
  draft: Draft,
  given: readonly FlatSubscript[],
  addresses: readonly Polynomial[],
  stride: Polynomial,
  description: string,
): boolean {
  const [lows, highs] = ([-1, 1] as const).map((side) =>
    distinct(
      addresses.map((address, position) => boundOf(draft, given[position]!.domain, address, side)),
      polynomialKey,
    ),
  );
  return highs!.every((high) =>
    lows!.every((low) => {
      const slack = add(add(stride, polynomial(-1)), add(high, low, -1), -1);
      return assumeNonnegative(
        draft,
        UNIVERSE,
        linearize(draft, slack)!,
        description,
        asConstant(stride) === undefined ? "possible" : "ordinary",
      );
    }),
  );
}

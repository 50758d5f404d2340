/**
 * Guesses the shape of a flat array from its subscripts (after Grosser et al., "Optimistic delinearization of
 * parametrically sized arrays"). The coefficients of the counters suggest strides, and long division by them splits
 * each subscript: `(c*h + y)*w + x` has the strides `h*w, w, 1` and the subscripts `c, y, x`.
 *
 * Any split gives the right addresses. Whether different subscripts are different cells is shown in `delinearize.ts`.
 */
import { coefficientOf, gcd, variablesOf } from "../../../polyhedral/affine.js";
import {
  add,
  affineOfAtom,
  asConstant,
  divide,
  polynomial,
  polynomialKey,
  type LinearView,
  type Polynomial,
} from "./polynomial.js";

export const ONE: Polynomial = polynomial(1);

/** A subscript, with the names of the iterators around it from the outside in. */
export interface Sample {
  readonly view: LinearView;
  readonly iterators: readonly string[];
  /** The sign that a coefficient has in ordinary calls. */
  readonly signOf: (coefficient: Polynomial) => 1 | -1;
}

/**
 * `i*n + i % 2` is `i*(n + 1) - 2*floor(i/2)`, whose stride is still `n`. This takes the remainders' share out of the
 * coefficients, for the guess alone.
 */
export function withoutRemainders(view: LinearView): LinearView {
  const shareOf = (name: string): number =>
    view.terms.reduce((sum, { atom, coefficient }) => {
      const factor = typeof atom === "string" ? NaN : (asConstant(coefficient) ?? NaN) / atom.denominator;
      return typeof atom !== "string" && Number.isInteger(factor)
        ? sum + factor * coefficientOf(atom.numerator, name)
        : sum;
    }, 0);
  const terms = view.terms.map(({ atom, coefficient }) => ({
    atom,
    coefficient: typeof atom === "string" ? add(coefficient, polynomial(shareOf(atom))) : coefficient,
  }));
  return { ...view, terms: terms.filter(({ coefficient }) => coefficient.length > 0) };
}

/** The first stride that is divided out comes first; the last is 1. */
export function symbolicStrides(samples: readonly Sample[]): Polynomial[] {
  const contents = new Map<string, { primitive: Polynomial; content: number }>();
  const terms = samples.flatMap(({ view, signOf }) => view.terms.map(({ coefficient }) => ({ coefficient, signOf })));
  for (const { coefficient, signOf } of terms) {
    if (asConstant(coefficient) !== undefined) continue;
    const content = coefficient.reduce((common, term) => gcd(common, term.coefficient), 0);
    const primitive = divide(coefficient, polynomial(content * signOf(coefficient))).quotient;
    const key = polynomialKey(primitive);
    contents.set(key, { primitive, content: gcd(content, contents.get(key)?.content ?? 0) });
  }
  const strides: Polynomial[] = [];
  const candidates = [...contents.values()].map(({ primitive, content }) => add([], primitive, content));
  // The coefficient n + 1 of a diagonal is no stride where n is one.
  for (const candidate of candidates.sort(
    (a, b) => a.length - b.length || Math.abs(a.at(-1)!.coefficient) - Math.abs(b.at(-1)!.coefficient),
  )) {
    if (split(candidate, [...strides, ONE]).some((part) => asConstant(part) === undefined)) strides.push(candidate);
    strides.sort(
      (a, b) =>
        b[0]!.factors.length - a[0]!.factors.length || Math.abs(b[0]!.coefficient) - Math.abs(a[0]!.coefficient),
    );
  }
  return [...strides, ONE];
}

/** The coefficients from `least` on that stand beside a smaller one in some subscript, largest first. */
export function constantStrides(samples: readonly Sample[], least: number): Polynomial[] {
  const found = new Set<number>();
  for (const { view } of samples) {
    const sizes = view.terms.flatMap(({ coefficient }) => asConstant(coefficient) ?? []).map(Math.abs);
    for (const size of sizes) if (size >= least && size > Math.min(...sizes)) found.add(size);
  }
  const sizes = [...found].sort((a, b) => b - a);
  return sizes.filter((size, position) => size > 2 * (sizes[position + 1] ?? 0)).map(polynomial);
}

/** The subscripts for these strides, the last of which is 1. */
export function split(value: Polynomial, strides: readonly Polynomial[]): Polynomial[] {
  let rest = value;
  return strides.map((stride) => {
    const { quotient, remainder } = divide(rest, stride);
    const size = asConstant(stride);
    const carry =
      size === undefined
        ? 0
        : Math.round((remainder.find((term) => term.factors.length === 0)?.coefficient ?? 0) / (size + 0.5));
    rest = add(remainder, stride, -carry);
    return add(quotient, polynomial(carry));
  });
}

/** `a / b`, where it is exact. */
export function ratioOf(a: Polynomial, b: Polynomial): Polynomial | undefined {
  const { quotient, remainder } = divide(a, b);
  return remainder.length === 0 ? quotient : undefined;
}

/**
 * The positions of the strides from the largest to the smallest. A multiple is larger than its factor; of two unrelated
 * strides, that of the outer loop is taken to be, unless it is known to be the length of a row.
 */
export function orderBySize(
  strides: readonly Polynomial[],
  samples: readonly Sample[],
  isRowLength: (stride: Polynomial) => boolean,
): number[] {
  const ownDepth = (stride: Polynomial): number => {
    const isRivalled = symbolic.some((other) => !ratioOf(other, stride) && !ratioOf(stride, other));
    if (isRivalled && isRowLength(stride)) return Number.MAX_SAFE_INTEGER - 1;
    const depths = samples.flatMap(({ view, iterators }) =>
      view.terms
        .filter(({ coefficient }) => asConstant(ratioOf(coefficient, stride) ?? stride) !== undefined)
        .flatMap(({ atom }) => [...variablesOf(affineOfAtom(atom))].map((name) => iterators.indexOf(name)))
        .filter((depth) => depth >= 0),
    );
    return Math.min(Number.MAX_SAFE_INTEGER, ...depths);
  };
  const symbolic = strides.filter((stride) => asConstant(stride) === undefined);
  const depths = strides.map((stride) =>
    symbolic.includes(stride)
      ? Math.min(...symbolic.filter((factor) => ratioOf(stride, factor)).map(ownDepth))
      : Number.MAX_SAFE_INTEGER,
  );
  return strides.map((_, position) => position).sort((a, b) => depths[a]! - depths[b]! || a - b);
}

/** Integer polynomials whose factors are variables and floors, such as `i*n + n + floor(j/2)`. */
import {
  affine,
  addScaled,
  atomKey,
  variablesOf,
  ZERO,
  type Affine,
  type AffineLike,
  type Atom,
} from "../../../polyhedral/affine.js";
import { TooComplex } from "../../../polyhedral/budget.js";

export interface Monomial {
  /** Sorted by `atomKey`, with repeats. */
  readonly factors: readonly Atom[];
  readonly coefficient: number;
}

/** Sorted by falling degree and then by `factorsKey`. No product repeats, and no coefficient is zero. */
export type Polynomial = readonly Monomial[];

const MOST_TERMS = 64;

function factorsKey(factors: readonly Atom[]): string {
  return factors.map(atomKey).join("*");
}

export function polynomialKey(value: Polynomial): string {
  return value.map(({ factors, coefficient }) => `${coefficient} ${factorsKey(factors)}`).join("+");
}

function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sumOf(terms: readonly Monomial[]): Polynomial {
  const merged = new Map<string, Monomial>();
  for (const term of terms) {
    const key = factorsKey(term.factors);
    const coefficient = term.coefficient + (merged.get(key)?.coefficient ?? 0);
    if (!Number.isSafeInteger(term.coefficient) || !Number.isSafeInteger(coefficient) || merged.size > MOST_TERMS) {
      throw new TooComplex(`a subscript or bound has more than ${MOST_TERMS} terms, or a coefficient past 2^53`);
    }
    merged.set(key, { factors: term.factors, coefficient });
  }
  return [...merged]
    .filter(([, term]) => term.coefficient !== 0)
    .sort(([keyA, a], [keyB, b]) => b.factors.length - a.factors.length || compare(keyA, keyB))
    .map(([, term]) => term);
}

export function polynomial(value: AffineLike): Polynomial {
  const { terms, constant } = affine(value);
  const linear = terms.map(({ atom, coefficient }) => ({ factors: [atom], coefficient }));
  return sumOf([...linear, { factors: [], coefficient: constant }]);
}

/** `a + factor * b` */
export function add(a: Polynomial, b: Polynomial, factor: number = 1): Polynomial {
  return sumOf([...a, ...b.map((term) => ({ ...term, coefficient: term.coefficient * factor }))]);
}

export function multiply(a: Polynomial, b: Polynomial): Polynomial {
  const product = (x: Monomial, y: Monomial): Monomial => ({
    factors: [...x.factors, ...y.factors].sort((p, q) => compare(atomKey(p), atomKey(q))),
    coefficient: x.coefficient * y.coefficient,
  });
  return sumOf(a.flatMap((x) => b.map((y) => product(x, y))));
}

export function affineOfAtom(atom: Atom): Affine {
  return { terms: [{ atom, coefficient: 1 }], constant: 0 };
}

export function asAffine(value: Polynomial): Affine | undefined {
  if (value.some((term) => term.factors.length > 1)) return undefined;
  return value.reduce(
    (sum, { factors: [atom], coefficient }) => addScaled(sum, atom ? affineOfAtom(atom) : affine(1), coefficient),
    ZERO,
  );
}

export function asConstant(value: Polynomial): number | undefined {
  return value.some((term) => term.factors.length > 0) ? undefined : (value[0]?.coefficient ?? 0);
}

export function variablesOfPolynomial(value: Polynomial): Set<string> {
  const names = new Set<string>();
  for (const term of value) for (const atom of term.factors) variablesOf(affineOfAtom(atom), names);
  return names;
}

function divideMonomial(term: Monomial, divisor: Monomial): Monomial | undefined {
  if (term.coefficient % divisor.coefficient !== 0) return undefined;
  const factors = [...term.factors];
  for (const factor of divisor.factors) {
    const position = factors.findIndex((atom) => atomKey(atom) === atomKey(factor));
    if (position < 0) return undefined;
    factors.splice(position, 1);
  }
  return { factors, coefficient: term.coefficient / divisor.coefficient };
}

/** Long division by a nonzero divisor: its first term divides no term of the remainder. */
export function divide(value: Polynomial, divisor: Polynomial): { quotient: Polynomial; remainder: Polynomial } {
  let quotient: Polynomial = [];
  for (let remainder = value; ;) {
    const part = sumOf(remainder.flatMap((term) => divideMonomial(term, divisor[0]!) ?? []));
    if (part.length === 0) return { quotient, remainder };
    quotient = add(quotient, part);
    remainder = add(remainder, multiply(part, divisor), -1);
  }
}

/** `fixed + Σ coefficient * atom`, where only the atoms vary. */
export interface LinearView {
  readonly fixed: Polynomial;
  readonly terms: readonly { readonly atom: Atom; readonly coefficient: Polynomial }[];
}

/** Undefined where two varying atoms are multiplied. */
export function viewAsLinear(value: Polynomial, varies: (name: string) => boolean): LinearView | undefined {
  const fixed: Monomial[] = [];
  const terms = new Map<string, { atom: Atom; coefficient: Polynomial }>();
  for (const term of value) {
    const [atom, second] = term.factors.filter((factor) => [...variablesOf(affineOfAtom(factor))].some(varies));
    if (second) return undefined;
    if (!atom) {
      fixed.push(term);
      continue;
    }
    const rest = { ...term, factors: term.factors.filter((factor) => factor !== atom) };
    terms.set(atomKey(atom), { atom, coefficient: add(terms.get(atomKey(atom))?.coefficient ?? [], [rest]) });
  }
  return { fixed, terms: [...terms.values()] };
}

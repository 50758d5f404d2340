/**
 * Sets and maps with named tuples, such as `[n] -> { S[i, j] -> A[i + j] : 0 <= i < n }`.
 *
 * Tuples match by name and length. Invariant: the variables of a part's tuples differ from each other and from the
 * union's parameters, and its set mentions no others. Several parts may lie in one space.
 */
import type { AffineLike } from "./affine.js";
import { type IntegerSet, isEmpty, projectOut, substituteSet, unite } from "./set.js";

export interface Tuple {
  /** Empty for an anonymous tuple. */
  readonly name: string;
  readonly variables: readonly string[];
}
export interface Part<Tuples extends readonly Tuple[] = readonly Tuple[]> {
  readonly tuples: Tuples;
  readonly set: IntegerSet;
}
export interface Union<Tuples extends readonly Tuple[] = readonly Tuple[]> {
  readonly parameters: readonly string[];
  readonly parts: readonly Part<Tuples>[];
}
/** A part without a tuple is a condition on the parameters. */
export type UnionSet = Union<readonly [Tuple] | readonly []>;
export type UnionMap = Union<readonly [Tuple, Tuple]>;

/** Adds primes until the name is not among `taken`, and then takes it. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  while (taken.has(free)) free += "'";
  taken.add(free);
  return free;
}

function variablesOfTuples(tuples: readonly Tuple[]): string[] {
  return tuples.flatMap((tuple) => tuple.variables);
}

function sameSpace(a: readonly Tuple[], b: readonly Tuple[]): boolean {
  return (
    a.length === b.length &&
    a.every(({ name, variables }, at) => name === b[at]!.name && variables.length === b[at]!.variables.length)
  );
}

/** The part's set in the variables of other tuples of the same space. */
function setOver(part: Part, tuples: readonly Tuple[]): IntegerSet {
  const targets = variablesOfTuples(tuples);
  const renaming = new Map<string, AffineLike>(variablesOfTuples(part.tuples).map((name, at) => [name, targets[at]!]));
  return substituteSet(part.set, (name) => renaming.get(name));
}

/** All that the union holds in one space, in the variables of `tuples`. */
export function setIn(union: Union, tuples: readonly Tuple[]): IntegerSet {
  return unite(...union.parts.filter((part) => sameSpace(part.tuples, tuples)).map((part) => setOver(part, tuples)));
}

export function domainOfMap({ parameters, parts }: UnionMap): UnionSet {
  const domains = parts.map(({ tuples: [input, output], set }) => ({
    tuples: [input] as const,
    set: projectOut(set, output.variables),
  }));
  return { parameters, parts: domains.filter(({ set }) => !isEmpty(set)) };
}

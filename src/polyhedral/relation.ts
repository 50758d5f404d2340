/**
 * Sets and maps with named tuples, such as `[n] -> { S[i, j] -> A[i + j] : 0 <= i < n }`.
 *
 * Tuples match by name and length. Invariant: the variables of a part's tuples differ from each other and from the
 * union's parameters, and its set mentions no others. Several parts may lie in one space.
 */
import { type AffineLike, equal, minus } from "./affine.js";
import {
  constrain,
  type IntegerSet,
  intersect,
  isEmpty,
  isSubset,
  lexmax,
  lexmin,
  projectOut,
  substituteSet,
  subtract,
  unite,
} from "./set.js";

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

function renamedApart<T extends readonly Tuple[]>(part: Part<T>, avoid: readonly string[]): Part<T> {
  const taken = new Set(avoid);
  const tuples = part.tuples.map(({ name, variables }) => ({
    name,
    variables: variables.map((own) => claimName(own, taken)),
  }));
  return { tuples: tuples as readonly Tuple[] as T, set: setOver(part, tuples) };
}

/** All that the union holds in one space, in the variables of `tuples`. */
export function setIn(union: Union, tuples: readonly Tuple[]): IntegerSet {
  return unite(...union.parts.filter((part) => sameSpace(part.tuples, tuples)).map((part) => setOver(part, tuples)));
}

/** Changes each part of `union`, renamed so that it can meet the parameters of `other`. Empty results are dropped. */
function combine<T extends readonly Tuple[], R extends readonly Tuple[]>(
  union: Union<T>,
  other: Union,
  change: (part: Part<T>, parameters: readonly string[]) => readonly Part<R>[],
): Union<R> {
  const parameters = [...new Set([...union.parameters, ...other.parameters])];
  const parts = union.parts.flatMap((part) => change(renamedApart(part, parameters), parameters));
  return { parameters, parts: parts.filter(({ set }) => !isEmpty(set)) };
}

/** The same union with one part for each space. */
export function bySpace<T extends readonly Tuple[]>(union: Union<T>): Union<T> {
  const spaces: T[] = [];
  for (const { tuples } of union.parts) if (!spaces.some((space) => sameSpace(space, tuples))) spaces.push(tuples);
  return { parameters: union.parameters, parts: spaces.map((tuples) => ({ tuples, set: setIn(union, tuples) })) };
}

export function uniteUnions<T extends readonly Tuple[]>(a: Union<T>, b: Union<T>): Union<T> {
  return bySpace(combine({ parameters: a.parameters, parts: [...a.parts, ...b.parts] }, b, (part) => [part]));
}

export function intersectUnions<T extends readonly Tuple[]>(a: Union<T>, b: Union<T>): Union<T> {
  return combine(a, b, ({ tuples, set }) => [{ tuples, set: intersect(set, setIn(b, tuples)) }]);
}

export function subtractUnions<T extends readonly Tuple[]>(a: Union<T>, b: Union<T>): Union<T> {
  return combine(a, b, ({ tuples, set }) => [{ tuples, set: subtract(set, setIn(b, tuples)) }]);
}

export function isSubunion(union: Union, of: Union): boolean {
  const parameters = [...union.parameters, ...of.parameters];
  return union.parts
    .map((part) => renamedApart(part, parameters))
    .every(({ tuples, set }) => isSubset(set, setIn(of, tuples)));
}

export function isSameUnion(a: Union, b: Union): boolean {
  return isSubunion(a, b) && isSubunion(b, a);
}

export function inverse({ parameters, parts }: UnionMap): UnionMap {
  return { parameters, parts: parts.map(({ tuples: [input, output], set }) => ({ tuples: [output, input], set })) };
}

export function domainOfMap(map: UnionMap): UnionSet {
  return combine(map, map, ({ tuples: [input, output], set }) => [
    { tuples: [input] as const, set: projectOut(set, output.variables) },
  ]);
}

export function rangeOfMap(map: UnionMap): UnionSet {
  return domainOfMap(inverse(map));
}

export function restrictDomain(map: UnionMap, domain: UnionSet): UnionMap {
  return combine(map, domain, ({ tuples, set }) => [
    { tuples, set: intersect(set, unite(setIn(domain, [tuples[0]]), setIn(domain, []))) },
  ]);
}

/** The image of a set. */
export function apply(map: UnionMap, set: UnionSet): UnionSet {
  return rangeOfMap(restrictDomain(map, set));
}

/** `first`, and then `second`. */
export function compose(first: UnionMap, second: UnionMap): UnionMap {
  return combine(first, second, ({ tuples: [input, middle], set }, parameters) =>
    second.parts
      .filter(({ tuples }) => sameSpace([tuples[0]], [middle]))
      .map((next) => {
        const [, output] = renamedApart(next, [...parameters, ...input.variables, ...middle.variables]).tuples;
        const both = intersect(set, setOver(next, [middle, output]));
        return { tuples: [input, output] as const, set: projectOut(both, middle.variables) };
      }),
  );
}

/** The differences `output - input` of the parts that map a space to itself. */
export function deltas(map: UnionMap): UnionSet {
  return combine(map, map, ({ tuples: [input, output], set }) => {
    if (!sameSpace([input], [output])) return [];
    const shifted = substituteSet(set, (name) => {
      const place = input.variables.indexOf(name);
      return place < 0 ? undefined : minus(output.variables[place]!, name);
    });
    return [{ tuples: [input] as const, set: projectOut(shifted, output.variables) }];
  });
}

function optimum<T extends readonly Tuple[]>(union: Union<T>, solve: typeof lexmin): Union<T> {
  return combine(bySpace(union), union, ({ tuples, set }) => {
    const names = tuples.at(-1)?.variables ?? [];
    const graphs = solve(set, names).map(({ domain, values }) =>
      constrain(
        domain,
        values.map((value, at) => equal(names[at]!, value)),
      ),
    );
    return [{ tuples, set: unite(...graphs) }];
  });
}

/** In each space, a set's least point, or a map's least output for each input. */
export function lexminOfUnion<T extends readonly Tuple[]>(union: Union<T>): Union<T> {
  return optimum(union, lexmin);
}

export function lexmaxOfUnion<T extends readonly Tuple[]>(union: Union<T>): Union<T> {
  return optimum(union, lexmax);
}

/** Tells a dependence in the source's own names, with a concrete pair of iterations. */
import { primed, priming, type Dependence, type Endpoint } from "../ir/dependence.js";
import type { ExampleInstance, Remark } from "../ir/remark.js";
import {
  arrayNamed,
  iteratorNames,
  loopNameOf,
  statementNamed,
  type Access,
  type Iterator,
  type Scop,
  type Statement,
} from "../ir/scop.js";
import { affine, evaluate, substitute, type Affine, type Constraint } from "../polyhedral/affine.js";
import { printAffine } from "../polyhedral/notation.js";
import { samplePoint, setOf, simpleHull, variablesOfSet } from "../polyhedral/set.js";
import { isPartOf, updateOf, type Update } from "./reductions.js";

export interface End {
  readonly statement: Statement;
  readonly access: Access;
}

export interface Blocker {
  readonly dependence: Dependence;
  readonly source: End;
  readonly target: End;
}

export function blockerOf(scop: Scop, dependence: Dependence): Blocker {
  const endOf = ({ statement: id, access }: Endpoint): End => {
    const statement = statementNamed(scop, id);
    return { statement, access: statement.accesses.find((candidate) => candidate.id === access)! };
  };
  return { dependence, source: endOf(dependence.source), target: endOf(dependence.target) };
}

/** Data choose the cell, as in a histogram, so no one accumulator can stand for it. */
export function isScattered({ source, target }: Blocker): boolean {
  return [source, target].some(({ access }) => access.subscripts.includes(undefined));
}

export function foldOf({ statement }: End): Update | undefined {
  return updateOf(statement, { reassociate: true });
}

/** Both ends fold a value into the cell with one operator. */
export function isFold(blocker: Blocker): boolean {
  const { source, target } = blocker;
  if (isScattered(blocker)) return false;
  const [first, second] = [source, target].map(foldOf);
  return isPartOf(first, source.access.id) && isPartOf(second, target.access.id) && first.operator === second.operator;
}

export function isCertain({ source, target }: Blocker): boolean {
  return [source, target].every(({ access }) => access.exact && !access.conditional);
}

/** A value that is sure to pass explains best. */
export function obscurity(blocker: Blocker): number {
  return ["flow", "anti", "output"].indexOf(blocker.dependence.kind) + (isCertain(blocker) ? 0 : 3);
}

export function verbOf({ access }: End): string {
  return access.kind === "read" ? "read" : "write";
}

export function counterValue({ name, source }: Iterator): Affine {
  return source?.value ?? affine(name);
}

function arrayInSource(scop: Scop, name: string): string {
  return arrayNamed(scop, name).expands ?? name;
}

/** The access as the user wrote it, on one line. It is rebuilt where that text is not at hand, or is a whole macro's. */
export function spell({ statement, access }: End, scop: Scop, text: string): string {
  const { span } = access;
  const cellOf = ({ array, subscripts }: Access): string =>
    array + subscripts.map((subscript) => `[${subscript ? printAffine(subscript) : "..."}]`).join("");
  const isShared = statement.accesses.some(
    (other) => other.span.start === span.start && other.span.end === span.end && cellOf(other) !== cellOf(access),
  );
  const written = span.file === scop.span.file ? text.slice(span.start, span.end).replace(/[ \t\r\n]+/g, " ") : "";
  if (written !== "" && !isShared) return written;
  const array = arrayInSource(scop, access.array);
  if (array !== access.array) return array;
  const countsAsSource = (iterator: Iterator): boolean => printAffine(counterValue(iterator)) === loopNameOf(iterator);
  return statement.iterators.every(countsAsSource) ? cellOf(access) : `an element of ${array}`;
}

/** `a[1][2]` for `a[i][j + 1]`, where the spelling has one bracket for each subscript of the model. */
function concreteCell(spelled: string, { subscripts }: Access, valueOf: (value: Affine) => number): string | undefined {
  // The model takes the `a[0]` of `a[0][j]` for an array, if the nest reaches no other row.
  const brackets = [/\[[^[\]]*\]/g, /(?<=\[\d+\].*)\[(?!\d+\])[^[\]]*\]/g].find(
    (pattern) => spelled.match(pattern)?.length === subscripts.length,
  );
  if (!brackets || subscripts.includes(undefined)) return undefined;
  let at = 0;
  return spelled.replace(brackets, () => `[${valueOf(subscripts[at++]!)}]`);
}

/** A pair of the dependence with small values, the least of `first` above all, as a note and as data. */
export function illustrate(
  scop: Scop,
  blocker: Blocker,
  text: string,
  first: readonly Affine[] = [],
): Pick<Remark, "notes" | "example"> {
  const { dependence, source, target } = blocker;
  const [before, after] = [iteratorNames(source.statement), iteratorNames(target.statement).map(primed)];
  const sets = [setOf(dependence.constraints), ...scop.statements.map(({ domain }) => domain)];
  const relevant = new Set(sets.flatMap(variablesOfSet));
  const parameters = scop.parameters.map(({ name }) => name).filter((name) => relevant.has(name));
  const variables = [...before, ...after, ...parameters].map((name) => affine(name));
  const admitted = scop.assumptions.flatMap((fact) => (fact.kind === "parameters" ? simpleHull(fact.set) : []));
  const pairWith = (facts: readonly Constraint[]): ReturnType<typeof samplePoint> =>
    samplePoint(setOf([...dependence.constraints, ...facts]), [...first, ...variables]);
  const point = pairWith(admitted) ?? pairWith([]);
  if (!point) return { notes: [] };
  const atSource = (value: Affine): number => evaluate(value, (name) => point.get(name) ?? 0) + 0;
  const atTarget = (value: Affine): number => atSource(substitute(value, priming(iteratorNames(target.statement))));

  const iteration = ({ iterators, span }: Statement, at: typeof atSource): string => {
    const values = iterators.map((iterator) => {
      const [name, value] = [loopNameOf(iterator), at(counterValue(iterator))];
      return iterator.label === undefined ? `${name} = ${value}` : `trip ${value} of ${name}`;
    });
    return values.length > 1 ? `(${values.join(", ")})` : (values[0] ?? `line ${span.line}`);
  };
  // An accumulator that lives in its destination is spelled as a scalar, so the other end may name the cell better.
  const spellings = [source, target].map((end) => spell(end, scop, text));
  const cell = spellings.flatMap((spelled) => concreteCell(spelled, source.access, atSource) ?? [])[0] ?? spellings[0]!;
  const [one, other] = [source, target].map((end) => (isCertain(blocker) ? `${verbOf(end)}s` : `may ${verbOf(end)}`));
  const [earlier, later] = [iteration(source.statement, atSource), iteration(target.statement, atTarget)];

  const valuesOf = (names: readonly string[], at: typeof atSource): Record<string, number> =>
    Object.fromEntries(names.map((name) => [name, at(affine(name))]));
  const instance = (statement: Statement, at: typeof atSource): ExampleInstance => ({
    statement: statement.id,
    iterators: valuesOf(iteratorNames(statement), at),
  });
  return {
    notes: [`for example, ${earlier} ${one} ${cell} and ${later} ${other} it`],
    example: {
      kind: dependence.kind,
      array: arrayInSource(scop, dependence.array),
      source: instance(source.statement, atSource),
      sink: instance(target.statement, atTarget),
      parameters: valuesOf(parameters, atSource),
    },
  };
}

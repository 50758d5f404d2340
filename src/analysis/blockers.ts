/** Tells, for each source loop that cannot run in parallel as it stands, which two accesses are in the way. */
import { primed, type Dependence, type Endpoint } from "../ir/dependence.js";
import type { Remark } from "../ir/remark.js";
import { iteratorNames, statementNamed, type Access, type Iterator, type Scop, type Statement } from "../ir/scop.js";
import type { Span } from "../ir/source.js";
import { affine, minus, substitute, type Affine } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";
import { printAffine } from "../polyhedral/notation.js";
import { exampleOf } from "./example-pair.js";
import { isPartOf, updateOf, type Update } from "./reductions.js";
import { commonDepth, placesOf, priming } from "./source-order.js";

export interface SourceLoop {
  /** The loop's keyword. */
  readonly span: Span;
  /** The counter's name in the source. */
  readonly counter: string;
  /** `reductions` means that it carries only dependences that threads can resolve with accumulators of their own. */
  readonly carries: "nothing" | "reductions" | "dependences";
  /** Those it carries. */
  readonly dependences: readonly Dependence[];
}

export function loopKey({ file, start }: Span): string {
  return `${file}:${start}`;
}

/** In source order, by the `loopKey` of their spans. Loops that one macro use expands to count as one. */
export function sourceLoops(scop: Scop, dependences: readonly Dependence[]): Map<string, SourceLoop> {
  const places = new Map(placesOf(scop).map((place) => [place.statement.id, place]));
  const loops = new Map<string, { iterator: Iterator; carried: Dependence[] }>();
  for (const iterator of [...places.values()].flatMap((place) => place.statement.iterators)) {
    if (!loops.has(loopKey(iterator.span))) loops.set(loopKey(iterator.span), { iterator, carried: [] });
  }
  for (const dependence of dependences) {
    const [source, target] = [places.get(dependence.source.statement)!, places.get(dependence.target.statement)!];
    const iterator = source.statement.iterators[dependence.depth];
    if (iterator && target.statement.iterators[dependence.depth] && dependence.depth < commonDepth(source, target)) {
      loops.get(loopKey(iterator.span))!.carried.push(dependence);
    }
  }
  return new Map(
    [...loops].map(([key, { iterator, carried }]) => {
      const carries =
        carried.length === 0 ? "nothing" : carried.every((each) => each.reduction) ? "reductions" : "dependences";
      return [key, { span: iterator.span, counter: counterName(iterator), carries, dependences: carried }];
    }),
  );
}

/** One remark for each loop that carries more than reductions. `text` is the file of `scop.span`. */
export function explainSerialLoops(scop: Scop, dependences: readonly Dependence[], text: string): Remark[] {
  const endOf = ({ statement: id, access }: Endpoint): End => {
    const statement = statementNamed(scop, id);
    return { statement, access: statement.accesses.find((candidate) => candidate.id === access)! };
  };
  return [...sourceLoops(scop, dependences).values()].flatMap((loop) => {
    const blockers = loop.dependences
      .map((dependence): Blocker => ({
        dependence,
        source: endOf(dependence.source),
        target: endOf(dependence.target),
      }))
      .filter((blocker) => !blocker.dependence.reduction || isScattered(blocker));
    if (blockers.length === 0) return [];
    const hard = blockers.filter((blocker) => !isFloatingFold(blocker));
    const clearest = (hard.length > 0 ? hard : blockers).reduce((best, next) =>
      obscurity(next) < obscurity(best) ? next : best,
    );
    return [remarkOn(scop, clearest, hard.length === 0, text)];
  });
}

interface End {
  readonly statement: Statement;
  readonly access: Access;
}

interface Blocker {
  readonly dependence: Dependence;
  readonly source: End;
  readonly target: End;
}

/** Data choose the cell, as in a histogram, so threads cannot have accumulators of their own for it. */
function isScattered({ source, target }: Blocker): boolean {
  return [source, target].some(({ access }) => access.subscripts.includes(undefined));
}

function foldOf({ statement }: End): Update | undefined {
  return updateOf(statement, { reassociate: true });
}

function isFloatingFold(blocker: Blocker): boolean {
  const { source, target } = blocker;
  if (isScattered(blocker)) return false;
  const [first, second] = [source, target].map(foldOf);
  return isPartOf(first, source.access.id) && isPartOf(second, target.access.id) && first.operator === second.operator;
}

function isCertain({ source, target }: Blocker): boolean {
  return [source, target].every(({ access }) => access.exact && !access.conditional);
}

/** A value that is sure to pass explains a loop best. */
function obscurity(blocker: Blocker): number {
  return ["flow", "anti", "output"].indexOf(blocker.dependence.kind) + (isCertain(blocker) ? 0 : 3);
}

function verbOf({ access }: End): string {
  return access.kind === "read" ? "read" : "write";
}

function counterName({ name, source }: Iterator): string {
  return source?.name ?? name;
}

function counterValue({ name, source }: Iterator): Affine {
  return source?.value ?? affine(name);
}

function remarkOn(scop: Scop, blocker: Blocker, isOrderOnly: boolean, text: string): Remark {
  const { dependence, source, target } = blocker;
  const [before, after] = [source, target].map(({ statement }) => statement.iterators[dependence.depth]!);
  const counter = counterName(after!);
  const step = minus(substitute(counterValue(after!), priming(target.statement)), counterValue(before!));
  const [least, greatest] = rangeOf(dependence.constraints, step) ?? [0, 0];
  const earlier =
    least === greatest ? `iteration ${counter} ${least > 0 ? "-" : "+"} ${Math.abs(least)}` : "an earlier iteration";
  const spelled = spell(target, scop, text);
  const earlierVerb = isCertain(blocker) ? `${verbOf(source)}s` : `may ${verbOf(source)}`;
  const place = { span: source.access.span, related: [target.access.span] };
  const notes = exampleNotes(scop, blocker, step, text);
  if (isOrderOnly) {
    const selects = ["min", "max"].includes(foldOf(source)!.operator);
    const risk = selects ? "choose another zero or NaN" : "round differently";
    return {
      code: "floating-point-order",
      message: `not parallel: the iterations of ${counter} accumulate into ${spelled}, and another order could ${risk}`,
      ...place,
      notes,
      suggestion: "allow another order with --fp reassociate",
    };
  }
  return {
    code: "carried-dependence",
    message: `not parallel: iteration ${counter} ${verbOf(target)}s ${spelled}, which ${earlier} ${earlierVerb}${dependence.kind === "output" ? " too" : ""}`,
    ...place,
    notes,
  };
}

/** The access as the user wrote it, on one line. It is rebuilt where that text is not at hand, or is a whole macro's. */
function spell({ statement, access }: End, scop: Scop, text: string): string {
  const { span } = access;
  const cellOf = ({ array, subscripts }: Access): string =>
    array + subscripts.map((subscript) => `[${subscript ? printAffine(subscript) : "..."}]`).join("");
  const isShared = statement.accesses.some(
    (other) => other.span.start === span.start && other.span.end === span.end && cellOf(other) !== cellOf(access),
  );
  const written = span.file === scop.span.file ? text.slice(span.start, span.end).replace(/[ \t\r\n]+/g, " ") : "";
  if (written !== "" && !isShared) return written;
  const countsAsSource = (iterator: Iterator): boolean => printAffine(counterValue(iterator)) === counterName(iterator);
  return statement.iterators.every(countsAsSource) ? cellOf(access) : `an element of ${access.array}`;
}

function exampleNotes(scop: Scop, blocker: Blocker, step: Affine, text: string): string[] {
  const { dependence, source, target } = blocker;
  const [before, after] = [iteratorNames(source.statement), iteratorNames(target.statement).map(primed)];
  const parameters = scop.parameters.map((parameter) => parameter.name);
  const valueOf = exampleOf(dependence.constraints, [
    step,
    ...[...before, ...after, ...parameters].map((name) => affine(name)),
  ]);
  if (!valueOf) return [];
  const iteration = ({ iterators }: Statement, rename: ReturnType<typeof priming>): string => {
    const values = iterators.map(
      (iterator) => `${counterName(iterator)} = ${valueOf(substitute(counterValue(iterator), rename))}`,
    );
    return values.length === 1 ? values[0]! : `(${values.join(", ")})`;
  };
  const [first, second] = [
    iteration(source.statement, () => undefined),
    iteration(target.statement, priming(target.statement)),
  ];
  // An accumulator that lives in its destination is spelled as a scalar, so the other end may name the cell better.
  const spellings = [source, target].map((end) => spell(end, scop, text));
  const cell = spellings.flatMap((spelled) => concreteCell(spelled, source.access, valueOf) ?? [])[0] ?? spellings[0]!;
  const [one, other] = [source, target].map((end) => (isCertain(blocker) ? `${verbOf(end)}s` : `may ${verbOf(end)}`));
  return [`for example, ${first} ${one} ${cell} and ${second} ${other} it`];
}

/** `a[1][2]` for `a[i][j + 1]`, where the spelling has one bracket for each subscript of the model. */
function concreteCell(spelled: string, { subscripts }: Access, valueOf: (value: Affine) => number): string | undefined {
  const brackets = /\[[^[\]]*\]/g;
  if (spelled.match(brackets)?.length !== subscripts.length || subscripts.includes(undefined)) return undefined;
  let at = 0;
  return spelled.replace(brackets, () => `[${valueOf(subscripts[at++]!)}]`);
}

/**
 * Affine loops of any syntax. The induction variables make the condition a set over one iterator, and the loop runs
 * from its start up to the first iterator value at which the condition fails.
 *
 * The iterator is the counter itself where that steps by one, and the number of the trip otherwise.
 */
import { binary, index, type Expression } from "../../../ir/expression.js";
import type { Remark } from "../../../ir/remark.js";
import type { Iterator } from "../../../ir/scop.js";
import {
  affine,
  atLeast,
  coefficientOf,
  mentionsInFloor,
  plus,
  times,
  type Affine,
} from "../../../polyhedral/affine.js";
import {
  constrain,
  intersect,
  isEmpty,
  piecesOf,
  projectOut,
  setOf,
  simpleHull,
  substituteSet,
  subtract,
  unite,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import type { CSymbol } from "../syntax/ast.js";
import type { Demand } from "./assumptions.js";
import { conditionOf, tidy } from "./conditions.js";
import { giveUpOnLoop } from "./data-loops.js";
import { noteLoop } from "./directives.js";
import { NotAffine, type Draft } from "./draft.js";
import { evaluateCondition, perform } from "./evaluate.js";
import { run } from "./execute.js";
import { offsetBy, scaleBy, substituteCounter, toIndex } from "./expressions.js";
import { affineOf, formOf, residueOf, type Form } from "./forms.js";
import type { Frame, Value } from "./frame.js";
import { checkLoopCondition } from "./held-fields.js";
import {
  confirm,
  constantStepOf,
  findInductions,
  movedTo,
  positionOf,
  valueAfter,
  type Induction,
} from "./induction.js";
import { leaveLoop, type Course } from "./last-values.js";
import { isStatic } from "./parameters.js";
import { polynomial } from "./polynomial.js";
import { demand } from "./ranges.js";
import { quote, reject } from "./rejection.js";
import { closeLoop, newIteratorName } from "./rows.js";
import { usageOf, usageOfExpression, usageOfTrips } from "./usage.js";
import { isTracked, LOST, mapParts } from "./variables.js";
import { findJump, hasEffects, keywordOf, type CLoop } from "./walk.js";

const DEEPEST_NEST = 9;

/** How the iterator counts. */
interface Counting {
  readonly iterator: Iterator;
  readonly direction: 1 | -1;
  /** The number of the trip, from 0. */
  readonly trip: Expression;
  /** The iterator's first value, where that is one affine function. */
  readonly first: Affine | undefined;
  /** The variable whose value is the iterator. */
  readonly counter?: CSymbol;
}

/** A loop up to the start of its body. */
interface Entry {
  readonly body: Frame;
  readonly course: Course;
  /** The variables before the condition is tested. */
  readonly atHead: ReadonlyMap<CSymbol, Value>;
}

/** The caller takes care of the variables that are `apart`. `assigned` are the other tracked ones that the trips change. */
export function startLoop(
  draft: Draft,
  frame: Frame,
  loop: CLoop,
  apart?: ReadonlySet<CSymbol>,
): Entry & { readonly inductions: readonly Induction[]; readonly assigned: readonly CSymbol[] } {
  const span = keywordOf(loop);
  const jump = findJump(loop.body, "break");
  if (jump) giveUpOnLoop(draft, frame, loop, { code: "jump", message: "break leaves the loop early", span: jump.span });
  if (!loop.condition)
    giveUpOnLoop(draft, frame, loop, { code: "non-affine-bound", message: "the loop has no condition", span });
  if (frame.iterators.length >= DEEPEST_NEST)
    reject("region-too-large", `the nest is more than ${DEEPEST_NEST} loops deep`, span);
  if (loop.kind === "for" && loop.initial) run(draft, frame, [loop.initial]);
  checkLoopCondition(draft, frame, loop.condition);

  const assigned = [...usageOfTrips(loop).assigned].filter(
    (symbol) => isTracked(draft, frame, symbol) && !apart?.has(symbol),
  );
  const inductions = inductionsOf(draft, frame, loop, assigned);
  let cause = "";
  const entry = draft.tentatively(
    () => enter(draft, frame, loop, inductions, assigned),
    (found) => (cause = found),
  );
  if (!entry) giveUpOnLoop(draft, frame, loop, boundRemark(draft, loop, cause));
  return { ...entry, inductions, assigned };
}

export function expectNextTrip(value: Value, { iterator, direction }: Course): Value {
  return mapParts(value, (part) => substituteCounter(part, iterator, plus(iterator, direction)));
}

export function runAffineLoop(draft: Draft, frame: Frame, loop: CLoop): void {
  const span = keywordOf(loop);
  const { body, course, atHead, inductions, assigned } = startLoop(draft, frame, loop);
  if (isEmpty(body.domain)) {
    for (const { symbol, start } of inductions) frame.variables.set(symbol, start);
    return perform(draft, frame, loop.condition!);
  }
  const count = draft.statements.size;
  finishTrip(draft, body, loop, true);
  for (const { symbol } of inductions) confirm(draft, body, symbol, expectNextTrip(atHead.get(symbol)!, course), span);
  closeLoop(frame, course.iterator, course.direction, body.trees);
  noteLoop(draft, frame, course, count);

  const isNeeded = assigned.some((symbol) => draft.around.isLive(symbol, loop));
  if (!isNeeded) return assigned.forEach((symbol) => frame.variables.set(symbol, LOST));
  leaveLoop(
    draft,
    frame,
    course,
    inductions,
    new Map(assigned.map((symbol) => [symbol, body.variables.get(symbol)!])),
    span,
  );
  if (hasEffects(loop.condition!)) perform(draft, frame, loop.condition!);
}

function boundRemark(draft: Draft, loop: CLoop, cause: string): Remark {
  const { span } = loop.condition!;
  const [variable] = [...usageOfExpression(loop.condition).exposed].filter((symbol) =>
    draft.decisions.dataVariables.has(symbol),
  );
  const notes = variable && [
    `${variable.name} is computed from data, or does not change by a fixed step in each iteration`,
  ];
  const message = `the loop's condition ${quote(draft.around.unit, span)} ${cause}`;
  return { code: "non-affine-bound", message, span, ...(notes && { notes }) };
}

export function finishTrip(draft: Draft, frame: Frame, loop: CLoop, withBody: boolean): void {
  if (withBody) run(draft, frame, [loop.body]);
  if (loop.kind === "for" && loop.step) perform(draft, frame, loop.step);
}

/** A `do` loop is a `while` loop that is known to be entered, once the effects of its condition are taken back. */
function inductionsOf(draft: Draft, frame: Frame, loop: CLoop, assigned: readonly CSymbol[]): Induction[] {
  const span = keywordOf(loop);
  const carried = assigned.filter((symbol) => usageOfTrips(loop).exposed.has(symbol));
  const step = usageOfExpression(loop.kind === "for" ? loop.step : undefined);
  const needsBody = [...carried, ...step.exposed].some((symbol) => usageOf(loop.body).assigned.has(symbol));
  const test = (trial: Frame): void =>
    hasEffects(loop.condition!) ? perform(draft, trial, loop.condition!) : undefined;
  const trip = (trial: Frame): void => {
    test(trial);
    // An inner loop must not take itself for the outermost one.
    finishTrip(draft, { ...trial, iterators: [...trial.iterators, { name: "#dry-run", span }] }, loop, needsBody);
  };
  const inductions = findInductions(draft, frame, { carried, assigned }, trip, span);
  if (loop.kind !== "do") return inductions;
  const tested = findInductions(draft, frame, { carried, assigned }, test, span);
  return inductions.map((induction, position) => ({
    ...induction,
    start: valueAfter(draft, tested[position]!, index(-1)),
  }));
}

/** An unsigned counter that runs down may start at -1, and so make no trip. */
function startOf(draft: Draft, frame: Frame, counter: Induction, start: Expression): Form {
  const given = positionOf(counter.start)!;
  if (given.type.signed || !(constantStepOf(counter)! < 0)) return formOf(draft, start, frame);
  const residue = draft.tentatively(() => formOf(draft, start, frame)) ?? residueOf(draft, given, frame);
  return residue.length === 1 ? residue : formOf(draft, start, frame);
}

function countingOf(draft: Draft, frame: Frame, loop: CLoop, inductions: readonly Induction[]): Counting {
  const span = keywordOf(loop);
  const tested = inductions.filter(({ symbol }) => usageOfExpression(loop.condition).exposed.has(symbol));
  const counter = tested.find(({ start }) => start.kind === "number");
  const step = counter && constantStepOf(counter);
  const start = counter && toIndex(draft, positionOf(counter.start)!);
  const form = start && startOf(draft, frame, counter, start);
  const first = form?.length === 1 ? draft.tentatively(() => affineOf(draft, form[0]!.value)) : undefined;
  const isUnit = step === 1 || (step === -1 && usageOf(loop.body).exposed.has(counter!.symbol));
  if (counter && start && isUnit && (first || form!.length > 1)) {
    const name = newIteratorName(draft, frame, counter.symbol.name);
    const direction = step === 1 ? 1 : -1;
    const iterator = { name, source: { name: counter.symbol.name, value: affine(name) }, span };
    const trip = scaleBy(index(direction), offsetBy(index(name), first ? index(first) : start, -1));
    return { iterator, direction, trip, first, counter: counter.symbol };
  }
  const label = (counter ?? tested[0])?.symbol.name;
  const name = newIteratorName(draft, frame, `${label ?? ""} trip`);
  const source =
    first && step !== undefined ? { name: counter!.symbol.name, value: plus(first, times(name, step)) } : undefined;
  return {
    iterator: { name, span, ...(source ? { source } : { label: label ?? loop.kind }) },
    direction: 1,
    trip: index(name),
    first: affine(0),
  };
}

function enter(
  draft: Draft,
  frame: Frame,
  loop: CLoop,
  inductions: readonly Induction[],
  assigned: readonly CSymbol[],
): Entry {
  const { iterator, direction, trip, first, counter } = countingOf(draft, frame, loop, inductions);
  const { name } = iterator;
  const variables = new Map(frame.variables);
  for (const symbol of assigned) variables.set(symbol, LOST);
  for (const induction of inductions) {
    const { symbol, start, step } = induction;
    // The condition is evaluated before any step, so it must not need one that is unsafe to compute.
    if (usageOfExpression(loop.condition).exposed.has(symbol)) formOf(draft, step, { ...frame, certain: false });
    variables.set(symbol, symbol === counter ? movedTo(start, index(name)) : valueAfter(draft, induction, trip));
  }
  const atHead = new Map(variables);
  const started = conditionOf(draft, binary(">=", trip, index(0)), frame);
  const atFirst = subtract(started, shifted(started, name, direction));
  const demands: Demand[] = [];
  const inner: Frame = { ...frame, iterators: [...frame.iterators, iterator], variables, trees: [] };
  const head: Frame = {
    ...inner,
    domain: intersect(frame.domain, started),
    head: { iterator: name, direction, first: atFirst },
    demands,
  };
  const condition = evaluateCondition(draft, head, loop.condition!);
  if (inner.trees.length > 0) throw new NotAffine("writes to memory");
  const isIrregular = [...usageOfExpression(loop.condition).exposed].some((symbol) =>
    draft.decisions.dataVariables.has(symbol),
  );
  if (!isStatic(draft, condition))
    throw new NotAffine(isIrregular ? "tests a variable that is no counter" : "depends on data");
  const holds = conditionOf(draft, condition, head);
  const trips = tripsOf(frame, started, holds, name, direction);
  const domain = intersect(frame.domain, trips);

  const tests = intersect(frame.domain, unite(atFirst, shifted(trips, name, direction)));
  for (const wanted of demands)
    demand(
      draft,
      { ...frame, domain: intersect(wanted.domain, tests) },
      wanted.value,
      wanted.description,
      wanted.tolerance,
    );
  if (loop.kind === "do") {
    const [piece, other] = piecesOf(holds);
    if (!piece || other || piece.some(({ kind }) => kind === "zero"))
      throw new NotAffine("is too involved for a do loop");
    const atStart = { ...frame, domain: intersect(frame.domain, atFirst) };
    for (const { expression } of piece)
      demand(draft, atStart, polynomial(expression), "a do loop's condition holds at its start");
  }
  return {
    body: { ...inner, domain, storage: new Map(frame.storage) },
    course: { iterator: name, direction, first, trip, trips },
    atHead,
  };
}

/** The set, one trip later. */
export function shifted(set: IntegerSet, name: string, direction: 1 | -1): IntegerSet {
  return substituteSet(set, (variable) => (variable === name ? plus(name, -direction) : undefined));
}

/** The iterator values from the start up to, and without, the first at which `holds` fails. */
function tripsOf(frame: Frame, started: IntegerSet, holds: IntegerSet, name: string, direction: 1 | -1): IntegerSet {
  const onlyStops = piecesOf(holds).every((piece) =>
    piece.every(({ kind, expression }) => {
      const slope = coefficientOf(expression, name) * direction;
      return !mentionsInFloor(expression, [name]) && (slope === 0 || (slope < 0 && kind === "nonnegative"));
    }),
  );
  let trips = intersect(started, holds);
  if (!onlyStops) {
    const stop = "#stop";
    const stops = substituteSet(subtract(started, holds), (variable) => (variable === name ? stop : undefined));
    const passed = constrain(stops, [atLeast(times(name, direction), times(stop, direction))]);
    trips = subtract(started, projectOut(passed, [stop]));
  }
  trips = tidy(trips, frame.domain);
  const isBounded = piecesOf(trips).every((piece) => {
    if (isEmpty(constrain(frame.domain, piece))) return true;
    return simpleHull(setOf(piece)).some(({ kind, expression }) => {
      const slope = coefficientOf(expression, name) * direction;
      return slope < 0 || (slope > 0 && kind === "zero");
    });
  });
  if (!isBounded) throw new NotAffine("sets no bound on a counter");
  return trips;
}

/**
 * Time loops whose buffers trade places: `step(u, v); t = u; u = v; v = t;`. Where the pointers are back in their
 * places after two or three trips, that many trips are unrolled into one iteration. Each copy of the body then names
 * fixed arrays, and runs only where its trip is in the loop's range.
 */
import type { Iterator } from "../../../ir/scop.js";
import { affine, equal, floorDiv, minus, plus, substitute, times, type Affine } from "../../../polyhedral/affine.js";
import {
  coalesce,
  constrain,
  intersect,
  isEmpty,
  projectOut,
  substituteSet,
  subtract,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import type { CStatement, CSymbol } from "../syntax/ast.js";
import { isDirected } from "./directives.js";
import type { Draft } from "./draft.js";
import { perform } from "./evaluate.js";
import { substituteCounter } from "./expressions.js";
import type { Frame, Value } from "./frame.js";
import { confirm } from "./induction.js";
import { leaveLoop } from "./last-values.js";
import { expectNextTrip, finishTrip, shifted, startLoop } from "./loops.js";
import { reject } from "./rejection.js";
import { closeLoop } from "./rows.js";
import { usageOfExpression, usageOfTrips } from "./usage.js";
import { currentValueOf, demote, LOST, mapParts } from "./variables.js";
import { hasEffects, isLoop, keywordOf, loopDepthOf, statementsWithin, type CLoop } from "./walk.js";

/** The loops inside a larger body are surer to be optimized one by one. */
const MOST_STATEMENTS = 24;

function substituted(values: ReadonlyMap<CSymbol, Value>, name: string, by: Affine): Map<CSymbol, Value> {
  return new Map(
    [...values].map(([symbol, value]) => [symbol, mapParts(value, (part) => substituteCounter(part, name, by))]),
  );
}

/** Whether the statement is a nest that sets pointers, and that no pragma directs. */
export function mayRotate(statement: CStatement): boolean {
  if (!isLoop(statement) || loopDepthOf(statement) < 2) return false;
  return pointersOf(statement).length > 0 && !statementsWithin(statement).some(isDirected);
}

function pointersOf(loop: CLoop): CSymbol[] {
  const declared = statementsWithin(loop.body).flatMap((inner) =>
    inner.kind === "declaration" ? inner.declarators.map(({ symbol }) => symbol) : [],
  );
  return [...usageOfTrips(loop).assigned, ...declared].filter(({ type }) => type.kind === "pointer");
}

/** Runs a loop that is a whole region. Gives the states after it, for disjoint sets of the parameters' values. */
export function runRotatingLoop(draft: Draft, frame: Frame, loop: CLoop, period: number): Frame[] {
  const span = keywordOf(loop);
  const pointers = pointersOf(loop);
  const carried = pointers.filter((symbol) => usageOfTrips(loop).exposed.has(symbol));
  const { exposed, assigned: set } = usageOfExpression(loop.condition);
  const tested = pointers.find((symbol) => exposed.has(symbol) || set.has(symbol));
  if (tested) demote(draft, tested, span);
  const { body, course, atHead, inductions, assigned } = startLoop(draft, frame, loop, new Set(pointers));
  const { iterator: name, direction, first, trips } = course;
  if (!first || isEmpty(body.domain)) demote(draft, pointers[0]!, span);
  const starts = new Map(carried.map((symbol) => [symbol, currentValueOf(draft, frame, symbol, span)]));
  const trip = times(minus(name, first), direction);
  const lastTrips = subtract(trips, shifted(trips, name, direction > 0 ? -1 : 1));
  const whereAny = (set: IntegerSet): IntegerSet => coalesce(projectOut(set, [name]));
  const [written] = body.iterators as [Iterator];

  const ends: Frame[] = [];
  let held: ReadonlyMap<CSymbol, Value> = starts;
  let inner = body;
  for (let phase = 0; phase < period; phase++) {
    const old = plus(first, times(plus(times(name, period), phase), direction));
    const unrolled = (variable: string): Affine | undefined => (variable === name ? old : undefined);
    const source = written.source && { ...written.source, value: substitute(written.source.value, unrolled) };
    inner = {
      ...body,
      domain: substituteSet(body.domain, unrolled),
      iterators: [{ ...written, ...(source && { source }) }],
      variables: new Map([
        ...substituted(body.variables, name, old),
        ...pointers.map((symbol) => [symbol, LOST] as const),
        ...held,
      ]),
      storage: new Map(body.storage),
    };
    finishTrip(draft, inner, loop, true);
    for (const { symbol } of inductions) {
      const next = mapParts(expectNextTrip(atHead.get(symbol)!, course), (part) => substituteCounter(part, name, old));
      confirm(draft, inner, symbol, next, span);
    }
    const { variables } = inner;
    held = new Map(carried.map((symbol) => [symbol, variables.get(symbol)!]));

    const round = floorDiv(trip, period);
    const domain = whereAny(constrain(lastTrips, [equal(minus(trip, times(round, period)), affine(phase))]));
    const end: Frame = { ...frame, domain: intersect(frame.domain, domain), variables: new Map(frame.variables) };
    for (const symbol of pointers) end.variables.set(symbol, LOST);
    const atEnd = new Map([...assigned, ...pointers].map((symbol) => [symbol, variables.get(symbol) ?? LOST]));
    if (isEmpty(end.domain)) continue;
    leaveLoop(draft, end, course, inductions, substituted(atEnd, name, round), span);
    ends.push(end);
  }
  for (const [symbol, start] of starts) confirm(draft, inner, symbol, start, span);
  if (draft.statements.size > MOST_STATEMENTS) {
    const message = `the loop swaps pointers, and ${period} copies of its body have more than ${MOST_STATEMENTS} statements`;
    reject("region-too-large", message, span);
  }
  closeLoop(frame, name, 1, body.trees);

  const skipped: Frame = { ...frame, domain: subtract(frame.domain, whereAny(trips)) };
  for (const { symbol, start } of inductions) skipped.variables.set(symbol, start);
  const all = [...ends, skipped];
  if (hasEffects(loop.condition!)) for (const end of all) perform(draft, end, loop.condition!);
  return all;
}

/** An inner loop whose trip count depends on data becomes a `while` action inside one statement. */
import type { Action } from "../../../ir/action.js";
import type { Expression } from "../../../ir/expression.js";
import type { Remark } from "../../../ir/remark.js";
import { INT } from "../../../ir/types.js";
import type { CStatement, CSymbol } from "../syntax/ast.js";
import { Retry, type Draft } from "./draft.js";
import { assign, evaluateCondition, perform } from "./evaluate.js";
import { run } from "./execute.js";
import { literal, not } from "./expressions.js";
import { emit, newLocal, type Frame } from "./frame.js";
import { Rejection } from "./rejection.js";
import { usageOf, usageOfTrips } from "./usage.js";
import { demote, isTracked, LOST } from "./variables.js";
import { findJump, hasEffects, loopDepthOf, type CLoop } from "./walk.js";

/** Starts again with the loop as an action. An outermost loop, or one around a nest, is better searched than swallowed. */
export function giveUpOnLoop(draft: Draft, frame: Frame, loop: CLoop, cause: Remark): never {
  if (frame.iterators.length === 0 || loopDepthOf(loop) > (loop.kind === "for" ? 2 : 1)) throw new Rejection(cause);
  draft.decisions.dataLoops.set(loop, cause);
  throw new Retry();
}

/** Scalars from outside whose values neither enter nor leave the loop: the `j` that every loop of a function uses. */
function scratchVariablesOf(draft: Draft, frame: Frame, loop: CStatement): CSymbol[] {
  const { assigned, exposed } = usageOf(loop);
  return [...assigned].filter(
    (symbol) =>
      (!draft.declared.has(symbol) || frame.variables.has(symbol) || frame.storage.has(symbol)) &&
      !exposed.has(symbol) &&
      !draft.around.isLive(symbol, loop),
  );
}

export function runDataLoop(draft: Draft, outer: Frame, loop: CLoop): void {
  const actions: Action[] = [];
  const frame: Frame = { ...outer, actions, storage: new Map(outer.storage), running: undefined };
  for (const symbol of scratchVariablesOf(draft, outer, loop)) {
    if (symbol.type.kind === "arithmetic")
      frame.storage.set(symbol, newLocal(draft, frame, symbol.name, symbol.type.scalar));
  }
  if (loop.kind === "for" && loop.initial) run(draft, frame, [loop.initial]);
  const { assigned, exposed } = usageOfTrips(loop);
  const forget = (): void => {
    for (const symbol of assigned) if (isTracked(draft, frame, symbol)) frame.variables.set(symbol, LOST);
  };
  for (const symbol of assigned)
    if (exposed.has(symbol) && isTracked(draft, frame, symbol)) demote(draft, symbol, loop.span);
  forget();

  const test = (at: Frame): Expression =>
    loop.condition ? evaluateCondition(draft, at, loop.condition) : literal(draft, 1);
  const breaks = findJump(loop.body, "break") !== undefined;
  const needsFlag = breaks || loop.kind === "do" || (loop.condition !== undefined && hasEffects(loop.condition));
  const first = loop.kind === "do" ? literal(draft, 1) : test(frame);
  const running = needsFlag ? newLocal(draft, frame, "running", INT, not(not(first))) : undefined;
  forget();

  const body: Action[] = [];
  const inner: Frame = { ...frame, actions: body, certain: false, running };
  run(draft, inner, [loop.body]);
  const tail: Frame = breaks ? { ...inner, actions: [] } : inner;
  if (loop.kind === "for" && loop.step) perform(draft, tail, loop.step);
  if (running) assign(draft, tail, running, not(not(test(tail))), loop.span);
  if (running && breaks) body.push({ kind: "if", condition: running, whenTrue: tail.actions!, whenFalse: [] });
  actions.push({ kind: "while", condition: running ?? first, body });
  forget();
  emit(draft, outer, actions, loop.span);
}

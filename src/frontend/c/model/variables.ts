/**
 * Variables. An integer or pointer that the region assigns is tracked: it has no memory, and each use is replaced by
 * its value as a function of the counters. One that turns out to hold data is demoted to a scalar in memory.
 */
import { nodesOf, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import type { CSymbol, CType } from "../syntax/ast.js";
import { meaningfulAttributeOf } from "../syntax/meaning.js";
import { allocationOf } from "./allocations.js";
import { decide, type Draft } from "./draft.js";
import { choose, fold, isUnknown, UNKNOWN } from "./expressions.js";
import { number, spill, type Frame, type Value } from "./frame.js";
import { isStatic } from "./parameters.js";
import { addressType, FIRST, indicesOf, keyOf, withIndices, type Root } from "./places.js";
import { quote, reject } from "./rejection.js";
import { isShared } from "./usage.js";

export const LOST: Value = number(UNKNOWN);

const MOST_NODES = 400;

export function isTracked(draft: Draft, frame: Frame, symbol: CSymbol): boolean {
  if (frame.storage.has(symbol) || draft.decisions.dataVariables.has(symbol)) return false;
  const { type } = symbol;
  const canTrack = type.kind === "pointer" || (type.kind === "arithmetic" && type.scalar.kind !== "float");
  return canTrack && (draft.assigned.has(symbol) || draft.declared.has(symbol));
}

/** Starts again with the variable in memory. */
export function demote(draft: Draft, symbol: CSymbol, span: Span): never {
  if (symbol.type.kind !== "pointer") decide(draft.decisions.dataVariables, symbol);
  reject("irregular-pointer", `the pointer ${symbol.name} does not move through one array by a fixed step`, span);
}

export function checkType(draft: Draft, type: CType, span: Span): void {
  const text = (): string => quote(draft.around.unit, span);
  if (type.volatile || type.atomic)
    reject("volatile-access", `${text()} is ${type.atomic ? "atomic" : "volatile"}`, span);
  if (type.kind === "unknown")
    reject("unsupported-type", `the type of ${text()} is not supported: ${type.cause}`, span);
}

export function checkVariable(draft: Draft, frame: Frame, symbol: CSymbol, span: Span): void {
  checkType(draft, symbol.type, span);
  const attribute = symbol.storage === "global" && meaningfulAttributeOf(draft.around.function, symbol.name);
  if (attribute) reject("unknown-meaning", `${symbol.name} has ${attribute.label}, which is not modelled`, span);
  if (symbol.threadLocal) reject("volatile-access", `${symbol.name} is thread-local`, span);
  const { file, start, end } = draft.span;
  const isInCallee = span.file !== file || span.start < start || span.end > end;
  if (isInCallee && symbol.storage === "global" && draft.around.team?.listsAllVariables)
    reject("user-directive", `${symbol.name} cannot be named under default(none)`, span);
  if (!frame.call || frame.variables.has(symbol)) return;
  const { function: caller, provenance } = draft.around;
  const isLater = symbol.span.file === caller.span.file && symbol.span.start > caller.span.start;
  if (symbol.storage !== "global" || isLater || provenance.declares(symbol.name)) {
    reject(
      "call-with-effects",
      `${frame.call.name} uses ${symbol.name}, which cannot be named at its call`,
      frame.call.span,
    );
  }
}

export function rootOf(symbol: CSymbol): Root {
  return { kind: "object", text: symbol.name, symbol };
}

/** The value of a scalar variable when the region starts. If a store could change it, the guard checks that none does. */
function initialValueOf(draft: Draft, symbol: CSymbol, span: Span): Value {
  const { type, name } = symbol;
  if (draft.declared.has(symbol) || (type.kind !== "arithmetic" && type.kind !== "pointer")) return LOST;
  watchIfShared(draft, symbol, span);
  const likely =
    type.kind === "arithmetic" && type.scalar.kind === "integer"
      ? draft.around.provenance.likelyValueOf(symbol)
      : undefined;
  if (likely !== undefined) {
    draft.numbers.set(name, likely);
    draft.guessed.add(name);
  }
  if (type.kind === "arithmetic") return number({ kind: "captured", type: type.scalar, text: name });
  return {
    kind: "pointer",
    place: { root: { kind: "pointer", text: name, symbol }, steps: [FIRST] },
    target: type.target,
  };
}

export function watchIfShared(draft: Draft, symbol: CSymbol, span: Span): void {
  if (!isShared(symbol) || symbol.type.const) return;
  const type = symbol.type.kind === "arithmetic" ? symbol.type.scalar : addressType(draft);
  const watch = { place: symbol.name, root: rootOf(symbol), type, written: draft.assigned.has(symbol), span };
  draft.record(draft.watches, symbol.name, watch);
}

/** It may be unknown. */
export function currentValueOf(draft: Draft, frame: Frame, symbol: CSymbol, span: Span): Value {
  return frame.variables.get(symbol) ?? initialValueOf(draft, symbol, span);
}

/** The number itself, or the indices of the pointer. */
export function partsOf(value: Value): Expression[] {
  return value.kind === "pointer" ? indicesOf(value.place) : [value.kind === "number" ? value.value : UNKNOWN];
}

export function mapParts(value: Value, change: (part: Expression, position: number) => Expression): Value {
  if (value.kind === "none") return value;
  const parts = partsOf(value).map(change);
  return value.kind === "number" ? number(parts[0]!) : { ...value, place: withIndices(value.place, parts) };
}

export function knownValueOf(draft: Draft, frame: Frame, symbol: CSymbol, span: Span): Value {
  const value = currentValueOf(draft, frame, symbol, span);
  if (!partsOf(value).some(isUnknown)) return value;
  if (frame.call)
    reject("call-with-effects", `the value of ${symbol.name} in ${frame.call.name} is not known`, frame.call.span);
  return demote(draft, symbol, span);
}

/** The value will stand in other places, where C would not convert it by itself. */
export function explicit(value: Expression): Expression {
  return value.kind === "convert" ? { ...value, implicit: false } : value;
}

export function bind(draft: Draft, frame: Frame, symbol: CSymbol, given: Value, span: Span): Value {
  const isLarge = partsOf(given).some((part) => nodesOf(part).length > MOST_NODES);
  if (frame.call && isLarge)
    reject(
      "call-with-effects",
      `${frame.call.name} cannot be inlined: one of its values takes more than ${MOST_NODES} operations and operands`,
      frame.call.span,
    );
  const value = mapParts(given, (part) => {
    if (frame.call) return explicit(part);
    if (!isLarge && isStatic(draft, part)) return explicit(fold(draft, part));
    return given.kind === "pointer"
      ? spill(draft, frame, `${symbol.name}_offset`, part, span)
      : demote(draft, symbol, span);
  });
  const allocation = allocationOf(value);
  // The symbols of expanded calls count downwards.
  if (allocation && symbol.id >= 0) allocation.name ??= symbol.name;
  frame.variables.set(symbol, value);
  return value;
}

/** `condition ? a : b`, which is unknown where two pointers have nothing in common. */
export function chooseValue(condition: Expression, a: Value, b: Value): Value {
  if (a === b) return a;
  if (a.kind === "pointer" && b.kind === "pointer" && keyOf(a.place) !== keyOf(b.place)) return LOST;
  const shape = b.kind === "pointer" || a.kind === "none" ? b : a;
  const partAt = (value: Value, position: number): Expression =>
    value.kind === shape.kind ? partsOf(value)[position]! : UNKNOWN;
  return mapParts(shape, (_, position) => choose(condition, partAt(a, position), partAt(b, position)));
}

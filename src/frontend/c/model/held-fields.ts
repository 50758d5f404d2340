/**
 * Structs of the region that describe an array, such as `{ int w, h; float *data; }`. Their pointers and integers are
 * tracked like variables and have no memory, so each stage that gets a copy is seen to use the same array and sizes.
 */
import type { Span } from "../../../ir/source.js";
import { isSubset } from "../../../polyhedral/set.js";
import { leavesOf } from "../syntax/aggregates.js";
import type { CExpression, CType } from "../syntax/ast.js";
import { allocationOf } from "./allocations.js";
import { assumeEqual } from "./derived-sizes.js";
import { decide, type Draft } from "./draft.js";
import { assign, evaluate, placeOf, readPlace } from "./evaluate.js";
import { fold } from "./expressions.js";
import { number, type Frame, type Value } from "./frame.js";
import { isFixed, isStatic } from "./parameters.js";
import { elementAt, indicesOf, isZero, keyOf, textOfPlace, type Held, type Place } from "./places.js";
import { irregular } from "./pointers.js";
import { quote, reject } from "./rejection.js";
import { explicit, mapParts, partsOf } from "./variables.js";
import { expressionsWithin, hasEffects } from "./walk.js";

export function holdsPointer(type: CType): boolean {
  return type.kind === "record" && (leavesOf(type, true)?.some((leaf) => leaf.type.kind === "pointer") ?? false);
}

export function heldIn({ domain, iterators, predicate }: Frame, symbol?: Held["symbol"]): Held {
  return { symbol, domain, depth: iterators.length, predicate, values: new Map() };
}

/** The struct, where a field of this type at this place is one of those that it holds. */
export function holderOf(draft: Draft, place: Place, type: CType, span: Span): Held | undefined {
  const held = place.root.kind === "temporary" ? place.root.held : undefined;
  if (!held || (type.kind === "arithmetic" && type.scalar.kind === "float")) return undefined;
  return indicesOf(place).every(isZero) ? held : giveUp(draft, held, span);
}

/** Starts again with the struct in memory, where that can be. */
function giveUp(draft: Draft, { symbol }: Held, span: Span): never {
  if (symbol) decide(draft.decisions.dataVariables, symbol);
  irregular(draft, span, "is a field whose value is not known");
}

export function readField(draft: Draft, held: Held, place: Place, span: Span): Value {
  return held.values.get(keyOf(place)) ?? giveUp(draft, held, span);
}

/** A field may change only where its struct is made, and outside the loops and branches that follow. */
export function bindField(draft: Draft, frame: Frame, held: Held, place: Place, given: Value, span: Span): Value {
  const isPlain = !frame.actions && frame.predicate === held.predicate && frame.iterators.length === held.depth;
  const isKnown = given.kind === "none" || partsOf(given).every((part) => isStatic(draft, part));
  if (!isPlain || !isKnown || !isSubset(held.domain, frame.domain)) giveUp(draft, held, span);
  const value = mapParts(given, (part) => explicit(fold(draft, part)));
  const allocation = allocationOf(value);
  if (allocation && held.symbol && held.symbol.id >= 0) allocation.name ??= held.symbol.name;
  held.values.set(keyOf(place), value);
  return value;
}

/** A loop's condition is tried out in the frame around the loop, where a store to a field would stay. */
export function checkLoopCondition(draft: Draft, frame: Frame, condition: CExpression): void {
  const store = expressionsWithin(condition).find(
    (node) => (node.kind === "assign" || node.kind === "update") && node.target.kind !== "variable",
  );
  const isHeld = [...frame.storage.values()].some((root) => root.kind === "temporary" && root.held);
  if (store && (isHeld || draft.allocations.length > 0)) irregular(draft, store.span, "may change a struct's sizes");
}

/** A part of a struct is copied number by number, through memory. */
export function checkInMemory(draft: Draft, place: Place, type: CType, span: Span): void {
  const held = holderOf(draft, place, type, span);
  if (held) giveUp(draft, held, span);
}

/** A copy of a struct that holds a pointer. All its values are read before the first is stored. */
export function copyFields(draft: Draft, frame: Frame, to: Place, source: CExpression, span: Span): void {
  const refuse = (): never =>
    reject(
      "unsupported-type",
      `${quote(draft.around.unit, source.span)} is copied as a whole, and holds a pointer`,
      span,
    );
  if (to.root.kind !== "temporary" || !to.root.held || hasEffects(source)) refuse();
  const from = source.kind === "aggregate" ? undefined : placeOf(draft, frame, source);
  const fields = leavesOf(source.type, true)!.map(({ path, type }, at) => {
    const inside = ({ root, steps }: Place): Place => ({
      root,
      steps: [...steps, ...path.map((field) => ({ field: String(field) }))],
    });
    const valueAt = (place: Place): Value | undefined => {
      const held = holderOf(draft, place, type, span);
      return held ? held.values.get(keyOf(place)) : readPlace(draft, frame, place, type, span);
    };
    const value = source.kind === "aggregate" ? evaluate(draft, frame, source.values[at]!) : valueAt(inside(from!));
    return { place: inside(to), type, value };
  });
  const mayChange = (value?: Value): boolean => value?.kind === "number" && !isStatic(draft, value.value);
  const isFirst = to.root.kind === "temporary" && to.root.held!.values.size === 0;
  if (!isFirst && fields.some(({ value }) => mayChange(value))) refuse();
  draft.copied.add(source);
  for (const { place, type, value } of fields) {
    const held = holderOf(draft, place, type, span);
    if (held && value) bindField(draft, frame, held, place, value, span);
    else if (held) held.values.delete(keyOf(place));
    else if (value?.kind === "number" && type.kind === "arithmetic")
      assign(draft, frame, elementAt(draft, place, type.scalar, span), value.value, span);
  }
}

/**
 * Stages take the sizes of whichever of their images comes to hand, as in `out.data[y * in.w + x]`. This takes a field of
 * such a struct from outside to be what it is in the first of them, and the guard checks that.
 */
export function asInFirstStruct(draft: Draft, frame: Frame, place: Place, value: Value, node: CExpression): Value {
  if (node.kind !== "member" || !holdsPointer(node.base.type) || place.root.kind === "temporary") return value;
  if (value.kind !== "number" || value.value.type.kind !== "integer" || !isFixed(draft, value.value)) return value;
  const first = draft.firstFields.get(node.field) ?? { place, value: value.value };
  draft.firstFields.set(node.field, first);
  const description = `${textOfPlace(place)} equals ${textOfPlace(first.place)}`;
  return assumeEqual(draft, frame, [first.value, value.value], description) ? number(first.value) : value;
}

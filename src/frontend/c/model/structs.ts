/** Copies of whole structs of numbers and of braced lists, number by number, and the members of unions. */
import { index, nodesOf, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { leavesOf, type Leaf } from "../syntax/aggregates.js";
import type { CExpression } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import { assign, evaluateNumber, markWritten, placeOf } from "./evaluate.js";
import { initialize, spill, type Frame } from "./frame.js";
import { checkInMemory, copyFields, holdsPointer } from "./held-fields.js";
import { isStatic } from "./parameters.js";
import { elementAt, indicesOf, keyOf, withIndices, type Place } from "./places.js";
import { quote, reject } from "./rejection.js";
import { hasEffects } from "./walk.js";

const MOST_FIELDS = 12;

/** No padding lies between numbers of one width. */
function isDense(leaves: readonly Leaf[]): boolean {
  return leaves.every(({ type: { scalar } }) => scalar.bits === leaves[0]!.type.scalar.bits && scalar.bits <= 64);
}

/** The store of one field must not move the next. */
function pinned(draft: Draft, frame: Frame, place: Place, span: Span): Place {
  const indices = indicesOf(place).map((at) => (isStatic(draft, at) ? at : spill(draft, frame, "at", at, span)));
  return withIndices(place, indices);
}

function cellAt(draft: Draft, { root, steps }: Place, { path, type }: Leaf, span: Span): ReturnType<typeof elementAt> {
  const more = path.map((key) => (typeof key === "string" ? { field: key } : { index: index(key) }));
  checkInMemory(draft, { root, steps }, type, span);
  return elementAt(draft, { root, steps: [...steps, ...more] }, type.scalar, span);
}

/** The values of a list as they are before the first store to `to`: `p = (Point){p.y, p.x}` swaps. */
function listed(draft: Draft, frame: Frame, values: readonly CExpression[], to: Place, span: Span): Expression[] {
  const effect = values.find(hasEffects);
  if (effect) {
    const message = `${quote(draft.around.unit, effect.span)} assigns inside a braced list`;
    reject("unsupported-syntax", message, effect.span, "move the assignment before the list");
  }
  const mayChange = (node: Expression): boolean =>
    node.kind === "element" && draft.memories.get(node.array)!.root.text === to.root.text;
  return values.map((node, position) => {
    const value = evaluateNumber(draft, frame, node);
    return position > 0 && nodesOf(value).some(mayChange) ? spill(draft, frame, "listed", value, span) : value;
  });
}

/**
 * C lets two structs of one type overlap only exactly, so the order of the fields does not matter. A store through
 * one root changes nothing that is read through another, or else the guard fails.
 */
export function copyStruct(
  draft: Draft,
  frame: Frame,
  target: { readonly place: () => Place; readonly span: Span; readonly isNew: boolean },
  source: CExpression,
  span: Span,
): void {
  const refuse = (why: string): never => {
    const message = `${quote(draft.around.unit, source.span)} is copied as a whole, and ${why}`;
    reject("unsupported-type", message, source.span, "copy the fields one by one");
  };
  if (holdsPointer(source.type)) return copyFields(draft, frame, target.place(), source, span);
  const given = source.kind === "aggregate" ? undefined : placeOf(draft, frame, source);
  const leaves = leavesOf(source.type);
  if (!leaves) return refuse("holds a pointer, a union, a long array or another member that is no plain number");
  if (given && leaves.length > MOST_FIELDS) refuse(`holds more than ${MOST_FIELDS} numbers`);
  const from = given && pinned(draft, frame, given, span);
  const to = pinned(draft, frame, target.place(), span);
  if (to.root.kind !== "temporary" && !isDense(leaves)) refuse("holds numbers of several sizes");
  draft.copied.add(source);
  const values =
    source.kind === "aggregate"
      ? listed(draft, frame, source.values, to, span)
      : leaves.map((leaf) => cellAt(draft, from!, leaf, source.span));
  leaves.forEach((leaf, position) => {
    const cell = cellAt(draft, to, leaf, target.span);
    markWritten(draft, cell);
    (target.isNew ? initialize : assign)(draft, frame, cell, values[position]!, span);
  });
}

/** The model keeps fields apart, which is right for a union as long as only one of its members is used. */
export function useUnionMember(draft: Draft, union: Place, member: string, span: Span): void {
  const first = draft.unionMembers.get(keyOf(union)) ?? member;
  draft.unionMembers.set(keyOf(union), first);
  if (first !== member) reject("unsupported-type", `${first} and ${member} are members of one union`, span);
}

/** Copies of whole structs of numbers, field by field. */
import type { Span } from "../../../ir/source.js";
import type { ScalarType } from "../../../ir/types.js";
import type { CExpression, CType } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import { assign, markWritten, placeOf } from "./evaluate.js";
import { initialize, spill, type Frame } from "./frame.js";
import { isStatic } from "./parameters.js";
import { elementAt, indicesOf, withIndices, type Place } from "./places.js";
import { quote, reject } from "./rejection.js";

const MOST_FIELDS = 8;

/** Undefined unless all are plain numbers of one width, so that no padding lies between them. */
function fieldsOf(type: CType): { name: string; type: ScalarType }[] | undefined {
  const all = type.kind === "record" && !type.record.union ? (type.record.fields ?? []) : [];
  const numbers = all.flatMap(({ name, type: inner, overlaps }) =>
    inner.kind === "arithmetic" && !overlaps && !inner.volatile && !inner.atomic ? [{ name, type: inner.scalar }] : [],
  );
  const isDense = numbers.every(({ type: { bits } }) => bits === numbers[0]!.type.bits && bits <= 64);
  return isDense && all.length > 0 && all.length <= MOST_FIELDS && numbers.length === all.length ? numbers : undefined;
}

/** The store of one field must not move the next. */
function pinned(draft: Draft, frame: Frame, place: Place, span: Span): Place {
  const indices = indicesOf(place).map((at) => (isStatic(draft, at) ? at : spill(draft, frame, "at", at, span)));
  return withIndices(place, indices);
}

/** C lets two structs of one type overlap only exactly, so the order of the fields does not matter. */
export function copyStruct(
  draft: Draft,
  frame: Frame,
  target: { readonly place: () => Place; readonly span: Span; readonly isNew: boolean },
  source: CExpression,
  span: Span,
): void {
  const given = placeOf(draft, frame, source);
  const fields = fieldsOf(source.type);
  if (!fields) {
    const message = `${quote(draft.around.unit, source.span)} is copied as a whole, and holds more than a few numbers of one size`;
    reject("unsupported-type", message, source.span, "copy the fields one by one");
  }
  const from = pinned(draft, frame, given, span);
  const to = pinned(draft, frame, target.place(), span);
  draft.copied.add(source);
  for (const { name, type } of fields) {
    const field = ({ root, steps }: Place): Place => ({ root, steps: [...steps, { field: name }] });
    const value = elementAt(draft, field(from), type, source.span);
    const cell = elementAt(draft, field(to), type, target.span);
    markWritten(draft, cell);
    (target.isNew ? initialize : assign)(draft, frame, cell, value, span);
  }
}

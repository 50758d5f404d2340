/** Pointer arithmetic, comparisons, casts and loads, on places. */
import { binary, convert, index, type BinaryOperator, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INDEX, INT } from "../../../ir/types.js";
import { intersect, isEmpty, isSubset } from "../../../polyhedral/set.js";
import type { CExpression, CType } from "../syntax/ast.js";
import { nameOfRecord } from "../syntax/meaning.js";
import { isSameType } from "../syntax/types.js";
import { allocationOf } from "./allocations.js";
import { conditionOf } from "./conditions.js";
import { decide, type Draft } from "./draft.js";
import { literal, not, offsetBy, toIndex } from "./expressions.js";
import type { Frame, Pointer, Value } from "./frame.js";
import { isFixed, isStatic, loadEarly } from "./parameters.js";
import { addressType, FIRST, indicesOf, isZero, keyOf, textOfPlace, type Place, type Root } from "./places.js";
import { quote, reject } from "./rejection.js";

export function irregular(draft: Draft, span: Span, what: string): never {
  reject("irregular-pointer", `${quote(draft.around.unit, span)} ${what}`, span);
}

/** One of two pointers into different arrays, where the condition has one outcome at all instances. */
export function staticChoice(
  draft: Draft,
  frame: Frame,
  condition: Expression,
  [whenTrue, whenFalse]: readonly [Value, Value],
  span: Span,
): Value {
  const settle = (): Value | undefined => {
    const holds = conditionOf(draft, condition, frame);
    if (isSubset(frame.domain, holds)) return whenTrue;
    return isEmpty(intersect(frame.domain, holds)) ? whenFalse : undefined;
  };
  const chosen = isStatic(draft, condition) ? draft.tentatively(settle) : undefined;
  return chosen ?? irregular(draft, span, "chooses between two arrays");
}

/** The last index of a pointer into an array. */
export function offsetOf({ place }: Pointer): Expression | undefined {
  const last = place.steps.at(-1);
  return last && "index" in last ? last.index : undefined;
}

export function withOffset(pointer: Pointer, offset: Expression): Pointer {
  const { root, steps } = pointer.place;
  return { ...pointer, place: { root, steps: [...steps.slice(0, -1), { ...steps.at(-1), index: offset }] } };
}

export function advance(draft: Draft, pointer: Pointer, by: Expression, sign: 1 | -1, node: CExpression): Pointer {
  const [offset, distance] = [offsetOf(pointer), toIndex(draft, by)];
  if (isZero(distance)) return pointer;
  if (node.type.kind === "pointer" && node.type.target.kind === "void")
    irregular(draft, node.span, "moves a void pointer");
  if (!offset) irregular(draft, node.span, "moves a pointer that does not point into an array");
  return withOffset(pointer, offsetBy(offset, distance, sign));
}

/** The text of a pointer that has not moved since the region started. */
export function startText(pointer: Pointer): string | undefined {
  const { root, steps } = pointer.place;
  return root.kind === "pointer" && steps.length === 1 && isZero(offsetOf(pointer)!) ? root.text : undefined;
}

/** New C text over roots is as safe to evaluate as they are. */
export function derive(draft: Draft, text: string, roots: readonly Root[]): string {
  const conditions = roots.flatMap((root) => draft.safety.get(root.text) ?? []);
  if (conditions.length > 0) draft.record(draft.safety, text, intersect(...conditions));
  return text;
}

export function isNonNull(draft: Draft, pointer: Pointer, span: Span): Expression {
  const allocation = allocationOf(pointer);
  if (allocation) {
    allocation.isTested = true;
    return literal(draft, 1);
  }
  const text = startText(pointer) ?? irregular(draft, span, "tests a pointer that changes in the nest");
  return { kind: "captured", type: INT, text: derive(draft, `(${text} != 0)`, [pointer.place.root]) };
}

/** `a - b` in elements. */
function distanceBetween(draft: Draft, a: Pointer, b: Pointer, span: Span): Expression {
  const [from, to] = [offsetOf(b), offsetOf(a)];
  const outerOf = ({ place }: Pointer): string => JSON.stringify([keyOf(place), indicesOf(place).slice(0, -1)]);
  if (from && to && outerOf(a) === outerOf(b)) return offsetBy(to, from, -1);
  const startsArray = ({ place: { root, steps }, target }: Pointer): boolean =>
    (root.kind === "pointer" || root.kind === "object") && steps.length === 1 && target.kind !== "void";
  if (!from || !to || !startsArray(a) || !startsArray(b) || !isSameType(a.target, b.target)) {
    irregular(draft, span, "compares pointers into different arrays");
  }
  const roots = [a.place.root, b.place.root];
  const text = derive(draft, `((long long)(${roots[0]!.text} - ${roots[1]!.text}))`, roots);
  return offsetBy(offsetBy({ kind: "captured", type: INDEX, text }, to), from, -1);
}

/** A comparison or difference of two pointers. */
export function relate(draft: Draft, operator: BinaryOperator, a: Value, b: Value, node: CExpression): Expression {
  const isEquality = operator === "==" || operator === "!=";
  const signed = (differ: Expression): Expression => (operator === "==" ? not(differ) : differ);
  if (isEquality && a.kind === "pointer" && b.kind === "none") return signed(isNonNull(draft, a, node.span));
  if (isEquality && a.kind === "none" && b.kind === "pointer") return signed(isNonNull(draft, b, node.span));
  if (a.kind !== "pointer" || b.kind !== "pointer" || node.type.kind !== "arithmetic") {
    irregular(draft, node.span, "computes with a null pointer");
  }
  const [first, second] = [startText(a), startText(b)];
  if (isEquality && first && second && first !== second) {
    const common = a.target.kind === "function" ? "(void (*)(void))" : "(const void *)";
    const text = derive(draft, `(${common}${first} != ${common}${second})`, [a.place.root, b.place.root]);
    return signed({ kind: "captured", type: INT, text });
  }
  const distance = distanceBetween(draft, a, b, node.span);
  return operator === "-" ? convert(distance, node.type.scalar) : binary(operator, distance, index(0));
}

/** Arrays of equal element types must have equal lengths for C to convert between them by itself. */
function isCompatible(a: CType, b: CType): boolean {
  return a.kind === "array" && b.kind === "array" ? isCompatible(a.element, b.element) : isSameType(a, b);
}

export function cast(
  draft: Draft,
  pointer: Pointer,
  target: CType,
  node: Extract<CExpression, { kind: "convert" }>,
): Pointer {
  const from = node.operand.type;
  const isChecked =
    node.implicit &&
    from.kind === "pointer" &&
    isCompatible(from.target, target) &&
    isCompatible(pointer.target, target);
  if (target.kind === "void" || isChecked || isSameType(pointer.target, target)) return pointer;
  const { root } = pointer.place;
  const text = startText(pointer);
  const isUntyped = target.kind === "record" && pointer.target.kind === "void";
  const name = isUntyped
    ? nameOfRecord(target.record, draft.around.function, draft.span)
    : target.kind === "arithmetic"
      ? target.scalar.name
      : undefined;
  if (root.kind !== "pointer" || !text || !name) irregular(draft, node.span, "casts a pointer to another type");
  const spelled = `((${target.const || pointer.target.const ? "const " : ""}${name} *)${text})`;
  return {
    kind: "pointer",
    place: { root: { ...root, text: derive(draft, spelled, [root]) }, steps: [FIRST] },
    target,
  };
}

/** The pointer that a place holds: a new root where the place is fixed, and a row where its last index is not. */
export function loadPointer(draft: Draft, frame: Frame, place: Place, target: CType, span: Span): Pointer {
  const indices = indicesOf(place);
  const last = place.steps.at(-1);
  const key = keyOf(place);
  const isOutside = place.root.kind === "object" || place.root.kind === "pointer";
  if (isOutside && !draft.decisions.rowTables.has(key) && indices.every((value) => isFixed(draft, value))) {
    let cause = "";
    const text = draft.tentatively(
      () => loadEarly(draft, place, addressType(draft), frame, span),
      (found) => (cause = found),
    );
    if (text === undefined) {
      const suggestion = "copy the pointer to a local variable before the loop";
      reject(
        "unsafe-load",
        `${quote(draft.around.unit, span)} cannot be loaded before the nest: the nest ${cause}`,
        span,
        suggestion,
      );
    }
    return { kind: "pointer", place: { root: { kind: "pointer", text }, steps: [FIRST] }, target };
  }
  const leadsToNumbers = (type: CType): boolean =>
    type.kind === "pointer" ? !type.volatile && leadsToNumbers(type.target) : type.kind === "arithmetic";
  if (place.root.kind === "rows")
    return { kind: "pointer", place: { root: place.root, steps: [...place.steps, FIRST] }, target };
  const table = isOutside ? textOfPlace({ root: place.root, steps: place.steps.slice(0, -1) }) : undefined;
  if (
    table === undefined ||
    !last ||
    !("index" in last) ||
    !leadsToNumbers(target) ||
    !indices.slice(0, -1).every(isZero)
  ) {
    const kinds: Partial<Record<CType["kind"], string>> = { pointer: "pointers", record: "structs", array: "arrays" };
    const what = kinds[target.kind];
    irregular(
      draft,
      span,
      what && last && "index" in last
        ? `picks a pointer to ${what} from a table, and only tables that lead to numbers are modelled`
        : "is a pointer that is loaded anew in each iteration, and not from an array of rows",
    );
  }
  if (!draft.decisions.rowTables.has(key)) decide(draft.decisions.rowTables, key);
  const root: Root = { kind: "rows", text: table, table: place.root };
  return { kind: "pointer", place: { root, steps: [{ index: last.index }, FIRST] }, target };
}

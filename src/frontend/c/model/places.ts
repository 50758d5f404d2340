/**
 * Memory as paths. A place is a root and steps from it: `m->data[k].x` has the root `m->data`, an index and a field.
 * A pointer is the place that it points to. Places with one root and the same fields belong to one `Memory`.
 */
import { index, type Element, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import type { ScalarType } from "../../../ir/types.js";
import { isConstant } from "../../../polyhedral/affine.js";
import type { IntegerSet } from "../../../polyhedral/set.js";
import type { CExpression, CSymbol, CType } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import type { Pointer, Value } from "./frame.js";

/** `text` is a C postfix expression that is valid before the region. */
export type Root =
  /** A variable that is declared outside the region. */
  | { readonly kind: "object"; readonly text: string; readonly symbol: CSymbol }
  /** What a pointer points into when the region starts. `symbol` is absent where it is loaded from memory. */
  | { readonly kind: "pointer"; readonly text: string; readonly symbol?: CSymbol }
  /** What the pointers in the array `text` point into. Each index but the last picks a pointer. */
  | { readonly kind: "rows"; readonly text: string; readonly table: Root }
  /** A variable of the region. Its text is only a name, and its lengths are `INDEX` values. */
  | {
      readonly kind: "temporary";
      readonly text: string;
      readonly lengths: readonly (Expression | undefined)[];
      readonly unset?: Unset;
      readonly allocation?: Allocation;
      readonly held?: Held;
    };

/** What a call of `malloc` or its like in the region gave, and what has become of it so far. */
export interface Allocation {
  readonly span: Span;
  /** Their product is its size in bytes. */
  readonly factors: () => Expression[];
  /** The first variable of the user's function that leads to it. */
  name?: string;
  /** Its start, once a cast has said what it holds. */
  typed?: Pointer;
  isTested?: boolean;
  isFreed?: boolean;
}

/** A struct whose pointers and integers have no memory: where it was made, and their values by the keys of their places. */
export interface Held {
  /** Absent for one on the heap. */
  readonly symbol?: CSymbol;
  readonly domain: IntegerSet;
  readonly depth: number;
  readonly predicate?: Expression;
  readonly values: Map<string, Value>;
}

/** A variable that a loop declares without a value, under this predicate. If it `isSmall`, it may be cleared. */
interface Unset {
  readonly symbol: CSymbol;
  readonly predicate?: Expression;
  readonly isSmall: boolean;
}

export type Step =
  /** `of` is the struct, where the source names the field. */
  | { readonly field: string; readonly of?: CType }
  /** `index` is an `INDEX` value. `length` is that of the array, and is absent where a pointer is indexed. */
  | { readonly index: Expression; readonly length?: CExpression };

export interface Place {
  readonly root: Root;
  readonly steps: readonly Step[];
}

/** Its steps are those of its first use; only their shape counts. */
export interface Memory extends Place {
  readonly name: string;
  readonly key: string;
  readonly type: ScalarType;
}

/** One cell that no statement's access shows: it is read before the region or, if `written`, set after it. */
export interface Watch {
  readonly place: string;
  readonly root: Root;
  readonly type: ScalarType;
  readonly written: boolean;
  readonly span: Span;
}

export function keyOf({ root, steps }: Place): string {
  return `${root.kind} ${root.text}${steps.map((step) => ("field" in step ? `.${step.field}` : "[]")).join("")}`;
}

export function indicesOf(place: Place): Expression[] {
  return place.steps.flatMap((step) => ("index" in step ? [step.index] : []));
}

export function withIndices<T extends Place>(place: T, indices: readonly Expression[]): T {
  let next = 0;
  return {
    ...place,
    steps: place.steps.map((step) => ("index" in step ? { ...step, index: indices[next++]! } : step)),
  };
}

export const FIRST: Step = { index: index(0) };

export function isZero(value: Expression): boolean {
  return value.kind === "index" && isConstant(value.value) && value.value.constant === 0;
}

/** An integer type that can stand for a pointer in the overlap checks. */
export function addressType(draft: Draft): ScalarType {
  const { pointerBits, longBits } = draft.around.unit.dataModel;
  const name = pointerBits === longBits ? "unsigned long" : "unsigned long long";
  return { kind: "integer", name, bits: pointerBits, signed: false };
}

function nameOf(root: Root): string {
  return (root.kind === "temporary" && root.allocation?.name) || root.text.replace(/#.*/, "");
}

export function elementAt(draft: Draft, place: Place, type: ScalarType, span: Span): Element {
  const key = keyOf(place);
  let memory = draft.memoriesByKey.get(key);
  if (!memory) {
    const fields = place.steps.flatMap((step) => ("field" in step ? [step.field] : []));
    const stem = place.root.kind === "temporary" ? nameOf(place.root) : place.root.text;
    memory = { root: place.root, steps: place.steps, key, type, name: draft.storageName([stem, ...fields].join(" ")) };
    draft.memoriesByKey.set(key, memory);
    draft.memories.set(memory.name, memory);
  }
  const access = String(draft.spans.push(span) - 1);
  return { kind: "element", type, array: memory.name, subscripts: indicesOf(place), access };
}

export function placeOfElement(draft: Draft, element: Element): Memory {
  return withIndices(draft.memories.get(element.array)!, element.subscripts);
}

export function spanOfElement(draft: Draft, element: Element): Span {
  return draft.spans[Number(element.access)] ?? draft.span;
}

/** The place as C, where its indices are plain expressions of variables that the region does not declare. */
export function textOfPlace({ root, steps }: Place): string | undefined {
  let text = root.text;
  for (const [position, step] of steps.entries()) {
    const [before, after] = [steps[position - 1], steps[position + 1]];
    if ("field" in step) {
      text += (before && "index" in before && isZero(before.index) ? "->" : ".") + step.field;
    } else if (!(after && "field" in after && isZero(step.index))) {
      const subscript = textOfIndex(step.index.kind === "convert" ? step.index.operand : step.index);
      if (subscript === undefined) return undefined;
      text += `[${subscript}]`;
    }
  }
  return text;
}

/** For messages: `m->data`, `p[].x`. */
export function labelOf({ root, steps }: Place): string {
  const shape = steps.map((step) => ("field" in step ? `.${step.field}` : "[]")).join("");
  return nameOf(root) + shape.replace(/(\[\])+$/, "");
}

function textOfIndex(value: Expression): string | undefined {
  switch (value.kind) {
    case "literal":
    case "captured":
      return value.text;
    case "index":
      return isConstant(value.value) && value.type.signed ? String(value.value.constant) : undefined;
    case "convert": {
      const operand = textOfIndex(value.operand);
      return operand && `(${value.type.name})${operand}`;
    }
    case "binary": {
      const [left, right] = [textOfIndex(value.left), textOfIndex(value.right)];
      return left && right && `(${left} ${value.operator} ${right})`;
    }
    default:
      return undefined;
  }
}

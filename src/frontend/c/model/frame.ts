/** The state of the symbolic execution at one point of a region, and the emission of statements there. */
import type { Action } from "../../../ir/action.js";
import type { Element, Expression, Local } from "../../../ir/expression.js";
import type { ScheduleTree } from "../../../ir/schedule-tree.js";
import type { Iterator } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import type { ScalarType } from "../../../ir/types.js";
import type { CSymbol, CType } from "../syntax/ast.js";
import type { Evaluation } from "./assumptions.js";
import type { Draft } from "./draft.js";
import { literal } from "./expressions.js";
import type { Fact } from "./facts.js";
import { elementAt, type Place, type Root } from "./places.js";
import { reject } from "./rejection.js";

export interface Pointer {
  readonly kind: "pointer";
  readonly place: Place;
  /** The type of the place, whatever casts the pointer went through. */
  readonly target: CType;
}

/** `none` is a null pointer, or the value of a `void` expression. */
export type Value = { readonly kind: "number"; readonly value: Expression } | Pointer | { readonly kind: "none" };

export interface Frame extends Evaluation {
  readonly iterators: readonly Iterator[];
  /** The integers and pointers that the region has assigned, as functions of counters and fixed values. */
  readonly variables: Map<CSymbol, Value>;
  /** Where the other variables that the region declares are kept. */
  readonly storage: Map<CSymbol, Root | Local>;
  /** Receives the statements and loops, in order. */
  readonly trees: ScheduleTree[];
  /** Inside one statement, under a condition or loop that depends on data: receives the actions instead. */
  readonly actions?: Action[];
  /** A condition on data that encloses affine loops. Every statement tests it. */
  readonly predicate?: Expression;
  /** The conditions that the predicate stands for. */
  readonly facts?: readonly Fact[];
  /** The flag that a `break` clears. */
  readonly running?: Local;
  /** Inside inlined functions: how many, the outermost call, and the structs passed by value, which are not copied. */
  readonly call?: {
    readonly depth: number;
    readonly name: string;
    readonly span: Span;
    readonly structs: ReadonlyMap<CSymbol, Place>;
  };
}

const MOST_STATEMENTS = 480;

export function number(value: Expression): Value {
  return { kind: "number", value };
}

export function emit(draft: Draft, frame: Frame, actions: readonly Action[], span: Span): void {
  if (frame.actions || actions.length === 0) {
    frame.actions?.push(...actions);
    return;
  }
  if (draft.statements.size >= MOST_STATEMENTS) {
    reject("region-too-large", `the region has more than ${MOST_STATEMENTS} statements`, span);
  }
  const { iterators, domain, predicate } = frame;
  const body: readonly Action[] = predicate
    ? [{ kind: "if", condition: predicate, whenTrue: actions, whenFalse: [] }]
    : actions;
  const id = `S${draft.statements.size}`;
  draft.record(draft.statements, id, { id, iterators, domain, body, facts: (predicate && frame.facts) ?? [], span });
  frame.trees.push({ kind: "leaf", statement: id });
}

/** Gives a temporary its first value. It is written even where the predicate fails, so that it can be privatized. */
export function initialize(draft: Draft, frame: Frame, target: Element, given: Expression, span: Span): void {
  const { predicate } = frame;
  const value: Expression =
    predicate && !frame.actions && given.kind !== "literal"
      ? {
          kind: "conditional",
          type: given.type,
          condition: predicate,
          whenTrue: given,
          whenFalse: literal(draft, 0, given.type),
        }
      : given;
  emit(draft, { ...frame, predicate: undefined }, [{ kind: "assign", target, value }], span);
}

export function newLocal(draft: Draft, frame: Frame, hint: string, type: ScalarType, value?: Expression): Local {
  const local: Local = { kind: "local", type, name: draft.storageName(hint) };
  frame.actions!.push({ kind: "declare", local, ...(value && { value }) });
  return local;
}

/** Keeps the value that an expression has now. */
export function spill(draft: Draft, frame: Frame, hint: string, value: Expression, span: Span): Expression {
  if (frame.actions) return newLocal(draft, frame, hint, value.type, value);
  const root: Root = { kind: "temporary", text: `${hint}#spill${draft.spans.length}`, lengths: [] };
  const target = elementAt(draft, { root, steps: [] }, value.type, span);
  initialize(draft, frame, target, value, span);
  return target;
}

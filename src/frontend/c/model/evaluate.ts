/** Symbolic evaluation of C expressions. Stores become statements; what is left is an expression without effects. */
import { convert, isTruthValued, nodesOf, type Element, type Expression, type Local } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INT, type ScalarType } from "../../../ir/types.js";
import type { CExpression, CSymbol, CType } from "../syntax/ast.js";
import { isInteger } from "../syntax/types.js";
import { allocationOf, typed } from "./allocations.js";
import { evaluateCall, truthOfCall } from "./calls.js";
import { storeComplex } from "./complex.js";
import { operationOn } from "./contraction.js";
import { decide, type Draft } from "./draft.js";
import { isUnknown, not } from "./expressions.js";
import { emit, initialize, number, spill, type Frame, type Pointer, type Value } from "./frame.js";
import { asInFirstStruct, bindField, holderOf, readField } from "./held-fields.js";
import { isFreeOfPredicate } from "./local-stores.js";
import { pointersWrap, withOverflow } from "./overflow.js";
import { elementAt, FIRST, type Place } from "./places.js";
import { advance, cast, irregular, isNonNull, loadPointer, relate, staticChoice } from "./pointers.js";
import { quote, reject, rejectOpaque } from "./rejection.js";
import { copyStruct, useUnionMember } from "./structs.js";
import { bind, checkType, checkVariable, chooseValue, isTracked, knownValueOf, partsOf, rootOf } from "./variables.js";
import { hasEffects } from "./walk.js";

type Node<Kind extends CExpression["kind"]> = Extract<CExpression, { kind: Kind }>;

const NONE: Value = { kind: "none" };

function unsupportedType(draft: Draft, node: CExpression): never {
  checkType(draft, node.type, node.span);
  const what = node.type.kind === "record" ? "a whole struct" : node.type.kind === "complex" ? "complex" : "no number";
  reject("unsupported-type", `${quote(draft.around.unit, node.span)} is ${what}`, node.span);
}

export function scalarTypeOf(draft: Draft, node: CExpression): ScalarType {
  return node.type.kind === "arithmetic" ? node.type.scalar : unsupportedType(draft, node);
}

export function evaluateNumber(draft: Draft, frame: Frame, node: CExpression): Expression {
  const value = evaluate(draft, frame, node);
  return value.kind === "number" ? value.value : irregular(draft, node.span, "is a pointer that is used as a number");
}

export function evaluatePointer(draft: Draft, frame: Frame, node: CExpression): Pointer {
  const value = evaluate(draft, frame, node);
  return value.kind === "pointer" ? value : irregular(draft, node.span, "points to no known array");
}

/** The `x` of `(long)!!x` or of `(long)(a < b)`, as hints on branches leave them. */
function testedBy(node: CExpression): CExpression | undefined {
  if (node.kind !== "convert" || !isInteger(node.type)) return undefined;
  const { operand } = node;
  if (operand.kind === "binary") return isTruthValued(operand.operator) ? operand : undefined;
  if (operand.kind !== "unary" || operand.operator !== "!") return undefined;
  return operand.operand.kind === "unary" && operand.operand.operator === "!" ? operand.operand.operand : operand;
}

/** A number that is zero exactly where the scalar is. */
export function evaluateCondition(draft: Draft, frame: Frame, node: CExpression): Expression {
  const truth = truthOfCall(draft, frame, node);
  if (truth) return truth;
  const tested = testedBy(node);
  if (tested) return evaluateCondition(draft, frame, tested);
  const value = evaluate(draft, frame, node);
  if (value.kind === "none") irregular(draft, node.span, "tests a null pointer");
  return value.kind === "number" ? value.value : isNonNull(draft, value, node.span);
}

/** Evaluates for the effects alone. */
export function perform(draft: Draft, frame: Frame, node: CExpression): void {
  if (node.kind === "comma") [node.left, node.right].forEach((part) => perform(draft, frame, part));
  else if (node.kind === "convert" && node.type.kind === "void") perform(draft, frame, node.operand);
  else if ((node.kind === "assign" || node.kind === "update") && node.type.kind === "complex" && !frame.call)
    storeComplex(draft, frame, node, node.type.scalar);
  else if (node.kind === "assign" && node.type.kind === "record" && !frame.call) {
    const target = { place: (): Place => placeOf(draft, frame, node.target), span: node.target.span, isNew: false };
    copyStruct(draft, frame, target, node.value, node.span);
  } else if (node.kind === "assign" || node.kind === "update") store(draft, frame, node, false);
  else evaluate(draft, frame, node);
}

export function evaluate(draft: Draft, frame: Frame, node: CExpression): Value {
  switch (node.kind) {
    case "integer":
      draft.numbers.set(node.text, node.value);
      return number({ kind: "literal", type: scalarTypeOf(draft, node), text: node.text });
    case "float":
      return number({ kind: "literal", type: scalarTypeOf(draft, node), text: node.text });
    case "constant":
      if ((draft.numbers.get(node.name) ?? node.value) !== node.value) {
        reject("unknown-configuration", `${node.name} has two values in the nest`, node.span);
      }
      draft.numbers.set(node.name, node.value);
      return number({ kind: "captured", type: scalarTypeOf(draft, node), text: node.name });
    case "variable":
    case "subscript":
    case "member":
    case "dereference":
      return read(draft, frame, targetOf(draft, frame, node), node);
    case "address":
    case "decay":
      return addressOf(draft, frame, node);
    case "convert":
      return conversion(draft, frame, node);
    case "unary":
      if (node.operator === "!") return number(not(evaluateCondition(draft, frame, node.operand)));
      return number(
        withOverflow(draft, {
          kind: "unary",
          type: scalarTypeOf(draft, node),
          operator: node.operator,
          operand: evaluateNumber(draft, frame, node.operand),
        }),
      );
    case "binary":
      return operation(draft, frame, node);
    case "conditional": {
      const condition = evaluateCondition(draft, frame, node.condition);
      const [a, b] = [node.whenTrue, node.whenFalse].map((arm) => evaluate(draft, skippable(draft, frame, arm), arm));
      const chosen = chooseValue(condition, a!, b!);
      return partsOf(chosen).some(isUnknown) ? staticChoice(draft, frame, condition, [a!, b!], node.span) : chosen;
    }
    case "assign":
    case "update":
      return store(draft, frame, node, true);
    case "comma":
      perform(draft, frame, node.left);
      return evaluate(draft, frame, node.right);
    case "call":
      return evaluateCall(draft, frame, node);
    case "string":
      return reject("unsupported-type", "the nest uses a string literal", node.span);
    case "aggregate":
      return unsupportedType(draft, node);
    case "opaque":
      return rejectOpaque(draft.around.unit, node);
  }
}

/** The frame for an operand that may not be evaluated. */
function skippable(draft: Draft, frame: Frame, operand: CExpression): Frame {
  if (hasEffects(operand)) {
    const message = `${quote(draft.around.unit, operand.span)} assigns inside a conditional expression`;
    reject("unsupported-syntax", message, operand.span, "write it as an if statement");
  }
  return { ...frame, certain: false };
}

/** What an lvalue names: a variable that is known by its value, a local of one statement, or memory. */
type Target =
  { readonly kind: "symbol"; readonly symbol: CSymbol } | Local | { readonly kind: "place"; readonly place: Place };

function targetOf(draft: Draft, frame: Frame, node: CExpression): Target {
  if (node.kind !== "variable") return { kind: "place", place: placeOf(draft, frame, node) };
  const { symbol } = node;
  const argument = frame.call?.structs.get(symbol);
  if (argument) return { kind: "place", place: argument };
  checkVariable(draft, frame, symbol, node.span);
  const stored = frame.storage.get(symbol);
  if (stored) return stored.kind === "local" ? stored : { kind: "place", place: { root: stored, steps: [] } };
  const isScalar = symbol.type.kind === "arithmetic" || symbol.type.kind === "pointer";
  const isByValue = frame.variables.has(symbol) || isTracked(draft, frame, symbol) || !draft.assigned.has(symbol);
  return isScalar && isByValue
    ? { kind: "symbol", symbol }
    : { kind: "place", place: { root: rootOf(symbol), steps: [] } };
}

export function placeOf(draft: Draft, frame: Frame, node: CExpression): Place {
  if (node.kind === "opaque" || node.kind === "call") evaluate(draft, frame, node);
  checkType(draft, node.type, node.span);
  switch (node.kind) {
    case "variable": {
      const target = targetOf(draft, frame, node);
      const isAggregate = node.type.kind === "array" || node.type.kind === "record";
      return target.kind === "place" && isAggregate
        ? target.place
        : irregular(draft, node.span, "has its address taken in the nest");
    }
    case "subscript": {
      const base = evaluatePointer(draft, frame, node.base);
      return advance(draft, base, evaluateNumber(draft, frame, node.index), 1, node.base).place;
    }
    case "dereference":
      return evaluatePointer(draft, frame, node.operand).place;
    case "member": {
      const { root, steps } = placeOf(draft, frame, node.base);
      if (node.field.overlaps) useUnionMember(draft, { root, steps }, node.field.name, node.span);
      return { root, steps: [...steps, { field: node.field.name, of: node.base.type }] };
    }
    default:
      return unsupportedType(draft, node);
  }
}

function addressOf(draft: Draft, frame: Frame, node: Node<"address" | "decay">): Pointer {
  const { operand } = node;
  const { type } = operand;
  if (type.kind === "function" && operand.kind === "variable") {
    checkVariable(draft, frame, operand.symbol, operand.span);
    return {
      kind: "pointer",
      place: { root: { kind: "pointer", text: operand.symbol.name }, steps: [FIRST] },
      target: type,
    };
  }
  const place = placeOf(draft, frame, operand);
  if (node.kind === "address" || type.kind === "function") return { kind: "pointer", place, target: type };
  if (type.kind !== "array") unsupportedType(draft, node);
  const step = { ...FIRST, ...(type.length && { length: type.length }) };
  return { kind: "pointer", place: { root: place.root, steps: [...place.steps, step] }, target: type.element };
}

function read(draft: Draft, frame: Frame, target: Target, node: CExpression): Value {
  if (target.kind === "symbol") return knownValueOf(draft, frame, target.symbol, node.span);
  if (target.kind === "local") return number(target);
  const { place } = target;
  if (node.type.kind !== "pointer") scalarTypeOf(draft, node);
  const held = holderOf(draft, place, node.type, node.span);
  if (held) return readField(draft, held, place, node.span);
  const value = readPlace(draft, frame, place, node.type, node.span);
  return draft.around.equatesFields ? asInFirstStruct(draft, frame, place, value, node) : value;
}

/** The pointer or the number in memory there. */
export function readPlace(draft: Draft, frame: Frame, place: Place, type: CType, span: Span): Value {
  if (type.kind === "pointer") return loadPointer(draft, frame, place, type.target, span);
  return number(elementAt(draft, place, (type as Extract<CType, { kind: "arithmetic" }>).scalar, span));
}

function conversion(draft: Draft, frame: Frame, node: Node<"convert">): Value {
  const { type, operand } = node;
  if (type.kind === "void") return (perform(draft, frame, operand), NONE);
  if (type.kind === "pointer") {
    if ((operand.kind === "integer" || operand.kind === "constant") && operand.value === 0n) return NONE;
    const value = evaluate(draft, frame, operand);
    if (value.kind === "number") irregular(draft, node.span, "makes a pointer from a number");
    if (value.kind !== "pointer") return value;
    const isFirstCast = allocationOf(value) && value.target.kind === "void" && type.target.kind !== "void";
    return isFirstCast ? typed(draft, frame, value, type.target, node) : cast(draft, value, type.target, node);
  }
  const isTest = type.kind === "arithmetic" && type.scalar.kind === "bool";
  const value = (isTest ? evaluateCondition : evaluateNumber)(draft, frame, operand);
  return number(convert(value, scalarTypeOf(draft, node), node.implicit));
}

function operation(draft: Draft, frame: Frame, node: Node<"binary">): Value {
  const { operator } = node;
  if (operator === "&&" || operator === "||") {
    const left = evaluateCondition(draft, frame, node.left);
    const right = evaluateCondition(draft, skippable(draft, frame, node.right), node.right);
    return number({ kind: "binary", type: INT, operator, left, right });
  }
  const isZeroTest = (operator === "==" || operator === "!=") && node.right.kind === "integer" && !node.right.value;
  const truth = isZeroTest ? truthOfCall(draft, frame, node.left) : undefined;
  if (truth) return number(operator === "!=" ? truth : not(truth));
  const [left, right] = [evaluate(draft, frame, node.left), evaluate(draft, frame, node.right)];
  if (left.kind === "number" && right.kind === "number") {
    return number(operationOn(draft, operator, node, left.value, convert(right.value, left.value.type, true)));
  }
  if (left.kind === "pointer" && right.kind === "number" && !isTruthValued(operator)) {
    return advance(draft, left, right.value, operator === "-" ? -1 : 1, node);
  }
  if (/^[<>]/.test(operator) && !frame.head && pointersWrap(draft))
    irregular(draft, node.span, "compares pointers, which may wrap around under these flags");
  const orNull = (value: Value): Value => (value.kind === "number" ? NONE : value);
  return number(relate(draft, operator, orNull(left), orNull(right), node));
}

function updated(draft: Draft, old: Value, operand: Expression, node: Node<"update">): Value {
  if (old.kind === "pointer") return advance(draft, old, operand, node.operator === "-" ? -1 : 1, node);
  if (old.kind === "none" || node.computation.kind !== "arithmetic") unsupportedType(draft, node);
  const { scalar } = node.computation;
  const written = { left: node.target, right: node.value };
  const result = operationOn(
    draft,
    node.operator,
    written,
    convert(old.value, scalar, true),
    convert(operand, scalar, true),
  );
  return number(convert(result, old.value.type, true));
}

/** Notes that the region writes the element's memory. */
export function markWritten(draft: Draft, element: Element): void {
  const { key } = draft.memories.get(element.array)!;
  if (draft.decisions.written.has(key)) return;
  if (draft.takenAsFixed.has(key)) decide(draft.decisions.written, key);
  draft.decisions.written.add(key);
}

function store(draft: Draft, frame: Frame, node: Node<"assign" | "update">, isUsed: boolean): Value {
  const given = evaluate(draft, frame, node.value);
  const target = targetOf(draft, frame, node.target);
  if (frame.call && (target.kind !== "symbol" || target.symbol.storage === "global")) {
    const message = `${frame.call.name} writes ${quote(draft.around.unit, node.target.span)}, and a call that stores is inlined only where it can be a statement of its own`;
    reject("call-with-effects", message, frame.call.span);
  }
  const held = target.kind === "place" ? holderOf(draft, target.place, node.type, node.span) : undefined;
  if (target.kind !== "symbol" && !held && node.type.kind === "pointer")
    irregular(draft, node.span, "stores a pointer in memory");
  const isPostfix = node.kind === "update" && node.postfix;
  let old = node.kind === "update" ? read(draft, frame, target, node.target) : NONE;
  const value = node.kind === "update" && given.kind === "number" ? updated(draft, old, given.value, node) : given;
  if (target.kind === "symbol") {
    const bound = bind(draft, frame, target.symbol, value, node.span);
    return isPostfix ? old : bound;
  }
  if (target.kind === "place" && held) {
    const bound = bindField(draft, frame, held, target.place, value, node.span);
    return isPostfix ? old : bound;
  }
  const cell =
    target.kind === "local"
      ? target
      : elementAt(draft, target.place, scalarTypeOf(draft, node.target), node.target.span);
  if (value.kind !== "number") unsupportedType(draft, node);
  if (isUsed && isPostfix) old = number(spill(draft, frame, "old", cell, node.span));
  // The result is read back from the cell, unless the store could move the cell.
  const mayMove = nodesOf(cell)
    .slice(1)
    .some(({ kind }) => kind === "element");
  const kept = isUsed && !isPostfix && mayMove ? spill(draft, frame, "stored", value.value, node.span) : undefined;
  assign(draft, frame, cell, kept ?? value.value, node.span);
  return isPostfix ? old : number(kept ?? cell);
}

export function assign(draft: Draft, frame: Frame, target: Element | Local, value: Expression, span: Span): void {
  if (target.kind === "element") markWritten(draft, target);
  if (target.kind === "element" && isFreeOfPredicate(draft, frame, target, value))
    return initialize(draft, frame, target, value, span);
  emit(draft, frame, [{ kind: "assign", target, value }], span);
}

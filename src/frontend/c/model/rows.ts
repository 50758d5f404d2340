/** `memset`, `memcpy` and zero initializers, as loops over the cells. */
import { convert, index, type Expression } from "../../../ir/expression.js";
import { bandOf, sequenceOf, statementsOf, type ScheduleTree } from "../../../ir/schedule-tree.js";
import type { Iterator } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { INDEX, type ScalarType } from "../../../ir/types.js";
import { atLeast, lessThan, times, type Affine } from "../../../polyhedral/affine.js";
import { constrain } from "../../../polyhedral/set.js";
import type { CExpression } from "../syntax/ast.js";
import { freeName, NotAffine, type Draft } from "./draft.js";
import { assign, evaluateNumber, evaluatePointer } from "./evaluate.js";
import { literal, offsetBy } from "./expressions.js";
import { affineOf, formOf } from "./forms.js";
import type { Frame, Pointer } from "./frame.js";
import { isStatic, pinIfConstant } from "./parameters.js";
import { elementAt, indicesOf, type Place } from "./places.js";
import { offsetOf, withOffset } from "./pointers.js";
import { divide, multiply, polynomial, polynomialKey, type Polynomial } from "./polynomial.js";
import { reject } from "./rejection.js";
import { isShared, usageOf, usageOfExpression } from "./usage.js";
import { checkType } from "./variables.js";
import { expressionsWithin, type CCall } from "./walk.js";

export function newIteratorName(draft: Draft, frame: Frame, hint: string): string {
  const name = freeName(
    hint,
    (taken) => draft.parametersByName.has(taken) || frame.iterators.some((outer) => outer.name === taken),
  );
  draft.iteratorNames.add(name);
  return name;
}

/** Adds the band of a loop around the trees of its body. */
export function closeLoop(frame: Frame, name: string, direction: 1 | -1, trees: readonly ScheduleTree[]): void {
  if (trees.length === 0) return;
  const child = sequenceOf(trees);
  const schedule = new Map(statementsOf(child).map((id) => [id, times(name, direction)]));
  frame.trees.push(bandOf([{ counter: `@${name}`, schedule }], child));
}

function repeat(
  draft: Draft,
  frame: Frame,
  count: Affine,
  { label, span }: Pick<Iterator, "label" | "span">,
  body: (inner: Frame, position: Expression) => void,
): void {
  const iterator: Iterator = { name: newIteratorName(draft, frame, "cell"), label, span };
  const domain = constrain(frame.domain, [atLeast(iterator.name, 0), lessThan(iterator.name, count)]);
  const inner: Frame = { ...frame, domain, iterators: [...frame.iterators, iterator], trees: [] };
  body(inner, index(iterator.name));
  closeLoop(frame, iterator.name, 1, inner.trees);
}

export function fillWithZeros(
  draft: Draft,
  frame: Frame,
  place: Place,
  counts: readonly Affine[],
  type: ScalarType,
  span: Span,
): void {
  const [count, ...inner] = counts;
  if (!count) return assign(draft, frame, elementAt(draft, place, type, span), literal(draft, 0, type), span);
  repeat(draft, frame, count, { label: "{0}", span }, (body, position) =>
    fillWithZeros(draft, body, { root: place.root, steps: [...place.steps, { index: position }] }, inner, type, span),
  );
}

/** What an argument points to: numbers, or rows of them with these lengths. */
interface Cells {
  readonly type: ScalarType;
  readonly lengths: readonly Polynomial[];
  readonly at: (position: readonly Expression[]) => Place;
}

export function runRowCall(draft: Draft, frame: Frame, call: CCall): void {
  const { name } = call.callee!;
  const refuse = (why: string): never => reject("call-with-effects", `${name} cannot become a loop: ${why}`, call.span);
  const [first, second, third] = call.operands;
  if (!first || !second || !third || frame.actions) return refuse("it is inside a loop that depends on data");
  const row = (pointer: Pointer): Cells => {
    const offset = offsetOf(pointer);
    const lengths: CExpression[] = [];
    let cell = pointer.target;
    for (; cell.kind === "array" && cell.length; cell = cell.element) lengths.push(cell.length);
    checkType(draft, cell, call.span);
    if (cell.kind !== "arithmetic" || !offset) return refuse("its argument is no array of numbers");
    if (!indicesOf(pointer.place).every((value) => isStatic(draft, value))) refuse("its address depends on data");
    const at = ([position, ...inner]: readonly Expression[]): Place => {
      const { root, steps } = withOffset(pointer, offsetBy(offset, position!)).place;
      return { root, steps: [...steps, ...inner.map((value, depth) => ({ index: value, length: lengths[depth] }))] };
    };
    const known = lengths.map(
      (length) => rowLengthOf(draft, frame, length, third) ?? refuse("the length of its rows is not known"),
    );
    return { type: cell.scalar, lengths: known, at };
  };
  const target = row(evaluatePointer(draft, frame, first));
  const { type } = target;
  const source = name === "memcpy" ? row(evaluatePointer(draft, frame, second)) : undefined;
  const byte = source ? undefined : evaluateNumber(draft, frame, second);
  const isZeroFill = byte?.kind === "literal" && draft.numbers.get(byte.text) === 0n;
  if (source && source.type.name !== type.name) refuse("it copies between different types");
  if (source && source.lengths.map(polynomialKey).join() !== target.lengths.map(polynomialKey).join())
    refuse("it copies between arrays of different shapes");
  if (byte && !isZeroFill && (type.bits !== 8 || type.kind === "bool" || !isStatic(draft, byte)))
    refuse("it fills with bytes other than zero");
  if (type.kind === "float" && type.bits > 64) refuse("long double has padding bytes");
  const bytes = convert(evaluateNumber(draft, frame, third), INDEX);
  const count =
    draft.tentatively(() => countOf(draft, frame, bytes, target)) ??
    refuse("its size is no affine number of whole cells or rows");
  const sweep = (body: Frame, [next, ...rest]: readonly Affine[], position: readonly Expression[]): void => {
    if (next)
      return repeat(draft, body, next, { label: name, span: call.span }, (inner, at) =>
        sweep(inner, rest, [...position, at]),
      );
    const value = source
      ? elementAt(draft, source.at(position), type, second.span)
      : isZeroFill
        ? literal(draft, 0, type)
        : convert(byte!, type);
    assign(draft, body, elementAt(draft, target.at(position), type, first.span), value, call.span);
  };
  sweep(frame, [count, ...target.lengths.map((length) => affineOf(draft, length))], []);
}

/** A variable that gave the length must still have its value, and its name, as the call's `size` shows. */
function rowLengthOf(draft: Draft, frame: Frame, length: CExpression, size: CExpression): Polynomial | undefined {
  const { assigned } = usageOf(draft.around.function.body);
  const isInvariant = (node: CExpression): boolean =>
    node.kind === "variable"
      ? !isShared(node.symbol) &&
        !node.symbol.hiddenUses &&
        !assigned.has(node.symbol) &&
        !draft.declared.has(node.symbol) &&
        usageOfExpression(size).exposed.has(node.symbol)
      : /^(?:integer|constant|convert|binary)$/.test(node.kind);
  if (!expressionsWithin(length).every(isInvariant)) return undefined;
  return draft.tentatively(() => {
    const [piece, other] = formOf(draft, convert(evaluateNumber(draft, frame, length), INDEX), frame);
    return other || piece!.value.length === 0 ? undefined : piece!.value;
  });
}

function countOf(draft: Draft, frame: Frame, bytes: Expression, { type, lengths }: Cells): Affine {
  const [piece, other] = formOf(draft, bytes, frame);
  const { quotient, remainder } = divide(piece!.value, lengths.reduce(multiply, polynomial(type.bits / 8)));
  pinIfConstant(draft, remainder);
  if (other || remainder.length > 0) throw new NotAffine("is no whole number of cells");
  return affineOf(draft, quotient);
}

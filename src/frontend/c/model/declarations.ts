/** Variables that a region declares: tracked, local to one statement, or temporary arrays. */
import { convert, index } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INDEX } from "../../../ir/types.js";
import { variablesOf, type Affine } from "../../../polyhedral/affine.js";
import { isAllZeros } from "../syntax/aggregates.js";
import type { CExpression, CType, Declarator } from "../syntax/ast.js";
import { isConstant, sizeOf } from "../syntax/types.js";
import { initializeComplex } from "./complex.js";
import type { Draft } from "./draft.js";
import { evaluate, evaluateNumber, markWritten } from "./evaluate.js";
import { affineOf, formOf } from "./forms.js";
import { initialize, newLocal, type Frame } from "./frame.js";
import { heldIn, holdsPointer } from "./held-fields.js";
import { pinIfConstant } from "./parameters.js";
import { elementAt, type Root } from "./places.js";
import { polynomial } from "./polynomial.js";
import { quote, reject } from "./rejection.js";
import { fillWithZeros } from "./rows.js";
import { copyStruct } from "./structs.js";
import { bind, checkType, isTracked, LOST } from "./variables.js";
import { hasEffects } from "./walk.js";

const MOST_CLEARED = 32;

export function lengthOf(draft: Draft, frame: Frame, length: CExpression | undefined): Affine | undefined {
  if (!length || hasEffects(length)) return undefined;
  const value = convert(evaluateNumber(draft, frame, length), INDEX);
  return draft.tentatively(() => {
    const [piece, other] = formOf(draft, value, frame);
    const linear = affineOf(draft, piece!.value);
    return other || [...variablesOf(linear)].some(draft.varies) ? undefined : linear;
  });
}

export function declare(draft: Draft, frame: Frame, { symbol, initializer }: Declarator, span: Span): void {
  const { name, type } = symbol;
  checkType(draft, type, symbol.span);
  // A static constant is the same in each iteration as an automatic one.
  if (symbol.storage !== "automatic" && !(symbol.storage === "static" && initializer && isConstant(type)))
    reject("unsupported-syntax", `the nest declares ${name} as static or extern`, symbol.span);
  if (type.kind === "pointer" && type.target.kind === "array" && type.target.length && hasEffects(type.target.length)) {
    reject("unsupported-type", `the type of ${name} has side effects`, symbol.span);
  }
  frame.storage.delete(symbol);
  if (isTracked(draft, frame, symbol)) {
    frame.variables.set(symbol, LOST);
    if (initializer) bind(draft, frame, symbol, evaluate(draft, frame, initializer), span);
    return;
  }
  if (type.kind === "arithmetic" && frame.actions) {
    frame.storage.set(
      symbol,
      newLocal(draft, frame, name, type.scalar, initializer && evaluateNumber(draft, frame, initializer)),
    );
    return;
  }
  const lengths: Affine[] = [];
  let cell: CType = type;
  for (; cell.kind === "array"; cell = cell.element) {
    const length = lengthOf(draft, frame, cell.length);
    if (!length) reject("unsupported-type", `the length of ${name} is not given or not fixed in the nest`, symbol.span);
    lengths.push(length);
  }
  const isCleared = draft.decisions.cleared.has(symbol);
  const isUnset = !initializer && !isCleared && !frame.actions && frame.iterators.length > 0;
  const bytes = sizeOf(type, draft.around.unit.dataModel);
  const isSmall =
    cell.kind === "arithmetic" && bytes !== undefined && Number(bytes) * 8 <= MOST_CLEARED * cell.scalar.bits;
  const root: Root = {
    kind: "temporary",
    text: `${name}#${symbol.id}`,
    lengths: lengths.map((length) => index(length)),
    ...(holdsPointer(type) && !draft.decisions.dataVariables.has(symbol) && { held: heldIn(frame, symbol) }),
    ...(isUnset && { unset: { symbol, predicate: frame.predicate, isSmall } }),
  };
  frame.storage.set(symbol, root);
  const place = { root, steps: [] };
  // Zeros are harmless where the predicate fails, and then each iteration writes them.
  const always = { ...frame, predicate: undefined };
  if (isCleared && cell.kind === "arithmetic") fillWithZeros(draft, always, place, lengths, cell.scalar, span);
  if (!initializer) return;
  if (type.kind === "arithmetic") {
    const target = elementAt(draft, place, type.scalar, symbol.span);
    markWritten(draft, target);
    return initialize(draft, frame, target, evaluateNumber(draft, frame, initializer), span);
  }
  if (type.kind === "complex") return initializeComplex(draft, frame, place, initializer, type.scalar, span);
  if (initializer.kind === "aggregate") {
    for (const length of lengths) pinIfConstant(draft, polynomial(length));
    if (lengths.some(({ terms }) => terms.length > 0))
      reject("unsupported-type", `${name} has an initializer and a length that is no plain constant`, symbol.span);
  }
  if (initializer.kind === "aggregate" || (type.kind === "record" && initializer.kind !== "opaque"))
    return copyStruct(draft, frame, { place: () => place, span: symbol.span, isNew: true }, initializer, span);
  // A call in the initializer is the more useful cause.
  if (initializer.kind === "call") evaluate(draft, frame, initializer);
  const text = draft.around.unit.textOf(initializer.span);
  if (cell.kind !== "arithmetic" || frame.actions || !text.startsWith("{") || !isAllZeros(text.split(/[\s{},]+/))) {
    reject(
      "unsupported-type",
      `${name} is initialized as a whole, by ${quote(draft.around.unit, initializer.span)}`,
      initializer.span,
      `declare ${name} before the nest if it does not change, or assign its parts one by one`,
    );
  }
  fillWithZeros(draft, bytes === undefined ? frame : always, place, lengths, cell.scalar, span);
}

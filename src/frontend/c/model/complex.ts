/**
 * Complex numbers, as pairs of real ones. An array of them is read as an array of twice as many real numbers.
 *
 *     sum += w[k] * x[k];          sum_re += w[2*k] * x[2*k] - w[2*k + 1] * x[2*k + 1];
 *                                  sum_im += w[2*k] * x[2*k + 1] + w[2*k + 1] * x[2*k];
 *
 * A real operand stays real, as in Annex G of C, so it adds no zeros. A product follows this formula only if its
 * factors are finite; finite-factors.ts sees to that.
 */
import { binary, convert, index, nodesOf, type Element, type Expression } from "../../../ir/expression.js";
import type { Span } from "../../../ir/source.js";
import { INDEX, type ScalarType } from "../../../ir/types.js";
import type { CExpression } from "../syntax/ast.js";
import { constantValue } from "../syntax/constant.js";
import type { Draft } from "./draft.js";
import { assign, evaluateNumber, markWritten, placeOf } from "./evaluate.js";
import { literal, offsetBy, scaleBy, toIndex } from "./expressions.js";
import { requireFinite } from "./finite-factors.js";
import { initialize, spill, type Frame } from "./frame.js";
import { elementAt, type Place, type Root } from "./places.js";
import { derive } from "./pointers.js";
import { quote, reject } from "./rejection.js";
import { checkVariable, rootOf } from "./variables.js";

/** A real number has no second part. */
type Parts = readonly [real: Expression, imaginary?: Expression];
type Cells = readonly [real: Element, imaginary: Element];

function refuse(draft: Draft, span: Span, why: string): never {
  reject("unsupported-type", `${quote(draft.around.unit, span)} ${why}`, span);
}

/** The position of the number among all numbers of its array. */
function positionOf(draft: Draft, frame: Frame, { root, steps }: Place, span: Span): Expression {
  return steps.reduce((position: Expression, step, depth) => {
    if ("field" in step) refuse(draft, span, "is a complex number in a struct");
    if (depth === 0) return step.index;
    const row = root.text + "[0]".repeat(depth);
    const length: Expression =
      step.length && constantValue(step.length) !== undefined
        ? toIndex(draft, evaluateNumber(draft, frame, step.length))
        : {
            kind: "captured",
            type: INDEX,
            text: derive(draft, `(long long)(sizeof ${row} / sizeof ${row}[0])`, [root]),
          };
    return offsetBy(scaleBy(position, length), step.index);
  }, index(0));
}

function cellsAt(draft: Draft, frame: Frame, place: Place, type: ScalarType, span: Span): Cells {
  const { root, steps } = place;
  const both = (placeFor: (part: 0 | 1) => Place): Cells => [
    elementAt(draft, placeFor(0), type, span),
    elementAt(draft, placeFor(1), type, span),
  ];
  if (root.kind === "temporary")
    return both((part) => ({ root: { ...root, text: `${["re", "im"][part]}_${root.text}` }, steps }));
  if (root.kind === "rows" || (root.kind === "object" && root.symbol.register))
    refuse(draft, span, "is a complex number in a table of rows or in a register");
  if (steps.length === 0)
    return both((part) => ({ root: { ...root, text: `(__${["real", "imag"][part]}__ ${root.text})` }, steps }));
  const first = scaleBy(index(2), positionOf(draft, frame, place, span));
  const numbers: Root = { ...root, text: derive(draft, `((${type.name} *)${root.text})`, [root]) };
  return both((part) => ({ root: numbers, steps: [{ index: offsetBy(first, index(part)) }] }));
}

function cellsOf(draft: Draft, frame: Frame, node: CExpression, type: ScalarType): Cells {
  if (node.kind !== "variable") return cellsAt(draft, frame, placeOf(draft, frame, node), type, node.span);
  checkVariable(draft, frame, node.symbol, node.span);
  const stored = frame.storage.get(node.symbol);
  const root = stored && stored.kind !== "local" ? stored : rootOf(node.symbol);
  return cellsAt(draft, frame, { root, steps: [] }, type, node.span);
}

function converted([real, imaginary]: Parts, type: ScalarType): Parts {
  return [convert(real, type), imaginary && convert(imaginary, type)];
}

function negated(operand: Expression): Expression {
  return { kind: "unary", type: operand.type, operator: "-", operand };
}

/** clang contracts nothing in complex arithmetic. */
function unfused(operator: "+" | "-" | "*" | "/", left: Expression, right: Expression): Expression {
  return binary(operator, left, right, () => false);
}

function combined(draft: Draft, operator: string, [a, b]: Parts, [c, d]: Parts, span: Span): Parts {
  if (operator === "+" || operator === "-") {
    const imaginary = b && d ? unfused(operator, b, d) : (b ?? (operator === "-" ? negated(d!) : d));
    return [unfused(operator, a, c), imaginary];
  }
  if (!d && (operator === "*" || operator === "/")) return [unfused(operator, a, c), unfused(operator, b!, c)];
  if (operator !== "*") refuse(draft, span, "divides by a complex number, which each compiler does in its own way");
  if (!b) return [unfused("*", a, c), unfused("*", a, d!)];
  requireFinite(draft, [a, b, c, d!], span);
  return [unfused("-", unfused("*", a, c), unfused("*", b, d!)), unfused("+", unfused("*", a, d!), unfused("*", b, c))];
}

function partsOf(draft: Draft, frame: Frame, node: CExpression): Parts {
  if (node.type.kind !== "complex") return [evaluateNumber(draft, frame, node)];
  const { scalar } = node.type;
  const operand = (inner: CExpression): Parts => converted(partsOf(draft, frame, inner), scalar);
  switch (node.kind) {
    case "variable":
    case "subscript":
    case "member":
    case "dereference":
      return cellsOf(draft, frame, node, scalar);
    case "convert": {
      const [real, imaginary = literal(draft, 0, scalar)] = operand(node.operand);
      return [real, imaginary];
    }
    case "unary": {
      const [real, imaginary] = operand(node.operand);
      return [node.operator === "~" ? real : negated(real), negated(imaginary!)];
    }
    case "binary":
      return combined(draft, node.operator, operand(node.left), operand(node.right), node.span);
    default:
      return refuse(draft, node.span, "is a complex value that is no sum, product or conjugate");
  }
}

/** `creal` or `cimag` */
export function partOf(draft: Draft, frame: Frame, node: CExpression, part: 0 | 1): Expression {
  return partsOf(draft, frame, node)[part]!;
}

/** A store through one root changes nothing that is read through another, or else the guard fails. */
function storeParts(
  draft: Draft,
  frame: Frame,
  cells: Cells,
  [real, imaginary]: Parts,
  span: Span,
  isNew: boolean,
): void {
  const [first, second] = cells;
  const mayChange = (node: Expression): boolean =>
    node !== second && node.kind === "element" && node.array === first.array;
  const kept = nodesOf(imaginary!).some(mayChange) ? spill(draft, frame, "imaginary", imaginary!, span) : imaginary!;
  if (second.subscripts.flatMap((subscript) => nodesOf(subscript)).some(mayChange))
    refuse(draft, span, "may move the cell that it stores to");
  [real, kept].forEach((value, part) => {
    markWritten(draft, cells[part]!);
    (isNew ? initialize : assign)(draft, frame, cells[part]!, value, span);
  });
}

export function initializeComplex(
  draft: Draft,
  frame: Frame,
  place: Place,
  value: CExpression,
  type: ScalarType,
  span: Span,
): void {
  storeParts(draft, frame, cellsAt(draft, frame, place, type, span), partsOf(draft, frame, value), span, true);
}

export function storeComplex(
  draft: Draft,
  frame: Frame,
  node: Extract<CExpression, { kind: "assign" | "update" }>,
  type: ScalarType,
): void {
  let value = partsOf(draft, frame, node.value);
  const cells = cellsOf(draft, frame, node.target, type);
  if (node.kind === "update" && node.computation.kind === "complex") {
    const { scalar } = node.computation;
    value = converted(
      combined(draft, node.operator, converted(cells, scalar), converted(value, scalar), node.span),
      type,
    );
  }
  storeParts(draft, frame, cells, value, node.span, false);
}

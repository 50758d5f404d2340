/** The values of sizes, and of tests of them, once some of their inputs are known. */
import { evaluate } from "../polyhedral/affine.js";
import type { Expression } from "./expression.js";

type Lookup = (name: string) => number;

function comparing(test: (a: number, b: number) => boolean): (a: number, b: number) => number {
  return (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : Number(test(a, b)));
}

const OPERATIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
  "<<": (a, b) => a * 2 ** b,
  ">>": (a, b) => Math.floor(a / 2 ** b),
  "<": comparing((a, b) => a < b),
  "<=": comparing((a, b) => a <= b),
  ">": comparing((a, b) => a > b),
  ">=": comparing((a, b) => a >= b),
  "==": comparing((a, b) => a === b),
  "!=": comparing((a, b) => a !== b),
  "&&": (a, b) => (a === 0 || b === 0 ? 0 : a && b && 1),
  "||": (a, b) => (a || b ? 1 : a + b),
};

/** NaN stands for an unknown value. One known side may decide `&&` and `||`. */
export function numericValue(expression: Expression, named: Lookup, captured: Lookup): number {
  const inner = (operand: Expression): number => numericValue(operand, named, captured);
  switch (expression.kind) {
    case "index":
      return evaluate(expression.value, named);
    case "captured":
      return captured(expression.text);
    case "literal":
      return Number(expression.text.replace(/[ul]+$/i, ""));
    case "convert":
      return inner(expression.operand);
    case "binary":
      return OPERATIONS[expression.operator]?.(inner(expression.left), inner(expression.right)) ?? NaN;
    default:
      return NaN;
  }
}

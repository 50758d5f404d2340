/** Constraints and sets as the conditions that a person would write: `i < n`, not `n - i - 1 >= 0`. */
import { remainderIn } from "../polyhedral/floors.js";
import { binary, index, type Expression } from "./expression.js";
import { INT } from "./types.js";
import { isConstant, minus, plus, times, type Affine, type Constraint } from "../polyhedral/affine.js";
import { piecesOf, type IntegerSet } from "../polyhedral/set.js";

export const TRUE: Expression = { kind: "literal", type: INT, text: "1" };
export const FALSE: Expression = { kind: "literal", type: INT, text: "0" };

/** `TRUE` itself where there is nothing to test, and `FALSE` itself where a part is. */
export function allOf(conditions: readonly Expression[]): Expression {
  if (conditions.includes(FALSE)) return FALSE;
  const open = conditions.filter((condition) => condition !== TRUE);
  return open.length === 0 ? TRUE : open.reduce((left, right) => binary("&&", left, right));
}

export function anyOf(conditions: readonly Expression[]): Expression {
  if (conditions.includes(TRUE)) return TRUE;
  const open = conditions.filter((condition) => condition !== FALSE);
  return open.length === 0 ? FALSE : open.reduce((left, right) => binary("||", left, right));
}

/** The inverse of `allOf`. */
export function conjunctsOf(condition: Expression): Expression[] {
  if (condition.kind !== "binary" || condition.operator !== "&&") return condition === TRUE ? [] : [condition];
  return [condition.left, condition.right].flatMap(conjunctsOf);
}

export function conditionOf(constraints: readonly Constraint[]): Expression {
  return allOf(constraints.map(comparisonOf));
}

export function conditionOfSet(set: IntegerSet): Expression {
  return anyOf(piecesOf(set).map(conditionOf));
}

function comparisonOf({ kind, expression }: Constraint): Expression {
  const { terms, constant } = expression;
  if (terms.length === 0) return (kind === "zero" ? constant === 0 : constant >= 0) ? TRUE : FALSE;
  const greater: Affine = { terms: terms.filter((term) => term.coefficient > 0), constant: 0 };
  const lesser = times({ terms: terms.filter((term) => term.coefficient < 0), constant: 0 }, -1);
  const test = kind === "zero" ? remainderIn(expression) : undefined;
  if (test) {
    const { numerator, denominator, remainder } = test;
    if (remainder < 0 || remainder >= denominator) return FALSE;
    // C's remainder tells divisibility for any sign.
    return binary("==", binary("%", index(minus(numerator, remainder)), index(denominator)), index(0));
  }
  if (isConstant(lesser)) return binary(kind === "zero" ? "==" : ">=", index(greater), index(-constant));
  if (kind === "zero") return binary("==", index(lesser), index(plus(greater, constant)));
  if (isConstant(greater) || constant >= 0) return binary("<=", index(lesser), index(plus(greater, constant)));
  return binary("<", index(lesser), index(plus(greater, constant + 1)));
}

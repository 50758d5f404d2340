/**
 * Proof that the affine arithmetic of a program stays within 64 bits.
 *
 * The guard keeps each parameter below 2^40 in magnitude, or its type does. A counter is no larger than its bounds, and
 * no partial sum of an affine expression is larger than the sum of its terms' magnitudes.
 */
import { nodesOf, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { sourceTypeOf } from "../../ir/parameter-type.js";
import type { Parameter, Scop } from "../../ir/scop.js";
import type { Affine } from "../../polyhedral/affine.js";
import { TooComplex } from "../../polyhedral/budget.js";
import { expressionsOfNode } from "../../ir/uses.js";

export const PARAMETER_LIMIT: number = 2 ** 40;
/** Half of the range, which leaves room for a last step past a bound and for the rounding of these estimates. */
const SAFE = 2 ** 62;

type Magnitudes = Map<string, number>;

export function isWide(parameter: Parameter): boolean {
  return 2 ** sourceTypeOf(parameter).bits > PARAMETER_LIMIT;
}

/** `expressions` are over the parameters. Throws `TooComplex` where some value could overflow. */
export function checkMagnitudes(scop: Scop, expressions: readonly Expression[], body: readonly Node[]): void {
  const known: Magnitudes = new Map();
  for (const parameter of scop.parameters) {
    const { bits, signed } = sourceTypeOf(parameter);
    known.set(parameter.name, Math.min(PARAMETER_LIMIT, 2 ** (signed ? bits - 1 : bits)));
  }
  for (const expression of expressions) checkExpression(expression, known);
  checkNodes(body, known);
}

function checkNodes(nodes: readonly Node[], known: Magnitudes): void {
  for (const node of nodes) {
    for (const expression of expressionsOfNode(node)) checkExpression(expression, known);
    if (node.kind === "let") known.set(node.counter, magnitudeOf(node.value, known));
    else if (node.kind === "instance") checkNodes(node.body, known);
    else if (node.kind === "if") for (const arm of [node.whenTrue, node.whenFalse]) checkNodes(arm, new Map(known));
    else if ("body" in node) {
      const inner = new Map(known);
      if (node.kind === "loop") {
        inner.set(node.counter, Math.max(magnitudeOf(node.lower, known), magnitudeOf(node.upper, known)));
      }
      checkNodes(node.body, inner);
    }
  }
}

function checkExpression(expression: Expression, known: Magnitudes): void {
  for (const node of nodesOf(expression)) if (node.kind === "index") magnitudeOfAffine(node.value, known);
}

function magnitudeOfAffine(value: Affine, known: Magnitudes): number {
  let sum = Math.abs(value.constant);
  for (const { atom, coefficient } of value.terms) {
    const factor =
      typeof atom === "string" ? known.get(atom) : magnitudeOfAffine(atom.numerator, known) / atom.denominator + 1;
    if (factor === undefined) throw new Error(`the counter ${String(atom)} is not defined here`);
    sum += Math.abs(coefficient) * factor;
  }
  if (sum > SAFE) throw new TooComplex("a coefficient is so large that 64-bit counters could overflow");
  return sum;
}

function magnitudeOf(expression: Expression, known: Magnitudes): number {
  const of = (operand: Expression): number => magnitudeOf(operand, known);
  switch (expression.kind) {
    case "index":
      return magnitudeOfAffine(expression.value, known);
    case "extremum":
      return Math.max(...expression.operands.map(of));
    case "conditional":
      return Math.max(of(expression.whenTrue), of(expression.whenFalse));
    case "convert":
      return expression.type.signed ? of(expression.operand) : 2 ** expression.type.bits;
    case "binary":
      if (expression.operator === "+" || expression.operator === "-") return of(expression.left) + of(expression.right);
      if (expression.operator === "*") return of(expression.left) * of(expression.right);
      if (expression.operator === "/" || expression.operator === "%") return of(expression.left);
      return 2 ** expression.type.bits;
    default:
      return 2 ** expression.type.bits;
  }
}

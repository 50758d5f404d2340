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
import { affineKey, type Affine } from "../../polyhedral/affine.js";
import { TooComplex } from "../../polyhedral/budget.js";
import { expressionsOfNode } from "../../ir/uses.js";
import { hullOf, magnitudeOf, rangeOf, rangeOfType, rangesOfTerms, type Range } from "../../ir/value-range.js";

export const PARAMETER_LIMIT: number = 2 ** 40;
/** Half of the range, which leaves room for a last step past a bound. */
const SAFE = 2n ** 62n;

type Ranges = Map<string, Range>;

export function isWide(parameter: Parameter): boolean {
  return 2 ** sourceTypeOf(parameter).bits > PARAMETER_LIMIT;
}

/** `expressions` are over the parameters. Throws `TooComplex` where some value could overflow. */
export function checkMagnitudes(scop: Scop, expressions: readonly Expression[], body: readonly Node[]): void {
  const limited = hullOf(BigInt(-PARAMETER_LIMIT), BigInt(PARAMETER_LIMIT));
  const known: Ranges = new Map(
    scop.parameters.map((one) => [one.name, isWide(one) ? limited : rangeOfType(sourceTypeOf(one))]),
  );
  for (const expression of expressions) checkExpression(expression, known);
  checkNodes(body, known);
}

function checkNodes(nodes: readonly Node[], known: Ranges): void {
  const range = (value: Expression): Range => rangeOf(value, (name) => known.get(name));
  for (const node of nodes) {
    for (const expression of expressionsOfNode(node)) checkExpression(expression, known);
    if (node.kind === "let") known.set(node.counter, range(node.value));
    else if (node.kind === "instance") checkNodes(node.body, known);
    else if (node.kind === "if") for (const arm of [node.whenTrue, node.whenFalse]) checkNodes(arm, new Map(known));
    else if ("body" in node) {
      const inner = new Map(known);
      if (node.kind === "loop") inner.set(node.counter, hullOf(...range(node.lower), ...range(node.upper)));
      checkNodes(node.body, inner);
    }
  }
}

function checkExpression(expression: Expression, known: Ranges): void {
  for (const node of nodesOf(expression)) if (node.kind === "index") checkAffine(node.value, known);
}

function checkAffine(value: Affine, known: Ranges): void {
  const terms = rangesOfTerms(value, (name) => known.get(name));
  if (!terms) throw new Error(`a counter of ${affineKey(value)} is not defined here`);
  if (terms.reduce((sum, term) => sum + magnitudeOf(term), 0n) > SAFE)
    throw new TooComplex("a coefficient is so large that 64-bit counters could overflow");
  for (const { atom } of value.terms) if (typeof atom !== "string") checkAffine(atom.numerator, known);
}

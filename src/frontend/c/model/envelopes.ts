/**
 * Bounds over the parameters for subscripts that have no form, such as `i / width` or `i * (i + 1) / 2 + j`, so that
 * the guard can still check their arrays for overlap. Interval arithmetic on polynomials; an operand that must not be
 * negative for a rule to hold is assumed not to be.
 */
import { binary, index, type Expression } from "../../../ir/expression.js";
import { rangeOf } from "../../../ir/value-range.js";
import { plus, variablesOf, type Affine } from "../../../polyhedral/affine.js";
import { assumeNonnegative, type Evaluation } from "./assumptions.js";
import { NotAffine, type Draft } from "./draft.js";
import { choose, neverWraps } from "./expressions.js";
import { formOf } from "./forms.js";
import { addParameter, linearize } from "./parameters.js";
import { add, asConstant, multiply, polynomial, polynomialKey, type Polynomial } from "./polynomial.js";
import { boundOf } from "./ranges.js";

/** The least and the greatest value. */
export type Envelope = readonly [Polynomial, Polynomial];

function isPoint([low, high]: Envelope): boolean {
  return polynomialKey(low) === polynomialKey(high);
}

function requireAtLeast(draft: Draft, site: Evaluation, value: Polynomial, least: number): void {
  const slack = plus(linearize(draft, value)!, -least);
  const description = least > 0 ? "a divisor is positive" : "a part of a subscript is not negative";
  if (!assumeNonnegative(draft, site.domain, slack, description, "sizes")) throw new NotAffine("may be negative");
}

function quotientOf(draft: Draft, dividend: Polynomial, divisor: Polynomial): Polynomial {
  if (dividend.length === 0) return dividend;
  const [a, b] = [dividend, divisor].map((value) => linearize(draft, value)!) as [Affine, Affine];
  const quotient = binary("/", index(a), index(b));
  const value = (asConstant(divisor) ?? 0) > 0 ? quotient : choose(binary(">", index(b), index(0)), quotient, index(0));
  return polynomial(addParameter(draft, `${[...variablesOf(a)].join(" ")} divided`, { value, role: "size" }));
}

/** A remainder has the sign of its dividend, which need not have bounds. */
function remainderOf(draft: Draft, dividend: Expression, divisor: Envelope, site: Evaluation): Envelope {
  requireAtLeast(draft, site, divisor[0], 1);
  const greatest = add(divisor[1], polynomial(-1));
  const least = draft.tentatively((): Polynomial => {
    requireAtLeast(draft, site, envelopeOf(draft, dividend, site)[0], 0);
    return [];
  });
  return [least ?? add([], greatest, -1), greatest];
}

/** Wider ranges would make every overlap check fail. */
const WIDEST_RANGE = 2n ** 20n;

/** Constant bounds from types and masks, as for `table[byte]` and `hist[x & 63]`. */
function constantEnvelopeOf(value: Expression): Envelope | undefined {
  // A quotient of sizes has better bounds than its type gives.
  if (
    value.type.kind === "float" ||
    (value.kind === "binary" && value.operator === "/" && !constantEnvelopeOf(value.left))
  )
    return undefined;
  const [least, greatest] = rangeOf(value);
  const isUsable = greatest - least < WIDEST_RANGE && [least, greatest].map(Number).every(Number.isSafeInteger);
  return isUsable ? [polynomial(Number(least)), polynomial(Number(greatest))] : undefined;
}

/** Throws `NotAffine`. */
export function envelopeOf(draft: Draft, value: Expression, site: Evaluation): Envelope {
  const direct = draft.tentatively((): Envelope | undefined => {
    const [piece, other] = formOf(draft, value, site);
    return other
      ? undefined
      : [boundOf(draft, site.domain, piece!.value, -1), boundOf(draft, site.domain, piece!.value, 1)];
  });
  const found = direct ?? constantEnvelopeOf(value);
  if (found) return found;
  if (value.kind === "convert" && neverWraps(value.type) && value.operand.type.kind === "integer") {
    if (value.type.bits >= value.operand.type.bits && value.operand.type.signed)
      return envelopeOf(draft, value.operand, site);
  }
  if (value.kind !== "binary" || !neverWraps(value.type)) throw new NotAffine("has no bounds");
  const b = envelopeOf(draft, value.right, site);
  if (value.operator === "%") return remainderOf(draft, value.left, b, site);
  const a = envelopeOf(draft, value.left, site);
  switch (value.operator) {
    case "+":
      return [add(a[0], b[0]), add(a[1], b[1])];
    case "-":
      return [add(a[0], b[1], -1), add(a[1], b[0], -1)];
    case "*":
      // A fixed factor keeps the order of the other's bounds, whatever their signs.
      if (!isPoint(b)) requireAtLeast(draft, site, a[0], 0);
      if (isPoint(b) || !isPoint(a)) requireAtLeast(draft, site, b[0], 0);
      return [multiply(a[0], b[0]), multiply(a[1], b[1])];
    case "/":
      requireAtLeast(draft, site, a[0], 0);
      requireAtLeast(draft, site, b[0], 1);
      return [quotientOf(draft, a[0], b[1]), quotientOf(draft, a[1], b[0])];
    default:
      throw new NotAffine("has no bounds");
  }
}

/**
 * What conditions on counters say where they are not affine, such as `y*stride + i - pad >= 0`. They cannot narrow a
 * domain, but they do bound subscripts. Without them the padding of a convolution would count as touched, and the
 * array that lies next to its input would seem to overlap it.
 */
import { binary, convert, index, type Expression } from "../../../ir/expression.js";
import { times } from "../../../polyhedral/affine.js";
import { constrain, type IntegerSet } from "../../../polyhedral/set.js";
import { assumeNonnegative, type Evaluation } from "./assumptions.js";
import type { Draft } from "./draft.js";
import { neverWraps } from "./expressions.js";
import { formOf, type Piece } from "./forms.js";
import { isStatic, linearize, mentionsCounter } from "./parameters.js";
import { add, divide, multiply, polynomial, viewAsLinear, type Polynomial } from "./polynomial.js";
import { boundOf, likelySignOf } from "./ranges.js";

/** A condition and the truth that it has. */
export interface Fact {
  readonly condition: Expression;
  readonly truth: boolean;
}

function signedOperandOf(value: Expression): Expression | undefined {
  const isWidened = value.kind === "convert" && !value.type.signed && value.type.bits >= value.operand.type.bits;
  return isWidened && value.type.kind === "integer" && neverWraps(value.operand.type) ? value.operand : undefined;
}

/** `(unsigned)x < (unsigned)n` as `x >= 0 && x < n`, which it is where the fixed `n` is not negative. */
export function asRangeTest(draft: Draft, condition: Expression, site: Evaluation): Expression | undefined {
  if (condition.kind !== "binary" || !/^(?:<|>=)$/.test(condition.operator) || site.head) return undefined;
  const [x, n] = [condition.left, condition.right].map(signedOperandOf);
  if (!x || !n || !mentionsCounter(draft, x) || mentionsCounter(draft, n)) return undefined;
  const [piece, other] = formOf(draft, n, site);
  const size = linearize(draft, piece!.value);
  if (other || !size || !assumeNonnegative(draft, site.domain, size, "a size is not negative")) return undefined;
  const wide = convert(x, index(0).type);
  const inside = binary("&&", binary(">=", wide, index(0)), binary("<", wide, index(size)));
  return condition.operator === "<" ? inside : { kind: "unary", type: inside.type, operator: "!", operand: inside };
}

/** Values that are not negative where the fact holds. */
function slacksOf(draft: Draft, { condition, truth }: Fact, site: Evaluation): Polynomial[] {
  if (condition.kind === "unary" && condition.operator === "!")
    return slacksOf(draft, { condition: condition.operand, truth: !truth }, site);
  if (condition.kind !== "binary") return [];
  const { operator, left, right } = condition;
  if (operator === (truth ? "&&" : "||"))
    return [left, right].flatMap((part) => slacksOf(draft, { condition: part, truth }, site));
  if (!/^[<>]=?$/.test(operator) || !mentionsCounter(draft, condition) || !isStatic(draft, condition)) return [];
  const range = draft.tentatively(() => asRangeTest(draft, condition, site));
  if (range) return slacksOf(draft, { condition: range, truth }, site);
  const slack = (): Polynomial[] | undefined => {
    const [a, b] = [formOf(draft, left, site), formOf(draft, right, site)];
    if (a.length > 1 || b.length > 1) return undefined;
    const isStrict = (operator.length === 1) === truth;
    const sign = operator.startsWith(">") === truth ? 1 : -1;
    return [add(polynomial(isStrict ? -1 : 0), add(a[0]!.value, b[0]!.value, -1), sign)];
  };
  return (neverWraps(left.type) ? draft.tentatively(slack) : undefined) ?? [];
}

export function slacksAt(draft: Draft, facts: readonly Fact[], domain: IntegerSet): Polynomial[] {
  return facts.flatMap((fact) => slacksOf(draft, fact, { domain, certain: false }));
}

/** `value - m * slack` for an `m` that takes all counters of the slack away, if that moves it to the given side. */
function relaxed(draft: Draft, domain: IntegerSet, value: Polynomial, slack: Polynomial, side: 1 | -1): Polynomial {
  const termsOf = (of: Polynomial): NonNullable<ReturnType<typeof viewAsLinear>>["terms"] =>
    viewAsLinear(of, draft.varies)?.terms ?? [];
  const [own, others] = [termsOf(slack), termsOf(value)];
  const match = own[0] && others.find(({ atom }) => atom === own[0]!.atom);
  if (!match) return value;
  const { quotient, remainder } = divide(match.coefficient, own[0]!.coefficient);
  if (remainder.length > 0 || likelySignOf(draft, domain, quotient) === side) return value;
  const rest = add(value, multiply(quotient, slack), -1);
  if (termsOf(rest).length > others.length - own.length) return value;
  const factor = times(linearize(draft, quotient)!, -side);
  return assumeNonnegative(draft, domain, factor, "a stride is not negative") ? rest : value;
}

/** The least and the greatest value of a piece of a subscript, and whether a slack helped. Throws `NotAffine`. */
export function boundsWithin(
  draft: Draft,
  given: IntegerSet,
  { when, value }: Piece,
  slacks: readonly Polynomial[],
): { bounds: readonly [Polynomial, Polynomial]; isNarrowed: boolean } {
  const domain = constrain(given, when);
  const toward = (side: 1 | -1): Polynomial =>
    slacks.reduce((rest, slack) => relaxed(draft, domain, rest, slack, side), value);
  const [low, high] = [toward(-1), toward(1)];
  const bounds = [boundOf(draft, domain, low, -1), boundOf(draft, domain, high, 1)] as const;
  return { bounds, isNarrowed: low !== value || high !== value };
}

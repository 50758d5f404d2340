/** Builds expressions from sets and polynomials, and keeps the values of counters folded. */
import { binary, convert, index, nodesOf, rewrite, type Expression } from "../../../ir/expression.js";
import { INDEX, INT, type ScalarType } from "../../../ir/types.js";
import {
  addScaled,
  isConstant,
  minus,
  substitute,
  times,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { piecesOf, type IntegerSet } from "../../../polyhedral/set.js";
import type { Draft } from "./draft.js";
import { isZero } from "./places.js";
import { affineOfAtom, asAffine, type Polynomial } from "./polynomial.js";

/** The value of a variable that the model has lost track of. */
export const UNKNOWN: Expression = { kind: "local", type: INDEX, name: "?" };

export function isUnknown(value: Expression): boolean {
  return nodesOf(value).some((node) => node.kind === "local" && node.name === "?");
}

/** Signed arithmetic of at least the width of `int` does not wrap in a correct program. */
export function neverWraps(type: ScalarType): boolean {
  return type.kind === "integer" && type.signed && type.bits >= INT.bits;
}

/** A conversion whose operand is known to be in the range of the type. */
export type FittingConversion = Expression & { readonly fits?: true };

/** The value of a variable that was computed in `INDEX` arithmetic. */
export function narrowTo(value: Expression, type: ScalarType): FittingConversion {
  if (value.kind === "index") return index(value.value, type);
  return value.type.name === type.name ? value : { ...convert(value, type), ...(neverWraps(type) && { fits: true }) };
}

export function literal(draft: Draft, value: 0 | 1, type: ScalarType = INT): Expression {
  draft.numbers.set(String(value), BigInt(value));
  return convert({ kind: "literal", type: INT, text: String(value) }, type, true);
}

function affineIn(draft: Draft, value: Expression): Affine | undefined {
  if (value.kind === "index") return value.value;
  const operand = value.kind === "convert" && value.type.bits >= value.operand.type.bits ? value.operand : value;
  const number =
    operand.kind === "literal" && operand.type.kind === "integer" ? draft.numbers.get(operand.text) : undefined;
  const isSmall = number !== undefined && number >= 0n && number < 2n ** 31n;
  return isSmall ? { terms: [], constant: Number(number) } : undefined;
}

/** The same value, as one `index` node if it adds up `index` nodes and literals. */
export function fold(draft: Draft, value: Expression): Expression {
  if (value.type.kind !== "integer") return value;
  if (value.kind === "convert" && value.operand.type.kind === "integer") {
    const operand = fold(draft, value.operand);
    const keepsValue = neverWraps(operand.type) && value.type.bits >= operand.type.bits;
    if (operand.kind === "index" && keepsValue) return index(operand.value, value.type);
  }
  if (value.kind === "binary" && (value.operator === "+" || value.operator === "-")) {
    const [left, right] = [fold(draft, value.left), fold(draft, value.right)];
    if (left.kind === "index" && right.kind === "index") {
      return index(addScaled(left.value, right.value, value.operator === "+" ? 1 : -1), value.type);
    }
  }
  const known = affineIn(draft, value);
  return known ? index(known, value.type) : value;
}

export function toIndex(draft: Draft, value: Expression): Expression {
  return fold(draft, convert(value, INDEX));
}

/** `a + sign * b` on `INDEX` values. */
export function offsetBy(a: Expression, b: Expression, sign: 1 | -1 = 1): Expression {
  if (a.kind === "index" && b.kind === "index") return index(addScaled(a.value, b.value, sign));
  if (isZero(b)) return a;
  return isZero(a) && sign > 0 ? b : binary(sign > 0 ? "+" : "-", a, b);
}

/** `a * b` on `INDEX` values. */
export function scaleBy(a: Expression, b: Expression): Expression {
  if (a.kind !== "index" || !isConstant(a.value)) return binary("*", a, b);
  if (b.kind === "index") return index(times(b.value, a.value.constant));
  return a.value.constant === 1 ? b : binary("*", a, b);
}

export function choose(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const type = whenTrue === UNKNOWN ? whenFalse.type : whenTrue.type;
  return whenTrue === whenFalse ? whenTrue : { kind: "conditional", type, condition, whenTrue, whenFalse };
}

export function not(operand: Expression): Expression {
  return { kind: "unary", type: INT, operator: "!", operand };
}

export function expressionOfPolynomial(value: Polynomial): Expression {
  const linear = index(asAffine(value.filter((term) => term.factors.length <= 1))!);
  return value
    .filter((term) => term.factors.length > 1)
    .map(({ factors, coefficient }) =>
      factors.reduce((product, atom) => scaleBy(product, index(affineOfAtom(atom))), index(coefficient)),
    )
    .reduce((sum, term) => offsetBy(sum, term), linear);
}

export function expressionOfConstraints(constraints: readonly Constraint[]): Expression {
  const [first = index(1, INT), ...others] = constraints.map(({ kind, expression }) => {
    const positive = { terms: expression.terms.filter(({ coefficient }) => coefficient > 0), constant: 0 };
    return binary(kind === "zero" ? "==" : ">=", index(positive), index(minus(positive, expression)));
  });
  return others.reduce((all, next) => binary("&&", all, next), first);
}

export function expressionOfSet(set: IntegerSet): Expression {
  const [first = index(0, INT), ...others] = piecesOf(set).map(expressionOfConstraints);
  return others.reduce((any, next) => binary("||", any, next), first);
}

export function substituteCounter(value: Expression, counter: string, by: Affine): Expression {
  return rewrite(value, (node) =>
    node.kind === "index"
      ? { ...node, value: substitute(node.value, (name) => (name === counter ? by : undefined)) }
      : undefined,
  );
}

/** The same value with the parameters' definitions in their place, so that it outlives a dry run. */
export function withoutParameters(draft: Draft, value: Expression): Expression {
  const expand = ({ terms, constant }: Affine): Expression =>
    terms.reduce((sum, { atom, coefficient }) => {
      if (typeof atom === "string") {
        const parameter = draft.parametersByName.get(atom)!;
        const definition = withoutParameters(draft, parameter.origin ?? parameter.value);
        return offsetBy(sum, scaleBy(index(coefficient), convert(definition, INDEX)));
      }
      const [numerator, denominator] = [expand(atom.numerator), index(atom.denominator)];
      const lowered = choose(
        binary(">=", numerator, index(0)),
        numerator,
        offsetBy(numerator, index(atom.denominator - 1), -1),
      );
      return offsetBy(sum, scaleBy(index(coefficient), binary("/", lowered, denominator)));
    }, index(constant));
  return rewrite(value, (node) => (node.kind === "index" ? narrowTo(expand(node.value), node.type) : undefined));
}

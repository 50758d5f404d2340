/**
 * Integer expressions as piecewise polynomials of counters and parameters.
 *
 * Wrap-around is lazy: sums and products are right modulo 2^bits whatever happens in between, so a value need only be
 * shown to lie in its type's range where it is compared, divided or widened. Any other function of fixed values
 * becomes a parameter of its own.
 */
import { isTruthValued, type Expression } from "../../../ir/expression.js";
import type { ScalarType } from "../../../ir/types.js";
import { atLeast, lessThan, type Affine, type Constraint } from "../../../polyhedral/affine.js";
import { TooComplex } from "../../../polyhedral/budget.js";
import { complement, constrain, piecesOf } from "../../../polyhedral/set.js";
import { assumeNonnegative, isPossible, type Evaluation } from "./assumptions.js";
import { conditionOf } from "./conditions.js";
import { NotAffine, type Draft } from "./draft.js";
import {
  choose,
  expressionOfConstraints,
  expressionOfPolynomial,
  neverWraps,
  type FittingConversion,
} from "./expressions.js";
import { addParameter, isFixed, limitsOf, linearize, parameterFor, pinIfConstant } from "./parameters.js";

import { add, multiply, polynomial, type Polynomial } from "./polynomial.js";
import { bySign, powerOfTwo, quotientOf } from "./quotients.js";
import { demand } from "./ranges.js";

export interface Piece {
  readonly when: readonly Constraint[];
  readonly value: Polynomial;
}

/** At each instance of the site some piece applies, and all that apply agree. */
export type Form = readonly Piece[];

/** Where it is not `exact`, the form is only congruent to the value, modulo 2^bits of its type. */
interface Congruence {
  readonly form: Form;
  readonly exact: boolean;
}

const MOST_PIECES = 16;
/** A macro up to this size is a window, a channel count or the like, which is worth more as a number. */
const SMALL_CONSTANT = 8n;

export function within(site: Evaluation, when: readonly Constraint[]): Evaluation {
  return when.length === 0 ? site : { ...site, domain: constrain(site.domain, when) };
}

export function whole(value: Polynomial): Form {
  return [{ when: [], value }];
}

/** Splits each piece further. */
export function refine(
  draft: Draft,
  form: Form,
  site: Evaluation,
  split: (value: Polynomial, site: Evaluation) => Form,
): Form {
  const pieces = form.flatMap(({ when, value }) =>
    split(value, within(site, when)).map((piece) => ({ when: [...when, ...piece.when], value: piece.value })),
  );
  const possible =
    pieces.length > 1 ? pieces.filter(({ when }) => isPossible(draft, constrain(site.domain, when))) : pieces;
  if (possible.length > MOST_PIECES) throw new NotAffine(`has more than ${MOST_PIECES} cases`);
  return possible.length > 1 ? possible : whole((possible[0] ?? pieces[0])?.value ?? []);
}

export function affineOf(draft: Draft, value: Polynomial): Affine {
  const linear = linearize(draft, value);
  if (linear) return linear;
  for (const { factors, coefficient } of value.filter((term) => term.factors.length > 1)) {
    for (const factor of factors) pinIfConstant(draft, [{ factors: [factor], coefficient }]);
  }
  throw new NotAffine("multiplies a counter by a variable");
}

/** The value itself. Throws `NotAffine`. */
export function formOf(draft: Draft, value: Expression, site: Evaluation): Form {
  const { form, exact } = congruenceOf(draft, value, site);
  if (exact) return form;
  const [least, greatest] = limitsOf(value.type) ?? [value.type.signed ? undefined : 0];
  const description = `arithmetic in ${value.type.name} does not wrap around`;
  for (const piece of form) {
    const there = within(site, piece.when);
    if (least !== undefined) demand(draft, there, add(piece.value, polynomial(-least)), description);
    if (greatest !== undefined) demand(draft, there, add(polynomial(greatest), piece.value, -1), description);
  }
  return form;
}

/** The value modulo 2^bits of its type. */
export function residueOf(draft: Draft, value: Expression, site: Evaluation): Form {
  return congruenceOf(draft, value, site).form;
}

export function expressionOfForm(
  form: Form,
  express: (value: Polynomial) => Expression = expressionOfPolynomial,
): Expression {
  return form
    .slice(0, -1)
    .reduceRight(
      (rest, { when, value }) => choose(expressionOfConstraints(when), express(value), rest),
      express(form.at(-1)!.value),
    );
}

function congruenceOf(draft: Draft, value: Expression, site: Evaluation): Congruence {
  let cause = "is not an integer function of the counters";
  const analyse = (): Congruence | undefined => {
    try {
      return value.type.kind === "float" ? undefined : analysed(draft, value, site);
    } catch (error) {
      if (error instanceof TooComplex && /too large/.test(error.message))
        throw new NotAffine("has too large a coefficient");
      throw error;
    }
  };
  const known = draft.tentatively(analyse, (found) => (cause = found));
  if (known) return known;
  if (value.type.kind === "float" || !isFixed(draft, value)) throw new NotAffine(cause);
  return { form: whole(polynomial(parameterFor(draft, value, site))), exact: true };
}

function analysed(draft: Draft, value: Expression, site: Evaluation): Congruence | undefined {
  const exactly = (form: Form | undefined): Congruence | undefined => form && { form, exact: true };
  const wrapping = (form: Form): Congruence => ({ form, exact: neverWraps(value.type) });
  switch (value.kind) {
    case "index":
      return wrapping(whole(polynomial(value.value)));
    case "literal":
    case "captured":
      return exactly(numberOf(draft, value));
    case "element":
    case "local":
      throw new NotAffine("depends on data");
    case "convert":
      if (value.type.kind === "bool") return exactly(truthOf(draft, value.operand, site));
      return conversionOf(draft, value, value.operand, site);
    case "unary": {
      if (value.operator === "!") return exactly(truthOf(draft, value, site));
      const start = polynomial(value.operator === "~" ? -1 : 0);
      return wrapping(refine(draft, operandOf(draft, value.operand, site), site, (x) => whole(add(start, x, -1))));
    }
    case "conditional":
      if (draft.decisions.steppedByChoice.size > 0 && isFixed(draft, value)) return undefined;
      return exactly(
        selection(draft, value.condition, site, (truth, there) =>
          formOf(draft, truth ? value.whenTrue : value.whenFalse, there),
        ),
      );
    case "extremum":
      return exactly(
        refine(draft, formOf(draft, value.operands[1]!, site), site, (x, there) => clamp(draft, x, there)),
      );
    case "call":
      if (!/^l{0,2}abs$/.test(value.callee)) return undefined;
      return exactly(
        refine(draft, formOf(draft, value.operands[0]!, site), site, (x) => bySign(affineOf(draft, x), (y) => y, 1)),
      );
    case "binary":
      if (isTruthValued(value.operator)) return exactly(truthOf(draft, value, site));
      if (["/", "%", ">>", "&"].includes(value.operator)) return exactly(quotientOf(draft, value, site));
      return ["|", "^"].includes(value.operator) ? undefined : wrapping(ringOperation(draft, value, site));
    default:
      return undefined;
  }
}

export type Binary = Extract<Expression, { kind: "binary" }>;

function operandOf(draft: Draft, value: Expression, site: Evaluation): Form {
  return (neverWraps(value.type) ? formOf : residueOf)(draft, value, site);
}

function numberOf(draft: Draft, value: Extract<Expression, { text: string }>): Form | undefined {
  const number = draft.numbers.get(value.text);
  if (number === undefined) return undefined;
  if (value.kind === "captured") {
    const isSmall = number <= SMALL_CONSTANT && number >= -SMALL_CONSTANT;
    if (!isSmall && !draft.decisions.pinned.has(value.text)) {
      return whole(
        polynomial(addParameter(draft, value.text, { value, role: "constant", typical: safeNumber(number) })),
      );
    }
    draft.fixedConstants.set(value.text, number);
  }
  return whole(polynomial(safeNumber(number)));
}

function safeNumber(number: bigint): number {
  if (!Number.isSafeInteger(Number(number))) throw new NotAffine("has too large a constant");
  return Number(number);
}

function includesRange(wide: ScalarType, narrow: ScalarType): boolean {
  if (narrow.kind === "bool") return true;
  return wide.signed === narrow.signed ? wide.bits >= narrow.bits : wide.signed && wide.bits > narrow.bits;
}

function conversionOf(
  draft: Draft,
  value: FittingConversion,
  operand: Expression,
  site: Evaluation,
): Congruence | undefined {
  if (operand.type.kind === "float") return undefined;
  if (value.type.bits > operand.type.bits) {
    return { form: formOf(draft, operand, site), exact: includesRange(value.type, operand.type) };
  }
  // Cutting a fixed value short is mostly meant, so it is computed and not assumed away.
  if (value.type.bits < Math.min(operand.type.bits, 32) && operand.kind === "captured") return undefined;
  const { form, exact } = congruenceOf(draft, operand, site);
  return { form, exact: value.fits ?? (exact && includesRange(value.type, operand.type)) };
}

function selection(
  draft: Draft,
  condition: Expression,
  site: Evaluation,
  arm: (truth: boolean, site: Evaluation) => Form,
): Form {
  const holds = conditionOf(draft, condition, site);
  const cases = [holds, complement(holds)].flatMap((set, position) =>
    piecesOf(set).map((when) => ({ when, value: polynomial(1 - position) })),
  );
  return refine(draft, refine(draft, cases, site, whole), site, (truth, there) => arm(truth.length > 0, there));
}

function truthOf(draft: Draft, condition: Expression, site: Evaluation): Form | undefined {
  if (isFixed(draft, condition)) return undefined;
  return selection(draft, condition, site, (truth) => whole(polynomial(Number(truth))));
}

/** `max(0, trips)`, the only extremum that the front end builds. */
function clamp(draft: Draft, trips: Polynomial, site: Evaluation): Form {
  const x = affineOf(draft, trips);
  const isFixedCount = x.terms.every(({ atom }) => typeof atom !== "string" || !draft.varies(atom));
  if (isFixedCount && assumeNonnegative(draft, site.domain, x, "a trip count is not negative")) return whole(trips);
  return [
    { when: [atLeast(x, 0)], value: trips },
    { when: [lessThan(x, 0)], value: [] },
  ];
}

function ringOperation(draft: Draft, { operator, left, right }: Binary, site: Evaluation): Form {
  const [first, second] = [operandOf(draft, left, site), operandOf(draft, right, site)];
  return refine(draft, first, site, (x, there) =>
    refine(draft, second, there, (y) => {
      if (operator === "<<") return whole(add([], x, powerOfTwo(draft, y)));
      return whole(operator === "*" ? multiply(x, y) : add(x, y, operator === "+" ? 1 : -1));
    }),
  );
}

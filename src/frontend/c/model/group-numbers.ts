/**
 * The number of a group, where a loop steps through memory in groups of a run-time length. If the guard finds the rows
 * to be whole groups, the division is exact and needs no instruction:
 *
 *     scale[(i * n + size * g) / size]    =>    scale[i * (n / size) + g]
 */
import { binary, index } from "../../../ir/expression.js";
import { atLeast, plus, variablesOf, type Affine } from "../../../polyhedral/affine.js";
import { setOf } from "../../../polyhedral/set.js";
import { assumeNonnegative, type Evaluation } from "./assumptions.js";
import type { Draft } from "./draft.js";
import { choose } from "./expressions.js";
import { addParameter, linearize } from "./parameters.js";
import {
  add,
  affineOfAtom,
  asConstant,
  divide,
  multiply,
  polynomial,
  variablesOfPolynomial,
  viewAsLinear,
  type Polynomial,
} from "./polynomial.js";

/** `length / size`, of which the guard requires that it leaves no remainder. */
function groupsIn(draft: Draft, length: Affine, size: Affine): Polynomial {
  const hint = [...variablesOf(length)].join(" ");
  const isPositive = binary(">", index(size), index(0));
  const isWhole = binary("&&", isPositive, binary("==", binary("%", index(length), index(size)), index(0)));
  const constraint = atLeast(addParameter(draft, `${hint} is whole`, { value: isWhole, role: "flag" }), 1);
  const description = "rows are made of whole groups";
  draft.record(draft.assumptions, JSON.stringify(isWhole), { description, set: setOf([constraint]), constraint });
  const value = choose(isPositive, binary("/", index(length), index(size)), index(0));
  return polynomial(addParameter(draft, `${hint} groups`, { value, role: "size" }));
}

/** Undefined unless some counter moves the dividend by whole divisors, and none by a constant. */
export function groupNumberOf(
  draft: Draft,
  dividend: Polynomial,
  divisor: Polynomial,
  site: Evaluation,
): Polynomial | undefined {
  const varies = (value: Polynomial): boolean => [...variablesOfPolynomial(value)].some(draft.varies);
  const isMacro = (name: string): boolean => draft.parametersByName.get(name)?.role === "constant";
  if (divisor.length !== 1 || varies(divisor) || [...variablesOfPolynomial(divisor)].every(isMacro)) return undefined;
  const { quotient, remainder } = divide(dividend, divisor);
  const view = varies(quotient) ? viewAsLinear(remainder, draft.varies) : undefined;
  if (!view) return undefined;
  const parts = [
    ...view.terms.map(({ atom, coefficient }) => ({ factor: polynomial(affineOfAtom(atom)), length: coefficient })),
    ...(view.fixed.length > 0 ? [{ factor: polynomial(1), length: view.fixed }] : []),
  ];
  // As in `(size * g + size - 1) / size`, which rounds on purpose.
  if (parts.some(({ length }) => length.some((term) => asConstant([term]) !== undefined))) return undefined;
  const size = linearize(draft, divisor)!;
  if (!assumeNonnegative(draft, site.domain, plus(size, -1), "a divisor is positive", "sizes")) return undefined;
  return parts.reduce(
    (sum, { factor, length }) => add(sum, multiply(factor, groupsIn(draft, linearize(draft, length)!, size))),
    quotient,
  );
}

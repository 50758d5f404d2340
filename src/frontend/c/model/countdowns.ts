/**
 * Loops whose unsigned counter runs down, and ends them by wrapping around past zero. The counter is taken to go on
 * to the negative numbers instead. That is the same as long as the value it wraps to fails the test.
 *
 *     for (unsigned i = n - 1; i < n; i--)              0 <= i && i < n
 *     for (size_t i = n - 1; i != SIZE_MAX; i--)        0 <= i
 */
import type { Expression } from "../../../ir/expression.js";
import { atLeast, coefficientOf, hasFloor, minus, plus, type Affine } from "../../../polyhedral/affine.js";
import { setOf, type IntegerSet } from "../../../polyhedral/set.js";
import type { Evaluation } from "./assumptions.js";
import type { Draft } from "./draft.js";
import { formOf, residueOf, type Form } from "./forms.js";
import { isFixed, limitsOf, linearize } from "./parameters.js";
import { asConstant, polynomial } from "./polynomial.js";
import { demand } from "./ranges.js";

const MIRRORED: Readonly<Record<string, string>> = { ">": "<", ">=": "<=", "!=": "!=" };

function onlyPieceOf(draft: Draft, [piece, other]: Form): Affine | undefined {
  return other ? undefined : linearize(draft, piece!.value);
}

function isAllOnes(draft: Draft, value: Expression, site: Evaluation): boolean {
  if (value.kind !== "literal" && value.kind !== "captured") {
    const [piece, other] = isFixed(draft, value) ? residueOf(draft, value, site) : [];
    return !!piece && !other && asConstant(piece.value) === -1;
  }
  const number = draft.numbers.get(value.text);
  if (number !== 2n ** BigInt(value.type.bits) - 1n) return false;
  if (value.kind === "captured") draft.fixedConstants.set(value.text, number);
  return true;
}

function testOf(
  draft: Draft,
  given: Expression,
  operator: string,
  bound: Expression,
  site: Evaluation,
): IntegerSet | undefined {
  const isWidened = given.kind === "convert" && given.type.bits > given.operand.type.bits;
  const counter = isWidened ? given.operand : given;
  const { type } = counter;
  if (!["<", "<=", "!="].includes(operator) || type.kind !== "integer" || type.signed) return undefined;
  const value = onlyPieceOf(draft, residueOf(draft, counter, site));
  const { iterator, direction } = site.head!;
  if (!value || hasFloor(value) || coefficientOf(value, iterator) * direction >= 0) return undefined;
  // Wider values are checked to be far from the ends of their types.
  const greatest = limitsOf(type)?.[1];
  const require = (slack: Affine): void =>
    demand(draft, site, polynomial(slack), `a counter of type ${type.name} ends its loop when it wraps around`);
  if (operator === "!=") {
    if (isWidened || !isAllOnes(draft, bound, site)) return undefined;
    require(plus(value, 1));
    if (greatest !== undefined) require(minus(greatest - 1, value));
    return setOf([atLeast(value, 0)]);
  }
  const limit = onlyPieceOf(draft, formOf(draft, bound, site));
  if (!limit) return undefined;
  const end = plus(limit, operator === "<=" ? 1 : 0);
  if (greatest !== undefined) [minus(greatest, value), minus(plus(value, greatest + 1), end)].forEach(require);
  return setOf([atLeast(value, 0), atLeast(minus(end, value), 1)]);
}

/** Where a loop's condition holds, if it is such a test. */
export function countdownOf(draft: Draft, condition: Expression, site: Evaluation): IntegerSet | undefined {
  if (!site.head || condition.kind !== "binary") return undefined;
  const { left, operator, right } = condition;
  return (
    draft.tentatively(() => testOf(draft, left, operator, right, site)) ??
    draft.tentatively(() => testOf(draft, right, MIRRORED[operator] ?? "", left, site))
  );
}

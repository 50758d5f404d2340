/** Conditions as integer sets over counters and parameters. */
import { binary, convert, index, isTruthValued, type Expression } from "../../../ir/expression.js";
import { INT } from "../../../ir/types.js";
import {
  atLeast,
  atMost,
  coefficientOf,
  constraintKey,
  equal,
  hasFloor,
  lessThan,
  times,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { simplify } from "../../../polyhedral/convex.js";
import {
  coalesce,
  complement,
  constrain,
  EMPTY,
  intersect,
  isEmpty,
  isSubset,
  piecesOf,
  setOf,
  unite,
  type IntegerSet,
} from "../../../polyhedral/set.js";
import { assumeNonnegative, type Evaluation } from "./assumptions.js";
import { countdownOf } from "./countdowns.js";
import { NotAffine, type Draft } from "./draft.js";
import { choose, not } from "./expressions.js";
import { asRangeTest } from "./facts.js";
import { affineOf, formOf, refine, within } from "./forms.js";
import { addParameter, isFixed, linearize, parameterFor, pinIfConstant } from "./parameters.js";
import { add, asConstant, polynomial, viewAsLinear, type Polynomial } from "./polynomial.js";
import { demand } from "./ranges.js";

const MOST_PIECES = 12;
/** Enough for the six faces of a cube. */
const MOST_PIECES_OF_A_DOMAIN = 6;

/** A set that equals `set` inside `domain`, and is convex if its own constraints can say that: `i < min(a, b)`. */
export function tidy(set: IntegerSet, domain: IntegerSet): IntegerSet {
  const all = piecesOf(set);
  if (all.length <= 1) return set;
  const pieces = all.filter((piece) => !isEmpty(constrain(domain, piece)));
  if (pieces.length <= 1) return pieces[0] ? setOf(pieces[0]) : EMPTY;
  const inside = intersect(set, domain);
  const halves = pieces.flat().flatMap((constraint) => {
    const { kind, expression } = constraint;
    return kind === "zero" ? [atLeast(expression, 0), atMost(expression, 0)] : [constraint];
  });
  const candidates = [...new Map(halves.map((half) => [constraintKey(half), half])).values()];
  const valid = candidates.filter((candidate) => isSubset(inside, setOf([candidate])));
  if (isSubset(constrain(domain, valid), set)) return setOf(simplify(valid) ?? valid);
  const merged = coalesce(unite(...pieces.map(setOf)));
  if (piecesOf(merged).length > MOST_PIECES) throw new NotAffine(`has more than ${MOST_PIECES} cases`);
  return merged;
}

/** The domain inside a condition's set. Throws `NotAffine` where the test is better left in the statement. */
export function narrowed(domain: IntegerSet, set: IntegerSet): IntegerSet {
  const inside = intersect(domain, set);
  if (piecesOf(inside).length > MOST_PIECES_OF_A_DOMAIN)
    throw new NotAffine(`splits the iterations into more than ${MOST_PIECES_OF_A_DOMAIN} parts`);
  return inside;
}

/** Where the value is not zero; right inside the site's domain. Throws `NotAffine`. */
export function conditionOf(draft: Draft, condition: Expression, site: Evaluation): IntegerSet {
  if (condition.kind === "unary" && condition.operator === "!") {
    return tidy(complement(conditionOf(draft, condition.operand, site)), site.domain);
  }
  if (condition.kind === "binary" && (condition.operator === "&&" || condition.operator === "||")) {
    const left = conditionOf(draft, condition.left, site);
    const undecided = intersect(site.domain, condition.operator === "&&" ? left : complement(left));
    const right = isEmpty(undecided) ? EMPTY : conditionOf(draft, condition.right, { ...site, domain: undecided });
    return tidy((condition.operator === "&&" ? intersect : unite)(left, right), site.domain);
  }
  const countdown = countdownOf(draft, condition, site);
  if (countdown) return countdown;
  const range = asRangeTest(draft, condition, site);
  if (range) return conditionOf(draft, range, site);
  const isComparison = condition.kind === "binary" && isTruthValued(condition.operator);
  const { operator, left, right } = isComparison ? condition : { operator: "!=", left: condition, right: undefined };
  const compare = (): IntegerSet => {
    const subtrahend = right ? formOf(draft, right, site) : [{ when: [], value: [] }];
    const difference = refine(draft, formOf(draft, left, site), site, (x, there) =>
      refine(draft, subtrahend, there, (y) => [{ when: [], value: add(x, y, -1) }]),
    );
    const pieces = difference.map(({ when, value }) =>
      constrain(signOf(draft, operator, value, within(site, when)), when),
    );
    return tidy(unite(...pieces), site.domain);
  };
  if (!isFixed(draft, condition)) return compare();
  // A fixed test that is not convex both ways becomes a flag, which is.
  const convex = draft.tentatively(() => {
    const set = compare();
    return piecesOf(set).length <= 1 && piecesOf(complement(set)).length <= 1 ? set : undefined;
  });
  if (convex) return convex;
  const truth = isComparison ? condition : convert(not(not(condition)), INT);
  return setOf([atLeast(parameterFor(draft, truth, site, "flag"), 1)]);
}

/** Where `difference operator 0` holds. */
function signOf(draft: Draft, operator: string, difference: Polynomial, site: Evaluation): IntegerSet {
  if (operator === "==") return setOf([equal(affineOf(draft, difference), 0)]);
  if (operator === "!=") {
    const value = affineOf(draft, difference);
    const slope = site.head && !hasFloor(value) ? coefficientOf(value, site.head.iterator) * site.head.direction : 0;
    if (slope === 0) return unite(setOf([lessThan(value, 0)]), setOf([lessThan(0, value)]));
    const distance = times(value, -Math.sign(slope));
    demand(draft, site, polynomial(distance), "a counter meets the bound of its != test", "possible");
    return setOf([atLeast(distance, 1)]);
  }
  const slack = add(polynomial(operator.length === 1 ? -1 : 0), difference, operator.startsWith(">") ? 1 : -1);
  return setOf([variableStep(draft, slack, site) ?? atLeast(affineOf(draft, slack), 0)]);
}

/** `distance - step * trip >= 0`, for a step that is a parameter, bounds the trip by a quotient. */
function variableStep(draft: Draft, slack: Polynomial, site: Evaluation): Constraint | undefined {
  const view = viewAsLinear(slack, draft.varies);
  const [term, other] = view?.terms ?? [];
  if (!view || !term || other || term.atom !== site.head?.iterator || asConstant(term.coefficient) !== undefined)
    return undefined;
  pinIfConstant(draft, term.coefficient);
  const [distance, step] = [linearize(draft, view.fixed)!, times(linearize(draft, term.coefficient)!, -1)];
  const surplus = { ...step, constant: step.constant - 1 };
  if (site.head.direction < 0 || !assumeNonnegative(draft, site.domain, surplus, "a step is positive"))
    return undefined;
  const runs = binary("&&", binary(">", index(step), index(0)), binary(">=", index(distance), index(0)));
  const value = choose(runs, binary("/", index(distance), index(step)), index(-1));
  return atMost(site.head.iterator, addParameter(draft, `last ${site.head.iterator}`, { value, role: "size" }));
}

/** Bounds over the parameters for values that are not affine, such as `i*n + j`: interval arithmetic on symbols. */
import {
  ceilDiv,
  coefficientOf,
  equal,
  floorDiv,
  minus,
  times,
  type Affine,
  type Atom,
} from "../../../polyhedral/affine.js";
import { shadow, withWholeBounds } from "../../../polyhedral/convex.js";
import { constrain, simpleHull, type IntegerSet } from "../../../polyhedral/set.js";
import {
  assumeNonnegative,
  provesNonnegative,
  variablesOfAll,
  type Demand,
  type Evaluation,
  type Tolerance,
} from "./assumptions.js";
import { NotAffine, type Draft } from "./draft.js";
import { linearize } from "./parameters.js";
import {
  add,
  affineOfAtom,
  asAffine,
  divide,
  multiply,
  polynomial,
  viewAsLinear,
  type Polynomial,
} from "./polynomial.js";

const VALUE = "$value";

/** One parametric bound on the given side; the simplest, where there are several. */
function boundOfAffine(draft: Draft, domain: IntegerSet, value: Affine, side: 1 | -1): Affine {
  const hull = simpleHull(constrain(domain, [equal(VALUE, value)]));
  const counters = [...variablesOfAll(hull)].filter((name) => name !== VALUE && draft.varies(name));
  const bounds = shadow(withWholeBounds(hull, counters), counters).flatMap(({ kind, expression: given }) => {
    const expression = kind === "zero" && coefficientOf(given, VALUE) * side > 0 ? times(given, -1) : given;
    const coefficient = coefficientOf(expression, VALUE);
    if (coefficient * side >= 0) return [];
    const rest = minus(expression, times(VALUE, coefficient));
    return [side > 0 ? floorDiv(rest, -coefficient) : ceilDiv(times(rest, -1), coefficient)];
  });
  const [simplest] = bounds.sort((a, b) => a.terms.length - b.terms.length);
  if (!simplest) throw new NotAffine("has no bound");
  return simplest;
}

/**
 * The sign that a stride has in ordinary calls: that of its highest terms. Where those differ, as in `(w - k + 1) * c`,
 * it is positive as written, unless the loops' bounds say otherwise.
 */
export function likelySignOf(draft: Draft, domain: IntegerSet, stride: Polynomial): 1 | -1 {
  const highest = stride.filter(({ factors }) => factors.length === stride[0]!.factors.length);
  if (highest.every(({ coefficient }) => coefficient > 0)) return 1;
  if (highest.every(({ coefficient }) => coefficient < 0)) return -1;
  const withoutFactor = (rest: Polynomial, factor: Atom): Polynomial => {
    const { quotient, remainder } = divide(rest, [{ factors: [factor], coefficient: 1 }]);
    return remainder.length === 0 ? quotient : rest;
  };
  const sum = asAffine(stride[0]!.factors.reduce(withoutFactor, stride));
  return sum && provesNonnegative(draft, domain, times(sum, -1)) ? -1 : 1;
}

/** An upper (`side` 1) or lower (-1) bound. It assumes that each stride has its likely sign. */
export function boundOf(draft: Draft, domain: IntegerSet, value: Polynomial, side: 1 | -1): Polynomial {
  const view = viewAsLinear(value, draft.varies);
  if (!view) throw new NotAffine("multiplies counters");
  return view.terms.reduce((sum, { atom, coefficient }) => {
    const sign = likelySignOf(draft, domain, coefficient);
    if (!assumeNonnegative(draft, domain, times(linearize(draft, coefficient)!, sign), "a stride is not negative")) {
      throw new NotAffine("has a stride of unknown sign");
    }
    const extreme = boundOfAffine(draft, domain, affineOfAtom(atom), sign === side ? 1 : -1);
    return add(sum, multiply(coefficient, polynomial(extreme)));
  }, view.fixed);
}

export function meet(draft: Draft, { domain, value, description, tolerance }: Demand): void {
  const linear = linearize(draft, value) ?? linearize(draft, boundOf(draft, domain, value, -1))!;
  if (!assumeNonnegative(draft, domain, linear, description, tolerance))
    throw new NotAffine(`is affine only if ${description}, which ordinary calls would not meet`);
}

/** Makes `value >= 0` hold at the site, now or once its domain is known. */
export function demand(
  draft: Draft,
  site: Evaluation,
  value: Polynomial,
  description: string,
  tolerance?: Tolerance,
): void {
  const wanted = { domain: site.domain, value, description, tolerance };
  if (site.demands) site.demands.push(wanted);
  else meet(draft, wanted);
}

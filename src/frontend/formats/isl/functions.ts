/** From a relation to the affine functions of which it is the graph. */
import {
  addScaled,
  affine,
  coefficientOf,
  equal,
  mentions,
  substitute,
  substituteConstraint,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { attempt } from "../../../polyhedral/budget.js";
import * as sets from "../../../polyhedral/set.js";
import type { IntegerSet, Optimum } from "../../../polyhedral/set.js";

const SOLVING_BUDGET = 2_000_000;

/** The value of each output that equalities give, and the constraints that remain. */
export function solveOutputs(
  piece: readonly Constraint[],
  outputs: readonly string[],
): { readonly values: readonly (Affine | undefined)[]; readonly rest: readonly Constraint[] } {
  let rest = piece;
  let values = outputs.map(affine);
  for (const name of outputs) {
    const value = rest
      .filter(({ kind, expression }) => kind === "zero" && Math.abs(coefficientOf(expression, name)) === 1)
      .map(({ expression }) => addScaled(affine(name), expression, -coefficientOf(expression, name)))
      .find((solution) => !mentions(solution, name));
    if (!value) continue;
    const replacement = (other: string): Affine | undefined => (other === name ? value : undefined);
    rest = rest.map((constraint) => substituteConstraint(constraint, replacement));
    values = values.map((old) => substitute(old, replacement));
  }
  return { values: values.map((value) => (outputs.some((name) => mentions(value, name)) ? undefined : value)), rest };
}

function graphOf(values: readonly Affine[], outputs: readonly string[]): IntegerSet {
  return sets.setOf(values.map((value, at) => equal(outputs[at]!, value)));
}

/** Functions on disjoint parts of the domain, one if one will do; or else what keeps the relation from being that. */
export function functionsOf(
  relation: IntegerSet,
  outputs: readonly string[],
  domain: IntegerSet,
): readonly Optimum[] | "partial" | "ambiguous" {
  const candidates: Optimum[] = [];
  for (const piece of relation.pieces) {
    const onDomain = sets.constrain(domain, piece);
    if (sets.isEmpty(onDomain)) continue;
    const { values, rest } = solveOutputs(piece, outputs);
    const found = values.every((value) => value !== undefined)
      ? [{ values, domain: sets.setOf(rest) }]
      : (attempt(SOLVING_BUDGET, () => sets.lexmin(sets.setOf(piece), outputs)) ??
        attempt(SOLVING_BUDGET, () => sets.lexmin(onDomain, outputs)));
    if (!found) return "ambiguous";
    candidates.push(...found);
  }
  if (!sets.isSubset(domain, sets.unite(...candidates.map((candidate) => candidate.domain)))) return "partial";
  const holdsOn = (part: IntegerSet, { values }: Optimum): boolean =>
    sets.isSubset(sets.intersect(relation, part), graphOf(values, outputs));
  const whole = candidates.find((candidate) => holdsOn(domain, candidate));
  if (whole) return [{ domain, values: whole.values }];
  const functions: Optimum[] = [];
  let open = domain;
  for (const candidate of candidates) {
    const part = sets.coalesce(sets.intersect(open, candidate.domain));
    if (sets.isEmpty(part)) continue;
    if (!holdsOn(part, candidate)) return "ambiguous";
    functions.push({ domain: part, values: candidate.values });
    open = sets.subtract(open, candidate.domain);
  }
  return functions;
}

/** Convex pieces that don't overlap within the domain, without the constraints that it implies. */
export function disjointPieces(set: IntegerSet, domain: IntegerSet): (readonly Constraint[])[] {
  return sets
    .piecesOf(sets.gist(set, domain))
    .flatMap((piece, at, pieces) =>
      sets.piecesOf(sets.subtract(sets.setOf(piece), sets.unite(...pieces.slice(0, at).map(sets.setOf)))),
    )
    .filter((piece) => !sets.isEmpty(sets.constrain(domain, piece)));
}

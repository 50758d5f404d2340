/** From the constraints on one counter to the bounds, step and guards of its loop. */
import { boundsOf } from "../../ir/bounds.js";
import { extremum, index, type Expression } from "../../ir/expression.js";
import {
  addScaled,
  affine,
  atLeast,
  atMost,
  ceilDiv,
  coefficientOf,
  constraintKey,
  floorDiv,
  inequalitiesOf,
  isConstant,
  mentions,
  mentionsInFloor,
  minus,
  plus,
  times,
  type Affine,
  type Constraint,
} from "../../polyhedral/affine.js";
import { implies, rangeOf, shadow, simplify } from "../../polyhedral/convex.js";

export interface Range {
  /** Conditions that don't depend on the counter. */
  readonly guards: readonly Constraint[];
  /** The counter runs from the greatest of `lower` to the least of `upper`. */
  readonly lower: readonly Affine[];
  readonly upper: readonly Affine[];
  /** Where `counter - offset` is a multiple of `step`. */
  readonly stride?: { readonly step: number; readonly offset: Affine };
  /** All that holds inside the loop. */
  readonly facts: readonly Constraint[];
}

/** Consequences of a constraint in which the counter stands outside all floors. */
function relaxed(constraint: Constraint, counter: string, depth: number = 0): Constraint[] {
  const term = constraint.expression.terms.find(
    ({ atom }) => typeof atom !== "string" && mentions(atom.numerator, counter),
  );
  if (!term || typeof term.atom === "string") return [constraint];
  const name = `~${depth}`;
  const { numerator, denominator } = term.atom;
  const named = addScaled(minus(constraint.expression, { terms: [term], constant: 0 }), affine(name), term.coefficient);
  const system = [
    { kind: constraint.kind, expression: named },
    atLeast(numerator, times(name, denominator)),
    atMost(numerator, plus(times(name, denominator), denominator - 1)),
  ];
  return shadow(system, [name]).flatMap((inner) => relaxed(inner, counter, depth + 1));
}

/** Recognizes `e = step * floor(e / step)` where the counter has the coefficient 1 or -1 in `e`. */
function strideOf({ kind, expression }: Constraint, counter: string): Range["stride"] {
  const floors = expression.terms.filter(({ atom }) => typeof atom !== "string" && mentions(atom.numerator, counter));
  const term = floors[0];
  if (kind !== "zero" || floors.length !== 1 || !term || typeof term.atom === "string") return undefined;
  const step = term.atom.denominator;
  const rest = minus(expression, { terms: [term], constant: 0 });
  const sign = coefficientOf(rest, counter);
  if (Math.abs(sign) !== 1 || Math.abs(term.coefficient) !== step) return undefined;
  const offset = minus(counter, times(rest, sign));
  const isMultiple: Constraint = {
    kind: "zero",
    expression: addScaled(minus(counter, offset), floorDiv(minus(counter, offset), step), -step),
  };
  return implies([isMultiple], { kind, expression }) ? { step, offset } : undefined;
}

/** What the range leaves out of `constraints` is checked further in, as its `facts` don't imply it. */
export function rangeFrom(constraints: readonly Constraint[], counter: string): Range {
  const guards: Constraint[] = [];
  const lower: Affine[] = [];
  const upper: Affine[] = [];
  const facts: Constraint[] = [];
  let stride: Range["stride"];
  for (const constraint of constraints) {
    if (!stride && mentionsInFloor(constraint.expression, [counter]) && (stride = strideOf(constraint, counter))) {
      facts.push(constraint);
      continue;
    }
    for (const plain of relaxed(constraint, counter)) {
      facts.push(plain);
      if (!mentions(plain.expression, counter)) {
        guards.push(plain);
        continue;
      }
      const bounds = boundsOf([plain], counter);
      lower.push(...bounds.lower);
      upper.push(...bounds.upper);
    }
  }
  return { guards, lower, upper, stride, facts };
}

/** Constraints that hold in all the shadows: their own, with a shifted constant for bounds that need it. */
export function hullOf(
  shadows: readonly (readonly Constraint[])[],
  counter: string,
  context: readonly Constraint[],
): readonly Constraint[] {
  const keys = shadows.map((constraints) => new Set(constraints.flatMap(inequalitiesOf).map(constraintKey)));
  const candidates = new Map(
    shadows
      .flat()
      .flatMap(inequalitiesOf)
      .map((side) => [constraintKey(side), side]),
  );
  if (keys.every((own) => own.size === candidates.size)) return shadows[0]!;
  const hull: Constraint[] = [];
  for (const [key, candidate] of candidates) {
    let least = 0;
    for (const [at, constraints] of shadows.entries()) {
      if (least === -Infinity || keys[at]!.has(key)) continue;
      const system = [...context, ...constraints];
      if (implies(system, atLeast(candidate.expression, least))) continue;
      least = mentions(candidate.expression, counter) ? rangeOf(system, candidate.expression)![0] : -Infinity;
    }
    if (least > -Infinity) hull.push(atLeast(candidate.expression, least));
  }
  return simplify(hull, context) ?? hull;
}

/** The first value of the counter, on the stride. */
export function lowerBound({ lower, stride }: Range): Expression {
  const aligned = (bound: Affine): Affine =>
    stride ? addScaled(stride.offset, ceilDiv(minus(bound, stride.offset), stride.step), stride.step) : bound;
  return extremum(
    "max",
    lower.map((bound) => index(aligned(bound))),
  );
}

export function upperBound({ upper }: Range): Expression {
  return extremum(
    "min",
    upper.map((bound) => index(bound)),
  );
}

/** The first iteration, where the loop always has exactly `count`. */
export function exactStartOf(
  { lower, upper, stride }: Range,
  count: number,
  context: readonly Constraint[],
): Affine | undefined {
  const [first] = lower;
  if (stride || !first || lower.length > 1) return undefined;
  const last = plus(first, count - 1);
  const isLast = (bound: Affine): boolean => isConstant(minus(bound, last)) && bound.constant === last.constant;
  const isExact = upper.some(isLast) && upper.every((bound) => isLast(bound) || implies(context, atLeast(bound, last)));
  return isExact ? first : undefined;
}

/** The conditions under which a loop without a stride runs at least once. */
export function whenEntered({ lower, upper }: Range): Constraint[] {
  return lower.flatMap((first) => upper.map((last) => atMost(first, last)));
}

/** Finds a point with small coordinates, for messages. */
import { atLeast, equal, evaluate, isConstant, lessThan, type Affine, type Constraint } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";
import { samplePoint, setOf } from "../polyhedral/set.js";

/**
 * Fixes each of `values` in turn at its least value that is not negative, or else at its greatest. Gives a function
 * that evaluates at the point found.
 */
export function exampleOf(
  constraints: readonly Constraint[],
  values: readonly Affine[],
): ((value: Affine) => number) | undefined {
  const fixed = [...constraints];
  for (const value of values.filter((each) => !isConstant(each))) {
    const nearest =
      rangeOf([...fixed, atLeast(value, 0)], value)?.[0] ?? rangeOf([...fixed, lessThan(value, 0)], value)?.[1];
    if (nearest === undefined) return undefined;
    fixed.push(equal(value, nearest));
  }
  const point = samplePoint(setOf(fixed));
  return point && ((value) => evaluate(value, (name) => Number(point.get(name) ?? 0)));
}

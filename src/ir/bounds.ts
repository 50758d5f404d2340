/** Reads the bounds of one variable off constraints. */
import {
  addScaled,
  affine,
  ceilDiv,
  coefficientOf,
  floorDiv,
  inequalitiesOf,
  times,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";

/** Where the variable also stands inside a floor, so it does in its bounds. */
export function boundsOf(constraints: readonly Constraint[], name: string): { lower: Affine[]; upper: Affine[] } {
  const bounds = { lower: [] as Affine[], upper: [] as Affine[] };
  for (const { expression } of constraints.flatMap(inequalitiesOf)) {
    const factor = coefficientOf(expression, name);
    const rest = addScaled(expression, affine(name), -factor);
    if (factor > 0) bounds.lower.push(ceilDiv(times(rest, -1), factor));
    if (factor < 0) bounds.upper.push(floorDiv(rest, -factor));
  }
  return bounds;
}

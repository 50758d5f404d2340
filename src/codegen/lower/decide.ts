/** The part of an innermost loop in which the conditions on its counter don't change. */
import { expressionsOf } from "../../ir/action.js";
import { affineTestsIn, interiorOf } from "../../ir/borders.js";
import { valueIn, type Placement } from "../../ir/placement.js";
import { atLeast, hasFloor, mentions, type Constraint } from "../../polyhedral/affine.js";
import { isFeasible } from "../../polyhedral/convex.js";

/** A border is at most this wide. */
const BORDER = 64;

/** Bounds on the counter that cut off narrow borders, and so decide comparisons in the statements. */
export function decidedConditions(
  placements: readonly Placement[],
  counter: string,
  range: readonly Constraint[],
): Constraint[] {
  const tests = placements
    .flatMap((placement) =>
      expressionsOf(placement.statement.body)
        .flatMap(affineTestsIn)
        .map(({ kind, expression }) => ({ kind, expression: valueIn(placement, expression) })),
    )
    .filter(({ expression }) => mentions(expression, counter) && !hasFloor(expression));
  return interiorOf(tests, (side, taken) => isFeasible([...range, ...taken, atLeast(side.expression, BORDER)]));
}

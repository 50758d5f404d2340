/** The part of an innermost loop in which the conditions on its counter don't change. */
import { expressionsOf } from "../../ir/action.js";
import { constraintOf } from "../../ir/decide.js";
import { nodesOf } from "../../ir/expression.js";
import { negationsOf, valueIn, type Placement } from "../../ir/placement.js";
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
  const bounds: Constraint[] = [];
  for (const placement of placements) {
    for (const node of expressionsOf(placement.statement.body).flatMap((expression) => nodesOf(expression))) {
      const test = constraintOf(node)?.constraint;
      const expression = test && valueIn(placement, test.expression);
      if (!test || !expression || !mentions(expression, counter) || hasFloor(expression)) continue;
      const own: Constraint = { kind: test.kind, expression };
      const wide = [...(own.kind === "zero" ? [] : [own]), ...negationsOf(own)].filter((side) =>
        isFeasible([...range, ...bounds, atLeast(side.expression, BORDER)]),
      );
      if (wide.length === 1) bounds.push(wide[0]!);
    }
  }
  return bounds;
}

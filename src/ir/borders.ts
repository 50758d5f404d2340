/**
 * Index-set splitting at borders (Griebl, Feautrier and Lengauer, "Index set splitting"). A test on the counters goes one
 * way nearly everywhere. That part, the interior, runs without the test, and the thin rest runs apart.
 *
 *     for (x = 0; x < n; x++)                            interior   1 <= x < n - 1
 *       for (k = -1; k <= 1; k++)                        borders    x < 1
 *         if (x + k >= 0 && x + k < n) …                            1 <= x and n - 1 <= x
 *
 * The parts become statements where the interior gains affine subscripts, filters of a schedule tree where it gains a
 * register tile, and successive loops where an innermost loop loses its tests.
 */
import {
  affine,
  atLeast,
  coefficientOf,
  hasFloor,
  isConstant,
  mentions,
  substitute,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { boundsOf } from "./bounds.js";
import { constraintOf } from "./decide.js";
import { nodesOf, type Expression } from "./expression.js";
import { enter, negationsOf, placementsOf } from "./placement.js";
import type { Member } from "./schedule-tree.js";
import type { Statement } from "./scop.js";

/** The comparisons that depend on counters and parameters alone. */
export function affineTestsIn(expression: Expression): Constraint[] {
  return nodesOf(expression).flatMap((node) => constraintOf(node)?.constraint ?? []);
}

/** For each test of which just one side is wide, given the sides that are taken already, that side. */
export function interiorOf(
  tests: readonly Constraint[],
  isWide: (side: Constraint, taken: readonly Constraint[]) => boolean,
): Constraint[] {
  const taken: Constraint[] = [];
  for (const test of tests) {
    const wide = [...(test.kind === "zero" ? [] : [test]), ...negationsOf(test)].filter((side) => isWide(side, taken));
    if (wide.length === 1) taken.push(wide[0]!);
  }
  return taken;
}

/** The first and the last value of the member, as functions of the parameters alone. */
export function endsOf(member: Member, statement: Statement): [Affine, Affine] | undefined {
  const [piece, other] = placementsOf(statement);
  if (!piece || other) return undefined;
  const { constraints, unknowns } = enter(piece, member);
  const own = constraints.filter(
    ({ expression }) => !hasFloor(expression) && !unknowns.some((name) => mentions(expression, name)),
  );
  const { lower, upper } = boundsOf(own, member.counter);
  const [first, last] = [lower, upper].map(
    (bounds) => bounds.find(isConstant) ?? bounds.find((bound) => !hasFloor(bound)),
  );
  return first && last && [first, last];
}

/** The conditions under which the inequalities hold for all values of the window's iterators. */
export function inWholeWindow(
  interior: readonly Constraint[],
  window: readonly string[],
  statement: Statement,
): Constraint[] | undefined {
  const used = window.filter((name) => interior.some(({ expression }) => mentions(expression, name)));
  const ends = new Map(
    used.map((name) => [
      name,
      endsOf({ counter: "@window", schedule: new Map([[statement.id, affine(name)]]) }, statement),
    ]),
  );
  if ([...ends.values()].includes(undefined)) return undefined;
  return interior.map(({ expression }) =>
    atLeast(
      substitute(expression, (name) => ends.get(name)?.[coefficientOf(expression, name) > 0 ? 0 : 1]),
      0,
    ),
  );
}

/** The box around a set of points, for a guard that may visit only what the source is sure to. */
import type { Bounds } from "../../../ir/scop.js";
import { atLeast, atMost, type Affine } from "../../../polyhedral/affine.js";
import { coalesce, constrain, projectOut, subtract, type IntegerSet } from "../../../polyhedral/set.js";
import { isPossible } from "./assumptions.js";
import type { Draft } from "./draft.js";
import { linearize } from "./parameters.js";
import { polynomial } from "./polynomial.js";
import { boundOf } from "./ranges.js";

/** Undefined unless all of the box around `all` lies in `sure`. It has points only under `when`. */
export function blockOf(
  draft: Draft,
  all: IntegerSet,
  sure: IntegerSet,
  variables: readonly string[],
): { when: IntegerSet; box: Bounds[] } | undefined {
  const when = coalesce(projectOut(all, variables));
  const bound = (name: string, side: 1 | -1): Affine => linearize(draft, boundOf(draft, all, polynomial(name), side))!;
  const box = draft.tentatively(() => variables.map((name) => ({ first: bound(name, -1), last: bound(name, 1) })));
  const inside = box?.flatMap(({ first, last }, at) => [atLeast(variables[at]!, first), atMost(variables[at]!, last)]);
  return box && !isPossible(draft, subtract(constrain(when, inside!), sure)) ? { when, box } : undefined;
}

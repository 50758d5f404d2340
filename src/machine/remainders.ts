/** What it costs that a short loop does not fill its last strip. */
import { membersOf, type Case } from "../ir/schedule-tree.js";
import { mentions } from "../polyhedral/affine.js";
import type { CostModel } from "./model.js";

/** The remainder of a loop this long is left out. That of a guessed length is half a strip. */
const LONG_LOOP = 256;

/**
 * The work of a case for each instance of the statement: below 1 where the rest runs in the choice's `otherwise`, and
 * above 1 where the case is padded with points that don't exist.
 */
export function fillOf(model: CostModel, { child, padded }: Case, id: string): number {
  const { iterators } = model.root.get(id)!;
  const fills = new Map<number, number>();
  for (const { mark, schedule } of membersOf(child)) {
    const value = schedule.get(id);
    if (!value || (mark?.kind !== "unroll" && mark?.kind !== "vector")) continue;
    const at = iterators.findLastIndex((name) => mentions(value, name));
    const extent = model.extents.get(id)![at];
    if (!extent || extent.fill < 1 || extent.typical >= LONG_LOOP) continue;
    const strips = extent.typical / mark.count;
    const whole =
      extent.isGuess && strips >= 1 ? strips + (padded ? 0.5 : -0.5) : (padded ? Math.ceil : Math.floor)(strips);
    fills.set(at, whole / strips);
  }
  return [...fills.values()].reduce((a, b) => a * b, 1);
}

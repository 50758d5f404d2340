/**
 * Folded storage. All that one iteration of a sequential loop touches lies in a window as long as the ring, and the window
 * never moves back. So of two cells that share a place in the ring, the lower is done with before the higher is first used.
 */
import type { BufferDimension, Member, Promote } from "../../ir/schedule-tree.js";
import { isConstant, lessThan, plus, substitute } from "../../polyhedral/affine.js";
import { Refusal } from "./refusal.js";
import { requireScope, type LocatedNode } from "./sites.js";
import { all, isImpossible } from "./suspects.js";

/** The loop along which the buffer's windows slide, if it has any. */
export function slidingLoopOf(site: LocatedNode, { buffer, dimensions, child }: Promote): Member | undefined {
  const folded: BufferDimension[] = dimensions.filter(({ window }) => window);
  if (folded.length === 0) return undefined;
  let below = child;
  while (below.kind === "promote" && below.role === "private") below = below.child;
  const loop = below.kind === "band" ? below.members[0] : undefined;
  if (!loop || loop.mark || loop.warmUp) throw new Refusal(`the ring ${buffer} stands before no sequential loop`);
  for (const { window, size } of folded) {
    requireScope([window!], site.scope, [loop.counter], `the window of ${buffer}`);
    const next = substitute(window!, (name) => (name === loop.counter ? plus(name, 1) : undefined));
    if (!isConstant(size) || !isImpossible(all([lessThan(next, window!)])))
      throw new Refusal(`the window of ${buffer} does not slide forwards at a fixed length`);
  }
  return loop;
}

/** What the source of a pipeline pays for its allocations, beyond the traffic that any array has. */
import { mentions } from "../polyhedral/affine.js";
import type { CostModel } from "./model.js";
import { cellsIn } from "./position.js";

/**
 * glibc keeps small blocks for the next call, and about one larger one up to a limit. It takes the others from the system,
 * which clears each page at its first use.
 */
const KEPT = { always: 2 ** 17, once: 2 ** 25 };

export function allocationCycles({ scop, root, target }: CostModel): number {
  const bytesOf = (name: string, cellBytes: number): number[] =>
    scop.statements.flatMap(({ id, accesses }) =>
      accesses
        .filter(({ array, kind }) => array === name && kind !== "read")
        .map(({ subscripts }) => cellsIn(root.get(id)!, (one) => subscripts.some((at) => at && mentions(at, one))))
        .map((cells) => cells * cellBytes),
    );
  const blocks = scop.arrays
    .filter(({ isAllocated }) => isAllocated)
    .map(({ name, type }) => Math.max(0, ...bytesOf(name, type.bits / 8)))
    .sort((a, b) => b - a);
  const fresh = blocks.filter((bytes, at) => bytes > (at === 0 ? KEPT.once : KEPT.always));
  return fresh.reduce((sum, bytes) => sum + bytes * target.memory.freshByte, 0);
}

/**
 * Storage folding, as in Halide (Ragan-Kelley et al., PLDI 2013): of a temporary whose rows are made and used in step with
 * a loop, only those between the oldest that is still needed and the newest are kept, and they take turns in a ring.
 *
 *     float t[h][w];                               float t[3][w];
 *     for (y …) {                                  for (y …) {
 *       t[y][…] = …;                                 t[y % 3][…] = …;
 *       … = t[y - 2][…] + t[y][…]; }                 … = t[(y - 2) % 3][…] + t[y % 3][…]; }
 */
import type { BufferDimension, Member, ScheduleTree } from "../ir/schedule-tree.js";
import { affine, ceilDiv, isConstant, minus, plus, times, type Constraint } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";

const MOST_ROWS = 256;
const LINE_BYTES = 64;

/** The loop that the tree starts with, where temporaries are to be folded along it. */
export function foldingLoopOf(tree: ScheduleTree): Member | undefined {
  if (tree.kind === "promote" && tree.role === "private") return foldingLoopOf(tree.child);
  return tree.kind === "band" && tree.members[0]!.folds ? tree.members[0] : undefined;
}

/** `touched` holds, for each access, the values of the cell variable in one iteration of the loop. */
export function ringOf(
  cell: string,
  touched: readonly (readonly Constraint[])[],
  { counter, schedule }: Member,
): BufferDimension | undefined {
  // A stage of half the height makes a row in every other iteration.
  const periods = new Set([1, ...[...schedule.values()].flatMap(({ terms }) => terms.map((one) => one.coefficient))]);
  const rings = [...periods]
    .filter((period) => period > 0)
    .flatMap((period): BufferDimension[] => {
      const ranges = touched.map(
        (system) => rangeOf(system, minus(times(cell, period), counter)) ?? [Infinity, -Infinity],
      );
      const [least, greatest] = [Math.min(...ranges.map(([low]) => low)), Math.max(...ranges.map(([, high]) => high))];
      const rows = Math.floor((greatest - least) / period) + 1;
      if (!(rows >= 1 && rows <= MOST_ROWS)) return [];
      return [{ position: affine(cell), size: affine(rows), window: ceilDiv(plus(counter, least), period) }];
    });
  return rings.sort((a, b) => a.size.constant - b.size.constant)[0];
}

/** The layout with rows of whole cache lines, so that each row of a ring is as well aligned as the first. */
export function withAlignedRows(dimensions: readonly BufferDimension[], cellBits: number): BufferDimension[] {
  const [last, cells] = [dimensions.at(-1), (8 * LINE_BYTES) / cellBits];
  if (!last || last.window || !Number.isInteger(cells) || (isConstant(last.size) && last.size.constant < cells))
    return [...dimensions];
  return dimensions.with(-1, { ...last, size: times(ceilDiv(last.size, cells), cells) });
}

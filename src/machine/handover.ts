/**
 * The cost of data that changes hands between cores. Where one parallel loop divides an array by rows and the next by
 * columns, most of what a thread needs was last written by another, and comes no faster than from memory.
 */
import { statementsOf, subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { mentions } from "../polyhedral/affine.js";
import type { CostModel } from "./model.js";
import { cellsIn, leadingIterator, type Position } from "./position.js";

interface Division {
  readonly array: string;
  readonly dimension: number;
  readonly isWritten: boolean;
  /** Over all runs. */
  readonly cells: number;
}

function divisionsIn(model: CostModel, tree: ScheduleTree, position: Position): Division[] {
  const shared = subtreesOf(tree).flatMap((node) =>
    node.kind === "band" ? node.members.filter(({ mark }) => mark?.kind === "parallel") : [],
  );
  return shared.flatMap(({ schedule }) =>
    statementsOf(tree).flatMap((id) => {
      const [box, value] = [position.get(id), schedule.get(id)];
      const iterator = box && value && box.iterators[leadingIterator(box, value)];
      if (!box || iterator === undefined) return [];
      return model.statements.get(id)!.accesses.flatMap(({ array, kind, subscripts }) => {
        const dimension = subscripts.findIndex((subscript) => subscript && mentions(subscript, iterator));
        const cells = cellsIn(box, (name) => subscripts.some((subscript) => subscript && mentions(subscript, name)));
        return dimension < 0 ? [] : [{ array, dimension, isWritten: kind !== "read", cells: cells * box.runs }];
      });
    }),
  );
}

/** For the children of a sequence. */
export function handoverCycles(model: CostModel, children: readonly ScheduleTree[], position: Position): number {
  const divisions = children.map((child) => divisionsIn(model, child, position));
  const moved = new Map<string, number>();
  for (const [at, own] of divisions.entries()) {
    for (const written of own.filter(({ isWritten }) => isWritten)) {
      for (const used of divisions.toSpliced(at, 1).flat()) {
        if (used.array !== written.array || used.dimension === written.dimension) continue;
        moved.set(used.array, Math.max(moved.get(used.array) ?? 0, Math.min(used.cells, written.cells)));
      }
    }
  }
  const { memory, cores } = model.target;
  return [...moved.values()].reduce((sum, cells) => sum + (cells * memory.sharing.cell) / cores, 0);
}

/** Where each statement stands in the source: the scheduler's tie-break, and its last resort. */
import type { Member, ScheduleTree } from "../ir/schedule-tree.js";
import { childrenOf } from "../ir/schedule-tree.js";

export interface SourcePlace {
  /** Counts the statements in the order of the text. */
  readonly position: number;
  /** Equal for statements with no start or end of a loop between them. */
  readonly block: number;
  /** The loops around it, outermost first. Statements in one loop share the object. */
  readonly loops: readonly Member[];
}

export function sourcePlaces(schedule: ScheduleTree): ReadonlyMap<string, SourcePlace> {
  const places = new Map<string, SourcePlace>();
  let block = 0;
  const visit = (tree: ScheduleTree, loops: readonly Member[]): void => {
    if (tree.kind === "leaf") {
      places.set(tree.statement, { position: places.size, block, loops });
    } else if (tree.kind === "band") {
      block++;
      visit(tree.child, [...loops, ...tree.members]);
      block++;
    } else {
      for (const child of childrenOf(tree)) visit(child, loops);
    }
  };
  visit(schedule, []);
  return places;
}

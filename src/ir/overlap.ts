/** Overlapped strips, the one place in a schedule tree where an instance may run more than once. */
import { atLeast, lessThan, plus, times, type Constraint } from "../polyhedral/affine.js";
import type { Member } from "./schedule-tree.js";

/**
 * For a statement that the member repeats: the condition on its iterators and the member's counter under which an
 * instance runs in a strip. Undefined for any other statement.
 */
export function repetitionOf({ counter, tile, warmUp }: Member, statement: string): Constraint[] | undefined {
  const own = warmUp?.get(statement);
  if (!own) return undefined;
  const first = times(counter, tile!);
  return [atLeast(own.time, plus(first, -own.steps)), lessThan(own.time, plus(first, tile!))];
}

/** By this factor the member's repetitions add to the work of its statements, on average. */
export function repetitionFactorOf({ schedule, tile, warmUp }: Member): number {
  return [...(warmUp?.values() ?? [])].reduce((sum, { steps }) => sum + steps / tile! / schedule.size, 1);
}

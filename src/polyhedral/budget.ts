/**
 * The work budget. Integer-set problems are NP-hard, so every algorithm counts its operations, and a hard input stops
 * at the same point on every machine. Budgets nest: work counts against all that are open.
 */

/** The computation was given up; the caller falls back to something cheaper. */
export class TooComplex extends Error {
  override readonly name: string = "TooComplex";
}

let spent = 0;
let ceiling = Infinity;
let nextPoll = Infinity;
let poll: (() => void) | undefined;

/** A few milliseconds of work. */
const POLL_INTERVAL = 10_000;

/** One unit is about one row operation on a small system. */
export function spend(units: number): void {
  spent += units;
  if (spent > ceiling) throw new TooComplex("the work budget is used up");
  if (spent > nextPoll) {
    poll?.();
    nextPoll = spent + POLL_INTERVAL;
  }
}

/** Has `check` called now and then during all later work. It stops that work by throwing, for as long as it throws. */
export function pollDuringWork(check: () => void): void {
  poll = check;
  nextPoll = spent;
}

/** Runs synchronous work that may spend at most `units`, and no more than the enclosing budget has left. */
export function withBudget<T>(units: number, work: () => T): T {
  const outer = ceiling;
  ceiling = Math.min(outer, spent + units);
  try {
    return work();
  } finally {
    ceiling = outer;
  }
}

/** Like `withBudget`, but gives `undefined` where the work is too complex. */
export function attempt<T>(units: number, work: () => T): T | undefined {
  try {
    return withBudget(units, work);
  } catch (error) {
    if (error instanceof TooComplex) return undefined;
    throw error;
  }
}

/** A counter that only grows; differences between two readings measure work. */
export function workSpent(): number {
  return spent;
}

/** What the pool hands to a thread. */
import type { Task } from "./task.js";

/** The places in `flags`. The thread sets the first, and the pool the second. */
export const STARTED = 0;
export const STOP = 1;

export interface Assignment {
  readonly task: Task;
  /** In shared memory, since a busy thread reads no messages. */
  readonly flags: Int32Array;
}

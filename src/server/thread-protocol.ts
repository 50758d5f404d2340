/** What the pool hands to a thread. */
import type { Task } from "./task.js";

/** The places in `flags`. The pool sets `STOP`, and the thread the others. */
export const STARTED = 0;
export const STOP = 1;
export const TOO_LARGE = 2;

export interface Assignment {
  readonly task: Task;
  /** In MiB. */
  readonly memoryLimit: number;
  /** In shared memory, since a busy thread reads no messages. */
  readonly flags: Int32Array;
}

export function assignmentOf(task: Task, memoryLimit: number): Assignment {
  return { task, memoryLimit, flags: new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT)) };
}

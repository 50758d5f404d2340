/** How teams of threads are written for one thread runtime. */
import type { Loop } from "../../ir/loop-ast.js";
import type { Support } from "./support.js";

export interface ThreadRuntime {
  /** The line before the block that each thread runs. `copied` are the variables that it only reads. Where `when` is false, no threads start. */
  team(copied: readonly string[], when: string | undefined, support: Support): string;
  /** The line before a loop that the team divides. */
  share(loop: Loop, support: Support): string;
  /** The line before the block of a `single` or `reduce` node, or the whole of a barrier. */
  coordinate(kind: "single" | "reduce" | "barrier", support: Support): string;
  /** An expression for the most threads that the next team can have. */
  threadCount(support: Support): string;
  /** An expression for the number of the running thread in its team, from 0. */
  threadNumber(support: Support): string;
}

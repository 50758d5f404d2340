/** What the caller of a C printer chooses: the threads, and who writes the new code. */
import type { LoopProgram } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import type { Writer } from "./writer.js";

/**
 * For new loops in another language. Writes what stands inside the guard in their place: mostly a call, with `writeCall`. The heap buffers are
 * allocated and named by then, and their release and the exits follow. Definitions go to `writer.setting.support`.
 * `writeLoops` writes the loops in C after all.
 */
export type Foreign = (program: LoopProgram, writer: Writer, writeLoops: () => void) => void;

export interface PrintOptions {
  readonly threading: Threading;
  /** The target's. With it, code with vectors that the build cannot use well is not run; `--force` leaves it out. */
  readonly vectorBytes?: number;
  readonly foreign?: Foreign;
  /** Stands in for `writeGuard`, for a back end that can still fail after it and must then reach the original. */
  readonly guard?: (program: LoopProgram, writer: Writer) => string[][];
}

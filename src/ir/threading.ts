/** How the teams of a loop AST become threads. */
import type { Loop } from "./loop-ast.js";

export interface Threading {
  /** `auto` is the pool of `thrd`, where the build has `-fopenmp`. */
  readonly runtime: "auto" | "openmp" | "gomp" | "kmp" | "thrd" | "none";
  /** Without it, each shared loop is static where its iterations are even, and dynamic elsewhere. */
  readonly schedule?: "static" | "static-chunked" | "dynamic" | "guided" | "runtime";
  /** Iterations of the shared loop, which may be tiles. Without it, 1. */
  readonly chunkSize?: number;
  /** Without it, the runtime decides. */
  readonly threads?: number;
}

/** Whether `-fopenmp` switches the threads on. */
export function followsOpenmpFlag(runtime: Threading["runtime"]): boolean {
  return runtime === "auto" || runtime === "openmp";
}

/** The pool has none: a thread that is not running would hold up the others. */
export function hasBarriers(runtime: Threading["runtime"]): boolean {
  return runtime !== "auto" && runtime !== "thrd";
}

export type Schedule = NonNullable<Threading["schedule"]>;

export function scheduleOf({ shared }: Pick<Loop, "shared">, { schedule }: Threading): Schedule {
  return schedule ?? (shared === "even" ? "static" : "dynamic");
}

/** The numbers of the schedules in libomp's kmp.h. */
export const KMP_SCHEDULES: Readonly<Record<Schedule, number>> = {
  "static-chunked": 33,
  static: 34,
  dynamic: 35,
  guided: 36,
  runtime: 37,
};

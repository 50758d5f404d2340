/** How the teams of a loop AST become threads. */
export interface Threading {
  readonly runtime: "openmp" | "gomp" | "kmp" | "thrd" | "none";
  /** Without it, each shared loop is static where its iterations are even, and dynamic elsewhere. */
  readonly schedule?: "static" | "static-chunked" | "dynamic" | "guided" | "runtime";
  /** Iterations of the shared loop, which may be tiles. Without it, 1. */
  readonly chunkSize?: number;
  /** Without it, the runtime decides. */
  readonly threads?: number;
}

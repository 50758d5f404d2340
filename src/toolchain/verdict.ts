/** What `verify` finds out. */

/** Nothing can be compared: the compiler is missing, the original does not build or run, or the like. */
export class CannotVerify extends Error {
  override readonly name: string = "CannotVerify";
}

export interface Timing {
  /** What was timed, such as `n = 1000`. */
  readonly workload: string;
  readonly originalSeconds: number;
  readonly optimizedSeconds: number;
}

export interface Verdict {
  /** A function's name, or `program`. */
  readonly subject: string;
  readonly outcome: "same" | "different" | "not verified";
  readonly message: string;
  readonly notes?: readonly string[];
  readonly timing?: Timing;
}

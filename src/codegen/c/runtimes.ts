/** The thread runtimes by their names on the command line. */
import { OPENMP } from "./runtime-openmp.js";
import type { ThreadRuntime } from "./runtime.js";

/** Undefined for `none`. */
export function runtimeNamed(name: string): ThreadRuntime | undefined {
  if (name === "openmp") return OPENMP;
  if (name === "none") return undefined;
  throw new Error(`C output has no runtime ${name}`);
}

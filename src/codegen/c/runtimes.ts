/** The thread runtimes by their names on the command line. */
import type { Threading } from "../../ir/threading.js";
import { gompRuntime } from "./runtime-gomp.js";
import { kmpRuntime } from "./runtime-kmp.js";
import { openMpRuntime } from "./runtime-openmp.js";
import { thrdRuntime } from "./runtime-thrd.js";
import type { ThreadRuntime } from "./runtime.js";

/** Undefined for `none`. */
export function runtimeFor(threading: Threading): ThreadRuntime | undefined {
  const makers = { openmp: openMpRuntime, gomp: gompRuntime, kmp: kmpRuntime, thrd: thrdRuntime };
  if (threading.runtime === "none") return undefined;
  const runtime = makers[threading.runtime](threading);
  return threading.threads === undefined ? runtime : { ...runtime, threadCount: () => `${threading.threads}` };
}

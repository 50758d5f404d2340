/** The thread runtimes by their names on the command line. */
import type { Threading } from "../../ir/threading.js";
import { gompLibrary } from "./runtime-gomp.js";
import { kmpLibrary } from "./runtime-kmp.js";
import { openMpRuntime } from "./runtime-openmp.js";
import { thrdLibrary } from "./runtime-thrd.js";
import type { ThreadRuntime } from "./runtime.js";
import { threadSupportOf } from "./support-threads.js";
import { runtimeOf } from "./team.js";

const LIBRARIES = { auto: thrdLibrary, thrd: thrdLibrary, gomp: gompLibrary, kmp: kmpLibrary };

/** Undefined for `none`. Only directives can run code on threads that must stay in the user's function. */
export function runtimeFor(threading: Threading, mayMoveCode: boolean): ThreadRuntime | undefined {
  const name = threading.runtime === "auto" && !mayMoveCode ? "openmp" : threading.runtime;
  if (name === "none") return undefined;
  const runtime =
    name === "openmp"
      ? openMpRuntime(threading)
      : runtimeOf(LIBRARIES[name](threading), threadSupportOf(name), threading);
  return threading.threads === undefined ? runtime : { ...runtime, threadCount: () => `${threading.threads}` };
}

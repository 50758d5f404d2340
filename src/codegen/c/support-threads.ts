/** The C files behind each thread runtime. Without the macros here, they start threads only under `-fopenmp`. */
import type { Threading } from "../../ir/threading.js";
import { embedded } from "./embedded.js";
import type { Definition } from "./support.js";

function switchedOn(macro: string, file: string): Definition {
  return {
    name: file,
    text: "",
    needs: [{ name: macro, repeatable: true, text: `#define $${macro}` }, embedded(file)],
  };
}

/** For C. A host of LLVM IR needs the same, since the IR calls the weak functions. */
export function threadSupportOf(runtime: Exclude<Threading["runtime"], "none">): Definition {
  if (runtime === "auto" || runtime === "openmp") return embedded(runtime === "auto" ? "thrd.c" : "openmp.c");
  return runtime === "thrd" ? switchedOn("always_threads", "thrd.c") : switchedOn("links_openmp", `${runtime}.h`);
}

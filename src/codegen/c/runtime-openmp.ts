/** OpenMP 4.5 directives, behind a macro that is empty without `-fopenmp`. */
import type { ThreadRuntime } from "./runtime.js";
import { QUIET_HINTS } from "./support-loops.js";
import type { Definition } from "./support.js";

const DIRECTIVE: Definition = {
  name: "omp",
  ifdef: "_OPENMP",
  text: "#define $omp($directive) _Pragma($directive)",
  otherwise: "#define $omp($directive)",
};

function query(name: string, callee: string, serial: number): Definition {
  const text = `int ${callee}(void);\n#define $${name}() ${callee}()`;
  return { name, ifdef: "_OPENMP", text, otherwise: `#define $${name}() ${serial}` };
}

const THREAD_COUNT = query("thread_count", "omp_get_max_threads", 1);
const THREAD_NUMBER = query("thread_number", "omp_get_thread_num", 0);

export const OPENMP: ThreadRuntime = {
  team(copied, when, support) {
    const clauses = [when && ` if(${when})`, copied.length > 0 ? ` firstprivate(${copied.join(", ")})` : ""];
    return `${support.use(DIRECTIVE)}("omp parallel${clauses.join("")}")`;
  },
  share({ shared, simd }, support) {
    if (simd) support.use(QUIET_HINTS);
    const schedule = shared === "even" ? "static" : "dynamic";
    return `${support.use(DIRECTIVE)}("omp for${simd ? " simd" : ""} schedule(${schedule}) nowait")`;
  },
  coordinate(kind, support) {
    // A critical section of our own cannot deadlock with one that the caller is in.
    const directives = { single: "single nowait", reduce: `critical(${support.prefix}reduce)`, barrier: "barrier" };
    return `${support.use(DIRECTIVE)}("omp ${directives[kind]}")`;
  },
  threadCount: (support) => `${support.use(THREAD_COUNT)}()`,
  threadNumber: (support) => `${support.use(THREAD_NUMBER)}()`,
};

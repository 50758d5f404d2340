/** Calls of LLVM's libomp, through runtime/kmp.h. */
import { KMP_SCHEDULES, scheduleOf, type Threading } from "../../ir/threading.js";
import { printTripCount, type Library } from "./team.js";

export function kmpLibrary(threading: Threading): Library {
  return {
    parameters: "int *$id, __attribute__((__unused__)) int *$number, void *$data",
    prologue: ["$kmp_thread $self;", "$self.$id = *$id;"],
    launch: ({ work, data, threads }, team, setting) =>
      `${setting.support.prefix}kmp_run(${work}, ${data}, ${threads}, ${printTripCount(team, threading, setting)});`,
    share({ trips, from, to }, loop, prefix) {
      const schedule = scheduleOf(loop, threading);
      const plan = `${KMP_SCHEDULES[schedule]} /* ${schedule} */, ${threading.chunkSize ?? 1}`;
      return {
        start: `${prefix}kmp_start(&${prefix}self, ${trips}, ${plan});`,
        head: `while (${prefix}kmp_next(&${prefix}self, &${from}, &${to}))`,
      };
    },
    barrier: "__kmpc_barrier($kmp_place(), *$id);",
    lock: "__kmpc_critical($kmp_place(), *$id, $kmp_lock);",
    unlock: "__kmpc_end_critical($kmp_place(), *$id, $kmp_lock);",
    threadCount: "$openmp_count()",
    threadNumber: "*$number",
  };
}

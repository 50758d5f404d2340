/** Calls of GNU libgomp, through runtime/gomp.h. */
import { scheduleOf, type Threading } from "../../ir/threading.js";
import { printTripCount, type Library } from "./team.js";

export function gompLibrary(threading: Threading): Library {
  return {
    parameters: "void *$data",
    prologue: ["$gomp_thread $self;"],
    launch: ({ work, data, threads }, team, setting) =>
      `${setting.support.prefix}gomp_run(${work}, ${data}, ${threads}, ${printTripCount(team, threading, setting)});`,
    share({ trips, from, to }, loop, prefix) {
      const schedule = scheduleOf(loop, threading);
      const plan = `${prefix}gomp_${schedule.replace("-chunked", "")}, ${schedule === "static" ? 0 : (threading.chunkSize ?? 1)}`;
      return {
        start: `${prefix}gomp_start(&${prefix}self, ${trips}, ${plan});`,
        head: `while (${prefix}gomp_next(&${prefix}self, &${from}, &${to}))`,
      };
    },
    barrier: "GOMP_barrier();",
    lock: "GOMP_atomic_start();",
    unlock: "GOMP_atomic_end();",
    threadCount: "$openmp_count()",
    threadNumber: "$openmp_number()",
  };
}

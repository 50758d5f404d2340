/** Calls of our own pool, runtime/thrd.c. A team's function runs once for each task, so it can have no barrier. */
import type { Threading } from "../../ir/threading.js";
import { phaseOf } from "../phase.js";
import { printTripCount, type Library } from "./team.js";

export function thrdLibrary(threading: Threading): Library {
  return {
    parameters: "void *$data, const void *$self",
    prologue: [],
    launch({ work, data, threads }, team, setting) {
      const { prefix } = setting.support;
      const { policy } = phaseOf(team, threading);
      const trips = printTripCount(team, threading, setting);
      return `${prefix}thrd_run(${work}, ${data}, ${threads}, ${trips}, ${prefix}${policy});`;
    },
    share: ({ trips, from, to }, _, prefix) => ({
      head: `if (${prefix}task_range(${prefix}self, ${trips}, &${from}, &${to}))`,
    }),
    lock: "$task_turn($self, 1);",
    unlock: "$task_turn($self, 0);",
    threadCount: "$thrd_count()",
    threadNumber: "$task_thread($self)",
  };
}

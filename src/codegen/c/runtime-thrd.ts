/** Calls of our own pool of POSIX threads, which support-thrd.ts writes into the file. */
import { scheduleOf, type Threading } from "../../ir/threading.js";
import type { ThreadRuntime } from "./runtime.js";
import { THRD } from "./support-thrd.js";
import { printRange, runtimeOf } from "./team.js";

export function thrdRuntime(threading: Threading): ThreadRuntime {
  return runtimeOf(
    {
      parameters: "void *$data, __attribute__((__unused__)) void *$self",
      prologue: () => [],
      launch: ({ work, data, threads }, _, { support }) => `${support.use(THRD)}_run(${work}, ${data}, ${threads});`,
      share(loop, _, setting) {
        const { support } = setting;
        const thrd = support.use(THRD);
        const isUneven = Number(scheduleOf(loop, threading) !== "static");
        return {
          start: `${thrd}_loop(${support.prefix}self, ${printRange(loop, setting)}, ${isUneven});`,
          next: `${thrd}_next`,
        };
      },
      barrier: "$thrd_barrier($self);",
      lock: "$thrd_lock($self);",
      unlock: "$thrd_unlock($self);",
      threadCount: (support) => `${support.use(THRD)}_count()`,
      threadNumber: (support) => `${support.use(THRD)}_number(${support.prefix}self)`,
    },
    threading,
  );
}

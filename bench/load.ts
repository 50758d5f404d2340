/** Something else that wants a core. */
import { Worker } from "node:worker_threads";

const SPIN = `const { workerData: flags } = require("node:worker_threads");
Atomics.store(flags, 0, 1), Atomics.notify(flags, 0);
while (Atomics.load(flags, 1) === 0);`;

/** A thread of this process spins while `work` runs, and so cannot outlive the benchmark. */
export function whileBusy<Result>(work: () => Result): Result {
  const flags = new Int32Array(new SharedArrayBuffer(8));
  new Worker(SPIN, { eval: true, workerData: flags, execArgv: [] }).unref();
  if (Atomics.wait(flags, 0, 0, 10_000) === "timed-out") throw new Error("the busy thread does not start");
  try {
    return work();
  } finally {
    Atomics.store(flags, 1, 1);
  }
}

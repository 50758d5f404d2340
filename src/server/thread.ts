/** The entry point of the pool's threads. A thread warms up while this module loads, before it gets a task. */
import { pollDuringWork } from "../polyhedral/budget.js";
import { loadSolver } from "../polyhedral/glpk.js";
import { MiB } from "./limits.js";
import { watchMemoryFor } from "./memory-watch.js";
import { perform, type Performance } from "./perform.js";
import { STARTED, STOP, type Assignment } from "./thread-protocol.js";

/** Takes the front end, the scheduler, the planner and the printer through their common paths. */
const WARM_UP = `#include <math.h>
#define N 512
void warm_up(int n, int steps, float *a, float *b, float *c, double u[N], double v[N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  report(c);
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) v[i] = (u[i - 1] + u[i + 1]) / 2;
    for (int i = 1; i < n - 1; i++) u[i] = fabs(v[i]);
  }
}
`;

await Promise.all([loadSolver(), import("../index.js")]);
await perform({ operation: "inspect", request: JSON.stringify({ source: WARM_UP }) });

const externalAtStart = process.memoryUsage().external;
let isWorn = false;

/** WebAssembly's memory never shrinks, and would count against every later task. */
function holdsTooMuch({ memoryLimit }: Assignment): boolean {
  return process.memoryUsage().external > externalAtStart + (memoryLimit * MiB) / 4;
}

/** Without an assignment, it only shows that the thread is ready. */
export default async function serve(assignment?: Assignment): Promise<Performance | undefined> {
  if (!assignment) return undefined;
  // This ends the thread alone. The pool sees that the task has not started, and gives it to another.
  if (isWorn) process.exit();
  const { task, flags } = assignment;
  const isStopped = (): boolean => Atomics.load(flags, STOP) !== 0;
  Atomics.store(flags, STARTED, 1);
  watchMemoryFor(assignment);
  pollDuringWork(() => {
    if (isStopped()) throw new Error("the task was cancelled");
  });
  const performance = await perform(task);
  isWorn = (performance.failure !== undefined && !isStopped()) || holdsTooMuch(assignment);
  return performance;
}

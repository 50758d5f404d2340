import { constants } from "node:os";

/** An interrupt first stops the running program, so that the temporary files can be removed. */
export async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.once(name, () => controller.abort(128 + constants.signals[name]));
  }
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  }
  if (controller.signal.aborted) process.exitCode = controller.signal.reason as number;
}

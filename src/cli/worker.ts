/** `loopwright worker` */
import { checkRedisUrl, drainOnSignal, prepareProcess, type SharedFlags } from "./serve-process.js";

export interface WorkerFlags extends SharedFlags {
  readonly redis: string;
}

export async function runWorker(flags: WorkerFlags): Promise<void> {
  const settings = { ...flags, ...prepareProcess(flags), redis: checkRedisUrl(flags.redis) };
  const { startWorker } = await import("../server/redis/worker.js");
  const { drain } = await startWorker(settings);
  drainOnSignal(drain, settings.logger);
}

/** `loopwright worker` */
import { startWorker } from "../server/redis/worker.js";
import { checkRedisUrl, drainOnSignal, prepareProcess, type SharedFlags } from "./serve-process.js";

export interface WorkerFlags extends SharedFlags {
  readonly redis: string;
}

export async function runWorker(flags: WorkerFlags): Promise<void> {
  const settings = { ...flags, ...prepareProcess(flags), redis: checkRedisUrl(flags.redis) };
  const { drain } = await startWorker(settings);
  drainOnSignal(drain, settings.logger);
}

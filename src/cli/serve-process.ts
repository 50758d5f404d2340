/** What `serve` and `worker` share as processes: their settings, their log and their end. */
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { destination, pino, type Logger } from "pino";
import { UsageError } from "./failure.js";

export interface SharedFlags {
  readonly workers?: number;
  readonly memoryLimit: number;
  readonly cacheSize: number;
  readonly jobDeadline: number;
  readonly jobExpiry: number;
  readonly drainTimeout: number;
  readonly logLevel: string;
}

/** Each thread holds its own copy of the optimizer, and a container often sees more cores than it may use. */
const MAX_DEFAULT_WORKERS = 8;

/** The lines of one turn of the event loop go out in one write, which is a large part of a cached request's cost. */
function createLogger(level: string): Logger {
  const output = destination({ sync: true });
  let pending = "";
  const flush = (): void => {
    if (pending !== "") output.write(pending);
    pending = "";
  };
  process.on("exit", flush);
  const write = (line: string): void => {
    if (pending === "") setImmediate(flush);
    pending += line;
  };
  return pino({ level }, { write });
}

export function prepareProcess({ workers, logLevel }: SharedFlags): { workers: number; logger: Logger } {
  // The command starts with V8 tuned for a run of a second; a long-lived process wants Node 20's default back.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=67584");
  return {
    workers: workers ?? Math.min(availableParallelism(), MAX_DEFAULT_WORKERS),
    logger: createLogger(logLevel),
  };
}

/** The message leaves the URL out, since it can hold a password. */
export function checkRedisUrl(url: string): string {
  if (/^rediss?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new UsageError("--redis takes a URL that starts with redis:// or rediss://");
}

/** The first signal drains; a second one ends the process at once. */
export function drainOnSignal(drain: () => Promise<void>, logger: Logger): void {
  const signals = ["SIGINT", "SIGTERM"] as const;
  const onSignal = (): void => {
    for (const signal of signals) process.off(signal, onSignal);
    logger.info("draining");
    // A connection to a Redis that is away would keep trying, and keep the process alive.
    void drain().then(() => process.exit());
  };
  for (const signal of signals) process.on(signal, onSignal);
}

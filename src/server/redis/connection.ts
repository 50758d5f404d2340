/** Connections to Redis. They reconnect for ever, and log each change of state once. */
import { Redis, type RedisOptions } from "ioredis";
import type { Logger } from "pino";

const COMMAND_TIMEOUT_MS = 2000;

function connect(url: string, logger: Logger, options: RedisOptions): Redis {
  const redis = new Redis(url, { ...options, retryStrategy: (attempt) => Math.min(100 * attempt, 1000) });
  let wasDown = false;
  // Neither the URL nor the error's own members are logged: both can hold the password.
  redis.on("error", (error: NodeJS.ErrnoException) => {
    if (!wasDown) logger.warn({ cause: error.code ?? error.message }, "Redis cannot be reached");
    wasDown = true;
  });
  redis.on("ready", () => {
    if (wasDown) logger.info("Redis is back");
    wasDown = false;
  });
  return redis;
}

/** For answering requests: a command fails soon while Redis is away. Resolves after the first attempt to connect. */
export async function impatientConnection(url: string, logger: Logger, timeoutMs = COMMAND_TIMEOUT_MS): Promise<Redis> {
  const options = { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: timeoutMs };
  const redis = connect(url, logger, options);
  await new Promise((resolve) => {
    redis.once("ready", resolve).once("error", resolve);
    setTimeout(resolve, timeoutMs).unref();
  });
  return redis;
}

/** For workers: a command waits until Redis is back. */
export function patientConnection(url: string, logger: Logger): Redis {
  return connect(url, logger, { maxRetriesPerRequest: null });
}

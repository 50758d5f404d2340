/**
 * Connections to Redis. They reconnect for ever, and log the cause and the end of each outage once.
 *
 * A failover moves the address to another Redis, and leaves open connections with the old one, which is then a replica
 * or silent. So a connection that is refused or gets no answer is made anew.
 */
import { Redis, type RedisOptions } from "ioredis";
import type { Logger } from "pino";

const COMMAND_TIMEOUT_MS = 2000;
/** Longer than the 10 s for which BullMQ blocks. */
const WORKER_SILENCE_MS = 15_000;
const RETRY_MS = 1000;

/** The errors that tell of Redis's state, and not of the command. Before Redis 7, a script puts words before them. */
const REFUSAL = /\b(?:READONLY|UNBLOCKED|OOM|MISCONF|NOREPLICAS|MASTERDOWN|LOADING|BUSY)\b/;

export class Connection {
  readonly redis: Redis;
  /** What has been logged of this outage. */
  readonly #causes = new Set<string>();

  constructor(
    url: string,
    readonly logger: Logger,
    options: RedisOptions,
  ) {
    this.redis = new Redis(url, options).on("error", (error: NodeJS.ErrnoException) =>
      this.#logOnce("away", "Redis cannot be reached", error.code ?? error.message),
    );
  }

  #logOnce(key: string, message: string, cause: string): void {
    // Neither the URL nor the error's own members are logged: they can hold the password and the source.
    if (!this.#causes.has(key)) this.logger.warn({ cause: cause.split(/ script: |, with args/)[0] }, message);
    this.#causes.add(key);
  }

  get isInOutage(): boolean {
    return this.#causes.size > 0;
  }

  /** During an outage, errors that name no state of Redis are its effects. */
  noteFailure({ message }: Error): void {
    const state = REFUSAL.exec(message)?.[0];
    if (state || !this.isInOutage) this.#logOnce(state ?? "other", "Redis refuses jobs", message);
  }

  noteSuccess(): void {
    if (this.isInOutage) this.logger.info("Redis is back");
    this.#causes.clear();
  }

  /** Runs a write after each reconnection, whose success ends an outage. Gives a way to run it now; calls share a run. */
  watchWith(write: () => Promise<unknown>): () => Promise<void> {
    let running: Promise<void> | undefined;
    const probe = (): Promise<void> =>
      (running ??= write()
        .then(() => this.noteSuccess())
        .finally(() => (running = undefined)));
    this.redis.on("ready", () => void probe().catch(() => undefined));
    return probe;
  }
}

/** For answering requests: a command fails soon while Redis is away. Resolves after the first attempt to connect. */
export async function impatientConnection(
  url: string,
  logger: Logger,
  timeoutMs: number = COMMAND_TIMEOUT_MS,
): Promise<Connection> {
  let renewal: NodeJS.Timeout | undefined;
  const renew = (): void => {
    renewal = undefined;
    if (connection.isInOutage && connection.redis.status === "ready") connection.redis.disconnect(true);
  };
  const connection: Connection = new Connection(url, logger, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    commandTimeout: timeoutMs,
    socketTimeout: timeoutMs,
    retryStrategy: (attempt) => Math.min(10 * 2 ** attempt, RETRY_MS),
    reconnectOnError(error) {
      const state = REFUSAL.exec(error.message)?.[0];
      if (state) connection.noteFailure(error);
      // Not at once, since Redis still answers polls. One that says it is full is still the primary.
      if (state && state !== "OOM") renewal ??= setTimeout(renew, RETRY_MS).unref();
      return false;
    },
  });
  await new Promise((resolve) => {
    connection.redis.once("ready", resolve).once("error", resolve);
    setTimeout(resolve, timeoutMs).unref();
  });
  return connection;
}

const RECONNECT_AND_RESEND = 2;

/** For workers: a command waits until Redis takes it. BullMQ would repeat a refused one without a pause. */
export function patientConnection(url: string, logger: Logger): Connection {
  const connection: Connection = new Connection(url, logger, {
    maxRetriesPerRequest: null,
    socketTimeout: WORKER_SILENCE_MS,
    retryStrategy: () => RETRY_MS,
    reconnectOnError(error) {
      if (!REFUSAL.test(error.message)) return false;
      // BullMQ blocks on a copy of this connection, which may still be at the old Redis when the outage has ended.
      if ((error as { command?: { name: string } }).command?.name !== "bzpopmin") connection.noteFailure(error);
      return RECONNECT_AND_RESEND;
    },
  });
  return connection;
}

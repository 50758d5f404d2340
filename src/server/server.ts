/** The service, put together. It reads no file for a request, runs nobody's code, and logs no source text. */
import type { FastifyInstance } from "fastify";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { collectDefaultMetrics } from "prom-client";
import { Engine, type EngineParts } from "./engine.js";
import { createHttp, type HttpSettings } from "./http.js";
import type { Jobs } from "./jobs.js";
import { LocalJobs, type LocalJobSettings } from "./local-jobs.js";
import { Metrics } from "./metrics.js";
import { Pool, type PoolSettings } from "./pool.js";
import type { Service } from "./routes/route.js";

/** Times are in seconds. */
export interface ServerSettings extends HttpSettings, PoolSettings, LocalJobSettings {
  readonly logger: Logger;
  readonly deadline: number;
  readonly drainTimeout: number;
  /** In MiB. */
  readonly cacheSize: number;
  readonly redis?: string;
  /** After which a silent Redis counts as away. */
  readonly redisTimeoutMs?: number;
}

export interface Server {
  /** Not yet listening. */
  readonly http: FastifyInstance;
  /** Refuses new work, finishes what it has, and closes. Probes and polls are answered meanwhile. */
  drain(): Promise<void>;
}

const DRAIN_POLL_MS = 20;

async function backEndOf(parts: EngineParts, settings: ServerSettings): Promise<{ engine: Engine; jobs: Jobs }> {
  if (settings.redis === undefined) {
    const engine = new Engine(parts);
    return { engine, jobs: new LocalJobs(engine, settings) };
  }
  const [{ impatientConnection }, { cacheIn }, { RedisJobs }] = await Promise.all([
    import("./redis/connection.js"),
    import("./redis/layout.js"),
    import("./redis/queue.js"),
  ]);
  const connection = await impatientConnection(settings.redis, settings.logger, settings.redisTimeoutMs);
  const engine = new Engine({ ...parts, shared: cacheIn(connection.redis, settings.cacheSize) });
  return { engine, jobs: new RedisJobs(connection, settings) };
}

function addGauges({ metrics, engine, jobs }: Service): void {
  const { pool } = engine.parts;
  collectDefaultMetrics({ register: metrics.registry });
  metrics.gauge("workers", "The threads that may work at once.", () => pool.settings.workers);
  metrics.gauge("workers_busy", "The threads that are working.", () => pool.running);
  metrics.gauge("queue_length", "The computations that wait for a thread.", () => pool.waiting);
  metrics.gauge("cache_bytes", "The size of the cache in this process.", () => engine.cachedBytes);
  metrics.gauge("jobs_unfinished", "The jobs that are queued or running.", () => jobs.unfinished().catch(() => NaN));
}

/** Resolves when the threads are warm. */
export async function createServer(settings: ServerSettings): Promise<Server> {
  const { logger, cacheSize, deadline } = settings;
  const pool = new Pool(settings, logger);
  const metrics = new Metrics();
  const { engine, jobs } = await backEndOf({ pool, cacheSize, logger, metrics }, settings);
  const service: Service = { engine, jobs, metrics, deadline, isDraining: false };
  addGauges(service);
  const [http] = await Promise.all([createHttp(settings, service), pool.start()]);

  async function drain(): Promise<void> {
    service.isDraining = true;
    const end = performance.now() + 1000 * settings.drainTimeout;
    const cutOff = setTimeout(() => http.server.closeAllConnections(), 1000 * settings.drainTimeout);
    while ((pool.running > 0 || jobs.holdsWork()) && performance.now() < end) await sleep(DRAIN_POLL_MS);
    if (performance.now() >= end) http.server.closeAllConnections();
    await http.close();
    clearTimeout(cutOff);
    await jobs.close();
    await pool.close();
  }
  return { http, drain };
}

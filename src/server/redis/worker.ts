/**
 * A process that takes jobs from BullMQ. The work runs on the pool, so this thread stays free to renew the locks. If
 * the process dies, its locks lapse and another worker takes its jobs; answers are deterministic, so twice is harmless.
 */
import { Worker, type Job } from "bullmq";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Engine } from "../engine.js";
import { finishedWith, type JobSettings } from "../jobs.js";
import { Pool, type PoolSettings } from "../pool.js";
import { withoutMessage } from "../problem.js";
import { failureOf, taskOf, type Answer } from "../task.js";
import { patientConnection } from "./connection.js";
import { cacheIn, endingsIn, PROBE, QUEUE, type QueuedJob } from "./layout.js";

export interface WorkerSettings extends Omit<PoolSettings, "queueLimit">, JobSettings {
  readonly redis: string;
  readonly cacheSize: number;
  readonly drainTimeout: number;
  readonly logger: Logger;
  /** How long the jobs of a dead worker stay locked. */
  readonly lockMs?: number;
}

export interface RunningWorker {
  /** Takes no more jobs, and finishes those it has. What is left at the timeout goes to other workers. */
  drain(): Promise<void>;
}

const CANCELLATION_POLL_MS = 500;
/** A job that has outlived this many workers fails, since it may be what kills them. */
const MAX_LOST_WORKERS = 5;

export async function startWorker(settings: WorkerSettings): Promise<RunningWorker> {
  const { logger, cacheSize, lockMs = 10_000 } = settings;
  const pool = new Pool({ ...settings, queueLimit: 0 }, logger);
  await pool.start();
  const connection = patientConnection(settings.redis, logger);
  const { redis } = connection;
  connection.watchWith(() => redis.set(PROBE.key, "", "PX", 1000));
  const endings = endingsIn(redis, settings.jobExpiry);
  const engine = new Engine({ pool, cacheSize, shared: cacheIn(redis, cacheSize), logger });

  async function answerFor({ operation, request, requestId }: QueuedJob, signal: AbortSignal): Promise<Answer> {
    try {
      const task = taskOf(operation, JSON.parse(request));
      return await engine.answer(task, { signal, deadline: settings.jobDeadline, requestId, isAccepted: true });
    } catch (error) {
      return failureOf(error);
    }
  }

  let isAbandoned = false;
  async function run({ id = "", data }: Job<QueuedJob>): Promise<void> {
    if (await endings.has(id)) return;
    const controller = new AbortController();
    const check = async (): Promise<void> => {
      if (redis.status === "ready" && (await endings.has(id).catch(() => false))) controller.abort();
    };
    const watch = setInterval(() => void check(), CANCELLATION_POLL_MS).unref();
    logger.info({ reqId: data.requestId, job: id }, "job started");
    const answer = await answerFor(data, controller.signal).finally(() => clearInterval(watch));
    if (isAbandoned) return new Promise(() => undefined);
    if (!controller.signal.aborted) await endings.put(id, finishedWith(answer));
    logger.info({ reqId: data.requestId, job: id, status: answer.status }, "job finished");
  }

  const worker = new Worker<QueuedJob>(QUEUE.name, run, {
    connection: redis,
    prefix: QUEUE.prefix,
    concurrency: settings.workers,
    lockDuration: lockMs,
    lockRenewTime: lockMs / 4,
    stalledInterval: lockMs / 4,
    maxStalledCount: MAX_LOST_WORKERS,
    runRetryDelay: 1000,
  });
  worker.on("error", (error) => {
    if (error.name === "ReplyError") connection.noteFailure(error);
    else if (redis.status === "ready" && !connection.isInOutage)
      logger.warn({ failure: withoutMessage(error) }, "the queue reported an error");
  });
  worker.on("completed", () => connection.noteSuccess());
  logger.info("waiting for jobs");

  return {
    async drain() {
      const timeout = sleep(1000 * settings.drainTimeout, undefined, { ref: false });
      const isIdleAndAlone = (redis.status !== "ready" || connection.isInOutage) && pool.running === 0;
      await Promise.race([worker.close(isIdleAndAlone).catch(() => undefined), timeout]);
      isAbandoned = true;
      redis.disconnect();
      await pool.close();
    },
  };
}

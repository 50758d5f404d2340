/** Jobs on BullMQ, as the server sees them. A job is accepted once Redis has it. */
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { CANCELLED, finishedWith, type Jobs, type JobSettings, type JobState } from "../jobs.js";
import { Refusal } from "../problem.js";
import { failureOf, type Task } from "../task.js";
import { endingsIn, QUEUE, type Endings, type QueuedJob } from "./layout.js";

export class RedisJobs implements Jobs {
  readonly #endings: Endings;
  #opened?: Queue<QueuedJob>;

  constructor(
    readonly redis: Redis,
    readonly settings: JobSettings & { readonly queueLimit: number },
  ) {
    this.#endings = endingsIn(redis, settings.jobExpiry);
  }

  /** Opened only while Redis is there, and again if that fails: a Queue remembers a failed start. */
  async #open(): Promise<Queue<QueuedJob>> {
    const queue = (this.#opened ??= new Queue<QueuedJob>(QUEUE.name, {
      connection: this.redis,
      prefix: QUEUE.prefix,
      streams: { events: { maxLen: 100 } },
      defaultJobOptions: {
        // A worker stores a job's own failure as its ending, so only faults of Redis lead to another attempt.
        attempts: 5,
        backoff: { type: "exponential", delay: 1000 },
        removeOnComplete: true,
        removeOnFail: { age: this.settings.jobExpiry, count: 100 },
      },
    }).on("error", () => undefined));
    try {
      await queue.waitUntilReady();
    } catch (error) {
      this.#opened = undefined;
      throw error;
    }
    return queue;
  }

  async #using<Result>(work: (queue: Queue<QueuedJob>) => Promise<Result>): Promise<Result> {
    const away = (): Refusal => new Refusal(503, "Redis cannot be reached or refuses writes; try again later");
    if (this.redis.status !== "ready") throw away();
    try {
      return await work(await this.#open());
    } catch (error) {
      throw error instanceof Refusal ? error : away();
    }
  }

  submit(id: string, { operation, request }: Task, requestId: string): Promise<void> {
    return this.#using(async (queue) => {
      if ((await queue.getWaitingCount()) >= Math.max(1, this.settings.queueLimit))
        throw new Refusal(503, "the queue of jobs is full; try again later");
      await queue.add(operation, { operation, request, requestId }, { jobId: id });
    });
  }

  state(id: string): Promise<JobState | undefined> {
    return this.#using(async (queue) => {
      // In this order, since a job gets its ending before it leaves the queue.
      const place = await queue.getJobState(id);
      const ending = await this.#endings.get(id);
      if (ending || place === "unknown") return ending;
      if (place === "failed")
        return finishedWith(failureOf(new Refusal(500, "every worker that took the job lost it")));
      return { status: place === "active" ? "running" : "queued" };
    });
  }

  async cancel(id: string): Promise<JobState | undefined> {
    const before = await this.state(id);
    if (before?.status !== "queued" && before?.status !== "running") return before;
    return this.#using(async (queue) => {
      await this.#endings.put(id, CANCELLED);
      // This leaves a job that a worker holds; the worker sees the ending.
      await queue.remove(id);
      return this.#endings.get(id);
    });
  }

  unfinished(): Promise<number> {
    return this.#using((queue) => queue.getJobCountByTypes("waiting", "delayed", "active"));
  }

  async checkReady(): Promise<void> {
    await this.#using(() => this.redis.ping());
  }

  holdsWork(): boolean {
    return false;
  }

  async close(): Promise<void> {
    await this.#opened?.close().catch(() => undefined);
    this.redis.disconnect();
  }
}

/** Jobs on BullMQ, as the server sees them. A job is accepted once Redis has it. */
import { Queue } from "bullmq";
import { CANCELLED, finishedWith, type Jobs, type JobSettings, type JobState } from "../jobs.js";
import { Refusal } from "../problem.js";
import { failureOf, type Task } from "../task.js";
import type { Connection } from "./connection.js";
import { endingsIn, PROBE, QUEUE, type Endings, type QueuedJob } from "./layout.js";

export class RedisJobs implements Jobs {
  readonly #endings: Endings;
  readonly #opened = new Map<string, Queue<QueuedJob>>();
  readonly checkReady: () => Promise<void>;

  constructor(
    readonly connection: Connection,
    readonly settings: JobSettings & { readonly queueLimit: number },
  ) {
    this.#endings = endingsIn(connection.redis, settings.jobExpiry);
    this.checkReady = connection.watchWith(() => this.#submitProbe());
    this.checkReady().catch(() => undefined);
  }

  /** Opened only while Redis is there, and again if that fails: a Queue remembers a failed start. */
  async #open(name: string): Promise<Queue<QueuedJob>> {
    const queue =
      this.#opened.get(name) ??
      new Queue<QueuedJob>(name, {
        connection: this.connection.redis,
        prefix: QUEUE.prefix,
        streams: { events: { maxLen: 100 } },
        defaultJobOptions: {
          // A worker stores a job's own failure as its ending, so only faults of Redis lead to another attempt.
          attempts: 5,
          backoff: { type: "exponential", delay: 1000 },
          removeOnComplete: true,
          removeOnFail: { age: this.settings.jobExpiry, count: 100 },
        },
      }).on("error", () => undefined);
    this.#opened.set(name, queue);
    try {
      await queue.waitUntilReady();
    } catch (error) {
      this.#opened.delete(name);
      throw error;
    }
    return queue;
  }

  async #using<Result>(work: (queue: Queue<QueuedJob>) => Promise<Result>): Promise<Result> {
    const away = (): Refusal => new Refusal(503, "Redis cannot be reached or refuses writes; try again later");
    if (this.connection.redis.status !== "ready") throw away();
    try {
      return await work(await this.#open(QUEUE.name));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      this.connection.noteFailure(error as Error);
      throw away();
    }
  }

  /** The commands of `submit`, with a queue that no worker reads. A Redis that refuses them still answers `PING`. */
  #submitProbe(): Promise<void> {
    return this.#using(async (queue) => {
      await queue.getWaitingCount();
      const probes = await this.#open(PROBE.queue);
      await probes.add("probe", { operation: "optimize", request: "", requestId: "" }, { jobId: "probe" });
      await probes.remove("probe");
    });
  }

  submit(id: string, { operation, request }: Task, requestId: string): Promise<void> {
    return this.#using(async (queue) => {
      if ((await queue.getWaitingCount()) >= Math.max(1, this.settings.queueLimit))
        throw new Refusal(503, "the queue of jobs is full; try again later");
      await queue.add(operation, { operation, request, requestId }, { jobId: id });
      this.connection.noteSuccess();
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

  holdsWork(): boolean {
    return false;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#opened.values()].map((queue) => queue.close()));
    this.connection.redis.disconnect();
  }
}

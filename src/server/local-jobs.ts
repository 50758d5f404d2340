/** Jobs in this process. They leave one thread to the requests that wait for their answer, where there are two. */
import { LRUCache } from "lru-cache";
import { ENTRY_OVERHEAD, type Engine } from "./engine.js";
import { CANCELLED, finishedWith, type Jobs, type JobSettings, type JobState } from "./jobs.js";
import { LIMITS } from "./limits.js";
import { Refusal } from "./problem.js";
import type { Task } from "./task.js";
import { Turns } from "./turns.js";

interface Unfinished {
  readonly controller: AbortController;
  readonly bytes: number;
  status: "queued" | "running";
}

/** A draining service stays this long after the end of a job, for the poll that fetches it. */
const LINGER_MS = 2000;

export interface LocalJobSettings extends JobSettings {
  /** In place of `LINGER_MS`. */
  readonly lingerMs?: number;
}

export class LocalJobs implements Jobs {
  readonly #unfinished = new Map<string, Unfinished>();
  readonly #finished: LRUCache<string, JobState>;
  readonly #turns: Turns;
  /** The jobs that have just ended, and that nobody has polled since. */
  readonly #unfetched: LRUCache<string, true>;
  #bytes = 0;

  constructor(
    readonly engine: Engine,
    readonly settings: LocalJobSettings,
  ) {
    this.#turns = new Turns(Math.max(1, engine.parts.pool.settings.workers - 1));
    this.#finished = new LRUCache({
      max: LIMITS.finishedJobs,
      maxSize: LIMITS.finishedJobBytes,
      sizeCalculation: ({ answer }) => (answer?.body.length ?? 0) + ENTRY_OVERHEAD,
      ttl: 1000 * settings.jobExpiry,
      ttlAutopurge: true,
    });
    this.#unfetched = new LRUCache({
      max: LIMITS.finishedJobs,
      ttl: settings.lingerMs ?? LINGER_MS,
      ttlAutopurge: true,
    });
  }

  async submit(id: string, task: Task, requestId: string): Promise<void> {
    const capacity = this.#turns.count + this.engine.parts.pool.settings.queueLimit;
    if (this.#unfinished.size >= capacity || this.#bytes >= LIMITS.queueBytes)
      throw new Refusal(503, "the queue of jobs is full; try again later");
    const job: Unfinished = { controller: new AbortController(), bytes: task.request.length, status: "queued" };
    this.#unfinished.set(id, job);
    this.#bytes += job.bytes;
    const { signal } = job.controller;
    const run = async (): Promise<void> => {
      const onStart = (): void => void (job.status = "running");
      const deadline = this.settings.jobDeadline;
      const answer = await this.engine.answer(task, { signal, deadline, requestId, isAccepted: true, onStart });
      this.#turns.giveBack();
      if (signal.aborted) return;
      this.#finish(id, finishedWith(answer));
      this.#unfetched.set(id, true);
      this.engine.parts.logger.info({ reqId: requestId, job: id, status: answer.status }, "job finished");
    };
    // A job that is cancelled in the line has been finished by `cancel`.
    this.#turns.take(signal).then(run, () => undefined);
  }

  #finish(id: string, state: JobState): void {
    const job = this.#unfinished.get(id);
    if (!job) return;
    this.#unfinished.delete(id);
    this.#bytes -= job.bytes;
    this.#finished.set(id, state);
    job.controller.abort();
  }

  async state(id: string): Promise<JobState | undefined> {
    this.#unfetched.delete(id);
    const job = this.#unfinished.get(id);
    return job ? { status: job.status } : this.#finished.peek(id);
  }

  cancel(id: string): Promise<JobState | undefined> {
    this.#finish(id, CANCELLED);
    return this.state(id);
  }

  async unfinished(): Promise<number> {
    return this.#unfinished.size;
  }

  async checkReady(): Promise<void> {}

  holdsWork(): boolean {
    return this.#unfinished.size > 0 || this.#unfetched.size > 0;
  }

  async close(): Promise<void> {
    for (const id of this.#unfinished.keys()) this.#finish(id, CANCELLED);
    this.#finished.clear();
    this.#unfetched.clear();
  }
}

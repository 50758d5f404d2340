/**
 * From a task to its answer: the cache in memory, the shared cache, a computation in flight, or a new one.
 *
 * Invariant: a computation lives exactly as long as somebody waits for it. Each waiter has its own deadline, counted
 * from when the computation got a thread.
 */
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { LIMITS, MiB } from "./limits.js";
import type { Metrics } from "./metrics.js";
import type { Pool } from "./pool.js";
import { isExpected, Refusal, withoutMessage } from "./problem.js";
import { failureOf, type Answer, type Task } from "./task.js";

/** Neither method fails: a cache that cannot be reached is empty. */
export interface SharedCache {
  get(key: string): Promise<Answer | undefined>;
  put(key: string, answer: Answer): Promise<void>;
}

export interface Waiter {
  readonly signal: AbortSignal;
  /** In seconds. */
  readonly deadline: number;
  readonly requestId: string;
  /** Whether its work was accepted earlier, so that a full queue does not refuse it. */
  readonly isAccepted: boolean;
  readonly onStart?: () => void;
}

export interface Served extends Answer {
  /** `joined` shared a computation with an equal request. */
  readonly cache: "hit" | "joined" | "miss";
}

interface Flight {
  readonly controller: AbortController;
  /** With the time at which it got a thread. */
  readonly started: Promise<number>;
  readonly served: Promise<Served>;
  waiters: number;
}

export interface EngineParts {
  readonly pool: Pool;
  /** In MiB. */
  readonly cacheSize: number;
  readonly shared?: SharedCache;
  readonly logger: Logger;
  readonly metrics?: Metrics;
}

/** What the key and the objects around a body take. */
export const ENTRY_OVERHEAD = 512;

export class Engine {
  readonly #cache?: LRUCache<string, Answer>;
  readonly #flights = new Map<string, Flight>();

  constructor(readonly parts: EngineParts) {
    if (parts.cacheSize === 0) return;
    this.#cache = new LRUCache({
      max: LIMITS.cacheEntries,
      maxSize: parts.cacheSize * MiB,
      sizeCalculation: ({ body }) => body.length + ENTRY_OVERHEAD,
    });
  }

  get cachedBytes(): number {
    return this.#cache?.calculatedSize ?? 0;
  }

  /** The answer, where this process has it at hand. */
  cached({ key }: Task): Served | undefined {
    const answer = this.#cache?.get(key);
    if (!answer) return undefined;
    this.#count("hit");
    return { status: answer.status, body: answer.body, cache: "hit" };
  }

  /** Never rejects: whatever goes wrong is an answer with a problem. */
  async answer(task: Task, waiter: Waiter): Promise<Served> {
    return this.cached(task) ?? this.#waitFor(task, waiter);
  }

  async #waitFor(task: Task, waiter: Waiter): Promise<Served> {
    const gone = new Refusal(499, "the request was cancelled");
    if (waiter.signal.aborted) return { ...failureOf(gone), cache: "miss" };
    const joined = this.#flights.get(task.key);
    const flight = joined ?? this.#launch(task, waiter);
    flight.waiters++;
    if (joined) this.#count("joined");

    let giveUp!: (cause: Refusal) => void;
    const givenUp = new Promise<Served>(
      (resolve) => (giveUp = (cause) => resolve({ ...failureOf(cause), cache: "miss" })),
    );
    const onAbort = (): void => giveUp(gone);
    const onDeadline = (): void =>
      giveUp(new Refusal(504, `the work took longer than the limit of ${waiter.deadline} s`));
    let timer: NodeJS.Timeout | undefined;
    let isWaiting = true;
    waiter.signal.addEventListener("abort", onAbort);
    void flight.started.then((start) => {
      if (!isWaiting) return;
      timer = setTimeout(onDeadline, Math.max(0, start + 1000 * waiter.deadline - performance.now()));
      waiter.onStart?.();
    });

    const served = await Promise.race([flight.served, givenUp]);
    isWaiting = false;
    clearTimeout(timer);
    waiter.signal.removeEventListener("abort", onAbort);
    if (--flight.waiters === 0) flight.controller.abort(gone);
    const isOver = flight.waiters === 0 || served.status === 503;
    if (isOver && this.#flights.get(task.key) === flight) this.#flights.delete(task.key);
    // The queue refused the request that launched the flight, which is no cause to fail accepted work.
    if (joined && waiter.isAccepted && served.status === 503) return this.#waitFor(task, waiter);
    return joined ? { ...served, cache: "joined" } : served;
  }

  #launch(task: Task, waiter: Waiter): Flight {
    const controller = new AbortController();
    let onStart!: () => void;
    const started = new Promise<number>((resolve) => (onStart = () => resolve(performance.now())));
    const served = this.#compute(task, waiter, controller.signal, onStart).catch((error: unknown): Served => {
      if (!isExpected(error)) this.#logFailure(waiter, withoutMessage(error));
      return { ...failureOf(error), cache: "miss" };
    });
    const flight = { controller, started, served, waiters: 0 };
    this.#flights.set(task.key, flight);
    return flight;
  }

  async #compute(task: Task, waiter: Waiter, signal: AbortSignal, onStart: () => void): Promise<Served> {
    const { pool, shared, metrics } = this.parts;
    const stored = shared && (await shared.get(task.key));
    this.#count(stored ? "hit" : "miss");
    if (stored) {
      this.#cache?.set(task.key, stored);
      return { ...stored, cache: "hit" };
    }
    if (!waiter.isAccepted) pool.checkRoom();
    let stopTimer: (() => void) | undefined;
    const running = pool.run(task, signal, () => {
      stopTimer = metrics?.work.startTimer({ operation: task.operation });
      onStart();
    });
    const { status, body, isRepeatable, statuses, failure } = await running.finally(() => stopTimer?.());
    for (const status of statuses) metrics?.regions.inc({ status });
    if (failure) this.#logFailure(waiter, failure);
    if (isRepeatable) {
      this.#cache?.set(task.key, { status, body });
      void shared?.put(task.key, { status, body });
    }
    return { status, body, cache: "miss" };
  }

  #count(outcome: Served["cache"]): void {
    this.parts.metrics?.lookups.inc({ outcome });
  }

  #logFailure({ requestId }: Waiter, failure: object): void {
    this.parts.logger.error({ reqId: requestId, failure }, "internal error");
  }
}

/**
 * The threads that do the work, on piscina, with a bounded queue before them.
 *
 * A task that nobody wants any more is first asked to stop, which keeps its thread warm; only a thread that does not
 * listen is ended. There is one thread more than may work at once, so a warm one steps in while another is replaced.
 */
import type { Logger } from "pino";
import { Piscina } from "piscina";
import { heapCapFor, MemoryWatch } from "./memory-watch.js";
import type { Performance } from "./perform.js";
import { Refusal, withoutMessage } from "./problem.js";
import type { Task } from "./task.js";
import { assignmentOf, STARTED, STOP, TOO_LARGE, type Assignment } from "./thread-protocol.js";
import { Turns } from "./turns.js";

export interface PoolSettings {
  readonly workers: number;
  /** In MiB, for each thread. */
  readonly memoryLimit: number;
  readonly queueLimit: number;
  /** In place of thread.ts. */
  readonly threadFile?: string;
}

const STOP_GRACE_MS = 250;
const MEMORY_CHECK_MS = 100;

/** In the bundle, this module lies in a folder beside server/. Under tsx, each thread registers the loader again. */
function threadOptions(): { filename: string; execArgv?: string[] } {
  if (!import.meta.url.endsWith(".ts")) return { filename: new URL("../server/thread.js", import.meta.url).href };
  const register = `import { register } from ${JSON.stringify(import.meta.resolve("tsx/esm/api"))}; register();`;
  const execArgv = ["--import", `data:text/javascript,${encodeURIComponent(register)}`];
  return { filename: new URL("thread.ts", import.meta.url).href, execArgv };
}

export class Pool {
  readonly #threads: Piscina<Assignment | undefined, Performance>;
  readonly #turns: Turns;
  readonly #memory = new MemoryWatch();

  constructor(
    readonly settings: PoolSettings,
    logger: Logger,
  ) {
    this.#turns = new Turns(settings.workers);
    this.#threads = new Piscina({
      ...(settings.threadFile === undefined ? threadOptions() : { filename: settings.threadFile }),
      minThreads: settings.workers + 1,
      maxThreads: settings.workers + 1,
      // A thread that sleeps in Atomics.wait runs none of the collector's tasks.
      atomics: "disabled",
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: heapCapFor(settings.memoryLimit) },
    });
    this.#threads.on("error", (error) => logger.error({ failure: withoutMessage(error) }, "a thread failed"));
  }

  /** Resolves when every thread is warm. */
  async start(): Promise<void> {
    await Promise.all(this.#threads.threads.map(() => this.#threads.run(undefined)));
  }

  get running(): number {
    return this.#turns.taken;
  }

  get waiting(): number {
    return this.#turns.waiting;
  }

  /** Throws `Refusal` if a new task would have to wait and the queue is full. */
  checkRoom(): void {
    const { workers, queueLimit } = this.settings;
    if (this.running >= workers && this.waiting >= queueLimit)
      throw new Refusal(503, "the queue is full; try again later");
  }

  /** Rejects with the signal's reason once the task has stopped, and with `Refusal` where it ran out of memory. */
  async run(task: Task, signal: AbortSignal, onStart: () => void): Promise<Performance> {
    await this.#turns.take(signal);
    try {
      signal.throwIfAborted();
      onStart();
      return await this.#assign(task, signal, this.settings.workers + 1);
    } finally {
      this.#turns.giveBack();
    }
  }

  async #assign(task: Task, signal: AbortSignal, retries: number): Promise<Performance> {
    const assignment = assignmentOf(task, this.settings.memoryLimit);
    const { flags } = assignment;
    const end = new AbortController();
    const isTooLarge = (): boolean => Atomics.load(flags, TOO_LARGE) !== 0;
    const watch = setInterval(() => (isTooLarge() ? end.abort() : this.#memory.check()), MEMORY_CHECK_MS);
    let grace: NodeJS.Timeout | undefined;
    const stop = (): void => {
      Atomics.store(flags, STOP, 1);
      grace = setTimeout(() => end.abort(), STOP_GRACE_MS);
    };
    signal.addEventListener("abort", stop);
    try {
      const performance = await this.#threads.run(assignment, { signal: end.signal });
      signal.throwIfAborted();
      return performance;
    } catch (error) {
      signal.throwIfAborted();
      if (Atomics.load(flags, STARTED) === 0 && retries > 0) return this.#assign(task, signal, retries - 1);
      if (!isTooLarge() && (error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      throw new Refusal(422, `the work needs more memory than the limit of ${this.settings.memoryLimit} MiB`);
    } finally {
      clearTimeout(grace);
      clearInterval(watch);
      signal.removeEventListener("abort", stop);
    }
  }

  async close(): Promise<void> {
    await this.#threads.destroy();
    this.#memory.close();
  }
}

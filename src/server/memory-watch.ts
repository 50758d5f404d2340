/**
 * Holds the pool's threads to their memory limit.
 *
 * V8's own cap is not enough: it leaves WebAssembly out, and a thread that passes it by one large array aborts the
 * whole process. So that cap is set well above the limit, and a busy thread is made to look at its memory a few times a
 * second. An inspector session inside the process, which opens no port, is the one way to interrupt synchronous code.
 */
import { Session } from "node:inspector";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { MiB } from "./limits.js";
import { TOO_LARGE, type Assignment } from "./thread-protocol.js";

const HOOK = "loopwrightCheckMemory";
const CHECK = JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression: `globalThis.${HOOK}?.()` } });

/** In MiB. The margin is more than a thread can allocate between two checks. */
export function heapCapFor(limit: number): number {
  return 2 * limit + 512;
}

/** The pool's side. */
export class MemoryWatch {
  readonly #session = new Session();
  /** Those with no check under way. */
  readonly #threads = new Set<string>();

  constructor() {
    setFlagsFromString("--expose-gc");
    this.#session.connect();
    this.#session.on("NodeWorker.attachedToWorker", ({ params }) => this.#threads.add(params.sessionId));
    this.#session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => this.#threads.add(params.sessionId));
    this.#session.on("NodeWorker.detachedFromWorker", ({ params }) => this.#threads.delete(params.sessionId));
    this.#session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
  }

  /** Soon after, each thread that is over its limit sets its flag. */
  check(): void {
    const idle = [...this.#threads];
    this.#threads.clear();
    for (const sessionId of idle) this.#session.post("NodeWorker.sendMessageToWorker", { sessionId, message: CHECK });
  }

  close(): void {
    this.#session.disconnect();
  }
}

/** The thread's side: checks apply to this assignment from now on. Garbage does not count. */
export function watchMemoryFor({ flags, memoryLimit }: Assignment): void {
  const isOver = (): boolean => {
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external > memoryLimit * MiB;
  };
  const check = (): void => {
    if (Atomics.load(flags, TOO_LARGE) !== 0 || !isOver()) return;
    runInNewContext("gc()");
    if (isOver()) Atomics.store(flags, TOO_LARGE, 1);
  };
  Object.assign(globalThis, { [HOOK]: check });
}

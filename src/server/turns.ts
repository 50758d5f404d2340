/** A semaphore: first come, first served, and whoever gives up leaves the line at once. */
export class Turns {
  readonly #line = new Set<() => void>();
  #taken = 0;

  constructor(readonly count: number) {}

  get taken(): number {
    return this.#taken;
  }

  get waiting(): number {
    return this.#line.size;
  }

  /** Rejects with the signal's reason, and then no turn is taken. */
  take(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.#taken < this.count) {
        this.#taken++;
        return resolve();
      }
      const leave = (): void => {
        this.#line.delete(enter);
        reject(signal.reason as Error);
      };
      const enter = (): void => {
        signal.removeEventListener("abort", leave);
        resolve();
      };
      signal.addEventListener("abort", leave, { once: true });
      this.#line.add(enter);
    });
  }

  giveBack(): void {
    const [next] = this.#line;
    if (!next) return void this.#taken--;
    this.#line.delete(next);
    next();
  }
}

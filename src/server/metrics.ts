/** The Prometheus metrics. Every label takes its values from a fixed list, never from a request. */
import { Counter, Gauge, Histogram, Registry } from "prom-client";

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120];

export class Metrics {
  readonly registry = new Registry();

  readonly requests = new Histogram({
    ...this.#named("http_request_duration_seconds", "The time to answer a request."),
    labelNames: ["route", "status"],
    buckets: SECONDS,
  });

  readonly work = new Histogram({
    ...this.#named("work_duration_seconds", "The time that a computation held a thread."),
    labelNames: ["operation"],
    buckets: SECONDS,
  });

  readonly lookups = new Counter({
    ...this.#named("cache_lookups_total", "Tasks that were cached (hit), in flight (joined) or new (miss)."),
    labelNames: ["outcome"],
  });

  readonly regions = new Counter({
    ...this.#named("regions_total", "The loop nests of computed answers."),
    labelNames: ["status"],
  });

  /** Read at each scrape. */
  gauge(name: string, help: string, read: () => number | Promise<number>): void {
    new Gauge({
      ...this.#named(name, help),
      async collect() {
        this.set(await read());
      },
    });
  }

  #named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `loopwright_${name}`, help, registers: [this.registry] };
  }
}

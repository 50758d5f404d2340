/** The machine's measured peaks, and the least time that they allow a kernel (Williams et al., "Roofline"). */
import { join } from "node:path";
import { SPEED_FLAGS } from "./build.js";
import { execute } from "./command.js";
import { HARNESS } from "./programs.js";
import type { Bound, Work } from "./results.js";

/** Each array must pass once per call, at the rate at which that much data can be read: from a cache, if it fits. */
export function boundOf(work: Work, operationsPerSecond: number, bytesPerSecond: number): Bound {
  const arithmetic = (work.calls * work.operations) / operationsPerSecond;
  const bandwidth = (work.calls * work.bytes) / bytesPerSecond;
  return arithmetic >= bandwidth
    ? { seconds: arithmetic, limit: "arithmetic" }
    : { seconds: bandwidth, limit: "bandwidth" };
}

export class Peaks {
  private readonly rates = new Map<string, number>();

  constructor(
    private readonly compiler: string,
    private readonly folder: string,
  ) {}

  bound(work: Work): Bound {
    const footprint = 2 ** Math.floor(Math.log2(Math.max(work.bytes, 4096)));
    return boundOf(work, this.rate(work.type), this.rate(String(footprint)));
  }

  facts(): string[] {
    const rates = [...this.rates].map(([what, rate]) => ({ what, bytes: Number(what), giga: (rate / 1e9).toFixed(0) }));
    const arithmetic = rates.filter(({ bytes }) => !bytes).map(({ what, giga }) => `${giga} ${what}`);
    const bandwidth = rates
      .filter(({ bytes }) => bytes)
      .sort((a, b) => a.bytes - b.bytes)
      .map(({ bytes, giga }) => `${giga} over ${bytes >= 2 ** 20 ? `${bytes / 2 ** 20} MiB` : `${bytes / 1024} KiB`}`);
    if (rates.length === 0) return [];
    return [`Peak operations per ns: ${arithmetic.join(", ")}`, `Peak reading in GB/s: ${bandwidth.join(", ")}`];
  }

  private rate(what: string): number {
    const executable = join(this.folder, "peak");
    if (this.rates.size === 0) {
      execute([this.compiler, ...SPEED_FLAGS, "-fopenmp", join(HARNESS, "peak.c"), "-o", executable]);
    }
    // The run is short, and unbound threads may spend all of it on one core.
    const environment = { OMP_PROC_BIND: "spread" };
    if (!this.rates.has(what)) this.rates.set(what, Number(execute([executable, what], { environment }).stdout));
    return this.rates.get(what)!;
  }
}

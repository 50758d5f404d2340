/** Adds up the time that a job spends in each stage. */
export const STAGES = [
  "reading",
  "analysis",
  "scheduling",
  "planning",
  "certificate",
  "generation",
  "printing",
] as const;
export type Stage = (typeof STAGES)[number];

export class Clock {
  readonly milliseconds = Object.fromEntries(STAGES.map((stage) => [stage, 0])) as Record<Stage, number>;

  time<Result>(stage: Stage, work: () => Result): Result {
    const start = performance.now();
    try {
      return work();
    } finally {
      this.milliseconds[stage] += performance.now() - start;
    }
  }

  async timeAsync<Result>(stage: Stage, work: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await work();
    this.milliseconds[stage] += performance.now() - start;
    return result;
  }
}

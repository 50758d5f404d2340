/**
 * Checks and times one program under several variants. Variants take turns, so that a change in the machine's speed
 * falls on all alike. A program prints its seconds alone on a line of standard output, and its results on standard error.
 */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Builder, Purpose } from "./build.js";
import { execute, messageOf, type Output } from "./command.js";
import type { Program } from "./programs.js";
import { isOff, type Timing, type Work } from "./results.js";
import type { Variant } from "./variants.js";

export interface Effort {
  readonly check: boolean;
  /** Our own programs then make a tenth of their calls. */
  readonly short: boolean;
  readonly repeats: number;
  /** A variant gets no further repeat once its samples add up to this many seconds. */
  readonly budget: number;
}

export interface Printed {
  readonly seconds: number;
  readonly work?: Work;
  readonly notes: readonly string[];
}

export function readPrinted(stdout: string): Printed {
  const lines = stdout.split("\n").map((line) => line.trim());
  const seconds = lines.findLast((line) => /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(line));
  if (seconds === undefined) throw new Error("no line of standard output holds only the seconds");
  if (Number(seconds) === 0) throw new Error("the program reports 0 seconds: its clock is too coarse for this size");
  const [, type, operations, bytes, calls] = /^work (\w+) (\d+) (\d+) (\d+)\s*$/m.exec(stdout) ?? [];
  return {
    seconds: Number(seconds),
    work: type ? { type, operations: Number(operations), bytes: Number(bytes), calls: Number(calls) } : undefined,
    notes: lines.flatMap((line) => /^note (.+)/.exec(line)?.[1] ?? []),
  };
}

/** Calls `sample` round by round, and stops early for the slow. `undefined` takes a contender out. */
export function interleave<T>(
  contenders: readonly T[],
  { repeats, budget }: Pick<Effort, "repeats" | "budget">,
  sample: (contender: T) => number | undefined,
): number[][] {
  const samples = contenders.map((): number[] => []);
  const turns = [...contenders.entries()];
  for (let round = 0; round < repeats; round++) {
    // A short program is faster right after a run of the same file, so neither of two neighbours always comes second.
    for (const [index, contender] of round % 2 === 0 ? turns : turns.toReversed()) {
      const own = samples[index]!;
      if (own.length < round || (round > 0 && own.reduce((a, b) => a + b) >= budget)) continue;
      const seconds = sample(contender);
      if (seconds !== undefined) own.push(seconds);
    }
  }
  return samples;
}

export interface Measurement extends Omit<Printed, "seconds"> {
  readonly timings: Record<string, Timing>;
}

/** The most batches of rounds, where a variant of ours is slower or a control is off. All samples count. */
const MOST_BATCHES = 3;

/** One program under its variants. A variant that fails at any step is out. */
export class Trial {
  private readonly errors = new Map<Variant, string>();
  private readonly digests = new Map<Variant, string>();

  constructor(
    private readonly program: Program,
    private readonly variants: readonly Variant[],
    private readonly builder: Builder,
    private readonly effort: Effort,
  ) {}

  /** Builds and checks all, and gives the failures. */
  prepare(): string[] {
    for (const variant of this.variants) {
      if (this.effort.check && variant.role !== "control")
        this.attempt(variant, () => this.digests.set(variant, this.digestOf(variant)));
      this.attempt(variant, () => this.builder.executable(this.program, variant, "time"));
    }
    return [...this.errors].map(([{ name }, error]) => `${name} failed: ${error}`);
  }

  measure(): Measurement {
    const twins = new Map(this.variants.map((variant) => [variant, this.attempt(variant, () => this.twinOf(variant))]));
    const timed = this.variants.filter((variant) => !twins.get(variant));
    const samples = new Map(timed.map((variant) => [variant, [] as number[]]));
    const printed: Printed[] = [];
    const latest = new Map<string, number>();
    const sample = (variant: Variant): number | undefined =>
      this.attempt(variant, () => {
        printed.push(readPrinted(this.run(variant, "time").stdout));
        latest.set(variant.name, printed.at(-1)!.seconds);
        return latest.get(variant.name);
      });
    // Where one run spends the whole budget, its control waits until there is a doubt.
    const isCostly = ({ name, role, baselines }: Variant): boolean =>
      role === "control" && !latest.has(name) && latest.get(baselines![0]!)! >= this.effort.budget;
    const [first, second] = this.digests.values();
    const timingOf = (variant: Variant): [string, Timing] => {
      const [twin, digest] = [twins.get(variant), this.digests.get(variant)];
      const agrees = digest && second ? digest === first : undefined;
      const error = this.errors.get(variant);
      return [variant.name, { samples: samples.get(twin ?? variant)!, agrees, error, isSame: twin && true }];
    };
    const timings = (): Measurement["timings"] => Object.fromEntries(this.variants.map(timingOf));
    for (let batch = 0, due = timed; batch < MOST_BATCHES && due.length > 0; batch++) {
      const take = (variant: Variant): number | undefined =>
        batch === 0 && isCostly(variant) ? undefined : sample(variant);
      interleave(due, this.effort, take).forEach((own, at) => samples.get(due[at]!)!.push(...own));
      const row = { ...this.program, timings: timings() };
      // One round is a check of the set-up, and no measurement.
      const doubtful = due.filter((one) => this.effort.repeats > 1 && isOff(row, one));
      const names = doubtful.flatMap(({ baselines }) => baselines!);
      due = due.filter(({ name, baselines = [] }) => [name, ...baselines].some((one) => names.includes(one)));
    }
    return { timings: timings(), work: printed[0]?.work, notes: printed.flatMap(({ notes }) => notes) };
  }

  /** The baseline, where the launcher has changed no byte of the program. */
  private twinOf(variant: Variant): Variant | undefined {
    const baselines = variant.role === "launcher" ? variant.baselines! : [];
    const [twin] = baselines.flatMap((name) => this.variants.filter((other) => other.name === name));
    if (!twin || this.errors.has(twin)) return undefined;
    const bytesOf = (own: Variant): Buffer => readFileSync(this.builder.executable(this.program, own, "time"));
    return bytesOf(variant).equals(bytesOf(twin)) ? twin : undefined;
  }

  private digestOf(variant: Variant): string {
    const command = [this.builder.executable(this.program, variant, "check"), ...this.program.arguments];
    return this.builder.remembered([command, this.environmentOf(variant)], () => {
      const { stderr } = this.run(variant, "check");
      if (stderr.length === 0)
        throw new Error("the checking build prints no results on standard error (see --no-check)");
      return createHash("sha256").update(stderr).digest("hex");
    });
  }

  private environmentOf(variant: Variant): Variant["environment"] {
    return { ...variant.environment, BENCH_SHORT: this.effort.short ? "1" : undefined };
  }

  private run(variant: Variant, purpose: Purpose): Output {
    const command = [this.builder.executable(this.program, variant, purpose), ...this.program.arguments];
    return execute(command, { environment: this.environmentOf(variant) });
  }

  private attempt<Result>(variant: Variant, step: () => Result): Result | undefined {
    try {
      return this.errors.has(variant) ? undefined : step();
    } catch (error) {
      this.errors.set(variant, messageOf(error));
      return undefined;
    }
  }
}

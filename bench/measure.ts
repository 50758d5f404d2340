/**
 * Checks and times one program under several variants. Variants take turns, so that a change in the machine's speed
 * falls on all alike. A program prints its seconds alone on a line of standard output, and its results on standard error.
 */
import { createHash } from "node:crypto";
import type { Builder, Purpose } from "./build.js";
import { execute, messageOf, type Output } from "./command.js";
import type { Program } from "./programs.js";
import type { Timing, Work } from "./results.js";
import type { Variant } from "./variants.js";

export interface Effort {
  readonly check: boolean;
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
  for (let round = 0; round < repeats; round++) {
    contenders.forEach((contender, index) => {
      const own = samples[index]!;
      if (own.length < round || (round > 0 && own.reduce((a, b) => a + b) >= budget)) return;
      const seconds = sample(contender);
      if (seconds !== undefined) own.push(seconds);
    });
  }
  return samples;
}

export interface Measurement extends Omit<Printed, "seconds"> {
  readonly timings: Record<string, Timing>;
}

export function measure(program: Program, variants: readonly Variant[], builder: Builder, effort: Effort): Measurement {
  const errors = new Map<Variant, string>();
  const attempt = <T>(variant: Variant, step: () => T): T | undefined => {
    try {
      return errors.has(variant) ? undefined : step();
    } catch (error) {
      errors.set(variant, messageOf(error));
      return undefined;
    }
  };
  const run = (variant: Variant, purpose: Purpose): Output =>
    execute([builder.executable(program, variant, purpose), ...program.arguments], {
      environment: variant.environment,
    });
  const digest = (variant: Variant): string => {
    const { stderr } = run(variant, "check");
    if (stderr.length === 0) throw new Error("the checking build prints no results on standard error (see --no-check)");
    return createHash("sha256").update(stderr).digest("hex");
  };

  const digests = variants.map((variant) => (effort.check ? attempt(variant, () => digest(variant)) : undefined));
  const compared = digests.filter((value) => value !== undefined);
  for (const variant of variants) attempt(variant, () => builder.executable(program, variant, "time"));

  const printed: Printed[] = [];
  const samples = interleave(variants, effort, (variant) =>
    attempt(variant, () => {
      printed.push(readPrinted(run(variant, "time").stdout));
      return printed.at(-1)!.seconds;
    }),
  );
  const timings = variants.map((variant, index): [string, Timing] => {
    const agrees = digests[index] && compared.length > 1 ? digests[index] === compared[0] : undefined;
    return [variant.name, { samples: samples[index]!, agrees, error: errors.get(variant) }];
  });
  return { timings: Object.fromEntries(timings), work: printed[0]?.work, notes: printed.flatMap(({ notes }) => notes) };
}

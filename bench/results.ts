/** What a run found, as saved by `--json`, and the figures derived from it. */
import type { Variant } from "./variants.js";

/** What a program says about one call of its kernel. */
export interface Work {
  readonly type: string;
  readonly operations: number;
  readonly bytes: number;
  readonly calls: number;
}

export interface Timing {
  readonly samples: readonly number[];
  /** Whether its results are those of the program's first variant. Absent where nothing was compared. */
  readonly agrees?: boolean;
  readonly error?: string;
  /** Its program has the bytes of its baseline's, whose samples these are. */
  readonly isSame?: true;
}

/** The least time that the work could take on all cores, and what sets it. */
export interface Bound {
  readonly seconds: number;
  readonly limit: "arithmetic" | "bandwidth";
}

export interface Row {
  readonly name: string;
  readonly suite: string;
  readonly timings: Readonly<Record<string, Timing>>;
  readonly bound?: Bound;
}

export interface Results {
  /** The hardware, the compilers and the peaks, one fact a line. */
  readonly facts: readonly string[];
  readonly variants: readonly Pick<Variant, "name" | "role" | "baselines">[];
  readonly rows: readonly Row[];
}

export function quantileOf(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = share * (sorted.length - 1);
  const [low, high] = [sorted[Math.floor(place)]!, sorted[Math.ceil(place)]!];
  return low + (high - low) * (place - Math.floor(place));
}

/** Below this a variant counts as slower. */
export const LEAST_SPEED_UP = 0.95;

/** The median, since the fastest sample would hide a variant that is often slow. A failed or wrong variant has no time. */
export function secondsOf(row: Row, variant: string | undefined): number | undefined {
  const timing = variant === undefined ? undefined : row.timings[variant];
  if (!timing || timing.error !== undefined || timing.agrees === false || timing.samples.length === 0) return undefined;
  return quantileOf(timing.samples, 0.5);
}

/** Half the distance between the quartiles, as a share of the median. Fewer than three samples tell nothing of it. */
export function spreadOf(samples: readonly number[]): number | undefined {
  if (samples.length < 3) return undefined;
  return (quantileOf(samples, 0.75) - quantileOf(samples, 0.25)) / 2 / quantileOf(samples, 0.5);
}

export interface SpeedUp {
  /** Of the medians. */
  readonly ratio: number;
  /** Of the ratios within each round. */
  readonly spread?: number;
}

export function speedUpOf(row: Row, variant: string, baseline: string | undefined): SpeedUp | undefined {
  const value = ratio(secondsOf(row, baseline), secondsOf(row, variant));
  if (value === undefined) return undefined;
  const [own, other] = [row.timings[variant]!.samples, row.timings[baseline!]!.samples];
  // A slow variant stops early, and its median then stands for its later rounds.
  const [ownMedian, otherMedian] = [quantileOf(own, 0.5), quantileOf(other, 0.5)];
  const rounds = Array.from({ length: Math.max(own.length, other.length) }, (_, round) => round);
  const ratios = rounds.map((round) => (other[round] ?? otherMedian) / (own[round] ?? ownMedian));
  return { ratio: value, spread: Math.min(own.length, other.length) < 3 ? undefined : spreadOf(ratios) };
}

export function baselineOf(row: Row, { baselines }: Pick<Variant, "baselines">): string | undefined {
  return baselines?.find((name) => name in row.timings);
}

/** A variant of ours that is slower than its baseline, or a control that is as far off, to either side. */
export function isOff(row: Row, variant: Results["variants"][number]): boolean {
  const value = speedUpOf(row, variant.name, baselineOf(row, variant))?.ratio ?? 1;
  return Math.min(value, variant.role === "control" ? 1 / value : 1) < LEAST_SPEED_UP;
}

export function bestPeerSeconds(results: Results, row: Row): number | undefined {
  const times = results.variants.flatMap(({ name, role }) => (role === "peer" ? (secondsOf(row, name) ?? []) : []));
  return times.length > 0 ? Math.min(...times) : undefined;
}

export function ratio(numerator: number | undefined, denominator: number | undefined): number | undefined {
  return numerator && denominator ? numerator / denominator : undefined;
}

/** Of the values that exist. */
export function geometricMean(values: readonly (number | undefined)[]): number | undefined {
  const logarithms = values.flatMap((value) => (value === undefined ? [] : [Math.log(value)]));
  return logarithms.length > 0 ? Math.exp(logarithms.reduce((a, b) => a + b) / logarithms.length) : undefined;
}

export interface Suite {
  readonly name: string;
  readonly rows: readonly Row[];
  /** Those that ran on some row. */
  readonly variants: Results["variants"];
  /** The variant that speed-ups refer to: the first that ran, which is gcc unless it was left out. */
  readonly baseline: string;
  /** The first variant of ours that ran. */
  readonly ours: string | undefined;
}

/** Of runs in pieces. A later row replaces an earlier one of its name. */
export function merged(all: readonly Results[]): Results {
  const byKey = <Item>(items: Item[], keyOf: (item: Item) => string): Item[] => [
    ...new Map(items.map((item) => [keyOf(item), item])).values(),
  ];
  return {
    facts: [...new Set(all.flatMap(({ facts }) => facts))],
    variants: byKey(
      all.flatMap(({ variants }) => variants),
      ({ name }) => name,
    ),
    rows: byKey(
      all.flatMap(({ rows }) => rows),
      ({ suite, name }) => `${suite}\n${name}`,
    ),
  };
}

export function suitesOf(results: Results): Suite[] {
  return [...new Set(results.rows.map((row) => row.suite))].flatMap((name) => {
    const rows = results.rows.filter((row) => row.suite === name);
    const variants = results.variants.filter((variant) => rows.some((row) => variant.name in row.timings));
    const ours = variants.find(({ role }) => role === "ours")?.name;
    return variants[0] ? [{ name, rows, variants, baseline: variants[0].name, ours }] : [];
  });
}

/** A variant of ours that failed or disagreed. A peer's failure is shown, but is no finding about us. */
export function hasFinding({ variants, rows }: Results): boolean {
  const ours = variants.filter(({ role }) => role === "ours" || role === "launcher");
  return rows.some((row) => ours.some(({ name }) => name in row.timings && secondsOf(row, name) === undefined));
}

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
  readonly variants: readonly Pick<Variant, "name" | "role">[];
  readonly rows: readonly Row[];
}

/** Below this a variant counts as slower. */
export const LEAST_SPEED_UP = 0.95;

/** The median, since the fastest sample would hide a variant that is often slow. A failed or wrong variant has no time. */
export function secondsOf(row: Row, variant: string | undefined): number | undefined {
  const timing = variant === undefined ? undefined : row.timings[variant];
  if (!timing || timing.error !== undefined || timing.agrees === false || timing.samples.length === 0) return undefined;
  const sorted = timing.samples.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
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
  const ours = variants.filter(({ role }) => role === "ours");
  return rows.some((row) => ours.some(({ name }) => name in row.timings && secondsOf(row, name) === undefined));
}

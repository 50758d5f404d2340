/**
 * From the sampled sizes of a nest to a few cases. A size recurs if a few values have nearly all of the time, as the
 * channels of an image do while its width varies. Calls that agree in those sizes form a case, and the case's middle
 * call by time gives the others.
 */
import type { RecordedSizes } from "../../api/profile.js";
import { groupBy } from "../../ir/groups.js";
import { bySizes, sumOf, volumeOf, type Measured } from "./merge.js";
import type { Row } from "./run-file.js";

/** So many values, each in so many samples, must have this share of the time. */
const RECURRING = { values: 4, samples: 3, share: 0.8 };
const CASES = { most: 4, leastShare: 0.05 };

export interface UsualSizes extends RecordedSizes {
  /** Of the nest's time. */
  readonly share: number;
}

export function named(names: readonly string[], sizes: readonly number[]): Record<string, number> {
  return Object.fromEntries(names.flatMap((name, at) => (sizes[at] === undefined ? [] : [[name, sizes[at]]])));
}

function recurs(rows: readonly Row[], at: number): boolean {
  const values = bySizes(rows.map((row) => ({ ...row, sizes: [row.sizes[at]!] }))).slice(0, RECURRING.values);
  const common = values.filter(({ count }) => count >= RECURRING.samples);
  return common.length > 0 && sumOf(common, "nanoseconds") >= RECURRING.share * sumOf(rows, "nanoseconds");
}

function middleOf(rows: readonly Row[]): Row {
  const total = sumOf(rows, "nanoseconds");
  let passed = 0;
  return rows
    .toSorted((a, b) => volumeOf(a.sizes) - volumeOf(b.sizes))
    .find((row) => 2 * (passed += row.nanoseconds) >= total)!;
}

/** The heaviest first. In a run that is too short to tell, a size recurs if each call that was seen has it. */
export function usualSizesOf({ region: { probe }, sampled, outcomes, lastSizes }: Measured): UsualSizes[] {
  const names = probe?.sizes.slice(0, probe.bounds) ?? [];
  if (names.length === 0 || lastSizes.length === 0) return [];
  const rows = sampled.length > 0 ? sampled : [{ count: 1, nanoseconds: 1, inner: 0, sizes: lastSizes }];
  const first = outcomes.length > 1 ? outcomes.filter(({ count }) => count > 0) : [];
  const isConstant = (at: number): boolean => [...rows, ...first].every(({ sizes }) => sizes[at] === lastSizes[at]);
  const steady = [...names.keys()].filter((at) => recurs(rows, at) || isConstant(at));
  const total = sumOf(rows, "nanoseconds");
  return [...groupBy(rows, ({ sizes }) => steady.map((at) => sizes[at]).join()).values()]
    .map((same) => ({
      values: named(names, middleOf(same).sizes),
      share: sumOf(same, "nanoseconds") / Math.max(1, total),
      recurring: steady.map((at) => names[at]!),
    }))
    .sort((a, b) => b.share - a.share)
    .filter(({ share }, at) => at === 0 || share >= CASES.leastShare)
    .slice(0, CASES.most);
}

/** Adds up the runs of a build: for each nest of each source, its slots of all threads, processes and runs. */
import type { RegionReport } from "../../api/report.js";
import { groupBy } from "../../ir/groups.js";
import type { Notes } from "./notes.js";
import { slotsIn, type Row, type Run, type Slot } from "./run-file.js";

/** A nest is hot where its source would take this share of some program's time. */
const HOT_SHARE = 0.005;
/** What the source of a nest may take, in units of the time of its fast path. */
const ASSUMED_GAIN = 16;
/**
 * In nanoseconds, what a nest that ran may have taken between two samples: the least, so that in a very short run none is
 * cold; for each call; and the most, where the sampler waits for a processor.
 */
const UNSEEN = { least: 100_000, call: 5, most: 4_000_000 };

export interface Measured extends Slot {
  readonly notes: Notes;
  readonly region: RegionReport;
  readonly isHot: boolean;
}

export interface Merged {
  readonly runs: number;
  /** Of an earlier build of some source. They would show that source's nests with too little time. */
  readonly outdated: number;
  readonly nanoseconds: number;
  /** Those that some run has loaded, and those without a nest. */
  readonly sources: readonly { readonly notes: Notes; readonly nests: readonly Measured[] }[];
}

export function sumOf(rows: readonly Row[], field: "count" | "nanoseconds" | "inner"): number {
  return rows.reduce((sum, row) => sum + row[field], 0);
}

export function volumeOf(sizes: readonly number[]): number {
  return sizes.reduce((product, size) => product * Math.max(1, Math.abs(size)), 1);
}

function hasRun({ outcomes }: Slot): boolean {
  return outcomes.some(({ count, nanoseconds }) => count + nanoseconds > 0);
}

/** With the sizes of the first that counted anything. */
function added(rows: readonly Row[]): Row {
  const { sizes } = rows.find(({ count }) => count > 0) ?? rows[0]!;
  return { count: sumOf(rows, "count"), nanoseconds: sumOf(rows, "nanoseconds"), inner: sumOf(rows, "inner"), sizes };
}

/** One row for equal sizes, the heaviest first. */
export function bySizes(rows: readonly Row[]): Row[] {
  return [...groupBy(rows, ({ sizes }) => sizes.join()).values()]
    .map(added)
    .sort((a, b) => b.nanoseconds - a.nanoseconds || a.sizes.join().localeCompare(b.sizes.join(), "en"));
}

export function joinedSlots(slots: readonly Slot[]): Slot {
  const outcomes = slots.flatMap((slot) => slot.outcomes.map((row, at) => ({ row, at })));
  return {
    lastSizes: slots.findLast(hasRun)?.lastSizes ?? [],
    outcomes: [...groupBy(outcomes, ({ at }) => at).values()].map((same) => added(same.map(({ row }) => row))),
    sampled: bySizes(slots.flatMap(({ sampled }) => sampled)),
  };
}

/** By the key of a source, the slots of each of its probes. */
type Tally = Map<string, Slot[][]>;

/** Gives the time in all nests. */
function addRun(tally: Tally, run: Run): number {
  let nanoseconds = 0;
  for (const { key, words } of run.slots) {
    const probes = tally.get(key) ?? tally.set(key, []).get(key)!;
    for (const [at, slot] of slotsIn(words).entries()) {
      if (hasRun(slot)) (probes[at] ??= []).push(slot);
      nanoseconds += sumOf(slot.outcomes, "nanoseconds");
    }
  }
  return nanoseconds;
}

function isHotIn(nanoseconds: number, { status }: RegionReport, { outcomes, lastSizes }: Slot): boolean {
  if (outcomes.length === 0) return false;
  const fast = status === "optimized" ? outcomes[0]!.nanoseconds : 0;
  const all = sumOf(outcomes, "nanoseconds") + sumOf(outcomes, "inner");
  const unseen = Math.min(UNSEEN.most, UNSEEN.least + sumOf(outcomes, "count") * (UNSEEN.call + volumeOf(lastSizes)));
  return all + (ASSUMED_GAIN - 1) * fast + unseen >= HOT_SHARE * nanoseconds;
}

/** Runs with the same sources are of one program. Each program has its own hot nests, however short its runs are. */
export function mergeRuns(allNotes: readonly Notes[], runs: Iterable<Run>): Merged {
  const builds = new Map(allNotes.map(({ key, build }) => [key, build]));
  const programs = new Map<string, { nanoseconds: number; readonly keys: string[]; readonly tally: Tally }>();
  const counts = { runs: 0, outdated: 0 };
  for (const run of runs) {
    const keys = [...run.builds.keys()].filter((key) => builds.has(key)).sort();
    if (keys.length === 0 || keys.some((key) => builds.get(key) !== run.builds.get(key))) {
      counts.outdated++;
      continue;
    }
    counts.runs++;
    const program = programs.get(keys.join()) ?? { nanoseconds: 0, keys, tally: new Map() };
    programs.set(keys.join(), program);
    program.nanoseconds += run.outsideNanoseconds + addRun(program.tally, run);
  }
  const sources = allNotes.flatMap((notes) => {
    const users = [...programs.values()].filter(({ keys }) => keys.includes(notes.key));
    const nests = notes.regions.map((region): Measured => {
      const slots = users.map(({ tally }) => joinedSlots(tally.get(notes.key)?.[region.probe?.slot ?? -1] ?? []));
      const isHot = slots.some((slot, at) => isHotIn(users[at]!.nanoseconds, region, slot));
      return { notes, region, isHot, ...joinedSlots(slots) };
    });
    return users.length > 0 || nests.length === 0 ? [{ notes, nests }] : [];
  });
  return { ...counts, sources, nanoseconds: [...programs.values()].reduce((sum, one) => sum + one.nanoseconds, 0) };
}

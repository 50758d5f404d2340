/**
 * Applies what `loopwright tune` measured. An entry belongs to a nest by its function and fingerprint, and holds for
 * one target and one set of options. The nest's number only tells twins apart, and says whom a stale entry was for.
 */
import { isDeepStrictEqual } from "node:util";
import { toText } from "../bytes.js";
import type { Remark } from "../ir/remark.js";
import { isDirected, type Scop } from "../ir/scop.js";
import { followsOpenmpFlag } from "../ir/threading.js";
import { OPTION_GROUPS, resolveOptions, type ResolvedOptions } from "../api/options.js";
import type { Job } from "./request.js";
import { fingerprintOf } from "./fingerprint.js";
import type { RegionResult } from "./finish.js";
import { hasGivenSchedule } from "./given-schedules.js";
import { optimizeRegion } from "./region.js";
import { TUNING_VERSION, type Tuning, type TuningEntry } from "./tuning-format.js";

/** What a measurement holds for. */
export type TuningKey = Omit<TuningEntry, "winner" | "measured">;

export interface Nest {
  readonly function: string;
  readonly scop?: Scop;
}

/** The hints that reach the nest's cost model, under the names of its parameters. */
function sizesFor({ parameters }: Scop, hints: Readonly<Record<string, number>>): Record<string, number> {
  return Object.fromEntries(
    parameters.flatMap(({ name, value }) => {
      const source = value.kind === "convert" ? value.operand : value;
      const hint = hints[name] ?? (source.kind === "captured" ? hints[source.text] : undefined);
      return hint === undefined ? [] : [[name, hint]];
    }),
  );
}

/** The further options that shape a recipe's tree, where any differ from their defaults. */
function otherOptions(options: ResolvedOptions): { others?: string } {
  const defaults = resolveOptions();
  const names = Object.keys({
    ...OPTION_GROUPS.Scheduler,
    ...OPTION_GROUPS.Transformations,
  }) as (keyof ResolvedOptions)[];
  const set = names
    .filter((name) => !["tileSizes", "loopSchedule", "pragmas", "workBudget"].includes(name))
    .filter((name) => !isDeepStrictEqual(options[name], defaults[name]))
    .sort();
  return set.length > 0 ? { others: JSON.stringify(Object.fromEntries(set.map((name) => [name, options[name]]))) } : {};
}

/** A nest that its user directs has no key. `nests` are all regions of a file, in source order. */
export function tuningKeys(nests: readonly Nest[], job: Job): Map<Scop, TuningKey> {
  const { options, target } = job;
  const { name, vectorBytes, vectorRegisters, fusedMultiplyAdd, caches, cores } = target;
  const { fp, tileSizes } = options;
  // One entry serves both kinds of threads that -fopenmp switches on.
  const runtime = followsOpenmpFlag(options.runtime) ? "openmp" : options.runtime;
  const counts = new Map<string, number>();
  const keys = new Map<Scop, TuningKey>();
  for (const { function: owner, scop } of nests) {
    if (!scop) continue;
    counts.set(owner, (counts.get(owner) ?? 0) + 1);
    if (isDirected(scop) || hasGivenSchedule(scop, job)) continue;
    const macros = scop.parameters.flatMap((one) =>
      one.typical === undefined ? [] : [[one.name, one.typical] as const],
    );
    keys.set(scop, {
      function: toText(owner),
      nest: counts.get(owner)!,
      fingerprint: fingerprintOf(scop),
      target: { name, vectorBytes, vectorRegisters, fusedMultiplyAdd, caches: [...caches], cores },
      options: { fp, runtime, tileSizes: [...tileSizes], size: sizesFor(scop, options.size), ...otherOptions(options) },
      macros: Object.fromEntries(macros),
    });
  }
  return keys;
}

function isSameData(a: object, b: object): boolean {
  return isDeepStrictEqual({ ...a }, { ...b });
}

/** How the entry's circumstances differ, as completions of "it was measured …". A size that is not given fits any. */
function differences(entry: TuningKey, { target, options, macros }: TuningKey): string[] {
  const fitsSizes = Object.entries(options.size).every(([name, value]) => entry.options.size[name] === value);
  return [
    !isSameData(entry.target, target) && "for another target",
    entry.options.fp !== options.fp && "with another --fp",
    entry.options.runtime !== options.runtime && "with another --runtime",
    !isSameData(entry.options.tileSizes, options.tileSizes) && "with other --tile-sizes",
    entry.options.others !== options.others && "with other options of the scheduler or the transformations",
    !fitsSizes && "with another --size",
    !isSameData(entry.macros, macros) && "with other values of macros",
  ].filter((difference) => difference !== false);
}

function isSameNest(a: TuningKey, b: TuningKey): boolean {
  return a.function === b.function && a.fingerprint === b.fingerprint;
}

/** Of several that fit, the one at the nest's place, then the one with just its sizes, then the latest. */
export function entryFor(key: TuningKey, entries: readonly TuningEntry[]): TuningEntry | undefined {
  const rank = (entry: TuningEntry): number =>
    2 * Number(entry.nest === key.nest) + Number(isSameData(entry.options.size, key.options.size));
  return entries
    .filter((entry) => isSameNest(entry, key) && differences(entry, key).length === 0)
    .sort((a, b) => rank(a) - rank(b))
    .at(-1);
}

/** Why no entry fits, where one was meant for this nest. */
function staleness(key: TuningKey, entries: readonly TuningEntry[], keys: readonly TuningKey[]): string | undefined {
  const [closest] = entries
    .filter((entry) => isSameNest(entry, key))
    .map((entry) => differences(entry, key))
    .sort((a, b) => a.length - b.length);
  if (closest) return `it was measured ${closest.join(" and ")}`;
  const wasHere = (entry: TuningEntry): boolean => entry.function === key.function && entry.nest === key.nest;
  const isOrphan = (entry: TuningEntry): boolean => !keys.some((other) => isSameNest(entry, other));
  return entries.some((entry) => wasHere(entry) && isOrphan(entry)) ? "the nest has changed since" : undefined;
}

/**
 * The file with one more entry. Of the function's entries for the same circumstances, the one that it succeeds goes,
 * and so do those whose nest is no longer among `keys`. All others stay.
 */
export function withEntry(tuning: Tuning | undefined, added: TuningEntry, keys: readonly TuningKey[]): Tuning {
  const isObsolete = (entry: TuningEntry): boolean => {
    if (entry.function !== added.function || differences(entry, added).length > 0) return false;
    if (!isSameData(entry.options.size, added.options.size)) return false;
    const twins = keys.filter((key) => isSameNest(entry, key));
    if (!isSameNest(entry, added)) return twins.length === 0;
    return entry.nest === added.nest || !twins.some(({ nest }) => nest === entry.nest);
  };
  return { version: TUNING_VERSION, entries: [...(tuning?.entries ?? []).filter((old) => !isObsolete(old)), added] };
}

async function ignoring(cause: string, scop: Scop, job: Job): Promise<RegionResult> {
  const result = await optimizeRegion(scop, job);
  const remark: Remark = {
    code: "stale-tuning",
    message: `the stored tuning is ignored: ${cause}`,
    span: scop.span,
    suggestion: "run loopwright tune again",
  };
  return { ...result, remarks: [...result.remarks, remark] };
}

/** The entry's sizes guide the size guards and thread thresholds again, so the code is the one that was measured. */
async function following({ winner, options }: TuningEntry, scop: Scop, job: Job): Promise<RegionResult> {
  if (winner === "source") {
    if (job.options.force) return optimizeRegion(scop, job);
    const message = "no variant was faster when the nest was tuned";
    return { status: "unchanged", tuned: true, remarks: [{ code: "no-measured-gain", message, span: scop.span }] };
  }
  const recorded = job.recorded ? job.options.size : {};
  const size = Object.assign(Object.create(null) as Record<string, number>, recorded, options.size);
  const asMeasured = { ...job, options: { ...job.options, size } };
  if (winner === "model") return { ...(await optimizeRegion(scop, asMeasured)), tuned: true };
  const result = await optimizeRegion(scop, asMeasured, winner);
  const isUsable = result.program && !(result.parallel && job.options.runtime === "none");
  return isUsable ? { ...result, tuned: true } : ignoring("its recipe does not fit the nest", scop, job);
}

/** Gives the function that optimizes each of the nests: as the job's tuning says, or else by the cost model. */
export function optimizerFor(nests: readonly Nest[], whole: Job): (scop: Scop, job?: Job) => Promise<RegionResult> {
  const entries = whole.tuning?.entries ?? [];
  const named = new Set(entries.map((entry) => entry.function));
  const keys = tuningKeys(
    nests.filter((nest) => named.has(toText(nest.function))),
    whole,
  );
  const all = [...keys.values()];
  return (scop, job = whole) => {
    const key = keys.get(scop);
    const entry = key && entryFor(key, entries);
    if (entry) return following(entry, scop, job);
    const cause = key && staleness(key, entries, all);
    return cause === undefined ? optimizeRegion(scop, job) : ignoring(cause, scop, job);
  };
}

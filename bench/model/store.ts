/**
 * The stored timings: one file for each kind of processor and compiler. They are keyed by nest, size and recipe, and
 * hold nothing that the cost model said, so they outlive its changes.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Machine } from "../../src/machine/target.js";
import type { Recipe } from "../../src/plan/recipe.js";
import { digestOf, type Nest } from "./nests.js";

/** Speed-ups over the source, one for each of the nest's sizes. */
export interface SpeedUps {
  readonly one: readonly number[];
  /** On all cores, where the code has threads. */
  readonly all?: readonly number[];
}

/** Timed without size guards and without thresholds for threads. */
export interface TimedVariant extends SpeedUps {
  readonly recipe: Recipe;
}

export interface TimedNest {
  readonly digest: string;
  /** Of one call of the source, for each size. */
  readonly nanoseconds: readonly number[];
  readonly variants: readonly TimedVariant[];
}

export interface Timings {
  readonly version: 1;
  readonly processor: string;
  readonly compiler: string;
  readonly machine: Machine;
  readonly nests: Readonly<Record<string, TimedNest>>;
}

export const TIMINGS_FOLDER = join(import.meta.dirname, "../timings");

export function readTimings(path: string): Timings {
  const timings = JSON.parse(readFileSync(path, "utf8")) as Timings;
  if (timings.version !== 1) throw new Error(`${path} holds no timings of version 1`);
  return timings;
}

export function timingFiles(): string[] {
  const names = readdirSync(TIMINGS_FOLDER).filter((name) => name.endsWith(".json"));
  return names.sort().map((name) => join(TIMINGS_FOLDER, name));
}

/** Nothing where the nest has changed since. */
export function timedNest(timings: Timings | undefined, nest: Nest): TimedNest | undefined {
  const stored = timings?.nests[nest.name];
  return stored?.digest === digestOf(nest) ? stored : undefined;
}

/** New timings replace those of the same recipe. */
export function withTimed(timings: Timings, nest: Nest, timed: Omit<TimedNest, "digest">): Timings {
  const earlier = timedNest(timings, nest)?.variants ?? [];
  const byRecipe = new Map([...earlier, ...timed.variants].map((one) => [JSON.stringify(one.recipe), one]));
  const merged = { digest: digestOf(nest), nanoseconds: timed.nanoseconds, variants: [...byRecipe.values()] };
  return { ...timings, nests: { ...timings.nests, [nest.name]: merged } };
}

/** With a line for each nest and each variant, so that a diff can be read. */
export function writeTimings(path: string, { nests, ...head }: Timings): void {
  const sorted = Object.fromEntries(Object.entries(nests).sort(([a], [b]) => (a < b ? -1 : 1)));
  const text = JSON.stringify({ ...head, nests: sorted });
  writeFileAtomic.sync(path, `${text.replace(/"\w+":\{"digest"/g, "\n$&").replaceAll('{"recipe"', "\n  $&")}\n`);
}

/** A plan's share of the source's time on one thread, at each corner. Each is priced when it is first asked for. */
import type { ScheduleTree } from "../ir/schedule-tree.js";
import {
  guessedSizes,
  LONGEST_WINDOW,
  repeatedAt,
  shrunkTo,
  withCongestion,
  withoutFirstMisses,
} from "../machine/corners.js";
import { estimateCycles } from "../machine/cost.js";
import { rowDistanceOf } from "../machine/footprint.js";
import type { CostModel } from "../machine/model.js";
import type { PlanSite } from "./site.js";
import { sourceCycles } from "./source.js";

/** Just too short for a strip of two, so that a plan for this length also suits one iteration. */
export const SHORT = 1.9;
const LENGTHS = [SHORT, 3, 5, 8, 16, 32, 64, 128];
const LONG_WINDOW = 1024;

/** For the second and the third cache: the share of it that a corner fills, and from which the data counts as outside. */
const CACHED = [
  { level: 2, inside: 0.2, outside: 0.5 },
  { level: 1, inside: 0.5, outside: 1.5 },
] as const;

export interface Corner {
  readonly model: CostModel;
  readonly share: () => number;
}

/** From the guess outwards. */
export interface Sweep {
  readonly name: string;
  readonly guess: number;
  readonly shorter: readonly (readonly [length: number, corner: () => Corner])[];
  readonly longer: Sweep["shorter"];
}

/** A size that the site takes for short, and the most that it can be. */
export interface ShortSize {
  readonly name: string;
  readonly longest: number;
}

export interface Corners {
  /** At the guessed sizes: with the data in the cache that holds it, in the first cache, and in memory. */
  readonly typical: Corner;
  readonly computing: Corner;
  readonly streaming: Corner;
  /** In memory, where the misses of the first cache cost nothing. */
  readonly overlapping: Corner;
  /** In memory, where the shared cache is no faster. */
  readonly congested: Corner;
  /** Where all rows lie a power of two apart. */
  readonly colliding: Corner;
  readonly sweeps: readonly Sweep[];
  /** With these lengths in the place of their guesses. */
  readonly at: (lengths: readonly (readonly [name: string, length: number])[]) => Corner;
  /** The outer cache first, each with the bytes from which the data counts as outside it. */
  readonly cached: readonly { readonly corner: Corner; readonly outside: number }[];
}

function once<Value>(compute: () => Value): () => Value {
  let known: [Value] | undefined;
  return () => (known ??= [compute()])[0];
}

/** Of a tree without threads, on the machine of `model`. Rows that collide in that do so at every corner. */
export function cornersOf(tree: ScheduleTree, root: PlanSite, model: CostModel, short?: ShortSize): Corners {
  const cornerOf = (own: CostModel): Corner => ({
    model: own,
    share: once(() => estimateCycles(own, tree) / sourceCycles(root, own)),
  });
  const { values, known } = model.sizes;
  const guessed = guessedSizes(model);
  const repeated = repeatedAt(model, model.sizes);
  const colliding = model.colliding ?? repeated.colliding;
  const typical = { ...repeated, colliding };
  const at = (lengths: readonly (readonly [string, number])[]): Corner => {
    const sizes = { values: new Map([...values, ...lengths]), known: new Set([...known, ...new Map(lengths).keys()]) };
    return cornerOf({ ...repeatedAt(model, sizes), colliding });
  };
  const sweeps = [...guessed, ...(short ? [short.name] : [])].map((name): Sweep => {
    const guess = values.get(name)!;
    const step = (length: number): Sweep["shorter"][number] => [length, once(() => at([[name, length]]))];
    const longest = name === short?.name ? short.longest : guess <= LONGEST_WINDOW ? LONG_WINDOW : 0;
    const longer = [...LENGTHS.filter((length) => length < longest), longest].filter((length) => length > guess + 1);
    const shorter = LENGTHS.filter((length) => length < guess).reverse();
    return { name, guess, shorter: shorter.map(step), longer: longer.map(step) };
  });
  const cached = CACHED.flatMap(({ level, inside, outside }) => {
    const capacity = model.target.caches[level];
    const own = guessed.length > 0 ? shrunkTo(model, inside * capacity) : undefined;
    return own ? [{ corner: cornerOf({ ...own, colliding }), outside: outside * capacity }] : [];
  });
  const withRows = model.scop.arrays.filter(rowDistanceOf).map(({ name }) => name);
  return {
    typical: cornerOf(typical),
    computing: cornerOf({ ...typical, resident: 0 }),
    streaming: cornerOf(model),
    overlapping: cornerOf(withoutFirstMisses(model)),
    congested: cornerOf(withCongestion(model)),
    colliding: cornerOf({ ...typical, colliding: new Set(withRows) }),
    sweeps,
    at,
    cached,
  };
}

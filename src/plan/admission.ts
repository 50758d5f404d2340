/**
 * The sizes at which a plan may run. It was chosen at guessed sizes, so it is priced against the source again at the
 * corners: with each unknown size short or long, with the data in each cache, and with rows a power of two apart. The
 * guard admits the sizes around the guess up to the first corner at which the plan does not win.
 *
 *     for (k < c) for (i < n)                   if (c >= 8) for (i < n) vector for (k < c) …
 *       x[i * c + k] *= gain[k];        =>      else the source
 */
import { allOf, conditionOf, FALSE, TRUE } from "../ir/condition.js";
import { binary, index, type Expression } from "../ir/expression.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import { COLLIDING_BYTES, favouringSource, guessedSizes, LONGEST_WINDOW } from "../machine/corners.js";
import { repeatedAt, rowDistanceOf, shrunkTo } from "../machine/corners.js";
import { estimateCycles } from "../machine/cost.js";
import type { CostModel } from "../machine/model.js";
import { heaviestIn, instancesIn } from "../machine/position.js";
import { bytesOf } from "../machine/traffic.js";
import { atLeast, atMost, type Constraint } from "../polyhedral/affine.js";
import { simplify } from "../polyhedral/convex.js";
import type { PlanSite } from "./site.js";
import { hasInstances } from "./size-guards.js";
import { sourceCycles } from "./source.js";
import { hasThreads, withoutThreads } from "./variants.js";

/** Just too short for a strip of two, so that a plan for this length also suits one iteration. */
export const SHORT = 1.9;
const LENGTHS = [SHORT, 3, 5, 8, 16, 32, 64, 128];
const LONG_WINDOW = 1024;

/**
 * The share of the source's time that a plan may take on one thread: to run there, to run there where a step gives its
 * own prices, and to run on several, which more than make up for it.
 */
const SHARES = { alone: 0.8, priced: 1, shared: 1.25 };
/** Below this length the cost of entering a loop decides, which differs much between compilers. Other shares hold there. */
const UNSURE = { length: 16, alone: 0.6, shared: 1.05 };
/** A corner that costs no more than this times what the guess does is no worse. */
const SAME = 1.05;
/** For the second and the third cache: the share of it that a corner fills, and from which the data counts as outside. */
const CACHED = [
  { level: 2, inside: 0.2, outside: 0.5 },
  { level: 1, inside: 0.5, outside: 1.5 },
] as const;

export interface Range {
  readonly least?: number;
  readonly most?: number;
}

export interface Admitted {
  readonly ranges: ReadonlyMap<string, Range>;
  /** What else must hold: that the data outgrows a cache, or that rows don't collide. */
  readonly condition: Expression;
}

/** Each is missing where no size is admitted. */
export interface Admission {
  readonly alone?: Admitted;
  readonly shared?: Admitted;
  /** For `shared`; by default two. */
  readonly leastThreads?: number;
}

export const EVERYWHERE: Admitted = { ranges: new Map(), condition: TRUE };

export function whenAdmitted(admitted: Admitted | undefined, others: readonly Constraint[]): Expression {
  if (!admitted) return FALSE;
  const bounds = [...admitted.ranges].flatMap(([name, { least, most }]) => [
    ...(least === undefined ? [] : [atLeast(name, least)]),
    ...(most === undefined ? [] : [atMost(name, most)]),
  ]);
  const all = simplify([...others, ...bounds]);
  return all ? allOf([conditionOf(all), admitted.condition]) : FALSE;
}

/** One case, and the plan's share of the source's time in it. */
interface Corner {
  readonly model: CostModel;
  readonly share: () => number;
}

function once<Value>(compute: () => Value): () => Value {
  let known: [Value] | undefined;
  return () => (known ??= [compute()])[0];
}

function instancesOf({ root }: CostModel): number {
  return instancesIn(root.get(heaviestIn(root))!);
}

/** From the guess outwards. */
interface Sweep {
  readonly name: string;
  readonly guess: number;
  readonly shorter: readonly (readonly [length: number, corner: () => Corner])[];
  readonly longer: Sweep["shorter"];
}

function rangeOf({ guess, shorter, longer }: Sweep, wins: (corner: Corner, length: number) => boolean): Range {
  const [low, high] = [shorter, longer].map((side) => side.findIndex(([length, corner]) => !wins(corner(), length)));
  return {
    least: low! < 0 ? undefined : Math.floor(shorter[low! - 1]?.[0] ?? Math.min(guess, 2 * shorter[0]![0])),
    most: high! < 0 ? undefined : Math.floor(longer[high! - 1]?.[0] ?? guess),
  };
}

/** That the largest array of the heaviest statement has grown until all the data takes `bytes`. */
function whenDataTakes(bytes: number, corner: CostModel): Expression | undefined {
  const id = heaviestIn(corner.root);
  const { extents } = corner.root.get(id)!;
  const [largest] = corner.streams
    .get(id)!
    .map(({ dimensions }) => {
      const longest = dimensions.map(({ steps }) =>
        steps.reduce((best, step, at) => (step > 0 && extents[at]! > (extents[best] ?? 0) ? at : best), -1),
      );
      const loops = new Set(longest.filter((at) => at >= 0));
      return { loops, cells: [...loops].reduce((product, at) => product * extents[at]!, 1) };
    })
    .sort((a, b) => b.cells - a.cells);
  return largest && hasInstances(corner, id, (at) => largest.loops.has(at), (largest.cells * bytes) / bytesOf(corner));
}

function whenRowsDiffer({ scop, streams, root }: CostModel): Expression {
  const used = streams.get(heaviestIn(root))!.map(({ array }) => array);
  const tests = scop.arrays.flatMap((array) => {
    const distance = used.includes(array.name) ? rowDistanceOf(array) : undefined;
    if (!distance || (distance.kind === "index" && distance.value.terms.length === 0)) return [];
    const cells = index((8 * COLLIDING_BYTES) / array.type.bits);
    return [binary("!=", binary("%", distance, cells), index(0))];
  });
  return allOf([...new Map(tests.map((test) => [JSON.stringify(test), test])).values()]);
}

export interface Trial {
  /** The plan's share of the source's time at the guessed sizes, on one thread of the usual machine. */
  readonly share: number;
  /** The guard turns away runs with fewer instances anyway. */
  readonly leastInstances: number;
  /** A size that the site takes for short, and the most that it can be. */
  readonly short?: { readonly name: string; readonly longest: number };
}

export function admissionOf(tree: ScheduleTree, root: PlanSite, { share, leastInstances, short }: Trial): Admission {
  const { model } = root.setting;
  const [serial, favourable] = [withoutThreads(tree), favouringSource(model)];
  const cornerOf = (own: CostModel): Corner => ({
    model: own,
    share: once(() => estimateCycles(own, serial) / sourceCycles(root, own)),
  });
  const { values, known } = model.sizes;
  const guessed = guessedSizes(model);
  const typical = cornerOf(repeatedAt(favourable, model.sizes));
  const sweeps = [...guessed, ...(short ? [short.name] : [])].map((name): Sweep => {
    const guess = values.get(name)!;
    const at = (length: number): Sweep["shorter"][number] => {
      const sizes = { values: new Map(values).set(name, length), known: new Set(known).add(name) };
      return [length, once(() => cornerOf({ ...repeatedAt(favourable, sizes), colliding: typical.model.colliding }))];
    };
    const longest = name === short?.name ? short.longest : guess <= LONGEST_WINDOW ? LONG_WINDOW : 0;
    const longer = [...LENGTHS.filter((length) => length < longest), longest].filter((length) => length > guess + 1);
    return {
      name,
      guess,
      shorter: LENGTHS.filter((length) => length < guess)
        .map(at)
        .reverse(),
      longer: longer.map(at),
    };
  });
  const cached = CACHED.flatMap(({ level, inside, outside }) => {
    const capacity = model.target.caches[level];
    const own = guessed.length > 0 ? shrunkTo(favourable, inside * capacity) : undefined;
    return own ? [{ corner: cornerOf(own), outside: outside * capacity }] : [];
  });
  const colliding = cornerOf({
    ...typical.model,
    colliding: new Set(model.scop.arrays.filter(rowDistanceOf).map(({ name }) => name)),
  });
  const computing = cornerOf({ ...typical.model, resident: 0 });
  const isSkipped = (corner: Corner): boolean =>
    guessed.length === 1 && !short && instancesOf(corner.model) < leastInstances;

  const admitted = (limit: number, tolerated: number, unsure: number): Admitted | undefined => {
    if (guessed.length === 0 && typical.share() > limit) return undefined;
    const most = Math.max(limit, Math.min(tolerated, SAME * typical.share()));
    const wins = (corner: Corner, length: number = Infinity): boolean =>
      isSkipped(corner) || corner.share() <= (length < UNSURE.length ? Math.min(most, unsure) : most);
    // Where the plan computes for longer, it gains by its traffic alone, and of that the model is sure only in memory.
    const lost = cached.find(
      ({ corner }) => !wins(corner) || (!isSkipped(corner) && computing.share() > Math.max(SAME, most)),
    );
    const collides = colliding.share() > Math.max(most, SAME * typical.share());
    return {
      ranges: new Map(sweeps.map((sweep) => [sweep.name, rangeOf(sweep, wins)])),
      condition: allOf([
        (lost && whenDataTakes(lost.outside, lost.corner.model)) ?? TRUE,
        collides ? whenRowsDiffer(model) : TRUE,
      ]),
    };
  };
  const limit = model.prices?.size ? SHARES.priced : SHARES.alone;
  // The guessed sizes may hide a clear gain behind traffic that the source has too.
  const gains = share < limit || (share < SHARES.priced && computing.share() < UNSURE.alone);
  return {
    alone:
      gains && cornerOf(favourable).share() < SHARES.priced ? admitted(limit, SHARES.priced, UNSURE.alone) : undefined,
    shared: hasThreads(tree) ? admitted(SHARES.shared, SAME * share, UNSURE.shared) : undefined,
  };
}

/**
 * The sizes at which a plan may run. It was chosen at guessed sizes, so it is priced against the source again at the
 * corners: with each unknown size short or long, with the data in each cache, and with rows a power of two apart. The
 * guard admits the sizes around the guess up to the first corner at which the plan does not win.
 *
 *     for (k < c) for (i < n)                   if (c >= 8) for (i < n) vector for (k < c) …
 *       x[i * c + k] *= gain[k];        =>      else the source
 */
import { allOf, anyOf, conditionOf, FALSE, TRUE } from "../ir/condition.js";
import { binary, index, type Expression } from "../ir/expression.js";
import { subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { COLLIDING_BYTES, favouringSource, guessedSizes, LONGEST_WINDOW } from "../machine/corners.js";
import { rowDistanceOf, type Stream } from "../machine/footprint.js";
import { isInCore, type CostModel } from "../machine/model.js";
import { heaviestIn, instancesIn } from "../machine/position.js";
import { bytesOf } from "../machine/traffic.js";
import { atLeast, atMost, isConstant, mentions, type Constraint } from "../polyhedral/affine.js";
import { simplify } from "../polyhedral/convex.js";
import { cornersOf, type Corner, type Corners, type ShortSize, type Sweep } from "./corner-shares.js";
import type { PlanSite } from "./site.js";
import { hasInstances } from "./size-guards.js";
import { hasThreads, withoutThreads } from "./variants.js";

/**
 * The share of the source's time that a plan may take on one thread: to run there, to run there where a step gives its
 * own prices, and to run on several, which more than make up for it. One that passes rows through
 * buffers, and saves no traffic by it, must gain more.
 */
const SHARES = { alone: 0.8, priced: 1, shared: 1.25, buffered: 0.55 };
/** Below this length the cost of entering a loop decides, which differs much between compilers. Other shares hold there. */
const UNSURE = { length: 16, alone: 0.6, priced: 0.75, shared: 1.05 };
const PAIRED_LENGTHS = [8, 16, 32];
/** A corner that costs no more than this times what the guess does is no worse. */
const SAME = 1.05;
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

function instancesOf({ root }: CostModel): number {
  return instancesIn(root.get(heaviestIn(root))!);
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

/** The opposite, at the size from which the data counts as outside the cache. */
function whenDataFits({ corner, outside }: Corners["cached"][number]): Expression {
  const isLarge = whenDataTakes(outside, corner.model);
  return isLarge?.kind === "binary" ? { ...isLarge, operator: "<" } : FALSE;
}

/** That the rows of each array of the heaviest statement don't collide, or that those of each which it walks down do. */
function rowTests({ scop, streams, root }: CostModel, operator: "==" | "!="): Expression[] {
  const walksDown = ({ dimensions }: Stream): boolean => dimensions.slice(0, -1).some(({ steps }) => steps.at(-1)! > 0);
  const used = streams
    .get(heaviestIn(root))!
    .flatMap((stream) => (operator === "!=" || walksDown(stream) ? [stream.array] : []));
  const tests = scop.arrays.flatMap((array) => {
    const distance = used.includes(array.name) ? rowDistanceOf(array) : undefined;
    if (!distance || (distance.kind === "index" && distance.value.terms.length === 0)) return [];
    const cells = index((8 * COLLIDING_BYTES) / array.type.bits);
    return [binary(operator, binary("%", distance, cells), index(0))];
  });
  return [...new Map(tests.map((test) => [JSON.stringify(test), test])).values()];
}

export interface Trial {
  /** The plan's share of the source's time at the guessed sizes, on one thread of the usual machine. */
  readonly share: number;
  /** The guard turns away runs with fewer instances anyway. */
  readonly leastInstances: number;
  readonly short?: ShortSize;
  /** Set where two loops must never be short at once. */
  readonly needsLongLoops?: boolean;
}

/** The shares that a corner may have: as a rule, where the guess has as much, and with a short loop. */
interface Limits {
  readonly usual: number;
  readonly tolerated: number;
  readonly unsure: number;
}

/**
 * Two sizes may each be short, but not both: `m >= 16 || p >= 16`. With only two, the test of the instances sees to that.
 * `limitAt` gives the share that such a corner may have.
 */
function pairTests({ sweeps, at }: Corners, ranges: Admitted["ranges"], limitAt: (length: number) => number) {
  const long = sweeps.filter(({ guess }) => guess > LONGEST_WINDOW).map(({ name }) => name);
  const pairs = long.length > 2 ? long.flatMap((one, place) => long.slice(place + 1).map((other) => [one, other])) : [];
  return pairs.flatMap((pair) => {
    const leastOf = (name: string): number => ranges.get(name)!.least ?? 0;
    const lengths = PAIRED_LENGTHS.filter((length) => pair.every((name) => length >= leastOf(name)));
    const wins = (length: number): boolean => at(pair.map((name) => [name, length])).share() <= limitAt(length);
    const least = lengths.find(wins) ?? 2 * PAIRED_LENGTHS.at(-1)!;
    return lengths.length === 0 || least === lengths[0]
      ? []
      : [anyOf(pair.map((name) => conditionOf([atLeast(name, least)])))];
  });
}

function admittedAt(corners: Corners, { usual, tolerated, unsure }: Limits, trial: Trial): Admitted | undefined {
  const { typical, computing, colliding, sweeps, cached } = corners;
  const guesses = guessedSizes(typical.model).length;
  if (guesses === 0 && typical.share() > usual) return undefined;
  const most = Math.max(usual, Math.min(tolerated, SAME * typical.share()));
  const isSkipped = (corner: Corner): boolean =>
    guesses === 1 && !trial.short && instancesOf(corner.model) < trial.leastInstances;
  const wins = (corner: Corner, length: number = Infinity): boolean =>
    isSkipped(corner) || corner.share() <= (length < UNSURE.length ? Math.min(most, unsure) : most);
  // Where the plan computes for longer, it gains by its traffic alone, and of that the model is sure only in memory.
  const lost = cached.find(
    ({ corner }) => !wins(corner) || (!isSkipped(corner) && computing.share() > Math.max(SAME, most)),
  );
  const collides = colliding.share() > Math.max(most, SAME * typical.share());
  const ranges = new Map(sweeps.map((sweep) => [sweep.name, rangeOf(sweep, wins)]));
  // The doubt about one short loop counts twice.
  const doubted = trial.needsLongLoops ? 0 : Math.min(most, unsure ** 2);
  const limitAt = (length: number): number => (length < UNSURE.length ? doubted : most);
  return {
    ranges,
    condition: allOf([
      ...pairTests(corners, ranges, limitAt),
      (lost && whenDataTakes(lost.outside, lost.corner.model)) ?? TRUE,
      collides ? allOf(rowTests(typical.model, "!=")) : TRUE,
    ]),
  };
}

/** On one thread. A plan that is not sure to win at the guess may still be where the data is small, or rows collide. */
function admittedAlone(corners: Corners, cornersAt: (model: CostModel) => Corners, trial: Trial): Admitted | undefined {
  const { typical, computing, streaming, overlapping, congested, colliding, cached } = corners;
  const { model } = streaming;
  const kind = model.prices?.size ? "priced" : "alone";
  const limits = { usual: SHARES[kind], tolerated: SHARES.priced, unsure: UNSURE[kind] };
  const only = (condition: Expression, there: Corner, own: CostModel): Admitted | undefined => {
    if (condition === FALSE || there.share() >= UNSURE.alone) return undefined;
    const admitted = admittedAt(cornersAt(own), limits, trial);
    return admitted && { ...admitted, condition: allOf([admitted.condition, condition]) };
  };
  // The guessed sizes may hide a clear gain behind traffic that the source has too.
  if (trial.share >= SHARES.priced || (trial.share >= limits.usual && computing.share() >= UNSURE.alone))
    return undefined;
  if (streaming.share() >= SHARES.priced) {
    const small = cached.find(({ corner }) => isInCore(corner.model));
    return small && only(whenDataFits(small), small.corner, small.corner.model);
  }
  // A plan that passes over its data again, after that has left a core's caches, is sure to gain only on less data.
  const [shared] = cached;
  if (shared && congested.share() > SAME) return only(whenDataFits(shared), shared.corner, shared.corner.model);
  // A gain by the first cache alone, as that of a transposition in tiles, is sure only where rows collide in it. Where
  // the guess itself is small, the guard asks for more data instead.
  const isSmallGuess = guessedSizes(model).length > 0 && isInCore(typical.model);
  const savesTraffic = SAME ** 2 * overlapping.share() < Math.min(computing.share(), SHARES.priced);
  if (isSmallGuess || savesTraffic || Math.min(computing.share(), overlapping.share()) < limits.usual)
    return admittedAt(corners, limits, trial);
  const collide = typical.model.colliding ? TRUE : anyOf(rowTests(model, "=="));
  return only(collide, colliding, { ...model, colliding: colliding.model.colliding });
}

function buffersRows(tree: ScheduleTree): boolean {
  return subtreesOf(tree).some(
    (node) =>
      node.kind === "promote" && node.role === "private" && node.dimensions.some(({ size }) => !isConstant(size)),
  );
}

/** Whether it packs a product whose source runs in vectors. With two short loops, it then mostly copies and pads. */
function packsVectorProduct(tree: ScheduleTree, { statements, root }: CostModel): boolean {
  const { iterators, accesses } = statements.get(heaviestIn(root))!;
  const last = accesses.find(({ kind }) => kind !== "read")?.subscripts.at(-1);
  const isAlongRows = iterators.length === 3 && last !== undefined && mentions(last, iterators[2]!.name);
  return isAlongRows && subtreesOf(tree).some((node) => node.kind === "promote" && node.role === "pack");
}

export function admissionOf(tree: ScheduleTree, root: PlanSite, given: Trial): Admission {
  const { model } = root.setting;
  const trial = { ...given, needsLongLoops: packsVectorProduct(tree, model) };
  const { share, short } = trial;
  const [serial, favourable] = [withoutThreads(tree), favouringSource(model)];
  const cornersAt = (own: CostModel): Corners => cornersOf(serial, root, own, short);
  const corners = cornersAt(favourable);
  const shared = { usual: SHARES.shared, tolerated: SAME * share, unsure: UNSURE.shared };
  const { computing, streaming } = corners;
  const isOutweighed =
    buffersRows(tree) && computing.share() > SHARES.buffered && SAME * streaming.share() > computing.share();
  return {
    alone: isOutweighed ? undefined : admittedAlone(corners, cornersAt, trial),
    shared: hasThreads(tree) ? admittedAt(corners, shared, trial) : undefined,
  };
}

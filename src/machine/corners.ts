/**
 * The cases that typical sizes leave out: a short loop, data that stays in a cache from one run to the next, and rows
 * that lie a power of two apart. They are priced on the machine that favours plain loops most, since a gain that rests
 * on a slow cache or a long wait is not there on every processor.
 */
import type { ScopArray } from "../ir/scop.js";
import { evaluate } from "../polyhedral/affine.js";
import { rowDistanceOf } from "./footprint.js";
import { atSizes, isInCore, onTarget, type CostModel } from "./model.js";
import type { Sizes } from "./sizes.js";
import type { CacheLevel, Target } from "./target.js";
import { bytesOf } from "./traffic.js";

/** How the best cores, compilers and data differ from the usual ones, as factors. */
export const FAVOURABLE = {
  bandwidth: 2,
  latency: 0.7,
  storeToLoad: 0.2,
  window: 3,
  loopSetup: 0.4,
  sourceLuck: 0.4,
  taken: 0.25,
};

/** What only new loops pay for is known least well, so a plan's margin grows with its share of that. As factors. */
const DOUBTED = { packing: 2.5, inserted: 1.5, edge: 1.5 };
const CROWDED_BANDWIDTH = 5.5;

/** Rows whose distance is a multiple of this fall into at most four sets of the first cache. */
export const COLLIDING_BYTES = 1024;

/** A guess up to this is that of a window or a batch. */
export const LONGEST_WINDOW = 31;

export function favouringSource(model: CostModel): CostModel {
  const { target } = model;
  const { core, memory, compiler } = target;
  const faster = (level: CacheLevel): CacheLevel => ({
    ...level,
    bandwidth: level.bandwidth * FAVOURABLE.bandwidth,
    latency: level.latency / FAVOURABLE.bandwidth,
  });
  const { float, storeToLoad } = core.latency;
  const [{ packed, panel }, { taken, inserted, edge }] = [core.occupancy, core.weights];
  const favourable: Target = {
    ...target,
    cores: 1,
    core: {
      ...core,
      occupancy: { ...core.occupancy, packed: packed * DOUBTED.packing, panel: panel * DOUBTED.packing },
      weights: {
        ...core.weights,
        taken: taken * FAVOURABLE.taken,
        inserted: inserted * DOUBTED.inserted,
        edge: edge * DOUBTED.edge,
      },
      window: core.window * FAVOURABLE.window,
      latency: {
        ...core.latency,
        float: float * FAVOURABLE.latency,
        storeToLoad: storeToLoad * FAVOURABLE.storeToLoad,
      },
    },
    memory: {
      ...memory,
      crowdedBandwidth: CROWDED_BANDWIDTH,
      levels: [faster(memory.levels[0]), faster(memory.levels[1]), faster(memory.levels[2])],
    },
    compiler: {
      ...compiler,
      loopSetup: compiler.loopSetup * FAVOURABLE.loopSetup,
      gathers: true,
      sourceLuck: FAVOURABLE.sourceLuck,
      vectorLoopSetup: compiler.vectorLoopSetup * FAVOURABLE.loopSetup,
    },
  };
  return onTarget(model, favourable);
}

/** Cores overlap many loads from the second cache with their other work. Here those take no time at all. */
export function withoutFirstMisses(model: CostModel): CostModel {
  const { target } = model;
  const [first, ...outer] = target.memory.levels;
  const levels = [{ ...first, bandwidth: Infinity, latency: 0 }, ...outer] as const;
  return onTarget(model, { ...target, memory: { ...target.memory, levels } });
}

/** Bytes a cycle for one core from beyond its own caches, where its neighbours use the shared one and the memory too. */
const CONGESTED_BANDWIDTH = 4;

/** There a second pass over data that has left a core's caches takes as long as the first. */
export function withCongestion(model: CostModel): CostModel {
  const { target } = model;
  const [first, second, third] = target.memory.levels;
  const levels = [first, { ...second, bandwidth: CONGESTED_BANDWIDTH }, { ...third, bandwidth: Infinity }] as const;
  return onTarget(model, { ...target, memory: { ...target.memory, levels } });
}

function isKnownToCollide(array: ScopArray, { values, known }: Sizes): boolean {
  const distance = rowDistanceOf(array);
  if (distance?.kind !== "index") return false;
  const cells = evaluate(distance.value, (name) => (known.has(name) ? values.get(name)! : NaN));
  return cells > 0 && ((cells * array.type.bits) / 8) % COLLIDING_BYTES === 0;
}

/** The model for a region that runs again and again, and so finds its data in the first cache that holds it. */
export function repeatedAt(given: CostModel, sizes: Sizes): CostModel {
  const model = atSizes(given, sizes);
  const bytes = bytesOf(model);
  const resident = model.target.caches.findIndex((capacity) => bytes <= capacity);
  const colliding = model.scop.arrays.filter((array) => isKnownToCollide(array, sizes)).map(({ name }) => name);
  return {
    ...model,
    resident: resident < 0 ? undefined : resident,
    colliding: colliding.length > 0 ? new Set(colliding) : undefined,
  };
}

/**
 * A region whose sizes are all known is planned with the rows that collide, and with its data in the cache where that
 * is a core's own.
 */
export function withKnownLayout(model: CostModel): CostModel {
  if (guessedSizes(model).length > 0) return model;
  const own = repeatedAt(model, model.sizes);
  return isInCore(own) ? own : { ...own, resident: undefined };
}

/** The parameters that bound loops and of which nothing is known. */
export function guessedSizes({ sizes: { values, known } }: CostModel): string[] {
  return [...values.keys()].filter((name) => !known.has(name));
}

const SHRINKING = Math.SQRT1_2;

/** The model with its long loops shortened alike until the data takes at most `bytes`; undefined where it cannot. */
export function shrunkTo(given: CostModel, bytes: number): CostModel | undefined {
  for (let model = given; ;) {
    if (bytesOf(model) <= bytes) return repeatedAt(model, model.sizes);
    const { values, known } = model.sizes;
    const shorter = guessedSizes(model)
      .map((name) => [name, Math.floor(values.get(name)! * SHRINKING)] as const)
      .filter(([, value]) => value > LONGEST_WINDOW);
    if (shorter.length === 0) return undefined;
    model = atSizes(model, { values: new Map([...values, ...shorter]), known });
  }
}

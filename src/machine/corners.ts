/**
 * The cases that typical sizes leave out: a short loop, data that stays in a cache from one run to the next, and rows
 * that lie a power of two apart. They are priced on the machine that favours plain loops most, since a gain that rests
 * on a slow cache or a long wait is not there on every processor.
 */
import { convert, index, type Expression } from "../ir/expression.js";
import type { ScopArray } from "../ir/scop.js";
import { INDEX } from "../ir/types.js";
import { evaluate } from "../polyhedral/affine.js";
import { atSizes, onTarget, type CostModel } from "./model.js";
import type { Sizes } from "./sizes.js";
import type { CacheLevel, Target } from "./target.js";
import { bytesOf } from "./traffic.js";

/** How the best cores, compilers and data differ from the usual ones, as factors. */
export const FAVOURABLE = { bandwidth: 2, latency: 0.7, storeToLoad: 0.2, window: 3, loopSetup: 0.4, taken: 0.25 };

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
  const favourable: Target = {
    ...target,
    cores: 1,
    core: {
      ...core,
      weights: { ...core.weights, taken: core.weights.taken * FAVOURABLE.taken },
      window: core.window * FAVOURABLE.window,
      latency: {
        ...core.latency,
        float: float * FAVOURABLE.latency,
        storeToLoad: storeToLoad * FAVOURABLE.storeToLoad,
      },
    },
    memory: { ...memory, levels: [faster(memory.levels[0]), faster(memory.levels[1]), faster(memory.levels[2])] },
    compiler: {
      ...compiler,
      loopSetup: compiler.loopSetup * FAVOURABLE.loopSetup,
      vectorLoopSetup: compiler.vectorLoopSetup * FAVOURABLE.loopSetup,
    },
  };
  return onTarget(model, favourable);
}

/** The distance in cells between the array's rows, where they have one. */
export function rowDistanceOf({ layout, extents }: ScopArray): Expression | undefined {
  const distance = layout.kind === "flat" ? layout.strides.at(-2) : undefined;
  const length = layout.kind === "nested" && extents.length > 1 ? extents.at(-1) : undefined;
  return distance ? convert(distance, INDEX) : length && index(length);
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
  return model.target.memory.levels[own.resident ?? 2]!.isShared ? { ...own, resident: undefined } : own;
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

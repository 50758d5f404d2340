/** From a seed to a program, the calls that exercise it, and the options under which it is optimized. */
import type { Options } from "../../src/api/options.js";
import { isInStructs } from "./storage.js";
import { Dice } from "./dice.js";
import { declaredNames, longBody, longSwitch, partlyWritten } from "./families/bodies.js";
import { earlyEnds, searches } from "./families/by-data.js";
import { freeNest } from "./families/free-nest.js";
import { scalarLoop } from "./families/lanes.js";
import { layer, stagedElimination } from "./families/layers.js";
import { pairForces, rowBlocks, sparseRows, windowExtremes } from "./families/everyday.js";
import { contraction, convolution, matrixVector, product } from "./families/products.js";
import { complexSums, records } from "./families/records.js";
import { recounted } from "./families/recounted.js";
import { nearest, reductions, rowSums } from "./families/row-sums.js";
import { histogram, lookUps } from "./families/tables.js";
import { narrowSums, quantized, uniformWork } from "./families/signals.js";
import { dynamicProgram, factorization, intervalProgram, shortestPaths } from "./families/solvers.js";
import { pipeline, recurrence, sweep, timeStencil } from "./families/stencils.js";
import {
  cellsOf,
  isWritten,
  placesOf,
  type Call,
  type Program,
  type Sizes,
  type Statement,
  type Variable,
} from "./program.js";
import { plannerOptions } from "./planner-options.js";
import { isFloating, Sketch } from "./sketch.js";

const FAMILIES = {
  freeNest,
  product,
  contraction,
  convolution,
  matrixVector,
  factorization,
  shortestPaths,
  dynamicProgram,
  timeStencil,
  sweep,
  pipeline,
  recurrence,
  intervalProgram,
  sparseRows,
  rowBlocks,
  windowExtremes,
  searches,
  earlyEnds,
  pairForces,
  narrowSums,
  uniformWork,
  scalarLoop,
  layer,
  stagedElimination,
  recounted,
  rowSums,
  nearest,
  reductions,
  histogram,
  lookUps,
  declaredNames,
  longSwitch,
  partlyWritten,
  longBody,
  quantized,
  records,
  complexSums,
};

const SHARES: Record<keyof typeof FAMILIES, number> = {
  freeNest: 20,
  product: 7,
  contraction: 2,
  convolution: 3,
  matrixVector: 3,
  factorization: 4,
  shortestPaths: 1,
  dynamicProgram: 2,
  timeStencil: 3,
  sweep: 2,
  pipeline: 1,
  recurrence: 2,
  intervalProgram: 2,
  sparseRows: 2,
  rowBlocks: 2,
  windowExtremes: 3,
  searches: 3,
  earlyEnds: 2,
  pairForces: 4,
  narrowSums: 5,
  uniformWork: 3,
  scalarLoop: 5,
  layer: 4,
  stagedElimination: 1,
  recounted: 3,
  rowSums: 1,
  nearest: 1,
  reductions: 2,
  histogram: 4,
  lookUps: 4,
  declaredNames: 7,
  longSwitch: 3,
  partlyWritten: 2,
  longBody: 1,
  quantized: 2,
  records: 4,
  complexSums: 2,
};

/** What these are drawn for is tried only where the planner is free to choose the loops and their sizes. */
const FOR_A_FREE_PLANNER = {
  searches: 8,
  earlyEnds: 6,
  nearest: 6,
  rowSums: 10,
  quantized: 5,
  histogram: 7,
  scalarLoop: 14,
  recounted: 20,
  layer: 7,
};

/** Where a batch has the options that a family needs, that family gets more seeds. */
function sharesUnder(seed: number, { fp, compilerFlags }: Options): typeof SHARES {
  return {
    ...SHARES,
    ...(!isSteered(seed) && FOR_A_FREE_PLANNER),
    ...(compilerFlags && { freeNest: 50 }),
    ...(fp === "reassociate" && { reductions: 40 }),
  };
}

/** Consecutive seeds share a file, and so their options. */
export const BATCH = 20;

/** Whether the batch prescribes tile sizes or has options of the planner. Each kind comes round, so that short runs have all. */
function isSteered(seed: number): boolean {
  return [1, 3].includes(Math.floor(seed / BATCH) % 5);
}

/** `n`, `m` and `p` span arrays, `t` counts time steps, and `r` is a window or a small extra dimension. */
function sizesOf(dice: Dice, scale: "tiny" | "mixed" | "large", least: number): Sizes {
  const size = (): number => {
    if (scale === "tiny") return dice.between(least, 3);
    return scale === "large"
      ? dice.between(25, 41)
      : dice.pick([least, 1, 2, 4, 5, 6, 7, 8, 9, 12, 13, 15, 16, 17, 24, 31, 32, 33]);
  };
  const sizes = {
    n: size(),
    m: size(),
    p: size(),
    t: dice.between(scale === "large" ? 5 : least, 11),
    r: dice.between(scale === "large" ? 2 : least, 4),
  };
  // One long side reaches beyond the widest register tile.
  return scale === "mixed" && dice.chance(0.4)
    ? { ...sizes, [dice.pick(["n", "m", "p"])]: dice.between(63, 70) }
    : sizes;
}

/** `g` is the length of a group, and `w` that of a row, mostly of whole groups. */
function groupsOf(dice: Dice): Sizes {
  const g = dice.pick([1, 5, 8, 16, 32, 32, 48, 64]);
  return { g, w: g * dice.between(0, 5) + dice.pick([0, 0, 0, 0, 3]) };
}

/**
 * Signed integers stay apart: fed their own results, they would overflow. So do the operands of `memcpy`,
 * and subscripts without a mask, which would leave their array.
 */
function aliasOf(dice: Dice, variables: readonly Variable[], body: readonly Statement[]): Call["alias"] {
  const used = new Set(cellsOf(body).map(({ variable }) => variable));
  for (const { statement } of placesOf(body)) {
    if (statement.kind !== "loop" || statement.spelling !== "library") continue;
    for (const { variable } of cellsOf(statement.body).slice(1)) used.delete(variable);
  }
  for (const subscript of cellsOf(body).flatMap(({ subscripts }) => subscripts)) {
    if ("variable" in subscript && !subscript.mask) used.delete(subscript.variable);
  }
  const candidates = variables.filter(
    ({ name, type, layout, restrict, fill }) =>
      used.has(name) &&
      layout !== "local" &&
      layout !== "global" &&
      !restrict &&
      fill !== "dominant" &&
      (isFloating(type) || type.startsWith("u")),
  );
  const pairs = candidates.flatMap((guest) =>
    candidates
      .filter(
        (host) =>
          host.type === guest.type &&
          (host === guest
            ? host.layout === "rows"
            : isInStructs({ variable: host }) === isInStructs({ variable: guest })),
      )
      .filter((host) => isWritten(body, host.name) || isWritten(body, guest.name))
      .map((host) => ({ guest: guest.name, host: host.name })),
  );
  return pairs.length === 0 ? undefined : { ...dice.pick(pairs), offset: dice.pick([0, 0, 1, 2, 7, 30]) };
}

export function generateProgram(seed: number): Program {
  const dice = new Dice(seed);
  const options = generateOptions(seed);
  const family = dice.weighted(sharesUnder(seed, options));
  const sketch = new Sketch(dice, dice.chance(0.07), options.compilerFlags?.includes("-fwrapv") === true);
  const body = FAMILIES[family](sketch);
  const least = dice.pick([0, 0, 1]);
  const allSizes = (scale: "tiny" | "mixed" | "large", lowest: number): Sizes => ({
    ...sizesOf(dice, scale, lowest),
    ...(family === "quantized" && groupsOf(dice)),
  });
  const constant = sketch.constantSizes ? allSizes(dice.pick(["mixed", "large"]), 1) : undefined;
  const constructs = seed % 11 === 5 ? dice.pick([["parallel for"], ["parallel", "for"], ["for nowait"]]) : undefined;
  const call = (scale: "tiny" | "mixed" | "large", rest: Partial<Call> = {}): Call => ({
    sizes: constant ?? allSizes(scale, least),
    threads: Math.min(dice.between(1, 3), constructs ? 1 : 3),
    padding: dice.pick([0, 0, 1, 5]),
    ...rest,
  });
  const hostile = dice.chance(0.75) ? { alias: aliasOf(dice, sketch.variables, body) } : { padding: -2 };
  return {
    seed,
    family,
    variables: sketch.variables,
    body,
    indexType: dice.weighted({ int: 12, long: 2, size_t: 3, unsigned: 1 }),
    counters: dice.weighted({ "in-loops": 3, "at-top": 1, exported: 1 }),
    constructs,
    hints: seed % 13 === 7 ? ["ivdep", "vector always"] : undefined,
    constantSizes: sketch.constantSizes,
    calls: [call("tiny"), call("mixed"), call("mixed"), call("large"), call("mixed", hostile)],
  };
}

export function generateOptions(seed: number): Options {
  const dice = new Dice(~Math.floor(seed / BATCH));
  return {
    force: dice.chance(0.85),
    target: dice.weighted({ "x86-64-v2": 10, "x86-64-v3": 16, "x86-64-v4": 7, aarch64: 6, armv7: 1 }),
    runtime: dice.chance(0.85) ? (Math.floor(seed / BATCH) % 4 === 0 ? "openmp" : "auto") : "none",
    fp: Math.floor(seed / BATCH) % 11 === 4 ? "reassociate" : "exact",
    ...(isSteered(seed) && dice.chance(0.7)
      ? { tileSizes: dice.several(1, 4, () => dice.pick([1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 32])) }
      : {}),
    slicing: dice.pick(["auto", "auto", "cluster"]),
    ...(dice.chance(0.15) ? { size: { n: dice.pick([8, 100, 4000]), m: dice.pick([8, 100, 4000]) } } : {}),
    ...(isSteered(seed) && plannerOptions(dice)),
    ...(Math.floor(seed / BATCH) % 9 === 2 && { compilerFlags: ["-fwrapv"] }),
    ...(Math.floor(seed / BATCH) % 7 === 3 && { dispatch: "avx512", force: false }),
  };
}

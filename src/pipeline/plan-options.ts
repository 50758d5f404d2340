/** The request's options and target, as what the planner may do. */
import type { Job } from "./request.js";
import { hasVectorUnit } from "../machine/target.js";
import type { PlanOptions } from "../plan/options.js";

/** The last size of the list stands for all further loops. */
export function tileSizesOf({ options }: Job): readonly number[] {
  const { tiling, postOptimizations, tileSizes, tileSize } = options;
  if (!tiling || !postOptimizations) return [];
  return tileSize === undefined ? tileSizes : [...tileSizes, tileSize];
}

export function planOptionsOf(job: Job, threads: boolean): PlanOptions {
  const { options, target } = job;
  const { postOptimizations: reorders, registerTileSizes, registerTileSize } = options;
  const vectors = reorders && options.prevectorize && hasVectorUnit(target);
  const jams = reorders && options.registerTiling;
  const tiles = reorders && options.tiling;
  const hasCopies = jams && (registerTileSizes.length > 0 || registerTileSize !== undefined);
  const copies = hasCopies ? { listed: registerTileSizes, others: registerTileSize ?? 1 } : undefined;
  const vectorWidth = vectors ? options.prevectorWidth : undefined;
  const strips = copies || vectorWidth ? { copies, vectorWidth } : undefined;
  return {
    threads,
    reorders,
    tiles,
    vectors,
    jams: jams && !target.smallCode && !strips,
    diamonds: options.diamondTiling,
    productKernels: options.productKernel,
    distributes: reorders && (options.fusion === "model" || options.fusion === "none"),
    codeSize: "any",
    tileSizes: tileSizesOf(job),
    subtiles:
      tiles && options.secondLevelTiling
        ? { listed: options.secondLevelTileSizes, others: options.secondLevelTileSize }
        : undefined,
    strips,
  };
}

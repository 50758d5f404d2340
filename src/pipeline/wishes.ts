/** The options and the target as the planner's wishes. */
import type { Job } from "../api/request.js";
import { hasVectorUnit } from "../machine/target.js";
import type { Wishes } from "../plan/wishes.js";

/** The last size of the list stands for all further loops. */
export function tileSizesOf({ options }: Job): readonly number[] {
  const { tiling, postOptimizations, tileSizes, tileSize } = options;
  if (!tiling || !postOptimizations) return [];
  return tileSize === undefined ? tileSizes : [...tileSizes, tileSize];
}

export function wishesOf({ options, target }: Job): Wishes {
  const { postOptimizations: reorders, registerTileSizes, registerTileSize } = options;
  const vectors = reorders && options.prevectorize && hasVectorUnit(target);
  const jams = reorders && options.registerTiling;
  const tiles = reorders && options.tiling;
  return {
    reorders,
    tiles,
    vectors,
    jams: jams && !target.smallCode,
    diamonds: options.diamondTiling,
    productKernels: options.productKernel,
    distributes: options.fusion === "model" || options.fusion === "none",
    subtiles:
      tiles && options.secondLevelTiling
        ? { listed: options.secondLevelTileSizes, others: options.secondLevelTileSize }
        : undefined,
    copies:
      jams && (registerTileSizes.length > 0 || registerTileSize !== undefined)
        ? { listed: registerTileSizes, others: registerTileSize ?? 1 }
        : undefined,
    vectorWidth: vectors ? options.prevectorWidth : undefined,
  };
}

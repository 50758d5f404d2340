/** Options on what is done to the loops once their order is found. */
import { Type } from "@sinclair/typebox";
import { offByDefault, onByDefault, sizeList } from "./kinds.js";

const MAX_TILE = 65536;
const MAX_REGISTER_TILE = 32;

export const TRANSFORMATION_OPTIONS = {
  postOptimizations: onByDefault("Tile, unroll and vectorize; without it, the loops stay as they were scheduled."),
  tiling: onByDefault("Tile for the caches."),
  tileSize: Type.Integer({
    minimum: 1,
    maximum: MAX_TILE,
    description: "The tile size of the loops that the list leaves out. Without it, the list's last size.",
  }),
  tileSizes: sizeList(MAX_TILE, "Tile sizes, outermost loop first, in place of the cost model's.", [32, 32, 8]),
  secondLevelTiling: offByDefault("Tile each tile again, with smaller tiles."),
  secondLevelTileSize: Type.Integer({
    minimum: 1,
    maximum: MAX_TILE,
    default: 16,
    description: "The second-level size of the loops that the list leaves out.",
  }),
  secondLevelTileSizes: sizeList(MAX_TILE, "Second-level sizes, outermost loop first.", [8, 8, 16]),
  registerTiling: onByDefault("Unroll outer loops and jam their copies, so that values are reused in registers."),
  registerTileSize: Type.Integer({
    minimum: 1,
    maximum: MAX_REGISTER_TILE,
    description: "The copies of each outer loop that the list leaves out, in place of the cost model's choice.",
  }),
  registerTileSizes: sizeList(MAX_REGISTER_TILE, "The copies of each loop, outermost first.", [4, 2]),
  prevectorize: onByDefault("Make independent innermost loops vector loops."),
  prevectorWidth: Type.Integer({
    minimum: 2,
    maximum: 64,
    description: "Run each vector loop in strips of this many iterations. Without it, the C compiler chooses.",
  }),
  productKernel: onByDefault("Give products and their like a packed kernel with accumulators in vector registers."),
  diamondTiling: onByDefault("Consider diamond tiles for stencils."),
  streaming: onByDefault("Run the stages of a pipeline together, and keep only a few rows of its temporaries."),
  parallel: onByDefault("Run independent iterations on several threads."),
};

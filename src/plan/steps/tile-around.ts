/** Tiles by the user's sizes and plans the points of a tile as any other nest, so that they lose no other step. */
import { Type } from "@sinclair/typebox";
import { oneOf } from "../../ir/schema.js";
import { outerMembers } from "../../transform/site.js";
import { tileAround } from "../../transform/tile.js";
import { withOptions } from "../site.js";
import { defineStep, MAX_LOOPS, SIZE } from "../step.js";
import { givenSizes, threadingsOf } from "./tile.js";

export const tileAroundStep = defineStep(
  "tile-around",
  { sizes: Type.Array(SIZE, { maxItems: MAX_LOOPS }), threads: oneOf(["none", "outer", "wavefront", "diamond"]) },
  {
    candidates(nest, site) {
      const sizes = givenSizes(nest, site);
      if (!sizes?.some((size) => size > 1) || outerMembers(site).some(({ tiling }) => tiling)) return [];
      const tiled = nest.members.filter((_, at) => sizes[at]! > 1);
      return threadingsOf(tiled, nest, site).map((threads) => ({ sizes, threads }));
    },
    shrunk: (step) => ({ ...step, sizes: step.sizes.map((size, at) => Math.min(size, 3 + at)) }),
    isAllowed: ({ threads }, { tiles, diamonds, codeSize }) =>
      tiles && codeSize === "any" && (diamonds || threads !== "diamond"),
    apply(step, nest, site, { inner }) {
      const inTile = withOptions(site, { tiles: false, tileSizes: [], subtiles: undefined });
      return tileAround({ ...step, subtiles: site.setting.options.subtiles }, nest, inTile, inner);
    },
  },
);

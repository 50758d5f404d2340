/** Draws the options of the scheduler and the transformations. */
import type { Options } from "../../src/api/options.js";
import type { Dice } from "./dice.js";

const SWITCHES = [
  "reschedule",
  "simplifyDependences",
  "maximizeBands",
  "postOptimizations",
  "tiling",
  "registerTiling",
  "prevectorize",
  "productKernel",
  "diamondTiling",
] as const;

export function plannerOptions(dice: Dice): Options {
  if (dice.chance(0.25)) return {};
  const sometimes = (options: Options): Options => (dice.chance(0.3) ? options : {});
  const sizes = (most: number) => dice.several(1, 3, () => dice.between(1, most));
  return {
    ...sometimes({ [dice.pick(SWITCHES)]: false }),
    ...sometimes({ fusion: dice.pick(["none", "smart", "greedy"] as const) }),
    ...sometimes(dice.pick<Options>([{ optimizeFor: "raw" }, { outerCoincidence: true }, { maxCoefficient: 1 }])),
    ...sometimes({ secondLevelTiling: true, secondLevelTileSizes: sizes(5), secondLevelTileSize: 2 }),
    ...sometimes({ registerTileSizes: sizes(3) }),
    ...sometimes({ prevectorWidth: dice.pick([2, 4, 8]) }),
  };
}

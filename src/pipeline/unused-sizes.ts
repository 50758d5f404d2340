/** Says which of the sizes in the options a nest did not get, and why. */
import type { Remark } from "../ir/remark.js";
import { membersOf, type TileLevel } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import type { ResolvedOptions } from "../api/options.js";
import type { Job } from "./request.js";
import type { RegionResult } from "./finish.js";

interface GivenSizes {
  /** The subject of the message, with its verb. */
  readonly subject: string;
  readonly sizes: readonly (number | undefined)[];
  /** That of a loop which has such a size. */
  readonly level: TileLevel;
  /** The switch that it needs, and whether that is on. */
  readonly needs: readonly [string, boolean][];
  /** Why a nest may not take it. */
  readonly obstacle: string;
}

function givenSizesOf(options: ResolvedOptions): GivenSizes[] {
  const { tiling, secondLevelTiling, secondLevelTileSizes } = options;
  return [
    {
      subject: "the tile sizes are",
      sizes: [...options.tileSizes, options.tileSize],
      level: "tile",
      needs: [["--tiling", tiling]],
      obstacle: "the nest has no two loops that can be tiled together",
    },
    {
      subject: "the second-level tile sizes are",
      sizes: [...secondLevelTileSizes, secondLevelTiling ? options.secondLevelTileSize : undefined],
      level: "subtile",
      needs: [
        ["--second-level-tiling", secondLevelTiling],
        ["--tiling", tiling],
      ],
      obstacle: "the nest has no tiles that are larger",
    },
    {
      subject: "the register tile sizes are",
      sizes: [...options.registerTileSizes, options.registerTileSize],
      level: "strip",
      needs: [["--register-tiling", options.registerTiling]],
      obstacle: "no loop that they are for can be unrolled and jammed",
    },
    {
      subject: "the vector width is",
      sizes: [options.prevectorWidth],
      level: "strip",
      needs: [["--prevectorize", options.prevectorize]],
      obstacle: "no innermost loop has that many independent iterations in a row",
    },
  ];
}

/** For the result of the planner's search. A nest that failed has its own remark. */
export function withUnusedSizes(result: RegionResult, { span }: Scop, { options }: Job): RegionResult {
  if (!result.stages) return result;
  const members = membersOf(result.stages.final);
  // The product kernel rounds the sizes of its tiles, so only a strip is known by its size.
  const isFollowed = ({ level, sizes }: GivenSizes): boolean =>
    members.some(({ tiling, tile }) => tiling?.level === level && (level !== "strip" || sizes.includes(tile)));
  const remarks = givenSizesOf(options)
    .filter(({ sizes }) => sizes.some((size = 1) => size > 1))
    .flatMap((given): Remark[] => {
      const remark = (cause: string): Remark => ({
        code: "unused-sizes",
        message: `${given.subject} not used: ${cause}`,
        span,
      });
      const [off] =
        given.needs.find(([, isOn]) => !isOn) ?? (options.postOptimizations ? [] : ["--post-optimizations"]);
      if (off) return [remark(`${off} is off`)];
      if (result.status === "optimized") return isFollowed(given) ? [] : [remark(given.obstacle)];
      const suggestion = "--force transforms it despite the cost model";
      return [{ ...remark("the nest stays as it is"), ...(!options.force && { suggestion }) }];
    });
  return { ...result, remarks: [...result.remarks, ...remarks] };
}

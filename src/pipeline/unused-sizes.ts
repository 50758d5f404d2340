/** Says which of the sizes in the options a nest did not get, and why. */
import type { Remark } from "../ir/remark.js";
import { membersOf } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import type { ResolvedOptions } from "../api/options.js";
import type { Job } from "../api/request.js";
import type { RegionResult } from "./finish.js";

interface Order {
  /** The subject of the message, with its verb. */
  readonly subject: string;
  readonly sizes: readonly (number | undefined)[];
  /** The end of the counter of a loop that follows the order. */
  readonly role: RegExp;
  /** The switch that it needs, and whether that is on. */
  readonly needs: readonly [string, boolean][];
  /** Why a nest may not take it. */
  readonly obstacle: string;
}

function ordersOf(options: ResolvedOptions): Order[] {
  const { tiling, secondLevelTiling, secondLevelTileSizes } = options;
  return [
    {
      subject: "the tile sizes are",
      sizes: [...options.tileSizes, options.tileSize],
      role: /_tile\d*$/,
      needs: [["--tiling", tiling]],
      obstacle: "the nest has no two loops that can be tiled together",
    },
    {
      subject: "the second-level tile sizes are",
      sizes: [...secondLevelTileSizes, secondLevelTiling ? options.secondLevelTileSize : undefined],
      role: /_subtile\d*$/,
      needs: [
        ["--second-level-tiling", secondLevelTiling],
        ["--tiling", tiling],
      ],
      obstacle: "the nest has no tiles that are larger",
    },
    {
      subject: "the register tile sizes are",
      sizes: [...options.registerTileSizes, options.registerTileSize],
      role: /_strip\d*$/,
      needs: [["--register-tiling", options.registerTiling]],
      obstacle: "no loop that they are for can be unrolled and jammed",
    },
    {
      subject: "the vector width is",
      sizes: [options.prevectorWidth],
      role: /_strip\d*$/,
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
  const isFollowed = ({ role, sizes }: Order): boolean =>
    members.some(({ counter, tile }) => role.test(counter) && (!counter.includes("_strip") || sizes.includes(tile)));
  const remarks = ordersOf(options)
    .filter(({ sizes }) => sizes.some((size = 1) => size > 1))
    .flatMap((order): Remark[] => {
      const remark = (cause: string): Remark => ({
        code: "unused-sizes",
        message: `${order.subject} not used: ${cause}`,
        span,
      });
      const [off] =
        order.needs.find(([, isOn]) => !isOn) ?? (options.postOptimizations ? [] : ["--post-optimizations"]);
      if (off) return [remark(`${off} is off`)];
      if (result.status === "optimized") return isFollowed(order) ? [] : [remark(order.obstacle)];
      const suggestion = "--force transforms it despite the cost model";
      return [{ ...remark("the nest stays as it is"), ...(!options.force && { suggestion }) }];
    });
  return { ...result, remarks: [...result.remarks, ...remarks] };
}

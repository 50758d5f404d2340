/**
 * How many threads a plan needs that gains by threads alone. Where they divide the rows of an array, each row of a tile
 * waits for lines that no prefetcher foresees, or that another core wrote. A few threads then only make up for that:
 *
 *     for (y) for (x) a[y][x] += a[y - 1][x];      =>      if (threads >= 7) parallel for (x_tile) for (y) for (x < 256) …
 */
import { heaviestIn, instancesIn } from "../machine/position.js";
import type { Recipe } from "./recipe.js";
import type { PlanSite } from "./site.js";
import { sourceCycles } from "./source.js";

/** The wait for the first lines of a row, on a processor that hides little of it. */
const ROW_CYCLES = 300;
/** Two threads make up for this share of the source's time, also where one of them has only part of a processor. */
const SHARE_FOR_TWO = 1.25;

/** `share` is the plan's share of the source's time on one thread. One of the processors may be busy. */
export function leastThreadsOf({ steps }: Recipe, share: number, root: PlanSite): number {
  const lengths = steps.map((step) =>
    step.kind === "tile" && step.threads !== "none" && step.sizes.length > 1 ? step.sizes[step.innermost]! : 0,
  );
  const length = Math.min(...lengths.filter((size) => size > 1));
  const { root: boxes, streams } = root.setting.model;
  const id = heaviestIn(boxes);
  const hasRows = streams
    .get(id)!
    .some(({ dimensions }) => dimensions.filter(({ steps }) => steps.some(Boolean)).length > 1);
  const cycles = sourceCycles(root) / instancesIn(boxes.get(id)!);
  const doubted = share + (hasRows ? ROW_CYCLES / (length * cycles) : 0);
  return doubted > SHARE_FOR_TWO ? Math.ceil(doubted) + 1 : 2;
}

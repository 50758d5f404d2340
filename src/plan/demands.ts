/** What the user demands of a nest's plan, whatever it costs. The planner ranks only the drafts that meet the most. */
import { membersOf, type TileLevel } from "../ir/schedule-tree.js";
import type { Nest } from "../transform/site.js";
import type { Plan } from "./planner.js";
import type { Step } from "./recipe.js";
import type { PlanSite } from "./site.js";

/** Keeping the first of several loops that could be tiled together would shift the user's sizes to the inner ones. */
function skipsSize({ kind }: Step, { members }: Nest, { setting: { options, order }, open }: PlanSite): boolean {
  const { copies } = options.strips ?? {};
  const hasSize = (options.tileSizes[0] ?? 1) > 1 || (copies?.listed[0] ?? copies?.others ?? 1) > 1;
  return (
    kind === "loop" &&
    hasSize &&
    members.length > 1 &&
    members.slice(0, 2).every((member) => order.allows(open, member))
  );
}

function unmetSizes({ tree, steps }: Plan, nest: Nest, site: PlanSite): number {
  const { tileSizes, subtiles, strips } = site.setting.options;
  const lacks = (level: TileLevel): boolean => !membersOf(tree).some(({ tiling }) => tiling?.level === level);
  return [
    tileSizes.length > 0 && lacks("tile"),
    subtiles && lacks("subtile"),
    strips && lacks("strip"),
    skipsSize(steps[0]!, nest, site),
  ].filter(Boolean).length;
}

export function meetingDemands<Draft extends Plan>(drafts: readonly Draft[], nest: Nest, site: PlanSite): Draft[] {
  const unmet = drafts.map((draft) => unmetSizes(draft, nest, site));
  return drafts.filter((_, at) => unmet[at] === Math.min(...unmet));
}

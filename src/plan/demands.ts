/** What the user demands of a nest's plan, whatever it costs. The planner ranks only the drafts that meet it. */
import { membersOf, statementsOf, subtreesOf, type TileLevel } from "../ir/schedule-tree.js";
import type { Nest } from "../transform/site.js";
import type { Plan } from "./planner.js";
import { mayStartThreads, type PlanSite } from "./site.js";

type Demand = (draft: Plan, nest: Nest, site: PlanSite) => boolean;

function has({ tree }: Plan, level: TileLevel): boolean {
  return membersOf(tree).some(({ tiling }) => tiling?.level === level);
}

/** Keeping the first of several loops that could be tiled together would shift the user's sizes to the inner ones. */
const givesFirstLoopItsSize: Demand = ({ steps }, { members }, { setting: { options, order }, open }) => {
  const { copies } = options.strips ?? {};
  const hasSize = (options.tileSizes[0] ?? 1) > 1 || (copies?.listed[0] ?? copies?.others ?? 1) > 1;
  const canTake = hasSize && members.length > 1 && members.slice(0, 2).every((member) => order.allows(open, member));
  return !canTake || steps[0]!.kind !== "loop";
};

const sharesWork: Demand = ({ tree }, { heavy }, site) =>
  !site.setting.options.forcesThreads ||
  !mayStartThreads(site) ||
  subtreesOf(tree).some(
    (node) =>
      node.kind === "band" &&
      node.members.some(({ mark }) => mark?.kind === "parallel") &&
      statementsOf(node).includes(heavy[0]!),
  );

/** The first come first. */
const DEMANDS: readonly Demand[] = [
  (draft, _, { setting }) => setting.options.tileSizes.length === 0 || has(draft, "tile"),
  (draft, _, { setting }) => !setting.options.subtiles || has(draft, "subtile"),
  (draft, _, { setting }) => !setting.options.strips || has(draft, "strip"),
  givesFirstLoopItsSize,
  sharesWork,
];

/** A demand that none of the remaining drafts meets is dropped. */
export function meetingDemands<Draft extends Plan>(drafts: Draft[], nest: Nest, site: PlanSite): Draft[] {
  return DEMANDS.reduce((remaining, isMet) => {
    const meeting = remaining.filter((draft) => isMet(draft, nest, site));
    return meeting.length > 0 ? meeting : remaining;
  }, drafts);
}

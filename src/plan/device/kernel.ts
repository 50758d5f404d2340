/** Makes a nest a kernel: up to three of its parallel loops become the grid, and the others run in each work-item. */
import { membersOf, type Axis, type DeviceMember } from "../../ir/device.js";
import { bandOf, type Member } from "../../ir/schedule-tree.js";
import { isConstant } from "../../polyhedral/affine.js";
import { listed, straightened, threaded, tileOf } from "../../transform/members.js";
import { outerMembers, siteInside, type Nest } from "../../transform/site.js";
import { givenTileSize } from "../options.js";
import type { Plan } from "../planner.js";
import { descend, extentOf, type PlanSite } from "../site.js";
import { directionsOf } from "./cost.js";
import { withStages } from "./staging.js";

/** Every graphics card of the last decade runs this many work-items in a group. */
const GROUP_ITEMS = 256;
const ROW_ITEMS = 64;
const SQUARE_SIDE = 16;
/** A loop that is shorter leaves lanes idle, so longer ones are preferred. */
const SHORT_LOOP = 8;

/** The members that carry no open dependence, and so may go outermost. */
export function parallelMembers(nest: Nest, site: PlanSite): Member[] {
  return nest.members.filter(
    (member) =>
      nest.statements.some((id) => !isConstant(member.schedule.get(id)!)) &&
      site.setting.order.isParallel(site.open, member),
  );
}

/** How many more accesses the member moves along a row than across rows. */
function rowScore(member: Member, nest: Nest, site: PlanSite): number {
  const scores = nest.heavy.flatMap((id) => directionsOf(site.setting.model, id, member, site.position));
  return scores.reduce((sum, score) => sum + score, 0);
}

/** The work-items of a group on each axis. */
function groupShape(axes: readonly Member[], nest: Nest, site: PlanSite): number[] {
  const { options } = site.setting;
  const sizes = axes.map((member, number) => {
    const given = givenTileSize(options, nest.members.indexOf(member));
    if (given !== undefined) return Math.max(1, given);
    const wanted = axes.length === 1 ? ROW_ITEMS : number < 2 ? SQUARE_SIDE : 1;
    return Math.min(wanted, 2 ** Math.ceil(Math.log2(Math.max(2, extentOf(member, nest, site)))));
  });
  while (sizes.reduce((product, size) => product * size) > GROUP_ITEMS) {
    const largest = sizes.lastIndexOf(Math.max(...sizes));
    sizes[largest] = Math.ceil(sizes[largest]! / 2);
  }
  return sizes;
}

function onAxis(member: Member, axis: Axis): DeviceMember {
  return { ...threaded(member), axis };
}

export function kernelOf(nest: Nest, site: PlanSite): Plan | undefined {
  const isShort = (member: Member): number => Number(extentOf(member, nest, site) < SHORT_LOOP);
  const parallel = parallelMembers(nest, site);
  const moving = parallel.filter((member) => extentOf(member, nest, site) > 1);
  const axes = (moving.length > 0 ? moving : parallel)
    .toReversed()
    .sort((a, b) => isShort(a) - isShort(b) || rowScore(b, nest, site) - rowScore(a, nest, site))
    .slice(0, 3);
  if (axes.length === 0) return undefined;
  const sizes = groupShape(axes, nest, site);
  const outer = outerMembers(site);
  const groups: DeviceMember[] = [];
  const items: DeviceMember[] = [];
  axes.forEach((given, number) => {
    const member = straightened(given, outer, nest.statements);
    const size = sizes[number]!;
    const group = size > 1 ? tileOf(member, size, "tile", [...outer, ...nest.members]) : member;
    groups.unshift(onAxis(group, { level: "group", number }));
    if (size > 1) items.unshift(onAxis(member, { level: "item", number, size, group: group.counter }));
  });
  const serial = nest.members
    .filter((member) => !axes.includes(member))
    .map((member) => straightened(member, [...outer, ...groups, ...items], nest.statements));
  const body = withStages(items, bandOf(serial, nest.body), descend(site, siteInside(site, ...groups)));

  const names = axes.toReversed().map(site.setting.nameOf);
  const loops = names.length > 1 ? `loops ${listed(names)} run` : `loop ${names[0]} runs`;
  const staged = [...new Set(membersOf(body).flatMap(({ stages = [] }) => stages.map(({ array }) => array)))];
  const notes = [
    `${loops} on work-items, in groups of ${sizes.toReversed().join(" x ")}`,
    ...(staged.length > 0 ? [`tiles of ${listed(staged)} go through local memory`] : []),
  ];
  return { tree: bandOf(groups, body), steps: [], notes };
}

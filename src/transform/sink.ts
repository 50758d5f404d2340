/**
 * Strip-mines a loop and moves its points into each of the parts below it. The parts become perfect nests, which can
 * be reordered, while a strip's data stays in cache from one part to the next.
 */
import { bandOf, restrictTo, sequenceOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { leadingIterator } from "../target/position.js";
import { nameOf, tileOf } from "./members.js";
import { separableGroups } from "./order.js";
import type { Step } from "./recipe.js";
import {
  hasBand,
  mayStartThreads,
  outerMembers,
  siteInside,
  threaded,
  type Nest,
  type Plan,
  type Planner,
  type Site,
} from "./site.js";

/** One strip for jammed rows, and two that hold whole register tiles and long vector loops. */
const STRIPS = [8, 48, 384];

export function sinkSteps(nest: Nest, site: Site): Step[] {
  const { order, tileSizes } = site.setting;
  const member = nest.members[0]!;
  const isWorthIt = hasBand(nest.body) || nest.heavy.length > 1;
  if (
    !isWorthIt ||
    nest.members.length + Number(hasBand(nest.body)) < 2 ||
    separableGroups(site.open, nest.statements).length < 2
  )
    return [];
  if (outerMembers(site).some(({ counter }) => counter === `${member.counter}_tile`))
    return [{ kind: "sink", size: 0, threads: false }];
  const box = site.position.get(nest.heavy[0]!)!;
  const extent = box.extents[leadingIterator(box, member.schedule.get(nest.heavy[0]!)!)] ?? 1;
  const threads = mayStartThreads(site) && order.isParallel(site.open, member);
  const sizes = tileSizes[0] ? [tileSizes[0]] : STRIPS.filter((size) => size * 2 <= extent);
  return [{ kind: "sink", size: 0, threads: false }, ...sizes.map((size): Step => ({ kind: "sink", size, threads }))];
}

export function sink(
  { size, threads }: Extract<Step, { kind: "sink" }>,
  nest: Nest,
  site: Site,
  plan: Planner,
): Plan | undefined {
  const { order } = site.setting;
  const member = nest.members[0]!;
  if (threads && !order.isParallel(site.open, member)) return undefined;
  const strips =
    size > 1
      ? [tileOf(member, size, "tile", outerMembers(site))].map((tile) => (threads ? threaded(tile, nest, site) : tile))
      : [];
  const whole = bandOf(nest.members, nest.body);
  const parts = separableGroups(site.open, nest.statements).map((group): ScheduleTree =>
    restrictTo(whole, new Set(group))!,
  );
  if (parts.length < 2) return undefined;
  const inner = plan(sequenceOf(parts), siteInside(site, ...strips));
  const how = strips.length > 0 ? ` within strips of ${size}${threads ? ", which run on threads" : ""}` : "";
  return {
    tree: bandOf(strips, inner.tree),
    steps: inner.steps,
    notes: [`loop ${nameOf(member)} is distributed${how}`, ...inner.notes],
  };
}

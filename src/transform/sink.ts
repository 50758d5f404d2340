/**
 * Strip-mines a loop and moves its points into each of the parts below it. The parts become perfect nests, which can
 * be reordered, while a strip's data stays in cache from one part to the next.
 */
import { stronglyConnected } from "../analysis/components.js";
import { bandOf, restrictTo, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { instancesIn } from "../machine/position.js";
import { nameOf, tileOf } from "./members.js";
import { among } from "./order.js";
import type { Step } from "../plan/recipe.js";
import {
  extentOf,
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
const STRIPS = [8, 48, 144, 384];

/**
 * The statements that go together: those that hand each other temporaries within an iteration, and those of one
 * inner loop unless nothing could be divided otherwise.
 */
function partsOf(nest: Nest, site: Site): string[][] {
  const { model, dependences } = site.setting;
  const children = nest.body.kind === "sequence" ? nest.body.children : [nest.body];
  const loops = children.filter(hasBand).map(statementsOf);
  const loopOf = (id: string): number | undefined => model.statements.get(id)!.iterators.at(-1)?.span.start;
  const childOf = (id: string): number => children.findIndex((child) => statementsOf(child).includes(id));
  const handovers = among(dependences, nest.statements)
    .filter(({ kind, array }) => kind === "flow" && model.temporaries.has(array))
    .map(({ source, target }) => [source.statement, target.statement])
    .filter(
      ([source, target]) =>
        loopOf(source!) === loopOf(target!) && !children.slice(childOf(source!), childOf(target!)).some(hasBand),
    );
  const edges = site.open.map(({ source, target }) => [source.statement, target.statement] as const);
  const joining = (ties: readonly string[][]): string[][] =>
    stronglyConnected(nest.statements, [
      ...edges,
      ...ties.flatMap((ids) =>
        ids.flatMap(
          (id) =>
            [
              [id, ids[0]!],
              [ids[0]!, id],
            ] as const,
        ),
      ),
    ]);
  const coarse = joining([...loops, ...handovers]);
  return coarse.length > 1 ? coarse : joining(handovers);
}

/** Whether the parts pass so much data to each other that keeping it in cache could matter. */
function sharesData(parts: readonly (readonly string[])[], { position, setting }: Site): boolean {
  const isCut = (users: readonly string[]): boolean =>
    parts.filter((part) => users.some((id) => part.includes(id))).length > 1;
  const [first, second] = parts
    .map((part) => Math.max(...part.map((id) => instancesIn(position.get(id)!))))
    .sort((a, b) => b - a);
  return second! * 100 >= first! || [...setting.model.temporaries.values()].some(isCut);
}

/** Whether the parts share a temporary with rows for each iteration. Kept whole, it would be fresh pages in each run. */
function cutsTable(parts: readonly (readonly string[])[], site: Site): boolean {
  const { temporaries, scop } = site.setting.model;
  return scop.arrays.some(
    ({ name, extents }) =>
      extents.length > outerMembers(site).length + 1 &&
      parts.filter((part) => temporaries.get(name)?.some((id) => part.includes(id))).length > 1,
  );
}

/** `isObvious` says that plain distribution loses nothing, so that no other step needs a look. */
export function sinkSteps(nest: Nest, site: Site): { steps: Step[]; isObvious: boolean } {
  const { order, tileSizes } = site.setting;
  const member = nest.members[0]!;
  const parts = nest.members.length > 1 || hasBand(nest.body) ? partsOf(nest, site) : [];
  if (parts.length < 2) return { steps: [], isObvious: false };
  const whole: Step = { kind: "sink", size: 0, threads: false };
  const isObvious = !sharesData(parts, site);
  if (isObvious || outerMembers(site).some(({ tile }) => tile !== undefined)) return { steps: [whole], isObvious };
  const threads = mayStartThreads(site) && order.isParallel(site.open, member);
  const sizes = tileSizes[0] ? [tileSizes[0]] : STRIPS.filter((size) => size * 2 <= extentOf(member, nest, site));
  const strips = sizes.map((size): Step => ({ kind: "sink", size, threads }));
  return { steps: threads && strips.length > 1 && cutsTable(parts, site) ? strips : [whole, ...strips], isObvious };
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
  const parts = partsOf(nest, site).map((group): ScheduleTree => restrictTo(whole, new Set(group))!);
  if (parts.length < 2) return undefined;
  const inner = plan(sequenceOf(parts), siteInside(site, ...strips));
  const how = strips.length > 0 ? ` within strips of ${size}${threads ? ", which run on threads" : ""}` : "";
  return {
    tree: bandOf(strips, inner.tree),
    steps: inner.steps,
    notes: [`loop ${nameOf(member)} is distributed${how}`, ...inner.notes],
  };
}

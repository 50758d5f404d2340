/**
 * Strip-mines a loop and moves its points into each of the parts below it. The parts become perfect nests, which can
 * be reordered, while a strip's data stays in cache from one part to the next.
 */
import { stronglyConnected } from "../analysis/components.js";
import { bandOf, restrictTo, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { leadingIterator } from "../target/position.js";
import { nameOf, tileOf } from "./members.js";
import { among } from "./order.js";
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

/**
 * The statements that go together: those of one inner loop, which its own nest may yet divide, and those that hand
 * each other temporaries within an iteration.
 */
function partsOf(nest: Nest, site: Site): string[][] {
  const { model, dependences } = site.setting;
  const children = nest.body.kind === "sequence" ? nest.body.children : [nest.body];
  const loops = children.filter(hasBand).map(statementsOf);
  const leaves = nest.statements.filter((id) => !loops.some((loop) => loop.includes(id)));
  const handovers = among(dependences, leaves)
    .filter(({ kind, array }) => kind === "flow" && model.temporaries.has(array))
    .map(({ source, target }) => [source.statement, target.statement])
    .filter(
      ([source, target]) =>
        !children
          .slice(...[source!, target!].map((id) => children.findIndex((child) => statementsOf(child).includes(id))))
          .some(hasBand),
    );
  const ties = [...(children.length > 1 ? loops : []), ...handovers].flatMap((ids) =>
    ids.flatMap(
      (id) =>
        [
          [id, ids[0]!],
          [ids[0]!, id],
        ] as const,
    ),
  );
  return stronglyConnected(nest.statements, [
    ...site.open.map(({ source, target }) => [source.statement, target.statement] as const),
    ...ties,
  ]);
}

export function sinkSteps(nest: Nest, site: Site): Step[] {
  const { order, tileSizes } = site.setting;
  const member = nest.members[0]!;
  const isWorthIt = hasBand(nest.body) || nest.heavy.length > 1;
  if (!isWorthIt || nest.members.length + Number(hasBand(nest.body)) < 2 || partsOf(nest, site).length < 2) return [];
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

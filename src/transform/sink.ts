/**
 * Strip-mines a loop and moves its points into each of the parts below it. The parts become perfect nests, which can
 * be reordered, while a strip's data stays in cache from one part to the next.
 *
 *     for i                        for i_tile
 *       A(i)                 →       for i in the tile  A(i)
 *       for j  B(i, j)               for i in the tile, j  B(i, j)
 */
import { bandOf, restrictTo, sequenceOf, statementsOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { arrayNamed, type ScopArray } from "../ir/scop.js";
import { threaded, tileOf } from "./members.js";
import { among, separableGroups } from "./order.js";
import {
  hasBand,
  outerMembers,
  siteInside,
  sourceLoopOf,
  type Inner,
  type Nest,
  type Rewrite,
  type Site,
} from "./site.js";

/**
 * The statements that go together: those that hand each other temporaries within an iteration, and those of one
 * inner loop unless nothing could be divided otherwise.
 */
export function distributedParts(nest: Nest, site: Site): string[][] {
  const { scop, statements, dependences } = site.setting;
  const children = nest.body.kind === "sequence" ? nest.body.children : [nest.body];
  const loops = children.filter(hasBand).map(statementsOf);
  const loopOf = (id: string): number | undefined => sourceLoopOf(statements.get(id)!);
  const childOf = (id: string): number => children.findIndex((child) => statementsOf(child).includes(id));
  const isExpanded = ({ layout, extents }: ScopArray): boolean => layout.kind === "temporary" && extents.length > 0;
  const handovers = among(dependences, nest.statements)
    .filter(({ kind, array }) => kind === "flow" && isExpanded(arrayNamed(scop, array)))
    .map(({ source, target }) => [source.statement, target.statement])
    .filter(
      ([source, target]) =>
        loopOf(source!) === loopOf(target!) && !children.slice(childOf(source!), childOf(target!)).some(hasBand),
    );
  const coarse = separableGroups(site.open, nest.statements, [...loops, ...handovers]);
  return coarse.length > 1 ? coarse : separableGroups(site.open, nest.statements, handovers);
}

/** A `size` of 0 distributes the whole loop. */
export function sink(size: number, threads: boolean, nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const { order, nameOf } = site.setting;
  const member = nest.members[0]!;
  if (threads && !order.isParallel(site.open, member)) return undefined;
  const strips =
    size > 1 ? [tileOf(member, size, "tile", outerMembers(site))].map((tile) => (threads ? threaded(tile) : tile)) : [];
  const whole = bandOf(nest.members, nest.body);
  const parts = distributedParts(nest, site).map((group): ScheduleTree => restrictTo(whole, new Set(group))!);
  if (parts.length < 2) return undefined;
  const tree = inner(sequenceOf(parts), siteInside(site, ...strips));
  const how = strips.length > 0 ? ` within strips of ${size}${threads ? ", which run on threads" : ""}` : "";
  return {
    tree: bandOf(strips, tree),
    notes: [`loop ${nameOf(member)} is distributed${how}`],
  };
}

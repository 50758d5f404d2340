/** What a transformation knows about its place in a schedule tree. Nothing here or in this folder knows of costs. */
import { distinctDependences } from "../analysis/dependences.js";
import type { Dependence } from "../ir/dependence.js";
import { loopNamerOf } from "../ir/loop-names.js";
import { enter, placementsOf, restrict, type Placement } from "../ir/placement.js";
import { subtreesOf, type Filter, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { arrayNamed, type Scop, type Statement } from "../ir/scop.js";
import { among, orderOf, type Order } from "./order.js";

/** What holds for a whole region. */
export interface Setting {
  readonly scop: Scop;
  readonly statements: ReadonlyMap<string, Statement>;
  readonly order: Order;
  /** One for each pair of accesses, where a site's `open` has one for each distinct relation. */
  readonly dependences: readonly Dependence[];
  /** The size of a vector. Without it, no loop becomes a vector loop unasked. */
  readonly vectorBytes?: number;
  /** A new label for a case. */
  readonly label: () => string;
  /** What the user calls a loop. */
  readonly nameOf: (member: Member) => string;
}

export interface Site {
  readonly setting: Setting;
  /** The dependences that no outer point loop carries. */
  readonly open: readonly Dependence[];
  /** The loops and filters around it, from the root. */
  readonly path: readonly (Member | Pick<Filter, "conditions" | "part">)[];
}

/** Perfectly nested members, and what they enclose. */
export interface Nest {
  readonly members: readonly Member[];
  readonly body: ScheduleTree;
  readonly statements: readonly string[];
  /** Those that take a noticeable part of the time, the heaviest first. Only they get full tiles. */
  readonly heavy: readonly string[];
}

/** What a transformation gives. Where it does not fit, or would break a dependence, it gives undefined. */
export interface Rewrite {
  readonly tree: ScheduleTree;
  /** Sentences for the report. */
  readonly notes: readonly string[];
}

/** The caller's say on the loops that a transformation leaves as they are. */
export type Inner = (tree: ScheduleTree, site: Site) => ScheduleTree;

export function rootOf(
  scop: Scop,
  dependences: readonly Dependence[],
  open: readonly Dependence[] = distinctDependences(dependences),
): Site {
  let labels = 0;
  const nameOf = loopNamerOf(scop);
  const setting: Setting = {
    scop,
    statements: new Map(scop.statements.map((statement) => [statement.id, statement])),
    order: orderOf(scop),
    dependences,
    label: () => `case${labels++}`,
    nameOf: ({ counter }) => nameOf(counter),
  };
  return { setting, open, path: [] };
}

/** A sentence on the new order of the nest's loops, if it is one. */
export function orderNotes(order: readonly Member[], { members }: Nest, { setting }: Site): string[] {
  const isNew = order.some((member, at) => member !== members[at]);
  return isNew ? [`the loop order is ${order.map(setting.nameOf).join(", ")}`] : [];
}

/** What the user calls an array. */
export function arrayNameOf(array: string, { setting }: Site): string {
  return arrayNamed(setting.scop, array).expands ?? array;
}

/** The place in the source of the statement's innermost loop, which tells that loop from all others. */
export function sourceLoopOf({ iterators }: Statement): number | undefined {
  return iterators.at(-1)?.span.start;
}

export function hasBand(tree: ScheduleTree): boolean {
  return subtreesOf(tree).some((node) => node.kind === "band");
}

export function outerMembers({ path }: Site): Member[] {
  return path.filter((entry) => "counter" in entry);
}

export function isThreaded(site: Site): boolean {
  return outerMembers(site).some(({ mark }) => mark?.kind === "parallel");
}

/** Inside a tile all dependences count as open, which is safe and saves reasoning about floors. */
export function siteInside(site: Site, ...members: readonly Member[]): Site {
  return members.reduce(
    (outer, member) => ({
      ...outer,
      open: member.tile === undefined ? outer.setting.order.inside(outer.open, member) : outer.open,
      path: [...outer.path, member],
    }),
    site,
  );
}

export function siteOf(site: Site, statements: readonly string[]): Site {
  return { ...site, open: among(site.open, statements) };
}

export function placementsAt({ setting, path }: Site, id: string): Placement[] {
  return placementsOf(setting.statements.get(id)!).map((placement) =>
    path.reduce(
      (current: Placement, entry) =>
        "counter" in entry ? enter(current, entry) : restrict(current, entry.conditions.get(id) ?? []),
      placement,
    ),
  );
}

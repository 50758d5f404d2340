/** What a rewrite knows about its place in the tree. */
import type { Dependence } from "../ir/dependence.js";
import { enter, placementsOf, restrict, type Placement } from "../ir/placement.js";
import {
  statementsOf,
  subtreesOf,
  type Filter,
  type Mark,
  type Member,
  type Reduction,
  type ScheduleTree,
} from "../ir/schedule-tree.js";
import { isConstant, variablesOf } from "../polyhedral/affine.js";
import type { CostModel } from "../machine/model.js";
import { instancesIn, leadingIterator, positionInMember, positionOf, type Position } from "../machine/position.js";
import { among, type Order } from "./order.js";
import type { Step } from "../plan/recipe.js";
import type { Wishes } from "../plan/wishes.js";

/** What holds for a whole region. */
export interface Setting {
  readonly model: CostModel;
  readonly order: Order;
  /** One for each pair of accesses, where a site's `open` has one for each distinct relation. */
  readonly dependences: readonly Dependence[];
  readonly mayUseThreads: boolean;
  /** The user's sizes, if any. */
  readonly tileSizes: readonly number[];
  readonly wishes: Wishes;
  /** A new label for a case. */
  readonly label: () => string;
}

export interface Site {
  readonly setting: Setting;
  /** The dependences that no outer point loop carries. */
  readonly open: readonly Dependence[];
  readonly path: readonly (Member | Pick<Filter, "conditions" | "part">)[];
  readonly position: Position;
}

/** Perfectly nested members, and what they enclose. */
export interface Nest {
  readonly members: readonly Member[];
  readonly body: ScheduleTree;
  readonly statements: readonly string[];
  /** Those that take a noticeable part of the time, the heaviest first. */
  readonly heavy: readonly string[];
}

export interface Plan {
  readonly tree: ScheduleTree;
  readonly steps: readonly Step[];
  /** Sentences for the report. */
  readonly notes: readonly string[];
}

export type Planner = (tree: ScheduleTree, site: Site) => Plan;

export function nestOf(tree: ScheduleTree, { position }: Site): Nest {
  const members: Member[] = [];
  let body = tree;
  for (; body.kind === "band"; body = body.child)
    members.push(...body.members.map(({ counter, schedule }) => ({ counter, schedule })));
  const statements = statementsOf(body);
  const weight = (id: string): number => instancesIn(position.get(id)!);
  const ranked = statements.toSorted((a, b) => weight(b) - weight(a));
  return { members, body, statements, heavy: ranked.filter((id) => weight(id) * 8 >= weight(ranked[0]!)) };
}

/** The nest's instances as a share of those of the region's heaviest statement. */
export function shareOf(nest: Nest, { setting, position }: Site): number {
  return instancesIn(position.get(nest.heavy[0]!)!) / Math.max(...[...setting.model.root.values()].map(instancesIn));
}

export function extentOf(member: Member, nest: Nest, site: Site): number {
  const box = site.position.get(nest.heavy[0]!)!;
  return box.extents[leadingIterator(box, member.schedule.get(nest.heavy[0]!)!)] ?? 1;
}

export function isGuessed(member: Member, { heavy: [id] }: Nest, { setting, position }: Site): boolean {
  return (
    setting.model.extents.get(id!)![leadingIterator(position.get(id!)!, member.schedule.get(id!)!)]?.isGuess ?? false
  );
}

/** Whether one run of the nest has so much work that threads, where it can have them, are sure to pay. */
export function isLarge(nest: Nest, { setting, position }: Site): boolean {
  const box = position.get(nest.heavy[0]!)!;
  return instancesIn(box) / box.runs >= 200 * setting.model.forkCycles;
}

/** The innermost member of these statements, which is not parallel, with what compilers can make of it. */
export function serial(member: Member, statements: readonly string[], site: Site): Member {
  const { order, dependences, wishes } = site.setting;
  const rankOf = ({ statement }: Dependence["source"]): number => statements.indexOf(statement);
  const carried = order.carried(site.open, member);
  if (!wishes.vectors || carried.some(({ source, target }) => rankOf(source) > rankOf(target))) return member;
  // An open dependence may stand for others of another kind.
  const own = among(dependences, statements).filter(
    ({ kind, source, target }) => kind !== "anti" && rankOf(source) === rankOf(target),
  );
  const open = outerMembers(site).reduce((rest, outer) => (outer.tile ? rest : order.inside(rest, outer)), own);
  return order.isParallel(open, member) ? { ...member, isForward: true } : member;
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

export function mayStartThreads(site: Site): boolean {
  return site.setting.mayUseThreads && !isThreaded(site);
}

/** Inside a tile all dependences count as open, which is safe and saves reasoning about floors. */
export function siteInside(site: Site, ...members: readonly Member[]): Site {
  return members.reduce(
    (outer, member) => ({
      ...outer,
      open: member.tile === undefined ? outer.setting.order.inside(outer.open, member) : outer.open,
      path: [...outer.path, member],
      position: positionInMember(outer.position, member),
    }),
    site,
  );
}

export function siteOf(site: Site, statements: readonly string[]): Site {
  return { ...site, open: among(site.open, statements), position: positionOf(site.position, statements) };
}

export function placementsAt({ setting, path }: Site, id: string): Placement[] {
  return placementsOf(setting.model.statements.get(id)!).map((placement) =>
    path.reduce(
      (current: Placement, entry) =>
        "counter" in entry ? enter(current, entry) : restrict(current, entry.conditions.get(id) ?? []),
      placement,
    ),
  );
}

/** Whether the bounds of one of the statement's free loops depend on another. */
function isTriangular({ setting, position }: Site, id: string): boolean {
  const { iterators, extents } = position.get(id)!;
  const free = iterators.filter((_, at) => extents[at]! > 1);
  return placementsOf(setting.model.statements.get(id)!).some(({ constraints }) =>
    constraints.some(
      ({ expression }) =>
        !isConstant(expression) && [...variablesOf(expression)].filter((name) => free.includes(name)).length > 1,
    ),
  );
}

/** The member as a parallel loop. Unequal iterations are handed out one by one, so they must be large. */
export function threaded(member: Member, nest: Nest, site: Site, reductions: readonly Reduction[] = []): Member {
  const id = nest.heavy[0]!;
  const box = positionInMember(site.position, member).get(id)!;
  const isLarge = instancesIn(box) / box.runs >= 500;
  const isUneven = box.width < Infinity || isTriangular(site, id) || instancesIn(box) / box.runs >= 1e6;
  const mark: Mark = { kind: "parallel", balance: isLarge && isUneven ? "uneven" : "even", reductions };
  return { ...member, mark };
}

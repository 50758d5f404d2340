/** From the tree of directed loops to a schedule tree, and the last touches to such a tree. */
import {
  bandOf,
  mapChildren,
  sequenceOf,
  statementsOf,
  type Band,
  type Case,
  type Mark,
  type Member,
  type ScheduleTree,
} from "../../ir/schedule-tree.js";
import { equal, substituteConstraint, ZERO } from "../../polyhedral/affine.js";
import { casesOf, fullTilesOf } from "../isolate.js";
import { threaded, unusedCounter } from "../members.js";
import { among } from "../order.js";
import { reductionOn } from "../parallelize.js";
import { isThreaded, siteInside, siteOf, type Site } from "../site.js";
import { Misfit, statementsIn, type Item, type Loop } from "./loop-tree.js";

/** The most copies of one statement that unrolling may make. */
const MOST_COPIES = 1024;
const DEEPEST_NEST = 24;

function holdsLoop({ body }: Loop): boolean {
  return body.some((item) => item.kind === "loop" && (item.copies === undefined || holdsLoop(item)));
}

function markOf(loop: Loop): Mark | undefined {
  if (loop.copies !== undefined) return { kind: "unroll", count: loop.copies };
  if (loop.mark !== "simd") return loop.mark && { kind: loop.mark, balance: "even", reductions: [] };
  if (!holdsLoop(loop)) return { kind: "simd" };
  throw new Misfit(
    `the vector loop ${loop.name} would hold another loop`,
    "vectorize an innermost loop, or unroll the inner loops in full",
  );
}

/** Throws `Misfit`. */
export function lower(items: readonly Item[], outer: readonly Member[] = [], copies: number = 1): ScheduleTree {
  if (copies > MOST_COPIES) throw new Misfit(`a statement would be written out more than ${MOST_COPIES} times`);
  if (outer.length > DEEPEST_NEST) throw new Misfit(`the nest would be more than ${DEEPEST_NEST} loops deep`);
  return sequenceOf(
    items.map((item): ScheduleTree => {
      if (item.kind === "leaf") return { kind: "leaf", statement: item.statement };
      const member: Member = {
        counter: unusedCounter(item.counter, outer),
        schedule: new Map(statementsIn(item).map((id) => [id, item.schedule.get(id)!])),
        tile: item.tile,
        tiling: item.tiling,
        mark: markOf(item),
      };
      return bandOf([member], lower(item.body, [...outer, member], copies * (item.copies ?? 1)));
    }),
  );
}

/** Rewrites each band's first member, outermost first. */
function mapMembers(tree: ScheduleTree, site: Site, change: (band: Band, site: Site) => Member): ScheduleTree {
  if (tree.kind === "filter")
    return { ...tree, child: mapMembers(tree.child, { ...site, path: [...site.path, tree] }, change) };
  if (tree.kind !== "band") return mapChildren(tree, (child) => mapMembers(child, site, change));
  const own = siteOf(site, statementsOf(tree));
  const member = change(tree, own);
  return bandOf([member], mapMembers(bandOf(tree.members.slice(1), tree.child), siteInside(own, member), change));
}

/** Gives each parallel loop the reductions that it carries and that can have an accumulator for each thread. */
export function withReductions(tree: ScheduleTree, root: Site): ScheduleTree {
  const { order, dependences } = root.setting;
  return mapMembers(tree, root, (band, site) => {
    const member = band.members[0]!;
    if (member.mark?.kind !== "parallel") return member;
    const nest = { statements: statementsOf(band) };
    const updates = among(dependences, nest.statements).filter(({ reduction }) => reduction);
    const arrays = new Set(order.carried(updates, member).map(({ array }) => array));
    const reductions = [...arrays].flatMap((array) => reductionOn(array, nest, site) ?? []);
    return threaded(member, reductions);
  });
}

/** For each kind of mark that the options or the target rule out, why. */
export type Obstacles = { readonly parallel?: string; readonly simd?: string };

/** Drops the marks that are legal and still cannot be followed, and tells `report` of the loop's kind and the cause. */
export function withoutIdleMarks(
  tree: ScheduleTree,
  root: Site,
  obstacles: Obstacles,
  report: (kind: "parallel" | "simd", statements: readonly string[], cause: string) => void,
): ScheduleTree {
  return mapMembers(tree, root, (band, site) => {
    const member = band.members[0]!;
    const dropped = (kind: "parallel" | "simd", cause: string): Member => {
      report(kind, statementsOf(band), cause);
      return { ...member, mark: undefined };
    };
    const kind = member.mark?.kind;
    if (kind === "parallel" && obstacles.parallel) return dropped(kind, obstacles.parallel);
    if (kind === "parallel" && isThreaded(site)) return dropped(kind, "a loop around it runs on threads already");
    if (kind === "simd" && obstacles.simd) return dropped(kind, obstacles.simd);
    if (kind === "simd" && site.setting.order.carried(site.open, member).some(({ reduction }) => reduction))
      return dropped(kind, "the loop is a reduction, which needs no mark to become a vector loop");
    return member;
  });
}

/** Stands in for the strip of a loop that counts from 0. */
const NO_STRIP = "@";

function countOf({ mark }: Member): number | undefined {
  return mark?.kind === "unroll" ? mark.count : undefined;
}

/** One copy of the child for each value of the member, each under its own tests. */
function spelledOut(member: Member, child: ScheduleTree): ScheduleTree {
  const copies = Array.from({ length: countOf(member)! }, (_, at): ScheduleTree => {
    const conditions = new Map([...member.schedule].map(([id, value]) => [id, [equal(value, at)]]));
    return { kind: "filter", conditions, child: bandOf([{ ...member, mark: undefined }], child) };
  });
  return sequenceOf(copies);
}

/** Isolates the iterations in which all copies of an unrolled loop run. Elsewhere it stays a loop. */
export function withFullStrips(tree: ScheduleTree, site: Site): ScheduleTree {
  if (tree.kind !== "band") return mapChildren(tree, (child) => withFullStrips(child, site));
  const statements = statementsOf(tree);
  const own = siteOf(site, statements);
  const points: Member[] = [];
  let body: ScheduleTree = tree;
  for (; body.kind === "band" && countOf(body.members[0]!) !== undefined; body = body.child)
    points.push(body.members[0]!);
  if (points.length === 0) return { ...tree, child: withFullStrips(tree.child, siteInside(own, ...tree.members)) };

  const child = withFullStrips(body, siteInside(own, ...points));
  const zero: Member = { counter: NO_STRIP, schedule: new Map(statements.map((id) => [id, ZERO])) };
  const strips = points.map((point) => ({ point, strip: { ...zero, tile: countOf(point) } }));
  const innermost = site.path.findLast((entry) => "counter" in entry)?.counter ?? NO_STRIP;
  const full = fullTilesOf({ statements, heavy: statements }, strips, siteInside(own, zero), innermost, false);
  if (full.length === 0) return points.reduceRight((inner, point) => spelledOut(point, inner), child);
  const cases = casesOf(full, points, child, site).map((branch): Case => ({
    ...branch,
    condition: branch.condition.map((each) =>
      substituteConstraint(each, (name) => (name === NO_STRIP ? 0 : undefined)),
    ),
  }));
  const loops = points.map((point) => ({ ...point, mark: undefined }));
  return { kind: "choice", cases, otherwise: bandOf(loops, body) };
}

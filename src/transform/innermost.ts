/**
 * The innermost loop of a tile: distributed so that what can be a vector loop is one, and with several rows at once
 * (unroll-and-jam), which reuses loaded values and overlaps recurrences.
 *
 *     for i                        for i by 2
 *       for j  S(i, j)       →       for j  { S(i, j); S(i + 1, j) }
 */
import { placementsOf } from "../ir/placement.js";
import { bandOf, restrictTo, sequenceOf, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { mentions, type Constraint } from "../polyhedral/affine.js";
import { casesOf, fullTilesOf, type Strip } from "./isolate.js";
import { asInnermost } from "./keep-loop.js";
import { skewed, straightened } from "./members.js";
import { among, separableGroups } from "./order.js";
import { hasBand, outerMembers, siteInside, siteOf, type Nest, type Rewrite, type Site } from "./site.js";

export interface Rows extends Strip {
  readonly lanes?: number;
}

/** Neighbouring groups stay in one loop if they are alike and that costs no vector loop. */
function groupsOf(inner: Member, nest: Nest, site: Site, staysWhole: boolean): string[][] {
  const { order } = site.setting;
  const isParallel = (group: readonly string[]): boolean => order.isParallel(among(site.open, group), inner);
  const isHeavy = (group: readonly string[]): boolean => group.some((id) => nest.heavy.includes(id));
  // Statements with different ranges would need tests, or copies of the loop.
  const rangeOf = (id: string): string =>
    [...outerMembers(site), inner].map(({ schedule }) => schedule.get(id)!.constant).join() +
    placementsOf(site.setting.statements.get(id)!)
      .flatMap(({ constraints }) => constraints.map(({ expression }) => expression.constant))
      .sort()
      .join();
  const groups: string[][] = [];
  for (const group of separableGroups(site.open, nest.statements)) {
    const last = groups.at(-1);
    const joined = [...(last ?? []), ...group];
    const joins =
      last &&
      isHeavy(last) === isHeavy(group) &&
      rangeOf(last[0]!) === rangeOf(group[0]!) &&
      order.allows(among(site.open, joined), inner) &&
      (staysWhole || isParallel(joined) || (!isParallel(last) && !isParallel(group)));
    if (joins) groups[groups.length - 1] = joined;
    else groups.push(group);
  }
  return groups;
}

function plainLoop(inner: Member, group: readonly string[], body: ScheduleTree, site: Site): Rewrite | undefined {
  const { order } = site.setting;
  if (!order.allows(site.open, inner)) return undefined;
  const member = straightened(inner, outerMembers(site), group);
  const marked = hasBand(body) ? { member, notes: [] } : asInnermost(member, statementsOf(body), site);
  return { tree: bandOf([marked.member], body), notes: marked.notes };
}

function jammedLoop(
  inner: Member,
  rows: Rows,
  nest: Nest,
  body: ScheduleTree,
  site: Site,
  isDraft: boolean,
): Rewrite | undefined {
  const { order, vectorBytes, nameOf } = site.setting;
  const { point, strip } = rows;
  if (!order.allows(site.open, inner) || hasBand(body)) return undefined;
  let member = straightened(inner, outerMembers(site), nest.statements);
  const isVector = order.isParallel(site.open, inner);
  const lanes = isVector ? undefined : rows.lanes;
  // Where a row needs the one before it at the same step, it lags one more step behind, and the rows are independent.
  const isSkewed = !isVector && !order.isParallel(order.inside(site.open, inner), point);
  // Values pass between lanes through memory, which takes a second step to hide.
  if (isSkewed) member = skewed(member, point, lanes ? 2 : 1);
  if (lanes && !order.isParallel(order.inside(site.open, member), point)) return undefined;
  const isMarked = isVector && vectorBytes !== undefined;
  if (isMarked) member = { ...member, mark: { kind: "simd" } };

  const full = fullTilesOf(nest, [rows], siteInside(site, member), member.counter, isDraft);
  if (full.length === 0) return undefined;
  const copies: Member = {
    ...point,
    mark: lanes ? { kind: "vector", count: strip.tile!, lanes } : { kind: "unroll", count: strip.tile! },
  };
  const cases = casesOf(full, [copies], body, site);
  const jammed = bandOf([member], { kind: "choice", cases, otherwise: bandOf([point], body) });
  const note = `${strip.tile} iterations of loop ${nameOf(point)} run together${lanes ? " as vectors" : ""}${isSkewed ? ", skewed," : ""} in loop ${nameOf(inner)}`;

  // Strips that are nowhere full run row by row.
  const isOuter = ({ expression }: Constraint): boolean => !mentions(expression, member.counter);
  const condition = full.length === 1 ? full[0]!.condition.filter(isOuter) : [];
  const byRows = condition.length > 0 ? plainLoop(inner, nest.statements, body, siteInside(site, point)) : undefined;
  const tree: ScheduleTree = byRows
    ? {
        kind: "choice",
        cases: [{ label: site.setting.label(), condition, child: jammed }],
        otherwise: bandOf([point], byRows.tree),
      }
    : jammed;
  return { tree, notes: [note] };
}

/** The site lies inside all other loops of the nest; with `rows`, inside their strip. */
export function innermostLoops(
  inner: Member,
  rows: Rows | undefined,
  nest: Nest,
  site: Site,
  isDraft: boolean,
): Rewrite | undefined {
  const parts = groupsOf(inner, nest, site, rows?.lanes !== undefined).map((statements) => {
    const body = restrictTo(nest.body, new Set(statements))!;
    const own = siteOf(site, statements);
    if (!rows) return plainLoop(inner, statements, body, own);
    const heavy = nest.heavy.filter((id) => statements.includes(id));
    if (heavy.length > 0) return jammedLoop(inner, rows, { ...nest, statements, heavy }, body, own, isDraft);
    const part = plainLoop(inner, statements, body, siteInside(own, rows.point));
    return part && { tree: bandOf([rows.point], part.tree), notes: [] };
  });
  if (!parts.every((part) => part !== undefined)) return undefined;
  return { tree: sequenceOf(parts.map(({ tree }) => tree)), notes: parts.flatMap(({ notes }) => notes) };
}

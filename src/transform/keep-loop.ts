/**
 * Leaves a nest's first loop in place, on threads or as a vector loop where it can be.
 *
 *     for i                      parallel for i
 *       for j  S(i, j)     →       (the caller's choice for the rest)
 */
import type { Dependence } from "../ir/dependence.js";
import { bandOf, type Member } from "../ir/schedule-tree.js";
import { straightened } from "./members.js";
import { among } from "./order.js";
import { parallelize, type Marked } from "./parallelize.js";
import { hasBand, outerMembers, siteInside, type Inner, type Nest, type Rewrite, type Site } from "./site.js";

/** The innermost member of these statements, which is not parallel, with what compilers can make of it. */
function serial(member: Member, statements: readonly string[], site: Site): Member {
  const { order, dependences, vectorBytes } = site.setting;
  const rankOf = ({ statement }: Dependence["source"]): number => statements.indexOf(statement);
  const carried = order.carried(site.open, member);
  if (!vectorBytes || carried.some(({ source, target }) => rankOf(source) > rankOf(target))) return member;
  // An open dependence may stand for others of another kind.
  const own = among(dependences, statements).filter(
    ({ kind, source, target }) => kind !== "anti" && rankOf(source) === rankOf(target),
  );
  const open = outerMembers(site).reduce((rest, outer) => (outer.tile ? rest : order.inside(rest, outer)), own);
  return order.isParallel(open, member) ? { ...member, isForward: true } : member;
}

/** The innermost loop around these statements: a vector loop, if it carries no dependence. */
export function asInnermost(member: Member, statements: readonly string[], site: Site): Marked {
  const { order, vectorBytes } = site.setting;
  return vectorBytes && order.isParallel(site.open, member)
    ? { member: { ...member, mark: { kind: "simd" } }, notes: [] }
    : { member: serial(member, statements, site), notes: [] };
}

export function keepLoop(onThreads: boolean, nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const rest = bandOf(nest.members.slice(1), nest.body);
  const member = straightened(nest.members[0]!, outerMembers(site), nest.statements);
  const kept = onThreads
    ? parallelize(member, member, nest, site)
    : hasBand(rest)
      ? { member, notes: [] }
      : asInnermost(member, nest.statements, site);
  return kept && { tree: bandOf([kept.member], inner(rest, siteInside(site, kept.member))), notes: kept.notes };
}

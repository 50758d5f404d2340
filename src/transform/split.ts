/**
 * Index-set splitting (Griebl, Feautrier and Lengauer). Where all iterations of a loop read a cell that one of them
 * writes, as with a pivot row, the iterations before that one are independent, and so are those after it.
 *
 *     for i  S(i)     →     for i < k  S(i);  S(k);  for i > k  S(i)
 */
import type { Dependence } from "../ir/dependence.js";
import { valueIn } from "../ir/placement.js";
import { bandOf, sequenceOf, type Filter } from "../ir/schedule-tree.js";
import {
  affineKey,
  atLeast,
  atMost,
  coefficientOf,
  equal,
  mentions,
  minus,
  substitute,
  times,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";
import {
  hasBand,
  outerMembers,
  placementsAt,
  siteInside,
  type Inner,
  type Nest,
  type Rewrite,
  type Site,
} from "./site.js";

/** Functions `counter - pivot` that vanish where a write and a read of the heaviest statement meet. */
function pivotsOf(nest: Nest, site: Site): Affine[] {
  const member = nest.members[0]!;
  const accesses = nest.heavy.flatMap((id) => site.setting.statements.get(id)!.accesses);
  const differences = accesses
    .filter(({ kind }) => kind !== "read")
    .flatMap((write) =>
      accesses
        .filter((read) => read.kind === "read" && read.array === write.array)
        .flatMap((read) =>
          write.subscripts.flatMap((written, at) =>
            written && read.subscripts[at] ? [minus(written, read.subscripts[at])] : [],
          ),
        ),
    )
    .filter(({ terms }) => terms.length > 0);
  const [placement] = differences.length > 0 ? placementsAt(siteInside(site, member), nest.heavy[0]!) : [];
  if (!placement) return [];
  const pivots = differences
    .map((difference) => valueIn(placement, difference))
    .filter(
      (value) =>
        Math.abs(coefficientOf(value, member.counter)) === 1 &&
        !placement.unknowns.some((name) => mentions(value, name)),
    )
    .map((value) => times(value, coefficientOf(value, member.counter)));
  return [...new Map(pivots.map((pivot) => [affineKey(pivot), pivot])).values()];
}

/** So many cells fill whole cache lines, if they have at least four bytes. */
const ALIGNED_CELLS = 16;

/**
 * The iterations after the pivot. An innermost loop that would start at a fixed place within a cache line first runs to
 * the end of that, since each of its vectors would else straddle two.
 */
function rangesAfter(pivot: Affine, { members, body }: Nest): Constraint[][] {
  const start = 1 - pivot.constant;
  const ahead = Math.ceil(start / ALIGNED_CELLS) * ALIGNED_CELLS - start;
  if (members.length > 1 || hasBand(body) || pivot.terms.length > 1 || ahead === 0) return [[atLeast(pivot, 1)]];
  return [[atLeast(pivot, 1), atMost(pivot, ahead)], [atLeast(pivot, ahead + 1)]];
}

function partOf(
  nest: Nest,
  site: Site,
  range: readonly Constraint[],
): Pick<Filter, "conditions" | "part"> & { site: Site } {
  const members = [...outerMembers(site), nest.members[0]!];
  const valueFor = (id: string, expression: Affine): Affine =>
    substitute(expression, (name) => members.find(({ counter }) => counter === name)?.schedule.get(id));
  const rangeFor = (id: string): Constraint[] =>
    range.map(({ kind, expression }) => ({ kind, expression: valueFor(id, expression) }));
  const conditions = new Map(nest.statements.map((id) => [id, rangeFor(id)]));
  const open = site.open
    .map((dependence): Dependence => {
      const atTarget = rangeFor(dependence.target.statement).map(({ kind, expression }) => ({
        kind,
        expression: site.setting.order.atTarget(expression),
      }));
      return {
        ...dependence,
        constraints: [...dependence.constraints, ...rangeFor(dependence.source.statement), ...atTarget],
      };
    })
    .filter(({ constraints }) => isFeasible(constraints));
  const filter = { conditions, ...(range.length > 1 && { part: "border" as const }) };
  return { ...filter, site: { ...site, open, path: [...site.path, filter] } };
}

export function split(nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const member = nest.members[0]!;
  for (const pivot of pivotsOf(nest, site)) {
    const parts = [[atMost(pivot, -1)], [equal(pivot, 0)], ...rangesAfter(pivot, nest)].map((range) =>
      partOf(nest, site, range),
    );
    if (!parts.every((part) => site.setting.order.isParallel(part.site.open, member))) continue;
    const whole = bandOf(nest.members, nest.body);
    return {
      tree: sequenceOf(
        parts.map(({ site: own, ...filter }) => ({ kind: "filter", ...filter, child: inner(whole, own) })),
      ),
      notes: [`loop ${site.setting.nameOf(member)} is split around the iteration that the others depend on`],
    };
  }
  return undefined;
}

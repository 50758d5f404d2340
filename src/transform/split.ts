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
import { outerMembers, placementsAt, siteInside, type Inner, type Nest, type Rewrite, type Site } from "./site.js";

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

function partOf(
  nest: Nest,
  site: Site,
  { kind, expression }: Constraint,
): { conditions: Filter["conditions"]; site: Site } {
  const members = [...outerMembers(site), nest.members[0]!];
  const valueFor = (id: string): Affine =>
    substitute(expression, (name) => members.find(({ counter }) => counter === name)?.schedule.get(id));
  const conditions = new Map(nest.statements.map((id) => [id, [{ kind, expression: valueFor(id) }]]));
  const open = site.open
    .map((dependence): Dependence => {
      const ends = [
        valueFor(dependence.source.statement),
        site.setting.order.atTarget(valueFor(dependence.target.statement)),
      ];
      return {
        ...dependence,
        constraints: [...dependence.constraints, ...ends.map((value) => ({ kind, expression: value }))],
      };
    })
    .filter(({ constraints }) => isFeasible(constraints));
  return { conditions, site: { ...site, open, path: [...site.path, { conditions }] } };
}

export function split(nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const member = nest.members[0]!;
  for (const pivot of pivotsOf(nest, site)) {
    const parts = [atMost(pivot, -1), equal(pivot, 0), atLeast(pivot, 1)].map((constraint) =>
      partOf(nest, site, constraint),
    );
    if (!parts.every((part) => site.setting.order.isParallel(part.site.open, member))) continue;
    const whole = bandOf(nest.members, nest.body);
    return {
      tree: sequenceOf(
        parts.map((part) => ({ kind: "filter", conditions: part.conditions, child: inner(whole, part.site) })),
      ),
      notes: [`loop ${site.setting.nameOf(member)} is split around the iteration that the others depend on`],
    };
  }
  return undefined;
}

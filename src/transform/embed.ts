/**
 * Makes a nest perfect: the statements beside its one inner loop move into that loop, to the iteration that equals an
 * outer counter. The inner loop can then change places with the others. This serves dynamic programs over intervals,
 * which the scheduler leaves imperfect: there the move puts updates of a cell after the loop that they preceded, which
 * is sound where they commute with it, as integer minima and maxima do.
 *
 *     for i, j                     for i, j, k
 *       A(i, j)              →       B(i, j, k)
 *       for k  B(i, j, k)            if (k == j) A(i, j)
 */
import { isReorderable } from "../analysis/dependences.js";
import { primed, type Dependence } from "../ir/dependence.js";
import { bandOf, sequenceOf, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames } from "../ir/scop.js";
import { substituteConstraint } from "../polyhedral/affine.js";
import { hasBand, type Inner, type Nest, type Rewrite, type Site } from "./site.js";

/** The nest's one inner loop, and the statements before and after it. */
export function aroundInnerLoop({
  body,
}: Nest): { loop: Member; inside: ScheduleTree; beside: ScheduleTree[] } | undefined {
  const children = body.kind === "sequence" ? body.children : [];
  const [band, other] = children.filter(hasBand);
  if (band?.kind !== "band" || other || band.members.length > 1 || hasBand(band.child)) return undefined;
  return { loop: band.members[0]!, inside: band.child, beside: children.filter((child) => child !== band) };
}

function reversed(dependence: Dependence, { setting }: Site): Dependence {
  const [source, target] = [dependence.source, dependence.target].map(({ statement }) =>
    iteratorNames(setting.statements.get(statement)!),
  );
  const swapped = new Map([
    ...source!.map((name) => [name, primed(name)] as const),
    ...target!.map((name) => [primed(name), name] as const),
  ]);
  const constraints = dependence.constraints.map((constraint) =>
    substituteConstraint(constraint, (name) => swapped.get(name)),
  );
  return { ...dependence, source: dependence.target, target: dependence.source, constraints };
}

/** `place` is that of the outer loop whose counter picks the iteration. */
export function embed(place: number, nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const parts = aroundInnerLoop(nest);
  const outer = nest.members[place];
  if (!parts || !outer) return undefined;
  const { order, scop, nameOf } = site.setting;
  const inside = statementsOf(parts.inside);
  const isInside = ({ statement }: Dependence["source"]): boolean => inside.includes(statement);
  const open = site.open.map((dependence) => {
    const isLevel = nest.members.every((member) => order.isParallel([dependence], member));
    const entersLoop = !isInside(dependence.source) && isInside(dependence.target);
    return isLevel && entersLoop && isReorderable(dependence, scop) ? reversed(dependence, site) : dependence;
  });
  const schedule = new Map(
    nest.statements.map((id) => [id, (inside.includes(id) ? parts.loop : outer).schedule.get(id)!]),
  );
  const loop: Member = { counter: parts.loop.counter, schedule };

  const level = nest.members.reduce(order.inside, open);
  const isOrdered = order.inside(level, loop).every(({ source, target }) => isInside(source) || !isInside(target));
  if (!order.allows(level, loop) || !isOrdered) return undefined;
  const tree = inner(bandOf([...nest.members, loop], sequenceOf([parts.inside, ...parts.beside])), { ...site, open });
  return { tree, notes: [`the statements beside loop ${nameOf(loop)} move into it`] };
}

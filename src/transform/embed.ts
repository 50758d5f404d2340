/**
 * Makes a nest perfect: the statements beside its one inner loop move into that loop, to the iteration that equals an
 * outer counter. The inner loop can then change places with the others. This serves dynamic programs over intervals,
 * which the scheduler leaves imperfect: there the move puts updates of a cell after the loop that they preceded, which
 * is sound where they commute with it, as integer minima and maxima do.
 */
import { isReorderable } from "../analysis/dependences.js";
import { primed, type Dependence } from "../ir/dependence.js";
import { bandOf, sequenceOf, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames } from "../ir/scop.js";
import { substituteConstraint } from "../polyhedral/affine.js";
import { nameOf } from "./members.js";
import type { Step } from "../plan/recipe.js";
import { hasBand, type Nest, type Plan, type Planner, type Site } from "./site.js";

/** The nest's one inner loop, and the statements before and after it. */
function partsOf({ body }: Nest): { loop: Member; inside: ScheduleTree; beside: ScheduleTree[] } | undefined {
  const children = body.kind === "sequence" ? body.children : [];
  const [band, other] = children.filter(hasBand);
  if (band?.kind !== "band" || other || band.members.length > 1 || hasBand(band.child)) return undefined;
  return { loop: band.members[0]!, inside: band.child, beside: children.filter((child) => child !== band) };
}

function reversed(dependence: Dependence, { setting }: Site): Dependence {
  const [source, target] = [dependence.source, dependence.target].map(({ statement }) =>
    iteratorNames(setting.model.statements.get(statement)!),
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

export function embedSteps(nest: Nest, site: Site): Step[] {
  const commutes = site.open.some(
    (dependence) =>
      dependence.source.statement !== dependence.target.statement && isReorderable(dependence, site.setting.model.scop),
  );
  return commutes && nest.members.length > 1 && partsOf(nest)
    ? nest.members.map((_, member) => ({ kind: "embed", member }))
    : [];
}

export function embed(step: Extract<Step, { kind: "embed" }>, nest: Nest, site: Site, plan: Planner): Plan | undefined {
  const parts = partsOf(nest);
  const outer = nest.members[step.member];
  if (!parts || !outer) return undefined;
  const { order, model } = site.setting;
  const inside = statementsOf(parts.inside);
  const isInside = ({ statement }: Dependence["source"]): boolean => inside.includes(statement);
  const open = site.open.map((dependence) => {
    const isLevel = nest.members.every((member) => order.isParallel([dependence], member));
    const entersLoop = !isInside(dependence.source) && isInside(dependence.target);
    return isLevel && entersLoop && isReorderable(dependence, model.scop) ? reversed(dependence, site) : dependence;
  });
  const schedule = new Map(
    nest.statements.map((id) => [id, (inside.includes(id) ? parts.loop : outer).schedule.get(id)!]),
  );
  const loop: Member = { counter: parts.loop.counter, schedule };

  const level = nest.members.reduce(order.inside, open);
  const isOrdered = order.inside(level, loop).every(({ source, target }) => isInside(source) || !isInside(target));
  if (!order.allows(level, loop) || !isOrdered) return undefined;
  const inner = plan(bandOf([...nest.members, loop], sequenceOf([parts.inside, ...parts.beside])), { ...site, open });
  return { ...inner, notes: [`the statements beside loop ${nameOf(loop)} move into it`, ...inner.notes] };
}

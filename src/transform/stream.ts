/**
 * Overlapped strips (Krishnamoorthy et al., "Effective automatic parallelization of stencil computations") of a loop in
 * which the stages of a pipeline advance together. Each strip has temporaries of its own, and starts early enough to fill
 * them, so that no value passes from one strip to the next.
 *
 *     for y                                     parallel for strip
 *       t[y] = f(in[y])                           for y from 64 * strip - 2 to 64 * strip + 63
 *       out[y - 1] = g(t[y - 2], t[y])    →         t[y] = f(in[y])
 *                                                   if (y >= 64 * strip) out[y - 1] = g(t[y - 2], t[y])
 */
import type { Dependence } from "../ir/dependence.js";
import { bandOf, membersOf, sequenceOf, statementsOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Iterator } from "../ir/scop.js";
import { affineKey } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";
import { straightened, threaded, tileOf } from "./members.js";
import { among } from "./order.js";
import { outerMembers, siteInside, type Inner, type Nest, type Rewrite, type Site } from "./site.js";

/** The temporaries that no value enters or leaves the nest by, and the dependences within one run of it. */
function dataOf({ statements }: Nest, site: Site): { own: Set<string>; open: Dependence[] } {
  const { scop, order, dependences } = site.setting;
  const outer = outerMembers(site);
  const within = among(dependences, statements);
  const isOwn = (name: string): boolean =>
    scop.statements.every(
      ({ id, accesses }) => statements.includes(id) || accesses.every((one) => one.array !== name),
    ) &&
    outer.every((member) =>
      order.isParallel(
        within.filter(({ kind, array }) => kind === "flow" && array === name),
        member,
      ),
    );
  const temporaries = scop.arrays.filter(({ layout }) => layout.kind === "temporary").map(({ name }) => name);
  return {
    own: new Set(temporaries.filter(isOwn)),
    open: outer.reduce((rest, one) => order.inside(rest, one), within),
  };
}

/**
 * For each statement, the iterations before a strip whose instances the strip needs. Undefined where strips would depend
 * on each other all the same.
 */
export function warmUpOf(nest: Nest, site: Site): Map<string, number> | undefined {
  const { order, statements } = site.setting;
  const loop = nest.members[0]!;
  const { own, open } = dataOf(nest, site);
  const flows = open
    .filter(({ kind, array }) => kind === "flow" && own.has(array))
    .map((flow) => ({ ...flow, most: rangeOf(flow.constraints, order.distance(flow, loop))?.[1] ?? 0 }));
  const steps = new Map(nest.statements.map((id) => [id, 0]));
  // Longest paths. They keep growing only along a recurrence.
  for (let round = 0, grows = true; grows; round++) {
    if (round > steps.size) return undefined;
    grows = false;
    for (const { source, target, most } of flows) {
      const needed = steps.get(target.statement)! + most;
      if (needed <= steps.get(source.statement)!) continue;
      steps.set(source.statement, needed);
      grows = true;
    }
  }
  const repeated = new Map([...steps].filter(([, count]) => count > 0));
  const shared = open.filter(({ array }) => !own.has(array));
  const isPrivate = (id: string): boolean =>
    statements.get(id)!.accesses.every(({ kind, array }) => kind === "read" || own.has(array)) &&
    shared.every(({ source, target }) => source.statement !== id && target.statement !== id);
  const isIndependent = [...repeated].every(([id, count]) => Number.isFinite(count) && isPrivate(id));
  return isIndependent && order.isParallel(shared, loop) ? repeated : undefined;
}

function byRows(nest: Nest, site: Site, inner: Inner): ScheduleTree {
  const { counter, schedule } = nest.members[0]!;
  const loop: Member = { counter, schedule, folds: true };
  return bandOf([loop], inner(bandOf(nest.members.slice(1), nest.body), siteInside(site, loop)));
}

/** Stages of one dimension have no rows to take turns by, so each runs over the whole strip. */
function byStages({ members, body }: Nest, site: Site, inner: Inner): ScheduleTree {
  const { schedule } = members[0]!;
  const depth = outerMembers(site).length - 1;
  const iteratorOf = (part: ScheduleTree): Iterator =>
    site.setting.statements.get(statementsOf(part)[0]!)!.iterators[depth]!;
  const stageOf = (part: ScheduleTree): string =>
    `${iteratorOf(part).span.start} ${affineKey(schedule.get(statementsOf(part)[0]!)!)}`;
  const stages: ScheduleTree[][] = [];
  for (const part of members.length === 1 && body.kind === "sequence"
    ? body.children
    : [bandOf(members.slice(1), body)]) {
    if (stages.length > 0 && stageOf(stages.at(-1)![0]!) === stageOf(part)) stages.at(-1)!.push(part);
    else stages.push([part]);
  }
  const loopOf = (child: ScheduleTree): ScheduleTree => {
    const own = new Map(statementsOf(child).map((id) => [id, schedule.get(id)!]));
    return bandOf([straightened({ counter: `@${iteratorOf(child).name}`, schedule: own }, [], [...own.keys()])], child);
  };
  return inner(sequenceOf(stages.map((parts) => loopOf(sequenceOf(parts)))), site);
}

export interface Streaming {
  /** 0 leaves the loop whole. */
  readonly strip: number;
  readonly threads: boolean;
  readonly hasRows: boolean;
}

export function stream(
  { strip: size, threads: onThreads, hasRows }: Streaming,
  nest: Nest,
  site: Site,
  inner: Inner,
): Rewrite | undefined {
  const { order } = site.setting;
  const loop = nest.members[0]!;
  if (!order.allows(site.open, loop)) return undefined;
  if (size === 0) return onThreads || !hasRows ? undefined : { tree: byRows(nest, site, inner), notes: [] };
  const steps = warmUpOf(nest, site);
  if (!steps || size < 2) return undefined;
  const warmUp = new Map([...steps].map(([id, count]) => [id, { time: loop.schedule.get(id)!, steps: count }]));
  const serial: Member = { ...tileOf(loop, size, "tile", [...outerMembers(site), ...membersOf(nest.body)]), warmUp };
  const strips = onThreads ? threaded(serial) : serial;
  const most = Math.max(0, ...steps.values());
  const again = most > 0 ? `, each of which computes up to ${most} before it again` : "";
  return {
    tree: bandOf([strips], (hasRows ? byRows : byStages)(nest, siteInside(site, strips), inner)),
    notes: [`they run ${onThreads ? "on threads " : ""}in strips of ${size} ${hasRows ? "rows" : "cells"}${again}`],
  };
}

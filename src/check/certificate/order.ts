/**
 * Follows each conflict down the tree until a member or a sequence separates its ends, and proves that they part in
 * the right order and not in a loop whose iterations run at once. The conditions of a choice depend only on outer
 * counters, so the ends of an open pair take the same branch.
 */
import type { Band, Mark, Member } from "../../ir/schedule-tree.js";
import { substitute, type Constraint } from "../../polyhedral/affine.js";
import { describe, isFold, passesValue, type Conflict } from "./conflicts.js";
import {
  constraintsOf,
  isMonotone,
  summandsOf,
  Superset,
  tied,
  violation,
  type OpenPairs,
  type Summand,
} from "./open-pairs.js";
import { isOverwritten } from "./privates.js";
import { Refusal } from "./refusal.js";
import { runsIn, stripOf } from "./repeats.js";
import { holdsBelow, type LocatedNode } from "./sites.js";
import type { Source } from "./source.js";
import { all, isImpossible, outside, renamed } from "./suspects.js";

/**
 * What is demanded of the pairs that part at a node. They keep their order, or may be swapped but not run at once.
 * Above a private buffer they are in different buffers: no value may pass between them, and the rest is free.
 */
type Demand = "ordered" | "exclusive" | "no value" | "free";

interface Walk {
  readonly source: Source;
  readonly conflict: Conflict;
}

export function checkOrder(
  source: Source,
  root: LocatedNode,
  conflicts: readonly Conflict[],
  privatized: ReadonlySet<string>,
): void {
  const supersets = new Map<readonly Constraint[], { superset: Superset; proved: Set<string> }>();
  for (const conflict of conflicts) {
    const { earlier, later, constraints } = conflict;
    if (!supersets.has(constraints))
      supersets.set(constraints, { superset: new Superset(constraints), proved: new Set() });
    const { superset, proved } = supersets.get(constraints)!;
    const isPrivate = privatized.has(earlier.array);
    const demand = !isPrivate ? ownDemand(conflict) : passesValue(conflict) ? "no value" : "free";
    const key = `${earlier.statement} ${later.statement}`;
    if (!isPrivate && proved.has(key)) continue;
    follow({ source, conflict }, root, { superset, ties: new Map() }, demand);
    if (!isPrivate && !isFold(conflict)) proved.add(key);
  }
}

function ownDemand(conflict: Conflict): Demand {
  const { earlier, later } = conflict;
  return isFold(conflict) && earlier.update!.reorderable && later.update!.reorderable ? "exclusive" : "ordered";
}

function follow(walk: Walk, site: LocatedNode, pairs: OpenPairs, demand: Demand): void {
  const { conflict } = walk;
  const { node, children } = site;
  const [first, second] = [conflict.earlier.statement, conflict.later.statement];
  if (!site.routes.has(first) || !site.routes.has(second)) return;
  if (node.kind === "band") return followBand(walk, site, node, pairs, demand);
  if (node.kind === "sequence" && (demand === "ordered" || demand === "no value")) {
    children.forEach((from, fromAt) => {
      if (!from.routes.has(first)) return;
      children.forEach((to, toAt) => {
        const isFine = toAt === fromAt || (demand === "ordered" && toAt > fromAt) || !to.routes.has(second);
        if (isFine || isHarmless(walk, from, to, constraintsOf(pairs), demand)) return;
        throw refusal(conflict, demand, "a sequence");
      });
    });
  }
  const entersBuffer = node.kind === "promote" && node.role === "private" && node.array === conflict.earlier.array;
  // No pair is left at a leaf, because the members determine the instance.
  for (const child of children) follow(walk, child, pairs, entersBuffer ? ownDemand(conflict) : demand);
}

function followBand(walk: Walk, site: LocatedNode, band: Band, open: OpenPairs, demand: Demand): void {
  const { earlier, later } = walk.conflict;
  let pairs: OpenPairs | undefined = open;
  for (const member of band.members) {
    if (member.warmUp?.has(earlier.statement) || member.warmUp?.has(later.statement)) {
      pairs = inOneStrip(walk, site, member, pairs, demand);
      if (!pairs) return;
      continue;
    }
    const after = substitute(member.schedule.get(later.statement)!, walk.source.second);
    const summands = summandsOf(member.schedule.get(earlier.statement)!, after);
    const isAccumulated =
      member.mark?.kind === "parallel" && member.mark.reductions.some(({ array }) => array === earlier.array);
    if (isAccumulated && demand === "ordered") demand = "exclusive";
    if ((demand === "ordered" || demand === "no value") && !neverParts(walk, site, pairs, summands, 1, demand)) {
      throw refusal(walk.conflict, demand, `the member ${member.counter}`);
    }
    if (demand === "no value" && !neverParts(walk, site, pairs, summands, -1, demand)) {
      throw refusal(walk.conflict, demand, `the member ${member.counter}`);
    }
    if ((demand === "ordered" || demand === "exclusive") && runsAtOnce(member.mark) && !isAccumulated) {
      const signs = demand === "ordered" ? ([-1] as const) : ([-1, 1] as const);
      if (!signs.every((sign) => neverParts(walk, site, pairs!, summands, sign, demand))) {
        throw new Refusal(`the ${member.mark!.kind} member ${member.counter} carries ${describe(walk.conflict)}`);
      }
    }
    pairs = tied(pairs, summands);
    if (!pairs) return;
  }
  follow(walk, site.children[0]!, pairs, demand);
}

/** The pairs that remain where an end runs in several strips. A strip with the read must have the write as well. */
function inOneStrip(
  walk: Walk,
  site: LocatedNode,
  member: Member,
  pairs: OpenPairs,
  demand: Demand,
): OpenPairs | undefined {
  const { source, conflict } = walk;
  const [first, second] = [conflict.earlier.statement, conflict.later.statement];
  if (demand === "ordered" || demand === "exclusive") {
    if (isHarmless(walk, site, site, constraintsOf(pairs), demand)) return undefined;
    throw new Refusal(`the member ${member.counter} repeats an end of ${describe(conflict)}`);
  }
  const strip = substitute(stripOf(member, second), source.second);
  const hasRead = renamed(all(runsIn(member, second, stripOf(member, second))), source.second);
  const lacksWrite = outside(runsIn(member, first, strip));
  const suspects = all(constraintsOf(pairs), hasRead, lacksWrite);
  if (demand === "no value" && !isImpossible(suspects) && !isOverwritten(source, conflict, suspects))
    throw refusal(conflict, demand, `the member ${member.counter}`);
  return tied(pairs, summandsOf(stripOf(member, first), strip));
}

function runsAtOnce(mark: Mark | undefined): boolean {
  return mark !== undefined && mark.kind !== "unroll";
}

function refusal(conflict: Conflict, demand: Demand, culprit: string): Refusal {
  if (demand === "ordered") return new Refusal(`${culprit} reverses ${describe(conflict)}`);
  const { earlier, later } = conflict;
  return new Refusal(
    `a value of ${earlier.array} passes from ${earlier.statement} to ${later.statement} between private buffers`,
  );
}

/** Whether `sign` times the member's difference is never negative, in the pairs that matter. */
function neverParts(
  walk: Walk,
  site: LocatedNode,
  pairs: OpenPairs,
  summands: readonly Summand[],
  sign: 1 | -1,
  demand: Demand,
): boolean {
  if (isMonotone(pairs, summands, sign)) return true;
  return isHarmless(walk, site, site, [...constraintsOf(pairs), violation(summands, sign)], demand);
}

/** Whether no pair that matters has these constraints, with its earlier end below `from` and its later below `to`. */
function isHarmless(
  walk: Walk,
  from: LocatedNode,
  to: LocatedNode,
  constraints: readonly Constraint[],
  demand: Demand,
): boolean {
  const { source, conflict } = walk;
  return holdsBelow(from, conflict.earlier.statement, (first) =>
    holdsBelow(to, conflict.later.statement, (second) => {
      const suspects = all(constraints, first.conditions, renamed(second.conditions, source.second));
      return isImpossible(suspects) || (demand === "no value" && isOverwritten(source, conflict, suspects));
    }),
  );
}

/**
 * Finds the dependences that a schedule breaks (Vasilache, Bastoul, Cohen and Girbal, "Violated dependence analysis").
 * Each is followed down the loops that both its ends share, with the pairs that are still in one iteration. It is
 * broken by pairs whose order a loop or a sequence turns round, or that part in a loop whose iterations run at once.
 *
 * Unlike the certificate it gives the very pairs, so that a message can show one. The tree has no choices or buffers.
 */
import { priming, type Dependence } from "../ir/dependence.js";
import type { Member, ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, statementNamed, type Scop } from "../ir/scop.js";
import {
  atLeast,
  atMost,
  equal,
  isConstant,
  minus,
  substitute,
  substituteConstraint,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";
import { blockerOf, isFold, obscurity } from "./dependence-words.js";
import { isReorderable } from "./dependences.js";

export interface Violation {
  /** Narrowed to the pairs that are broken. */
  readonly dependence: Dependence;
  /** Whether the target would run before the source, or at the same time. */
  readonly effect: "reversed" | "concurrent";
}

/** The way to one leaf. */
interface Route {
  /** A member, or the position in a sequence. */
  readonly turns: readonly (Member | number)[];
  /** What the filters on the way demand of the iterators. */
  readonly conditions: readonly Constraint[];
}

function routesTo(id: string, tree: ScheduleTree, route: Route): Route[] {
  const { turns, conditions } = route;
  switch (tree.kind) {
    case "leaf":
      return tree.statement === id ? [route] : [];
    case "sequence":
      return tree.children.flatMap((child, at) => routesTo(id, child, { ...route, turns: [...turns, at] }));
    case "band":
      return routesTo(id, tree.child, { ...route, turns: [...turns, ...tree.members] });
    case "filter": {
      const members = turns.filter((turn) => typeof turn !== "number");
      const valueOf = (name: string): Affine | undefined =>
        members.find(({ counter }) => counter === name)?.schedule.get(id);
      const own = (tree.conditions.get(id) ?? []).map((condition) => substituteConstraint(condition, valueOf));
      return routesTo(id, tree.child, { turns, conditions: [...conditions, ...own] });
    }
    default:
      throw new Error(`a ${tree.kind} node in a schedule to check`);
  }
}

function follow(scop: Scop, dependence: Dependence, from: Route, to: Route): Violation | undefined {
  const { source, target, reduction, array } = dependence;
  const prime = priming(iteratorNames(statementNamed(scop, target.statement)));
  const open = [
    ...dependence.constraints,
    ...from.conditions,
    ...to.conditions.map((condition) => substituteConstraint(condition, prime)),
  ];
  const broken = (effect: Violation["effect"], ...more: Constraint[]): Violation | undefined => {
    const constraints = [...open, ...more];
    return isFeasible(constraints) ? { effect, dependence: { ...dependence, constraints } } : undefined;
  };
  let keepsOrder = !isReorderable(dependence, scop);
  for (const [depth, turn] of from.turns.entries()) {
    if (typeof turn === "number") {
      const other = to.turns[depth] as number;
      if (turn !== other) return keepsOrder && other < turn ? broken("reversed") : undefined;
      continue;
    }
    const { schedule, mark } = turn;
    const distance = minus(substitute(schedule.get(target.statement)!, prime), schedule.get(source.statement)!);
    const hasAccumulator = mark?.kind === "parallel" && mark.reductions.some((each) => each.array === array);
    if (hasAccumulator && reduction) keepsOrder = false;
    if (isConstant(distance) && distance.constant === 0) continue;
    const isAtOnce = mark?.kind === "parallel" ? !(hasAccumulator && reduction) : mark?.kind === "simd" && !reduction;
    const found =
      (keepsOrder || isAtOnce ? broken(keepsOrder ? "reversed" : "concurrent", atMost(distance, -1)) : undefined) ??
      (isAtOnce ? broken("concurrent", atLeast(distance, 1)) : undefined);
    if (found) return found;
    open.push(equal(distance, 0));
    if (!isFeasible(open)) return undefined;
  }
  return undefined;
}

/**
 * The broken dependence that explains best, if there is one. A `simd` loop may carry reductions: its mark is to be
 * dropped then. Each instance must have a time of its own.
 */
export function findViolation(
  scop: Scop,
  dependences: readonly Dependence[],
  tree: ScheduleTree,
): Violation | undefined {
  const routes = new Map(scop.statements.map(({ id }) => [id, routesTo(id, tree, { turns: [], conditions: [] })]));
  const rank = (dependence: Dependence): number => {
    const blocker = blockerOf(scop, dependence);
    return obscurity(blocker) + (isFold(blocker) ? 6 : 0);
  };
  const ranked = dependences.map((dependence) => ({ dependence, rank: rank(dependence) }));
  const passed = new Map<readonly Constraint[], Set<string>>();
  for (const { dependence } of ranked.sort((a, b) => a.rank - b.rank)) {
    const { source, target, constraints, reduction, array } = dependence;
    const key = `${source.statement} ${target.statement} ${reduction ? array : ""}`;
    const keys = passed.get(constraints) ?? new Set();
    if (keys.has(key)) continue;
    passed.set(constraints, keys.add(key));
    for (const from of routes.get(source.statement)!) {
      for (const to of routes.get(target.statement)!) {
        const violation = follow(scop, dependence, from, to);
        if (violation) return violation;
      }
    }
  }
  return undefined;
}

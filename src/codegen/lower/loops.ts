/**
 * Generates the loops of one band member, in the manner of Quilleré, Rajopadhye and Wilde ("Generation of Efficient
 * Nested Loops from Polyhedra"), but with bounded growth: statements share one loop over the hull of their ranges,
 * unless their ranges follow each other or a core is worth isolating.
 *
 * Invariant: the context holds only what the emitted code ensures. A leaf tests whatever else its instance needs.
 */
import { extremum, type Expression } from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { add, enter, negationsOf, shadowOf, type Placement } from "../../ir/placement.js";
import { statementsOf, subtreesOf, type Case, type Member, type ScheduleTree } from "../../ir/schedule-tree.js";
import {
  atLeast,
  atMost,
  lessThan,
  mentions,
  substituteConstraint,
  variablesOf,
  type Affine,
  type AffineLike,
  type Constraint,
} from "../../polyhedral/affine.js";
import { isFeasible, simplify } from "../../polyhedral/convex.js";
import { decidedConditions } from "./decide.js";
import { guarded, mapExpressions, withValue } from "../../ir/nodes.js";
import { generatePadded } from "./padded.js";
import { exactStartOf, hullOf, lowerBound, rangeFrom, upperBound, type Range } from "./range.js";
import { assuming, type Scope } from "./scope.js";
import { shareLoop } from "./threads.js";

/** The label of a case that stands in no tree: the iterations of a loop in which none of its conditions changes. */
const CORE = "core";

/** A register tile nearly fills the instruction decoder, so the counting of its loop is worth saving. */
const KERNEL_UNROLL = 4;

/** A placement with its range at this loop, simplified in the context. */
interface Item {
  readonly placement: Placement;
  readonly shadow: readonly Constraint[];
}

export function generateLoops(member: Member, child: ScheduleTree, scope: Scope): Node[] {
  const items = scope.placements.flatMap((outer) => {
    const placement = enter(outer, member);
    const shadow = simplify(shadowOf(placement), scope.context);
    return shadow ? [{ placement, shadow }] : [];
  });
  if (member.mark?.kind === "parallel") return generateLoop(member, child, items, scope);
  if (child.kind === "choice") return splitByCases(member, child.cases, child.otherwise, items, scope);
  return successiveGroups(items, member.counter, child, scope).flatMap((group) =>
    splitByCases(member, coreOf(group, member, child, scope), child, group, scope),
  );
}

function narrowed(items: readonly Item[], constraints: readonly Constraint[], scope: Scope): Item[] {
  return items.flatMap((item) => {
    const shadow = simplify([...item.shadow, ...constraints], scope.context);
    return shadow ? [{ placement: add(item.placement, constraints), shadow }] : [];
  });
}

/** Groups the items so that all iterations of a group precede those of the next. */
function successiveGroups(items: Item[], counter: string, child: ScheduleTree, scope: Scope): Item[][] {
  if (items.length < 2) return [items];
  const parts = child.kind === "sequence" ? child.children.map(statementsOf) : [];
  const firstPart = (item: Item): number => parts.findIndex((ids) => ids.includes(item.placement.statement.id));
  const lastPart = (item: Item): number => parts.findLastIndex((ids) => ids.includes(item.placement.statement.id));
  const other = `${counter}'`;
  const precedes = (a: Item, b: Item): boolean => {
    const shifted = b.shadow.map((constraint) =>
      substituteConstraint(constraint, (name) => (name === counter ? other : undefined)),
    );
    const overtakes = lastPart(a) < firstPart(b) ? lessThan(other, counter) : atMost(other, counter);
    return !isFeasible([...scope.context, ...a.shadow, ...shifted, overtakes]);
  };
  const separable = (first: Item[], rest: Item[]): boolean => first.every((a) => rest.every((b) => precedes(a, b)));
  for (let cut = 1; cut < items.length; cut++) {
    const [head, tail] = [items.slice(0, cut), items.slice(cut)];
    const order = separable(head, tail) ? [head, tail] : separable(tail, head) ? [tail, head] : [];
    if (order.length > 0) return order.flatMap((group) => successiveGroups(group, counter, child, scope));
  }
  return [items];
}

/** For an innermost loop, the range in which no statement needs a test, where that is not the whole loop. */
function coreOf(items: readonly Item[], member: Member, child: ScheduleTree, scope: Scope): Case[] {
  const { counter, mark } = member;
  if (items.length === 0 || (mark && mark.kind !== "simd")) return [];
  if (subtreesOf(child).some((node) => node.kind === "band")) return [];
  const hull = [
    ...scope.context,
    ...hullOf(
      items.map((item) => item.shadow),
      counter,
      scope.context,
    ),
  ];
  const bounds = items.flatMap((item) => item.shadow);
  if (bounds.some(({ kind, expression }) => kind === "zero" && mentions(expression, counter))) return [];
  const decided = decidedConditions(
    items.map((item) => item.placement),
    counter,
    [...hull, ...bounds],
  );
  const condition = simplify([...bounds, ...decided], hull);
  return condition && condition.length > 0 ? [{ label: CORE, condition, child }] : [];
}

/** Splits the loop into the iterations before the first case, those in it, and those after it. */
function splitByCases(
  member: Member,
  cases: readonly Case[],
  otherwise: ScheduleTree,
  items: Item[],
  scope: Scope,
): Node[] {
  if (items.length === 0) return [];
  const [first, ...others] = cases;
  if (!first) return generateLoop(member, otherwise, items, scope);
  const { counter } = member;
  const hull = hullOf(
    items.map((item) => item.shadow),
    counter,
    scope.context,
  );
  const condition = simplify(first.condition, [...scope.context, ...hull]);
  const rest = (remaining: Item[], where: Scope, possible: readonly Case[] = others): Node[] =>
    possible.length > 0 || first.label === CORE
      ? splitByCases(member, possible, otherwise, remaining, where)
      : successiveGroups(remaining, counter, otherwise, where).flatMap((group) =>
          generateLoop(member, otherwise, group, where),
        );
  if (!condition) return rest(items, scope);
  const range = rangeFrom(condition, counter);
  if (range.stride || range.facts.some((fact) => !condition.includes(fact)) || range.facts.length < condition.length) {
    // The condition is no interval of the counter.
    return generateLoop(member, first.label === CORE ? otherwise : { kind: "choice", cases, otherwise }, items, scope);
  }

  const inside = assuming(scope, range.guards);
  const bounds = condition.filter((constraint) => !range.guards.includes(constraint));
  const kept = new Set(statementsOf(first.child));
  const coreItems = narrowed(
    items.filter((item) => kept.has(item.placement.statement.id)),
    bounds,
    inside,
  );
  const inCase = { ...inside, cases: [...scope.cases, first.label] };
  const loopOver = (placement: Placement, where: Scope): Node[] =>
    generateLoop(member, first.child, [{ ...coreItems[0]!, placement }], where);
  const core =
    first.padded && coreItems[0]
      ? generatePadded(first, counter, coreItems[0].placement, coreItems[0].shadow, inCase, loopOver)
      : generateLoop(member, first.child, coreItems, inCase);

  /** The iterations in which one of `escapes` holds, given as `limit(counter, edge)`. */
  const beside = (escapes: Constraint[], edge: () => Expression, limit: (edge: AffineLike) => Constraint[]): Node[] => {
    const reaches = (constraints: readonly Constraint[]): boolean =>
      escapes.some((escape) => isFeasible([...inside.context, ...constraints, escape]));
    const present = items.filter((item) => reaches(item.shadow));
    if (present.length === 0) return [];
    const possible = others.filter((other) => reaches([...hull, ...other.condition]));
    const value = edge();
    if (value.kind === "index") return rest(narrowed(present, limit(value.value), inside), inside, possible);
    const name = scope.output.fresh(`${counter}_edge`);
    const nodes = rest(narrowed(present, limit(name), inside), inside, possible);
    return nodes.length === 0 ? [] : [{ kind: "let", counter: name, value }, ...nodes];
  };
  const entered = range.lower.map((bound) => atLeast(counter, bound));
  const before = beside(
    range.lower.map((bound) => lessThan(counter, bound)),
    () => lowerBound(range),
    (edge) => [lessThan(counter, edge)],
  );
  const after = beside(
    range.upper.map((bound) => lessThan(bound, counter)),
    () => upperBound(range),
    (edge) => [lessThan(edge, counter), ...entered],
  );

  const split = [...before, ...core, ...after];
  if (range.guards.length === 0) return split;
  const failures = range.guards.flatMap(negationsOf);
  const outside = failures.length === 1 ? assuming(scope, failures) : scope;
  return guarded(range.guards, split, rest(narrowed(items, [], outside), outside));
}

function generateLoop(member: Member, child: ScheduleTree, items: readonly Item[], scope: Scope): Node[] {
  if (items.length === 0) return [];
  const { counter, mark } = member;
  const range = rangeFrom(
    hullOf(
      items.map((item) => item.shadow),
      counter,
      scope.context,
    ),
    counter,
  );
  const inner: Scope = { ...assuming(scope, range.facts), placements: items.map((item) => item.placement) };
  const startOf = (count: number): Affine | undefined =>
    exactStartOf(range, count, [...scope.context, ...range.guards]);
  const only = startOf(1);
  if (only) {
    const body = mapExpressions(scope.output.generate(child, inner), (root) => withValue(root, counter, only));
    return guarded(range.guards, body);
  }

  // Where the hull lacks a bound, the loop spans the bounds of all its statements.
  const ranges = (): Range[] => items.map((item) => ({ ...rangeFrom(item.shadow, counter), stride: range.stride }));
  const header: Omit<Loop, "body"> = {
    kind: "loop",
    counter,
    lower: range.lower.length > 0 ? lowerBound(range) : extremum("min", ranges().map(lowerBound)),
    upper: range.upper.length > 0 ? upperBound(range) : extremum("max", ranges().map(upperBound)),
    step: range.stride?.step ?? 1,
    tile: range.stride ? undefined : member.tile,
    vectorBytes: member.vectorBytes,
  };
  if (mark?.kind === "parallel" && !scope.inTeam) return guarded(range.guards, shareLoop(header, mark, child, inner));

  const body = scope.output.generate(child, inner);
  if (body.length === 0) return [];
  const span = (mark?.kind === "unroll" || mark?.kind === "vector") && startOf(mark.count) ? mark.count : undefined;
  const loop: Loop = {
    ...header,
    body,
    span,
    lanes: span && mark?.kind === "vector" && span % mark.lanes === 0 ? mark.lanes : undefined,
    simd: mark?.kind === "simd",
    privates: mark && subtreesOf(child).flatMap((node) => (node.kind === "promote" ? [node.buffer] : [])),
    unroll: isKernel(range, child, scope) ? KERNEL_UNROLL : undefined,
  };
  return guarded(range.guards, [loop]);
}

/** Whether the loop runs a register tile. That of a window has bounds that no counter moves, and is too short to count. */
function isKernel({ lower, upper }: Range, child: ScheduleTree, scope: Scope): boolean {
  const isWindow =
    scope.cases.length > 0 &&
    [...lower, ...upper].every((bound) => [...variablesOf(bound)].every((name) => !name.startsWith("@")));
  const points = child.kind === "band" ? child.members : [];
  return !isWindow && points.length > 1 && points.every(({ mark }) => mark) && points.at(-1)!.mark!.kind === "vector";
}

/** What lies between the root of a schedule tree and each leaf, in terms of the statement's iterators. */
import { childrenOf, statementsOf, type Choice, type ScheduleTree } from "../../../ir/schedule-tree.js";
import { affine, substitute, ZERO, type Affine } from "../../../polyhedral/affine.js";
import { intersect, setOf, substituteSet, subtract, UNIVERSE, type IntegerSet } from "../../../polyhedral/set.js";

export interface Route {
  readonly statement: string;
  /** The instances that take it; to be intersected with the domain. */
  readonly condition: IntegerSet;
  readonly times: readonly Affine[];
}

/** The members of the outer bands: for each counter, its value for each statement. */
export type Counters = ReadonlyMap<string, ReadonlyMap<string, Affine>>;

export function withCounters(counters: Counters, tree: ScheduleTree): Counters {
  if (tree.kind !== "band") return counters;
  return new Map([...counters, ...tree.members.map(({ counter, schedule }) => [counter, schedule] as const)]);
}

function branchCondition({ cases }: Choice, position: number): IntegerSet {
  const own = cases[position] ? setOf(cases[position].condition) : UNIVERSE;
  return cases.slice(0, position).reduce((rest, { condition }) => subtract(rest, setOf(condition)), own);
}

/** The instances of a statement that a filter or a choice passes to its child at this position. */
export function passedOn(tree: ScheduleTree, position: number, id: string, counters: Counters): IntegerSet {
  if (tree.kind !== "filter" && tree.kind !== "choice") return UNIVERSE;
  const condition = tree.kind === "filter" ? setOf(tree.conditions.get(id) ?? []) : branchCondition(tree, position);
  return substituteSet(condition, (name) => counters.get(name)?.get(id));
}

/** One for each leaf, in their order, with vectors of one length. A choice takes a position, as a sequence does. */
export function routesOf(tree: ScheduleTree, outer: Counters = new Map()): Route[] {
  const below = (node: ScheduleTree, counters: Counters): Route[] => {
    if (node.kind === "leaf") return [{ statement: node.statement, condition: UNIVERSE, times: [] }];
    const inner = withCounters(counters, node);
    return childrenOf(node).flatMap((child, position) =>
      below(child, inner).map(({ statement, condition, times }) => {
        const members = node.kind === "band" ? node.members.map(({ schedule }) => schedule.get(statement)!) : [];
        const own = node.kind === "sequence" || node.kind === "choice" ? [affine(position)] : members;
        return {
          statement,
          condition: intersect(passedOn(node, position, statement, counters), condition),
          times: [...own.map((time) => substitute(time, (name) => inner.get(name)?.get(statement))), ...times],
        };
      }),
    );
  };
  const routes = below(tree, outer);
  const length = Math.max(0, ...routes.map(({ times }) => times.length));
  return routes.map((route) => ({ ...route, times: Array.from({ length }, (_, at) => route.times[at] ?? ZERO) }));
}

/** The statements that have a leaf below more than one child. */
export function sharedStatements(tree: ScheduleTree): Set<string> {
  const seen = new Set<string>();
  return new Set(
    childrenOf(tree).flatMap((child) => statementsOf(child).filter((id) => seen.has(id) || !seen.add(id))),
  );
}

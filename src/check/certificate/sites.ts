/** A schedule tree in which each node knows which instances reach it, and the values of the counters for them. */
import { repetitionOf } from "../../ir/overlap.js";
import { childrenOf, statementsOf, type Member, type ScheduleTree } from "../../ir/schedule-tree.js";
import { iteratorNames, type Scop } from "../../ir/scop.js";
import { affine, substituteConstraint, variablesOf, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { Refusal } from "./refusal.js";
import { all, EVERYTHING, outside, type Suspects } from "./suspects.js";

/** How the instances of one statement get to a node, in terms of their iterators. */
export interface Route {
  /** The outer counters, outermost first. */
  readonly counters: ReadonlyMap<string, Affine>;
  /** What the filters and choices above demand; the domain is not included. */
  readonly conditions: Suspects;
}

export interface LocatedNode {
  readonly node: ScheduleTree;
  readonly parent?: LocatedNode;
  /** The label of the case that starts here. */
  readonly label?: string;
  /** The outer counters and the parameters. */
  readonly scope: ReadonlySet<string>;
  /** For each statement that has a leaf below. */
  readonly routes: ReadonlyMap<string, Route>;
  readonly children: readonly LocatedNode[];
}

/** Where an instance runs in several strips, this variable tells them apart. It is renamed like a cell variable. */
export function stripVariableOf({ counter }: Member): string {
  return `$${counter}`;
}

/** Refuses a tree that uses a name where it has no meaning. */
export function locate(tree: ScheduleTree, scop: Scop): LocatedNode {
  const parameters = new Set(scop.parameters.map((parameter) => parameter.name));
  const iterators = new Map(scop.statements.map((statement) => [statement.id, iteratorNames(statement)]));
  const reserved = new Set([...iterators.values()].flat());

  const build = (node: ScheduleTree, outer: Omit<LocatedNode, "node" | "children">): LocatedNode => {
    const children: LocatedNode[] = [];
    const site: LocatedNode = { ...outer, node, children };
    const scope = new Set(site.scope);
    for (const { counter } of node.kind === "band" ? node.members : []) {
      if (scope.has(counter) || reserved.has(counter)) throw new Refusal(`the counter ${counter} is taken`);
      scope.add(counter);
    }
    childrenOf(node).forEach((child, at) => {
      const routes = new Map(statementsOf(child).map((id) => [id, descend(site, id, at)]));
      const label = node.kind === "choice" ? node.cases[at]?.label : undefined;
      children.push(build(child, { parent: site, label, scope, routes }));
    });
    return site;
  };

  const descend = (site: LocatedNode, id: string, child: number): Route => {
    const { node } = site;
    const route = site.routes.get(id)!;
    const own = iterators.get(id)!;
    if (node.kind === "band") {
      const counters = new Map(route.counters);
      let { conditions } = route;
      for (const member of node.members) {
        const { counter, schedule } = member;
        const value = schedule.get(id);
        if (!value) throw new Refusal(`the member ${counter} has no schedule for ${id}`);
        requireScope([value], parameters, own, `the member ${counter}`);
        const repetition = repetitionOf(member, id);
        counters.set(counter, repetition ? affine(stripVariableOf(member)) : value);
        if (!repetition) continue;
        requireScope(expressionsIn(repetition), parameters, [...own, counter], `the member ${counter}`);
        conditions = all(conditions, onIterators(repetition, { counters, conditions }));
      }
      return { counters, conditions };
    }
    if (node.kind === "filter") {
      const condition = node.conditions.get(id);
      if (!condition) throw new Refusal(`a filter has no condition for ${id}`);
      requireScope(expressionsIn(condition), site.scope, own, "a filter");
      return { ...route, conditions: all(route.conditions, onIterators(condition, route)) };
    }
    if (node.kind !== "choice") return route;
    for (const { label, condition } of node.cases)
      requireScope(expressionsIn(condition), site.scope, [], `the case ${label}`);
    return { ...route, conditions: branchConditions(site, id, child) };
  };

  const ids = statementsOf(tree);
  for (const id of ids) if (!iterators.has(id)) throw new Refusal(`a leaf names the unknown statement ${id}`);
  const routes = new Map(ids.map((id): [string, Route] => [id, { counters: new Map(), conditions: EVERYTHING }]));
  return build(tree, { scope: parameters, routes });
}

/** The instances of a statement that take the branch with this number at a choice, whether or not it has their leaf. */
export function branchConditions({ node, routes }: LocatedNode, id: string, branch: number): Suspects {
  const route = routes.get(id)!;
  const cases = node.kind === "choice" ? node.cases.slice(0, branch + 1) : [];
  const conditions = cases.map(({ condition }) => onIterators(condition, route));
  return all(route.conditions, ...conditions.map((condition, at) => (at === branch ? condition : outside(condition))));
}

export function onIterators(constraints: readonly Constraint[], { counters }: Route): Constraint[] {
  return constraints.map((constraint) => substituteConstraint(constraint, (name) => counters.get(name)));
}

function expressionsIn(constraints: readonly Constraint[]): Affine[] {
  return constraints.map((constraint) => constraint.expression);
}

export function requireScope(
  values: readonly Affine[],
  scope: ReadonlySet<string>,
  further: readonly string[],
  user: string,
): void {
  for (const name of values.flatMap((value) => [...variablesOf(value)])) {
    if (!scope.has(name) && !further.includes(name)) throw new Refusal(`${user} uses ${name}, which is not in scope`);
  }
}

/** The site and all below it, parents first. */
export function sitesBelow(site: LocatedNode, into: LocatedNode[] = []): LocatedNode[] {
  into.push(site);
  for (const child of site.children) sitesBelow(child, into);
  return into;
}

/** From the root down to the site itself. */
export function pathTo(site: LocatedNode): LocatedNode[] {
  return site.parent ? [...pathTo(site.parent), site] : [site];
}

export function leavesOf(site: LocatedNode, id: string): LocatedNode[] {
  if (!site.routes.has(id)) return [];
  return site.node.kind === "leaf" ? [site] : site.children.flatMap((child) => leavesOf(child, id));
}

/**
 * Whether a property holds for the instances of a statement below a site. It tries the site, and where that fails its
 * children, whose conditions say more.
 */
export function holdsBelow(
  site: LocatedNode,
  id: string,
  holds: (route: Route) => boolean,
  failed?: Suspects,
): boolean {
  const route = site.routes.get(id);
  if (!route || (route.conditions !== failed && holds(route))) return true;
  return site.node.kind !== "leaf" && site.children.every((child) => holdsBelow(child, id, holds, route.conditions));
}

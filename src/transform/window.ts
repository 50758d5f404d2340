/**
 * Windows: the inner ones of several accumulating loops, such as the taps of a convolution. Where a test like
 * `x + kx - 1 >= 0` cuts the window at a border, the borders are split off, so that the bulk is a plain product.
 */
import { boundsOf } from "../ir/bounds.js";
import { enter, inequalitiesOf, negationsOf, placementsOf } from "../ir/placement.js";
import { bandOf, sequenceOf, type Filter, type Member } from "../ir/schedule-tree.js";
import type { Statement } from "../ir/scop.js";
import {
  affine,
  atLeast,
  coefficientOf,
  hasFloor,
  isConstant,
  mentions,
  substitute,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { simplify } from "../polyhedral/convex.js";
import { accumulationOf, iteratorOf } from "./accumulation.js";
import { placementsAt, type Inner, type Nest, type Rewrite, type Site } from "./site.js";

/** The first and the last value of the member, as functions of the parameters alone. */
export function endsOf(member: Member, statement: Statement): [Affine, Affine] | undefined {
  const [piece, other] = placementsOf(statement);
  if (!piece || other) return undefined;
  const { constraints, unknowns } = enter(piece, member);
  const own = constraints.filter(
    ({ expression }) => !hasFloor(expression) && !unknowns.some((name) => mentions(expression, name)),
  );
  const { lower, upper } = boundsOf(own, member.counter);
  const [first, last] = [lower, upper].map(
    (bounds) => bounds.find(isConstant) ?? bounds.find((bound) => !hasFloor(bound)),
  );
  return first && last && [first, last];
}

/** The constraints through which the range of the window depends on one of the points. */
export function cutsOf(points: readonly Member[], window: readonly Member[], nest: Nest, site: Site): Constraint[] {
  const statement = site.setting.statements.get(nest.heavy[0]!)!;
  const isOn = (members: readonly Member[], { expression }: Constraint): boolean =>
    members.some((member) => mentions(expression, iteratorOf(member, statement)!));
  const isCut = (constraint: Constraint): boolean => isOn(points, constraint) && isOn(window, constraint);
  return placementsAt(site, statement.id).flatMap(({ constraints }) =>
    constraints.some(isCut) ? (simplify(constraints) ?? []).filter(isCut) : [],
  );
}

/** The conditions under which the inequalities hold for all values of the window's iterators. */
export function inWholeWindow(
  cuts: readonly Constraint[],
  window: readonly string[],
  statement: Statement,
): Constraint[] | undefined {
  const used = window.filter((name) => cuts.some(({ expression }) => mentions(expression, name)));
  const ends = new Map(
    used.map((name) => [
      name,
      endsOf({ counter: "@window", schedule: new Map([[statement.id, affine(name)]]) }, statement),
    ]),
  );
  if ([...ends.values()].includes(undefined)) return undefined;
  return cuts.map(({ expression }) =>
    atLeast(
      substitute(expression, (name) => ends.get(name)?.[coefficientOf(expression, name) > 0 ? 0 : 1]),
      0,
    ),
  );
}

/** The member of the lanes, and the conditions under which its window is whole. */
export function bulkOf(nest: Nest, site: Site): { lanes: Member; conditions: Constraint[] } | undefined {
  const roles = nest.statements.length === 1 ? accumulationOf(nest, site) : undefined;
  if (!roles?.others.length || site.path.some((entry) => "part" in entry)) return undefined;
  const statement = roles.together[0]!;
  const lanes = nest.members[roles.lanes]!;
  const window = roles.reductions.slice(1).map((at) => nest.members[at]!);
  const cuts = cutsOf([lanes], window, nest, site).flatMap(inequalitiesOf);
  if (cuts.length === 0 || cuts.length > 2 || !site.setting.order.isParallel(site.open, lanes)) return undefined;
  const conditions = inWholeWindow(
    cuts,
    roles.reductions.map((at) => iteratorOf(nest.members[at]!, statement)!),
    statement,
  );
  return conditions && { lanes, conditions };
}

export function splitBorders(nest: Nest, site: Site, inner: Inner): Rewrite | undefined {
  const bulk = bulkOf(nest, site);
  if (!bulk) return undefined;
  const filterOf = (part: Filter["part"], constraints: readonly Constraint[]): Omit<Filter, "child"> => ({
    kind: "filter",
    part,
    conditions: new Map([[nest.statements[0]!, constraints]]),
  });
  const filters = [
    filterOf("bulk", bulk.conditions),
    ...bulk.conditions.map((condition, at) =>
      filterOf("border", [...bulk.conditions.slice(0, at), ...negationsOf(condition)]),
    ),
  ];
  const whole = bandOf(nest.members, nest.body);
  return {
    tree: sequenceOf(
      filters.map((filter) => ({ ...filter, child: inner(whole, { ...site, path: [...site.path, filter] }) })),
    ),
    notes: [`the borders of loop ${site.setting.nameOf(bulk.lanes)} run apart`],
  };
}

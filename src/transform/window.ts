/**
 * Windows: the inner ones of several accumulating loops, such as the taps of a convolution. Where the loop bounds cut a
 * window short at the borders, these run apart, so that the interior is a plain product.
 *
 *     for (x …) for (k …) if (x + k >= 0) …         for (x = r; …) for (k = -r; …) …        and the same for x < r
 */
import { inWholeWindow } from "../ir/borders.js";
import { complementOf } from "../ir/placement.js";
import { bandOf, sequenceOf, type Filter, type Member } from "../ir/schedule-tree.js";
import { inequalitiesOf, mentions, type Constraint } from "../polyhedral/affine.js";
import { simplify } from "../polyhedral/convex.js";
import { accumulationOf, iteratorOf } from "./accumulation.js";
import { placementsAt, type Inner, type Nest, type Rewrite, type Site } from "./site.js";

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

/** The member of the lanes, and the conditions under which its window is whole. */
export function wholeWindowsOf(nest: Nest, site: Site): { lanes: Member; conditions: Constraint[] } | undefined {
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
  const interior = wholeWindowsOf(nest, site);
  if (!interior) return undefined;
  const filterOf = (part: Filter["part"], constraints: readonly Constraint[]): Omit<Filter, "child"> => ({
    kind: "filter",
    part,
    conditions: new Map([[nest.statements[0]!, constraints]]),
  });
  const filters = [
    filterOf("interior", interior.conditions),
    ...complementOf(interior.conditions).map((border) => filterOf("border", border)),
  ];
  const whole = bandOf(nest.members, nest.body);
  return {
    tree: sequenceOf(
      filters.map((filter) => ({ ...filter, child: inner(whole, { ...site, path: [...site.path, filter] }) })),
    ),
    notes: [`the borders of loop ${site.setting.nameOf(interior.lanes)} run apart`],
  };
}

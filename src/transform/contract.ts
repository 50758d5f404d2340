/**
 * Array contraction: each temporary gets a buffer at the deepest place that none of its values leaves, and just large
 * enough for one run of that place. An expanded scalar thus becomes a scalar again, or one cell for each point of a tile.
 */
import { boundsOf } from "../ir/bounds.js";
import type { Dependence } from "../ir/dependence.js";
import { restrict, shadowOf, add, valueIn } from "../ir/placement.js";
import {
  bandOf,
  mapChildren,
  sequenceOf,
  statementsOf,
  type BufferDimension,
  type Member,
  type ScheduleTree,
} from "../ir/schedule-tree.js";
import { cellVariable, type ScopArray } from "../ir/scop.js";
import {
  affine,
  affineKey,
  equal,
  hasFloor,
  mentions,
  minus,
  plus,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { TooComplex } from "../polyhedral/budget.js";
import { rangeOf, shadow } from "../polyhedral/convex.js";
import { piecesOf, simpleHull } from "../polyhedral/set.js";
import { mapSchedule } from "./members.js";
import { among } from "./order.js";
import { outerMembers, placementsAt, type Site } from "./site.js";

/** For each access in one run, the values of one subscript: constraints over its cell variable and the counters. */
function touchedBy(
  array: ScopArray,
  dimension: number,
  users: readonly string[],
  site: Site,
): (readonly Constraint[])[] {
  const { scop, statements } = site.setting;
  const cell = cellVariable(dimension);
  const others = array.extents.flatMap((_, at) => (at === dimension ? [] : [cellVariable(at)]));
  return users.flatMap((id) => {
    const accesses = statements.get(id)!.accesses.filter((access) => access.array === array.name);
    const distinct = new Map(
      accesses.map((access) => [
        access.subscripts[dimension] ? affineKey(access.subscripts[dimension]) : access.id,
        access,
      ]),
    );
    return placementsAt(site, id).flatMap((placement) =>
      [...distinct.values()].flatMap(({ subscripts, cells }) => {
        const subscript = subscripts[dimension];
        const pieces = subscript
          ? [add(placement, [equal(cell, valueIn(placement, subscript))])]
          : piecesOf(cells).map((piece) => restrict(placement, piece));
        return pieces.map((piece) => [...shadow(shadowOf(piece), others), ...simpleHull(scop.context)]);
      }),
    );
  });
}

/**
 * The bounds of a cell variable that occur in the systems: lower ones for the sign 1, upper ones for -1. Those with
 * divisions count only where there are no others.
 */
function boundsIn(systems: readonly (readonly Constraint[])[], cell: string, sign: 1 | -1): Affine[] {
  const all = boundsOf(systems.flat(), cell)[sign > 0 ? "lower" : "upper"].filter((bound) => !mentions(bound, cell));
  const bounds = all.every(hasFloor) ? all : all.filter((bound) => !hasFloor(bound));
  return [...new Map(bounds.map((bound) => [affineKey(bound), bound])).values()];
}

function dimensionOf(array: ScopArray, dimension: number, users: readonly string[], site: Site): BufferDimension {
  const cell = cellVariable(dimension);
  const systems = touchedBy(array, dimension, users, site);
  const spread = (value: Affine): [number, number] => {
    const ranges = systems.map((system) => rangeOf(system, value) ?? [Infinity, -Infinity]);
    return [Math.min(...ranges.map(([least]) => least)), Math.max(...ranges.map(([, greatest]) => greatest))];
  };
  const windows = boundsIn(systems, cell, 1).flatMap((lower) => {
    const [least, greatest] = spread(minus(cell, lower));
    return Number.isFinite(least + greatest)
      ? [{ position: minus(cell, plus(lower, least)), size: affine(greatest - least + 1) }]
      : [];
  });
  const [smallest] = windows.sort((a, b) => a.size.constant - b.size.constant);
  if (smallest && smallest.size.constant <= MAX_WINDOW) return smallest;

  const counters = outerMembers(site).map(({ counter }) => counter);
  const overParameters = systems.map((system) => shadow(system, counters));
  const [lower, upper] = ([1, -1] as const).map(
    (sign) =>
      boundsIn(overParameters, cell, sign)
        .flatMap((bound) => {
          const slack = spread(minus(cell, bound))[sign === 1 ? 0 : 1];
          return Number.isFinite(slack) ? [plus(bound, slack)] : [];
        })
        .sort((a, b) => Math.abs(a.constant) - Math.abs(b.constant))[0],
  );
  if (lower && upper) return { position: minus(cell, lower), size: plus(minus(upper, lower), 1) };
  const extent = array.extents[dimension];
  if (!extent) throw new TooComplex(`the size of ${array.name} is unknown`);
  return { position: affine(cell), size: extent };
}

/** A larger constant comes from the range of a type, not from a loop. */
const MAX_WINDOW = 2 ** 20;

/** The function whose tiles the member numbers, or the member itself. It is cheaper to reason about. */
function pointOf(member: Member): Member {
  const values = [...member.schedule.values()];
  const numerator = ({ terms: [term, other] }: Affine): Affine | undefined =>
    typeof term?.atom === "object" && !other && term.atom.denominator === member.tile ? term.atom.numerator : undefined;
  return values.every(numerator) ? mapSchedule(member, (value) => numerator(value)!) : member;
}

/** Whether the array may get a buffer for each iteration of the member. */
type MayEnter = (member: Member, array: string) => boolean;

function place(
  tree: ScheduleTree,
  array: ScopArray,
  users: readonly string[],
  flows: readonly Dependence[],
  mayEnter: MayEnter,
  site: Site,
): ScheduleTree {
  const present = statementsOf(tree).filter((id) => users.includes(id));
  if (present.length === 0) return tree;
  const promoted = (child: ScheduleTree): ScheduleTree => {
    const dimensions = array.extents
      .map((_, at) => dimensionOf(array, at, present, site))
      .filter(({ size }) => size.terms.length > 0 || size.constant > 1);
    const shape = dimensions.map(({ size }) => affineKey(size)).join();
    const isThreaded = outerMembers(site).some(({ mark }) => mark?.kind === "parallel");
    return {
      kind: "promote",
      role: "private",
      buffer: `${array.name}#${shape} ${isThreaded}`,
      array: array.name,
      dimensions,
      child,
    };
  };
  switch (tree.kind) {
    case "leaf":
      return promoted(tree);
    case "band": {
      const member = tree.members[0]!;
      if (!mayEnter(member, array.name) || !site.setting.order.isParallel(among(flows, present), pointOf(member)))
        return promoted(tree);
      return bandOf(
        [member],
        place(bandOf(tree.members.slice(1), tree.child), array, users, flows, mayEnter, {
          ...site,
          path: [...site.path, member],
        }),
      );
    }
    case "sequence": {
      const isUser = (child: ScheduleTree): boolean => statementsOf(child).some((id) => users.includes(id));
      const [first, last] = [tree.children.findIndex(isUser), tree.children.findLastIndex(isUser)];
      const middle =
        first === last
          ? place(tree.children[first]!, array, users, flows, mayEnter, site)
          : promoted(sequenceOf(tree.children.slice(first, last + 1)));
      return sequenceOf([...tree.children.slice(0, first), middle, ...tree.children.slice(last + 1)]);
    }
    default:
      return mapChildren(tree, (child) =>
        place(
          child,
          array,
          users,
          flows,
          mayEnter,
          tree.kind === "filter" ? { ...site, path: [...site.path, tree] } : site,
        ),
      );
  }
}

export function contractTemporaries(tree: ScheduleTree, root: Site, mayEnter: MayEnter = () => true): ScheduleTree {
  const { scop, dependences } = root.setting;
  return scop.arrays
    .filter(({ layout }) => layout.kind === "temporary")
    .reduce((current, array) => {
      const users = scop.statements
        .filter(({ accesses }) => accesses.some((access) => access.array === array.name))
        .map(({ id }) => id);
      return place(
        current,
        array,
        users,
        dependences.filter((dependence) => dependence.kind === "flow" && dependence.array === array.name),
        mayEnter,
        root,
      );
    }, tree);
}

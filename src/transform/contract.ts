/**
 * Array contraction: each temporary gets a buffer at the deepest place that none of its values leaves, and just large
 * enough for one run of that place. An expanded scalar thus becomes a scalar again, or one cell for each point of a tile.
 *
 *     for (i_tile …) {                        for (i_tile …) { double s[32];
 *       for (i …) s[i] = …;                     for (i …) s[i - 32 * i_tile] = …;
 *       for (i …) … = s[i]; }                   for (i …) … = s[i - 32 * i_tile]; }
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
import { foldingLoopOf, ringOf, withAlignedRows } from "./ring.js";
import { isThreaded, outerMembers, placementsAt, type Site } from "./site.js";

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

function dimensionOf(
  array: ScopArray,
  dimension: number,
  users: readonly string[],
  site: Site,
  slides: boolean,
): BufferDimension {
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
  const moves = (value: Affine): boolean => counters.some((counter) => mentions(value, counter));
  const between = (
    from: readonly (readonly Constraint[])[],
    isWanted: (lower: Affine) => boolean,
  ): BufferDimension[] => {
    const [lowers, uppers] = ([1, -1] as const).map((sign) =>
      boundsIn(from, cell, sign)
        .flatMap((bound) => {
          const slack = spread(minus(cell, bound))[sign === 1 ? 0 : 1];
          return Number.isFinite(slack) ? [plus(bound, slack)] : [];
        })
        .sort((a, b) => Math.abs(a.constant) - Math.abs(b.constant)),
    );
    return lowers!
      .filter(isWanted)
      .flatMap((lower) =>
        uppers!.map((upper) => ({ position: minus(cell, lower), size: plus(minus(upper, lower), 1) })),
      )
      .filter(({ size }) => !moves(size));
  };
  const overParameters = systems.map((system) => shadow(system, counters));
  const found = (slides ? between(systems, moves)[0] : undefined) ?? between(overParameters, () => true)[0];
  if (found) return found;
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

/** The first dimension that advances with the loop is a ring. */
function foldedLayoutOf(array: ScopArray, users: readonly string[], site: Site, loop: Member): BufferDimension[] {
  const inside = { ...site, path: [...site.path, loop] };
  let ring: BufferDimension | undefined;
  const dimensions = array.extents.map((_, at) => {
    const whole = (): BufferDimension => dimensionOf(array, at, users, site, false);
    if (ring) return whole();
    ring = ringOf(cellVariable(at), touchedBy(array, at, users, inside), loop);
    return ring ?? whole();
  });
  return withAlignedRows(dimensions.filter(isLong), array.type.bits);
}

function isLong({ size }: BufferDimension): boolean {
  return size.terms.length > 0 || size.constant > 1;
}

/** The buffer that one run of these statements needs at the site. */
export function layoutOf(
  array: ScopArray,
  statements: readonly string[],
  site: Site,
  slides: boolean,
): BufferDimension[] {
  return array.extents.map((_, at) => dimensionOf(array, at, statements, site, slides)).filter(isLong);
}

/** A subtree that no value of a temporary leaves, and none of whose parts is one. */
export interface LiveRange {
  readonly array: ScopArray;
  readonly flows: readonly Dependence[];
  readonly tree: ScheduleTree;
  readonly site: Site;
}

/** Whether the array may get a buffer for each iteration of the member. */
type MayEnter = (member: Member, array: string) => boolean;

/** The tree with `change` applied to each live range of each temporary. */
export function atLiveRanges(
  whole: ScheduleTree,
  root: Site,
  change: (range: LiveRange) => ScheduleTree,
  mayEnter: MayEnter = () => true,
): ScheduleTree {
  const { scop, statements, dependences, order } = root.setting;
  const changeRangesOf = (start: ScheduleTree, array: ScopArray): ScheduleTree => {
    const flows = dependences.filter((dependence) => dependence.kind === "flow" && dependence.array === array.name);
    const isUser = (tree: ScheduleTree): boolean =>
      statementsOf(tree).some((id) => statements.get(id)!.accesses.some((access) => access.array === array.name));
    const visit = (tree: ScheduleTree, site: Site): ScheduleTree => {
      if (!isUser(tree)) return tree;
      const inside = (entry: Site["path"][number]): Site => ({ ...site, path: [...site.path, entry] });
      switch (tree.kind) {
        case "leaf":
          return change({ array, flows, tree, site });
        case "band": {
          const member = tree.members[0]!;
          // Overlapped strips compute again what would pass between them.
          return mayEnter(member, array.name) &&
            (member.warmUp || order.isParallel(among(flows, statementsOf(tree)), pointOf(member)))
            ? bandOf([member], visit(bandOf(tree.members.slice(1), tree.child), inside(member)))
            : change({ array, flows, tree, site });
        }
        case "sequence": {
          const { children } = tree;
          const [first, last] = [children.findIndex(isUser), children.findLastIndex(isUser)];
          const middle =
            first === last
              ? visit(children[first]!, site)
              : change({ array, flows, tree: sequenceOf(children.slice(first, last + 1)), site });
          return sequenceOf([...children.slice(0, first), middle, ...children.slice(last + 1)]);
        }
        default:
          return mapChildren(tree, (child) => visit(child, tree.kind === "filter" ? inside(tree) : site));
      }
    };
    return visit(start, root);
  };
  return scop.arrays.filter(({ layout }) => layout.kind === "temporary").reduce(changeRangesOf, whole);
}

export interface ContractionOptions {
  readonly mayEnter?: MayEnter;
  /** Allows windows whose width is a parameter. One may be wider than the array, so a guard must bound the buffers. */
  readonly slides?: boolean;
}

export function contractTemporaries(
  whole: ScheduleTree,
  root: Site,
  { mayEnter, slides = false }: ContractionOptions = {},
): ScheduleTree {
  const promoted = ({ array, tree, site }: LiveRange): ScheduleTree => {
    const [users, loop] = [statementsOf(tree), foldingLoopOf(tree)];
    const dimensions = loop ? foldedLayoutOf(array, users, site, loop) : layoutOf(array, users, site, slides);
    const shape = dimensions.map(({ size }) => affineKey(size)).join();
    const buffer = `${array.name}#${shape} ${isThreaded(site)}`;
    return { kind: "promote", role: "private", buffer, array: array.name, dimensions, child: tree };
  };
  return atLiveRanges(whole, root, promoted, mayEnter);
}

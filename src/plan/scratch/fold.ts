/**
 * Storage folding by strip-mining. A plan may run all writes of an expanded temporary before its reads, so that
 * contraction gains nothing. If no value of it passes between the iterations of a source loop, the same plan runs once
 * for each strip of that loop, and the buffer holds one strip.
 *
 *     f[n][n];                                   for (k_fold …) {
 *     for (front …) for (k_tile …) f[k][i] …       f[128][n];
 *     for (i …) for (k …) x[i] -= f[k][i] …        the same two nests, for the k of this strip
 *                                                }
 *
 * The strips run in the source's order, and within one the plan's order holds, so each dependence is kept.
 */
import { commonDepth, placesOf } from "../../analysis/source-order.js";
import { touchedBoxes } from "../../analysis/touched-boxes.js";
import {
  bandOf,
  membersOf,
  statementsOf,
  subtreesOf,
  type BufferDimension,
  type Member,
  type ScheduleTree,
} from "../../ir/schedule-tree.js";
import { arrayNamed, loopNameOf, type ScopArray } from "../../ir/scop.js";
import type { CostModel } from "../../machine/model.js";
import { heaviestIn, positionOf } from "../../machine/position.js";
import { typicalValues } from "../../machine/sizes.js";
import { evaluate, gcd, isConstant, mentions, variablesOf, ZERO, type Affine } from "../../polyhedral/affine.js";
import { atLiveRanges, contractTemporaries, layoutOf, type LiveRange } from "../../transform/contract.js";
import { tileOf } from "../../transform/members.js";
import { among } from "../../transform/order.js";
import { outerMembers, type Site } from "../../transform/site.js";
import type { PlanSite } from "../site.js";

/** A buffer is folded if it overflows the second cache and has at least this share of the largest array's bytes. */
const LARGE_SHARE = 0.25;
const LEAST_STRIP = 8;

type Bytes = (array: ScopArray, sides: readonly Affine[]) => number;

function sidesOf(dimensions: readonly BufferDimension[]): Affine[] {
  return dimensions.map(({ size }) => size);
}

/** The strips that bring the buffer down to about the second cache, where some loop around all statements allows them. */
function stripsFor(
  { array, flows, tree, site }: LiveRange,
  bytesOf: Bytes,
  model: CostModel,
): { strips: Member; loop: string } | undefined {
  const { order, dependences } = site.setting;
  const statements = statementsOf(tree);
  const places = placesOf(model.scop).filter(({ statement }) => statements.includes(statement.id));
  const outer = outerMembers(site);
  const open = outer.reduce(
    (rest, member) => (member.tile ? rest : order.inside(rest, member)),
    among(dependences, statements),
  );
  const sidesAt = (at: Site): Affine[] => sidesOf(layoutOf(array, statements, at, true));
  const growing = (sides: readonly Affine[]): number => sides.filter((side) => !isConstant(side)).length;
  const whole = sidesAt(site);
  const { id, iterators } = model.statements.get(heaviestIn(positionOf(model.root, statements)))!;
  const depth = Math.min(...places.map((place) => commonDepth(place, places[0]!)));
  for (let at = 0; at < depth; at++) {
    const schedule = new Map(places.map(({ statement, times }) => [statement.id, times[at]!]));
    const position = iterators.findIndex(({ name }) => mentions(schedule.get(id)!, name));
    if (position < 0) continue;
    const member: Member = { counter: `@${iterators[position]!.name}`, schedule };
    const isAlong = (inner: Member, own: string): boolean =>
      [...variablesOf(schedule.get(own)!)].some((name) => mentions(inner.schedule.get(own) ?? ZERO, name));
    const cutsPoints = (node: ScheduleTree): boolean =>
      node.kind === "band" &&
      node.members.some(
        (inner) =>
          (inner.mark?.kind === "vector" || inner.mark?.kind === "unroll") &&
          statementsOf(node).some((own) => isAlong(inner, own)),
      );
    // Points that are written out must stay together.
    if (subtreesOf(tree).some(cutsPoints)) continue;
    const along = membersOf(tree).filter((inner) => isAlong(inner, id));
    if (!order.isParallel(among(flows, statements), member) || !order.allows(open, member)) continue;
    const unit = along.reduce((multiple, { tile = 1 }) => (multiple * tile) / gcd(multiple, tile), LEAST_STRIP);
    const { typical, fill } = model.extents.get(id)![position]!;
    const size =
      unit * Math.max(1, Math.round((model.target.caches[1] * typical) / fill / bytesOf(array, whole) / unit));
    const strips = tileOf(member, size, "fold", [...outer, ...membersOf(tree)]);
    const sides = sidesAt({ ...site, path: [...site.path, strips] });
    if (growing(sides) < growing(whole) || 2 * bytesOf(array, sides) <= bytesOf(array, whole))
      return { strips, loop: loopNameOf(iterators[position]!) };
  }
  return undefined;
}

/** The tree with buffers for its temporaries, of which the large ones are folded, and sentences for the report. */
export function foldTemporaries(planned: ScheduleTree, root: PlanSite): { tree: ScheduleTree; notes: string[] } {
  const { model } = root.setting;
  const { scop, hints, target } = model;
  const contracted = contractTemporaries(planned, root);
  const buffers = subtreesOf(contracted).flatMap((node) =>
    node.kind === "promote" && node.role === "private" && node.dimensions.length > 0 ? [node] : [],
  );
  if (buffers.length === 0) return { tree: contracted, notes: [] };
  const valueOf = typicalValues(scop, hints);
  const bytesOf: Bytes = ({ type }, sides) =>
    sides.reduce((bytes, side) => bytes * evaluate(side, valueOf), type.bits / 8);
  let largest: number | undefined;
  const isLarge = (bytes: number): boolean =>
    bytes > 2 * target.caches[1] &&
    bytes >=
      LARGE_SHARE *
        (largest ??= Math.max(0, ...touchedBoxes(scop, valueOf).map(({ array, sides }) => bytesOf(array, sides))));
  const large = buffers
    .filter(({ array, dimensions }) => isLarge(bytesOf(arrayNamed(scop, array), sidesOf(dimensions))))
    .map(({ array }) => array);
  if (large.length === 0) return { tree: contracted, notes: [] };
  const notes: string[] = [];
  const folded = atLiveRanges(planned, root, (range) => {
    const { array, tree, site } = range;
    const isStillLarge =
      large.includes(array.name) && isLarge(bytesOf(array, sidesOf(layoutOf(array, statementsOf(tree), site, true))));
    const found = isStillLarge ? stripsFor(range, bytesOf, model) : undefined;
    if (!found) return tree;
    notes.push(
      `${array.expands ?? array.name} is kept for ${found.strips.tile} iterations of loop ${found.loop} at a time`,
    );
    return bandOf([found.strips], tree);
  });
  return { tree: contractTemporaries(folded, root, { slides: true }), notes };
}

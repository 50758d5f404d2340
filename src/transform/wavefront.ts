/**
 * Parallelism among tiles that depend on each other. Tiles with equal sums of two coordinates are independent. With
 * diamonds (Bandishti, Pananilath and Bondhugula, "Tiling Stencil Computations to Maximize Parallelism") the two sides
 * lean opposite ways in time, so that all threads can start at once.
 *
 *     for i_tile, j_tile     →     for front;  parallel for j_tile, with i_tile = front - j_tile
 */
import type { Member } from "../ir/schedule-tree.js";
import { plus } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";
import { mapSchedule, reversed, skewed, threaded, unusedCounter } from "./members.js";
import { outerMembers, type Nest, type Site } from "./site.js";

export function frontCounter(site: Site): string {
  return unusedCounter("@front", outerMembers(site));
}

/** The loop over the fronts, and the parallel loop over one front's tiles, which replace the two tile loops. */
export function wavefrontOf(first: Member, second: Member, site: Site): Member[] {
  // No point belongs to a front alone, so its dependences stay open as a tile's do.
  const front: Member = { ...skewed(first, second, 1), counter: frontCounter(site), tile: 1 };
  return [front, threaded(second)];
}

const MAX_SLOPE = 8;
const otherSides = new WeakMap<Member["schedule"], Member | undefined>();

/** The member `slope * time - space + shift`, with the least slope and a shift for each statement, that is legal. */
export function otherSideOf(time: Member, space: Member, nest: Nest, site: Site): Member | undefined {
  if (!otherSides.has(space.schedule)) otherSides.set(space.schedule, searchOtherSide(time, space, nest, site));
  const side = otherSides.get(space.schedule);
  return side && site.setting.order.allows(site.open, side) ? side : undefined;
}

function searchOtherSide(time: Member, space: Member, nest: Nest, site: Site): Member | undefined {
  const { order } = site.setting;
  for (let slope = 2; slope <= MAX_SLOPE; slope *= 2) {
    const side = skewed(reversed(space), time, slope);
    const least = site.open.map(
      (dependence) => rangeOf(dependence.constraints, order.distance(dependence, side))?.[0] ?? 0,
    );
    if (least.includes(-Infinity)) return undefined;
    // Bellman and Ford's relaxation: it converges unless a cycle is negative.
    const shifts = new Map(nest.statements.map((id) => [id, 0]));
    for (let round = 0; round <= nest.statements.length; round++) {
      let isStable = true;
      for (const [at, { source, target }] of site.open.entries()) {
        const needed = shifts.get(source.statement)! - least[at]!;
        if (shifts.get(target.statement)! >= needed) continue;
        shifts.set(target.statement, needed);
        isStable = false;
      }
      if (isStable)
        return {
          ...mapSchedule(side, (value, id) => plus(value, shifts.get(id) ?? 0)),
          counter: `${space.counter}_back`,
        };
    }
  }
  return undefined;
}

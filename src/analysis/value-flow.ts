/**
 * Which writes can supply the value of a read. Writes are visited from the nearest to the farthest, level by level,
 * and the reads that a level is sure to serve drop out (Pugh and Wonnacott, "An exact method for analysis of
 * value-based array data dependences"). Within a level nothing is killed, which spares the parametric maximum.
 *
 * Invariant: every write whose value can arrive is reported.
 */
import { primed, priming } from "../ir/dependence.js";
import type { Constraint } from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";
import {
  intersect,
  isEmpty,
  projectOut,
  setOf,
  substituteSet,
  subtract,
  unite,
  type IntegerSet,
} from "../polyhedral/set.js";
import { meetings, type Reference } from "./references.js";
import { commonDepth, precedesAt } from "./source-order.js";

export interface Supply {
  readonly write: Reference;
  /** The number of outer loops in which the write and the read are in one iteration. */
  readonly depth: number;
}

export interface Inflow {
  readonly supplies: readonly Supply[];
  /** Whether the read may see a value from before the region. */
  readonly exposed: boolean;
}

function instancesOf(reference: Reference, facts: readonly Constraint[]): IntegerSet {
  return unite(...reference.pieces.map((piece) => setOf([...piece, ...facts])));
}

/** The pairs in which `first` touches a cell before `second`, primed, does, and that part at `depth`. */
export function orderedPairs(first: Reference, second: Reference, depth: number): Constraint[][] {
  const order = precedesAt(first.place, second.place, depth);
  if (!order) return [];
  return meetings(first, second)
    .map((piece) => [...order, ...piece])
    .filter((piece) => isFeasible(piece));
}

export function inflowOf(read: Reference, writes: readonly Reference[], facts: readonly Constraint[]): Inflow {
  const prime = priming(read.variables);
  let unserved = substituteSet(instancesOf(read, facts), prime);
  const supplies: Supply[] = [];
  for (const level of levelsOf(read, writes)) {
    const served: IntegerSet[] = [];
    for (const supply of level) {
      const pairs = unite(...orderedPairs(supply.write, read, supply.depth).map((piece) => setOf(piece)));
      if (isEmpty(intersect(pairs, unserved))) continue;
      supplies.push(supply);
      if (supply.write.kills) served.push(projectOut(pairs, supply.write.variables));
    }
    if (served.length === 0) continue;
    unserved = served.reduce((rest, part) => subtract(rest, part), unserved);
    if (isEmpty(unserved)) return { supplies, exposed: false };
  }
  return { supplies, exposed: !isEmpty(unserved) };
}

/** Groups of candidates, such that each instance of a group runs after all instances of the groups that follow. */
function levelsOf(read: Reference, writes: readonly Reference[]): Supply[][] {
  const levels: Supply[][] = [];
  const nearestFirst = writes.toReversed();
  for (let depth = read.place.loops.length; depth >= 0; depth--) {
    const inside = nearestFirst.filter((write) => commonDepth(write.place, read.place) > depth);
    levels.push(inside.map((write) => ({ write, depth })));
    let previous: Reference | undefined;
    for (const write of nearestFirst) {
      if (commonDepth(write.place, read.place) !== depth || write.place.rank >= read.place.rank) continue;
      const mingles = previous && (previous.place === write.place || commonDepth(previous.place, write.place) > depth);
      if (!mingles) levels.push([]);
      levels.at(-1)!.push({ write, depth });
      previous = write;
    }
  }
  return levels;
}

/** The instances of a write after which nothing is sure to overwrite its cell. */
export function survivorsOf(write: Reference, writes: readonly Reference[], facts: readonly Constraint[]): IntegerSet {
  let survivors = instancesOf(write, facts);
  for (const later of writes.toReversed()) {
    if (!later.kills) continue;
    for (let depth = 0; depth <= commonDepth(write.place, later.place); depth++) {
      for (const piece of orderedPairs(write, later, depth)) {
        survivors = subtract(survivors, projectOut(setOf(piece), later.variables.map(primed)));
        if (isEmpty(survivors)) return survivors;
      }
    }
  }
  return survivors;
}

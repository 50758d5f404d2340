/**
 * Splits the uses of an array into webs: the classes of statements that pass values to each other through it. Each web
 * could have storage of its own, and a copy of that for each iteration of the loops that pass no value.
 */
import { cellVariable } from "../ir/scop.js";
import { equal, type Constraint } from "../polyhedral/affine.js";
import { constrain, EMPTY, isEmpty, isSubset, projectOut, unite, type IntegerSet } from "../polyhedral/set.js";
import type { Reference } from "./references.js";
import { plainDepth, type Place } from "./source-order.js";
import { survivorsOf, type Inflow } from "./value-flow.js";

export interface Web {
  /** In the order of the text. */
  readonly references: readonly Reference[];
  /** The number of outer loops between whose iterations no value passes. */
  readonly privateDepth: number;
  /** Whether it may read a value from before the region. */
  readonly exposed: boolean;
}

/** All references of one statement stay in one web, so that an update remains an update. */
export function websOf(references: readonly Reference[], inflow: (read: Reference) => Inflow): Web[] {
  const leaders = new Map<Place, Place>();
  const leaderOf = (place: Place): Place => {
    while (leaders.has(place)) place = leaders.get(place)!;
    return place;
  };
  for (const read of references.filter((reference) => reference.reads)) {
    for (const { write } of inflow(read).supplies) {
      const [a, b] = [leaderOf(read.place), leaderOf(write.place)];
      if (a !== b) leaders.set(a, b);
    }
  }
  return [...new Set(references.map((reference) => leaderOf(reference.place)))].map((leader) => {
    const members = references.filter((reference) => leaderOf(reference.place) === leader);
    const inflows = members.filter((reference) => reference.reads).map(inflow);
    const depths = inflows.flatMap(({ supplies }) => supplies.map((supply) => supply.depth));
    return {
      references: members,
      privateDepth: Math.min(plainDepth(members.map((reference) => reference.place)), ...depths),
      exposed: inflows.some(({ exposed }) => exposed),
    };
  });
}

/**
 * For each web, where it leaves the last value of a cell: a set over the iterators of its private loops and the cell
 * variables. Undefined for a web that leaves last values where data decide which iteration or web does.
 */
export function lastValuesOf(webs: readonly Web[], facts: readonly Constraint[]): (IntegerSet | undefined)[] {
  const writes = webs
    .flatMap((web) => web.references.filter((reference) => reference.writes))
    .sort((a, b) => a.place.rank - b.place.rank);
  const found = webs.map((web) => {
    let [sure, possible] = [EMPTY, EMPTY];
    for (const write of web.references.filter((reference) => reference.writes)) {
      const survivors = survivorsOf(write, writes, facts);
      if (isEmpty(survivors)) continue;
      const cells = write.cell.map((subscript, at) => equal(cellVariable(at), subscript));
      const inner = write.place.statement.iterators.slice(web.privateDepth).map((iterator) => iterator.name);
      const last = projectOut(constrain(survivors, cells), inner);
      if (write.kills) sure = unite(sure, last);
      else possible = unite(possible, last);
    }
    return { sure, possible };
  });
  const isExact = found.every(({ sure, possible }) => isSubset(possible, sure));
  return found.map(({ sure, possible }) => (isExact || isEmpty(unite(sure, possible)) ? sure : undefined));
}

/** A point of a convex piece that a person can read: each variable in turn is as small as it can be, and not negative. */
import { affine, atLeast, atMost, equal } from "./affine.js";
import { type BigSystem, hasIntegerPoint, toBigSystem } from "./branching.js";
import { Columns } from "./columns.js";
import { rangeOf } from "./convex.js";
import type { Piece } from "./projection.js";
import { OVERFLOW } from "./row.js";

/** The piece is not empty. A variable that must be negative is as close to zero as it can be. */
export function samplePiece(piece: Piece, names: readonly string[]): Map<string, bigint> {
  const point = new Map<string, bigint>();
  const fixed = [...piece];
  try {
    for (const name of names) {
      const variable = affine(name);
      const value =
        rangeOf([...fixed, atLeast(name, 0)], variable)?.[0] ?? rangeOf([...fixed, atMost(name, 0)], variable)![1];
      point.set(name, BigInt(value));
      fixed.push(equal(name, value));
    }
    return point;
  } catch (error) {
    if (error !== OVERFLOW) throw error;
    return sampleByBisection(piece, names);
  }
}

/** The same point, for values past the safe range. */
function sampleByBisection(piece: Piece, names: readonly string[]): Map<string, bigint> {
  const columns = new Columns();
  for (const name of names) columns.columnOf(name);
  const rows = [...columns.rowsOf(piece)!, ...columns.definitions];
  const all = [...columns.atoms.keys()];
  let system = toBigSystem(rows, all);
  const point = new Map<string, bigint>();
  for (const [column, name] of names.entries()) {
    const row = (constant: bigint, factor: bigint): bigint[] => [
      constant,
      ...all.map((at) => (at === column ? factor : 0n)),
    ];
    const sign = hasIntegerPoint(restrict(system, row(0n, 1n))) ? 1n : -1n;
    system = restrict(system, row(0n, sign));
    let low = 0n;
    let high = 0n;
    while (!hasIntegerPoint(restrict(system, row(high, -sign)))) [low, high] = [high + 1n, 2n * high + 1n];
    while (low < high) {
      const middle = (low + high) / 2n;
      if (hasIntegerPoint(restrict(system, row(middle, -sign)))) high = middle;
      else low = middle + 1n;
    }
    system = { ...system, equalities: [...system.equalities, row(low, -sign)] };
    point.set(name, sign * low);
  }
  return point;
}

function restrict(system: BigSystem, inequality: readonly bigint[]): BigSystem {
  return { ...system, inequalities: [...system.inequalities, inequality] };
}

/** Exact integer questions about rows. Each tries the cheap methods first, and ends with one that always decides. */
import { hasIntegerPoint, toBigSystem } from "./branching.js";
import { eliminate } from "./elimination.js";
import { addRow, checked, makeRow, OVERFLOW, type Row, withBounds } from "./row.js";

/** Exact elimination may add only this many rows, because what it leaves is the input of the slower methods. */
const EXACT_GROWTH = 16;
const SHADOW_ROW_LIMIT = 200;

/** `rows` hold no two parallel ones. */
export function isSatisfiable(rows: readonly Row[], width: number): boolean {
  const layout = { kept: 0, width };
  const core = eliminate(rows, layout, "exact", rows.length + EXACT_GROWTH);
  if (core === undefined) return false;
  if (core.length === 0) return true;
  if (eliminate(core, layout, "dark", SHADOW_ROW_LIMIT)?.length === 0) return true;
  if (eliminate(core, layout, "real", SHADOW_ROW_LIMIT) === undefined) return false;
  const used = new Set(core.flatMap((row) => row.form.filter((_, at) => at % 2 === 0)));
  return hasIntegerPoint(toBigSystem(core, [...used]));
}

function isSatisfiableWith(rows: readonly Row[], extra: Row, width: number): boolean {
  const all = rows.slice();
  return addRow(all, extra) && isSatisfiable(all, width);
}

/** Whether every integer point of `rows` satisfies `row`. */
export function entails(rows: readonly Row[], row: Row, width: number): boolean {
  if (row.low > row.high) return !isSatisfiable(rows, width);
  if (row.low > -Infinity && isSatisfiableWith(rows, withBounds(row, -Infinity, checked(row.low - 1)), width))
    return false;
  return row.high === Infinity || !isSatisfiableWith(rows, withBounds(row, checked(row.high + 1), Infinity), width);
}

/** The least and greatest integer value of column 0; undefined if there is no point. */
export function rangeOfFirst(rows: readonly Row[], width: number): readonly [number, number] | undefined {
  const layout = { kept: 1, width };
  const core = eliminate(rows, layout, "exact", rows.length + EXACT_GROWTH);
  if (core === undefined) return undefined;
  if (core.every(boundsFirst)) return core[0] ? [core[0].low, core[0].high] : [-Infinity, Infinity];
  if (!isSatisfiable(core, width)) return undefined;
  const outer = eliminate(core, layout, "real", SHADOW_ROW_LIMIT)?.find(boundsFirst);
  return [
    leastValue(core, width, 1, outer?.low ?? -Infinity),
    0 - leastValue(core, width, -1, -(outer?.high ?? Infinity)),
  ];
}

function boundsFirst(row: Row): boolean {
  return row.form.length === 2 && row.form[0] === 0;
}

/** The least value of `sign` times column 0 in a satisfiable system, which is known to be at least `bound`. */
function leastValue(rows: readonly Row[], width: number, sign: number, bound: number): number {
  const reaches = (system: readonly Row[], value: number): boolean =>
    isSatisfiableWith(system, makeRow([0, sign], -Infinity, value), width);
  let low = bound;
  if (low === -Infinity) {
    const cone = rows.map((row) =>
      withBounds(row, row.low > -Infinity ? 0 : row.low, row.high < Infinity ? 0 : row.high),
    );
    if (reaches(cone, -1)) return -Infinity;
    for (low = 0; reaches(rows, low - 1);) low = checked(2 * low - 1);
  }
  let high = low;
  for (let step = 1; !reaches(rows, high); step *= 2) {
    if (high === Number.MAX_SAFE_INTEGER) throw OVERFLOW;
    low = high + 1;
    high = Math.min(high + step, Number.MAX_SAFE_INTEGER);
  }
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    if (reaches(rows, middle)) high = middle;
    else low = middle + 1;
  }
  return low + 0;
}

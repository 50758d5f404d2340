/**
 * Variable elimination in integers, after Pugh, "The Omega Test" (1991).
 *
 * Equalities go first: by substitution, after Euclid's algorithm on the columns has made a coefficient 1. Then
 * Fourier-Motzkin pairs each lower bound `a x >= L` with each upper bound `b x <= U`. The real shadow `b L <= a U`
 * holds the integer projection, and the dark shadow `b L + (a - 1)(b - 1) <= a U` lies within it. They are the same
 * where `a` or `b` is 1, which in loop nests is nearly always.
 */
import { spend } from "./budget.js";
import { addForms, addRow, cancel, coefficientAt, makeRow, OVERFLOW, type Row } from "./row.js";

/** The result equals the integer projection, contains it, or lies within it. */
export type Shadow = "exact" | "real" | "dark";

/** Columns are `0 <= column < width`; those below `kept` stay. */
export interface Layout {
  readonly kept: number;
  readonly width: number;
}

/**
 * Eliminates as many columns as it can, and gives undefined on a contradiction. It stops early before a step that
 * would overflow, leave more than `rowLimit` rows, or be inexact where that is not allowed.
 */
export function eliminate(
  start: readonly Row[],
  layout: Layout,
  shadow: Shadow,
  rowLimit: number,
): readonly Row[] | undefined {
  let rows = start;
  try {
    while (rows.length > 0) {
      spend(2 + (rows.length >> 1));
      const equality = bestEquality(rows, layout.kept, shadow === "real");
      const next = equality
        ? useEquality(rows, equality, layout.kept)
        : useInequalities(rows, layout, shadow, rowLimit);
      if (next === undefined || next === rows) return next;
      rows = next;
    }
  } catch (error) {
    if (error !== OVERFLOW) throw error;
  }
  return rows;
}

/** Where in the form the smallest coefficient of a column to be eliminated stands; -1 if there is none. */
function pivotOf(form: readonly number[], kept: number): number {
  let best = -1;
  for (let at = form.length - 2; at >= 0 && form[at]! >= kept; at -= 2) {
    if (best < 0 || Math.abs(form[at + 1]!) < Math.abs(form[best + 1]!)) best = at;
  }
  return best;
}

function hasOneToEliminate(form: readonly number[], kept: number): boolean {
  return form.length === 2 || form[form.length - 4]! < kept;
}

/**
 * The equality with the smallest pivot. One that gives the kept columns a stride can be used only by losing it, and
 * until then Euclid's algorithm must wait: its steps on another equality could undo and redo that one for ever.
 */
function bestEquality(rows: readonly Row[], kept: number, mayLoseStride: boolean): Row | undefined {
  let best: Row | undefined;
  let stride: Row | undefined;
  let smallest = Infinity;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    if (row.low !== row.high) continue;
    const at = pivotOf(row.form, kept);
    if (at < 0) continue;
    const size = Math.abs(row.form[at + 1]!);
    if (size === 1) return row;
    if (hasOneToEliminate(row.form, kept)) stride = row;
    else if (size < smallest) {
      best = row;
      smallest = size;
    }
  }
  if (!stride) return best;
  return mayLoseStride ? stride : undefined;
}

function useEquality(rows: readonly Row[], equality: Row, kept: number): Row[] | undefined {
  const at = pivotOf(equality.form, kept);
  const column = equality.form[at]!;
  const pivot = equality.form[at + 1]!;
  const shift =
    Math.abs(pivot) === 1 || hasOneToEliminate(equality.form, kept) ? undefined : euclidShift(equality, at, kept);
  const next: Row[] = [];
  const touched: Row[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    (coefficientAt(row, column) === 0 ? next : touched).push(row);
  }
  spend(4 * touched.length);
  for (let index = 0; index < touched.length; index++) {
    const row = touched[index]!;
    if (row === equality && !shift) continue;
    const coefficient = coefficientAt(row, column);
    const changed = shift
      ? makeRow(addForms(row.form, 1, shift, coefficient), row.low, row.high)
      : cancel(row, coefficient, equality, pivot, false);
    if (!addRow(next, changed)) return undefined;
  }
  return next;
}

/** What to add to the pivot's variable so that the other columns to be eliminated keep only their remainders. */
function euclidShift({ form }: Row, pivotAt: number, kept: number): number[] {
  const shift: number[] = [];
  for (let at = 0; at < form.length; at += 2) {
    if (at !== pivotAt && form[at]! >= kept) shift.push(form[at]!, -Math.round(form[at + 1]! / form[pivotAt + 1]!));
  }
  return shift;
}

// Per column: its bounds of each side, those with a coefficient other than 1, the rows that give one of each, and
// those of the last kind that are wide enough to hold a multiple of their coefficient.
const LOWER = 0;
const UPPER = 1;
const STEEP_LOWER = 2;
const STEEP_UPPER = 3;
const TWO_SIDED = 4;
const STEEP_WIDE = 5;
const FIELDS = 6;
let census = new Int32Array(64 * FIELDS);

function countBounds(rows: readonly Row[], width: number): Int32Array {
  if (census.length < width * FIELDS) census = new Int32Array(2 * width * FIELDS);
  const counts = census.fill(0, 0, width * FIELDS);
  for (let index = 0; index < rows.length; index++) {
    const { form, low, high } = rows[index]!;
    const hasLow = low > -Infinity ? 1 : 0;
    const hasHigh = high < Infinity ? 1 : 0;
    for (let at = 0; at < form.length; at += 2) {
      const base = form[at]! * FIELDS;
      const coefficient = form[at + 1]!;
      const lower = coefficient > 0 ? hasLow : hasHigh;
      const upper = coefficient > 0 ? hasHigh : hasLow;
      counts[base + LOWER]! += lower;
      counts[base + UPPER]! += upper;
      counts[base + TWO_SIDED]! += lower & upper;
      if (coefficient === 1 || coefficient === -1) continue;
      counts[base + STEEP_LOWER]! += lower;
      counts[base + STEEP_UPPER]! += upper;
      if (high - low >= Math.abs(coefficient) - 1) counts[base + STEEP_WIDE]! += lower & upper;
    }
  }
  return counts;
}

const INEXACT_PENALTY = 1000;

/** One round of Fourier-Motzkin; gives `rows` itself where no step is possible. */
function useInequalities(
  rows: readonly Row[],
  { kept, width }: Layout,
  shadow: Shadow,
  rowLimit: number,
): readonly Row[] | undefined {
  const counts = countBounds(rows, width);
  const needed = withoutSatisfiable(rows, counts, kept);
  if (needed.length < rows.length) return needed;
  let best = -1;
  let lowestCost = Infinity;
  for (let column = kept; column < width; column++) {
    const base = column * FIELDS;
    const lower = counts[base + LOWER]!;
    const upper = counts[base + UPPER]!;
    if (lower === 0) continue;
    const growth = lower * upper - counts[base + TWO_SIDED]! - lower - upper;
    if (growth > 0 && rows.length + growth > rowLimit) continue;
    const steepPairs = counts[base + STEEP_LOWER]! * counts[base + STEEP_UPPER]! - counts[base + STEEP_WIDE]!;
    if (steepPairs > 0 && shadow === "exact") continue;
    const cost = growth + (steepPairs > 0 ? INEXACT_PENALTY + steepPairs : 0);
    if (cost < lowestCost) {
      best = column;
      lowestCost = cost;
    }
  }
  return best < 0 ? rows : pairBounds(rows, best, shadow === "dark");
}

/** Drops each row that some column can always satisfy: one bounded on one side only, or by this row alone. */
function withoutSatisfiable(rows: readonly Row[], counts: Int32Array, kept: number): Row[] {
  const needed: Row[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    const form = row.form;
    let satisfiable = false;
    for (let at = form.length - 2; at >= 0 && form[at]! >= kept && !satisfiable; at -= 2) {
      const base = form[at]! * FIELDS;
      const pairs = counts[base + LOWER]! * counts[base + UPPER]!;
      satisfiable =
        pairs === 0 ||
        (pairs === 1 && counts[base + TWO_SIDED] === 1 && row.high - row.low >= Math.abs(form[at + 1]!) - 1);
    }
    if (!satisfiable) needed.push(row);
  }
  return needed;
}

/** The real or dark shadow along one column. */
export function pairBounds(rows: readonly Row[], column: number, dark: boolean): Row[] | undefined {
  const next: Row[] = [];
  const bounds: Row[] = [];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    (coefficientAt(row, column) === 0 ? next : bounds).push(row);
  }
  for (let index = 0; index < bounds.length; index++) {
    spend(index * (3 + (next.length >> 5)));
    const row = bounds[index]!;
    const coefficient = coefficientAt(row, column);
    if (dark && row.high - row.low < Math.abs(coefficient) - 1) return undefined;
    for (let earlier = 0; earlier < index; earlier++) {
      const other = bounds[earlier]!;
      if (!addRow(next, cancel(row, coefficient, other, coefficientAt(other, column), dark))) return undefined;
    }
  }
  return next;
}

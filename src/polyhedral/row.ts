/**
 * Sparse two-sided rows `low <= form <= high` over numbered columns: the working format of variable elimination.
 *
 * Invariant: the form's coefficients are coprime and the first is positive, so parallel constraints have equal forms
 * and a system holds one row for all of them. Every number is a safe integer or an infinite bound. An operation that
 * would leave that range throws `OVERFLOW`, and the caller goes on in BigInt.
 */
import { gcd } from "./affine.js";
import { TooComplex } from "./budget.js";

export interface Row {
  /** Column, coefficient, column, coefficient, ... by rising column. */
  readonly form: readonly number[];
  readonly low: number;
  readonly high: number;
  /** Equal for equal forms. */
  readonly hash: number;
}

/** One shared instance, because it is caught close by and a stack trace costs more than most questions. */
export const OVERFLOW: TooComplex = new TooComplex("a coefficient is too large");

export function checked(value: number): number {
  const size = Math.abs(value);
  if (size > Number.MAX_SAFE_INTEGER && size !== Infinity) throw OVERFLOW;
  return value;
}

/** Takes ownership of `form`. Dividing by the gcd rounds the bounds inwards. */
export function makeRow(form: number[], low: number, high: number): Row {
  let divisor = 0;
  for (let at = 1; at < form.length && divisor !== 1; at += 2) divisor = gcd(form[at]!, divisor);
  if (divisor === 0) return low <= 0 && high >= 0 ? TRUE_ROW : FALSE_ROW;
  if (form[1]! < 0) divisor = -divisor;
  let hash = 0;
  for (let at = 0; at < form.length; at += 2) {
    if (divisor !== 1) form[at + 1] = form[at + 1]! / divisor;
    hash = (Math.imul(hash, 1021) + form[at]! * 37 + (form[at + 1]! | 0)) & 0x3fffffff;
  }
  return {
    form,
    low: Math.ceil((divisor > 0 ? low : high) / divisor) + 0,
    high: Math.floor((divisor > 0 ? high : low) / divisor) + 0,
    hash,
  };
}

const TRUE_ROW: Row = { form: [], low: -Infinity, high: Infinity, hash: 0 };
const FALSE_ROW: Row = { form: [], low: Infinity, high: -Infinity, hash: 0 };

export function withBounds(row: Row, low: number, high: number): Row {
  return { form: row.form, low, high, hash: row.hash };
}

export function coefficientAt(row: Row, column: number): number {
  const form = row.form;
  for (let at = 0; at < form.length; at += 2) {
    if (form[at]! >= column) return form[at] === column ? form[at + 1]! : 0;
  }
  return 0;
}

/** `p * first + q * second` */
export function addForms(first: readonly number[], p: number, second: readonly number[], q: number): number[] {
  const sum: number[] = [];
  let a = 0;
  let b = 0;
  while (a < first.length || b < second.length) {
    const inFirst = b >= second.length || (a < first.length && first[a]! <= second[b]!);
    const column = inFirst ? first[a]! : second[b]!;
    let left = 0;
    let right = 0;
    if (inFirst) {
      left = first[a + 1]! * p;
      a += 2;
    }
    if (b < second.length && second[b] === column) {
      right = second[b + 1]! * q;
      b += 2;
    }
    if (Math.abs(left) + Math.abs(right) > Number.MAX_SAFE_INTEGER) throw OVERFLOW;
    if (left + right !== 0) sum.push(column, left + right);
  }
  return sum;
}

/**
 * What two rows say without a column in which they have the coefficients `a` and `b`. If `dark`, the bounds leave
 * room for an integer value of that column.
 */
export function cancel(first: Row, a: number, second: Row, b: number, dark: boolean): Row {
  const common = gcd(a, b);
  const p = Math.abs(b) / common;
  const q = (b > 0 ? -a : a) / common;
  let low = checked(checked(first.low * p) + checked((q > 0 ? second.low : second.high) * q));
  let high = checked(checked(first.high * p) + checked((q > 0 ? second.high : second.low) * q));
  if (low === -Infinity && high === Infinity) return TRUE_ROW;
  if (dark) {
    const margin = Math.ceil(checked((Math.abs(a) - 1) * (Math.abs(b) - 1)) / common);
    low = checked(low + margin);
    high = checked(high - margin);
  }
  return makeRow(addForms(first.form, p, second.form, q), low, high);
}

export function isParallel(a: Row, b: Row): boolean {
  if (a.hash !== b.hash || a.form.length !== b.form.length) return false;
  for (let at = 0; at < a.form.length; at++) if (a.form[at] !== b.form[at]) return false;
  return true;
}

/** Adds a row to a system, merged with a parallel one. False if that shows a contradiction. */
export function addRow(rows: Row[], row: Row): boolean {
  if (row.low > row.high) return false;
  if (row.form.length === 0) return true;
  const hash = row.hash;
  for (let at = 0; at < rows.length; at++) {
    const other = rows[at]!;
    if (other.hash !== hash || !isParallel(other, row)) continue;
    if (row.low <= other.low && row.high >= other.high) return true;
    const merged = withBounds(row, Math.max(row.low, other.low), Math.min(row.high, other.high));
    rows[at] = merged;
    return merged.low <= merged.high;
  }
  rows.push(row);
  return true;
}

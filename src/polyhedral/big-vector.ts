/** Arithmetic on BigInt and on dense vectors of it. */
import { spend } from "./budget.js";

export function bigAbs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function bigGcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) {
    const remainder = a % b;
    a = b;
    b = remainder;
  }
  return bigAbs(a);
}

/** For a positive denominator. */
export function bigFloor(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  return numerator < 0n && quotient * denominator !== numerator ? quotient - 1n : quotient;
}

/** The gcd of the entries from `start` on; 0 if all are zero. */
export function contentOf(vector: readonly bigint[], start = 0): bigint {
  let divisor = 0n;
  for (let at = start; at < vector.length && divisor !== 1n; at++) {
    if (vector[at] !== 0n) divisor = bigGcd(vector[at]!, divisor);
  }
  return divisor;
}

function inLowestTerms(vector: bigint[]): bigint[] {
  const divisor = contentOf(vector);
  if (divisor <= 1n) return vector;
  spend(vector.length * (divisor > 0xffffffffn ? 8 : 2));
  return vector.map((entry) => entry / divisor);
}

/**
 * One simplex pivot. A row `[d, c1, c2, ...]` with `d > 0` gives a variable as `(c1 y1 + c2 y2 + ...) / d`, and entries
 * past its end are zero. The variable of `rows[index]` takes the place of the one in `column`, which gets that row.
 */
export function pivot(rows: (readonly bigint[])[], index: number, column: number): void {
  const old = rows[index]!;
  const positive = old[column]! > 0n;
  const solved = old.map((entry) => (positive ? -entry : entry));
  const denominator = (solved[0] = bigAbs(old[column]!));
  solved[column] = positive ? old[0]! : -old[0]!;
  spend(rows.length + solved.length);
  for (let other = 0; other < rows.length; other++) {
    const row = rows[other]!;
    const factor = row[column]!;
    if (other === index || factor === 0n) continue;
    spend(4 + 2 * solved.length);
    const changed = denominator === 1n ? row.slice() : row.map((entry) => entry * denominator);
    while (changed.length < solved.length) changed.push(0n);
    changed[column] = 0n;
    for (let at = 1; at < solved.length; at++) if (solved[at] !== 0n) changed[at]! += factor * solved[at]!;
    rows[other] = inLowestTerms(changed);
  }
  rows[index] = solved;
}

/**
 * Changes of variables that map the integer points one to one. A matrix is a list of rows `[c, a1, a2, ...]`, and the
 * functions change its coefficient columns in place.
 */
import { bigAbs, bigFloor } from "./big-vector.js";
import { spend } from "./budget.js";

export type Matrix = bigint[][];

export function subtractColumn(matrix: Matrix, target: number, source: number, factor: bigint): void {
  if (factor === 0n) return;
  spend(matrix.length);
  for (const row of matrix) if (row[source] !== 0n) row[target]! -= factor * row[source]!;
}

function swapColumns(matrix: Matrix, a: number, b: number): void {
  spend(matrix.length);
  for (const row of matrix) [row[a], row[b]] = [row[b]!, row[a]!];
}

/** Euclid's algorithm on the columns from `first` on: afterwards `row`, one of the matrix, is zero past `first`. */
export function gatherColumns(matrix: Matrix, row: readonly bigint[], first: number): void {
  for (let column = first + 1; column < row.length; column++) {
    while (row[column] !== 0n) {
      subtractColumn(matrix, first, column, row[first]! / row[column]!);
      swapColumns(matrix, first, column);
    }
  }
}

/** Removes the directions along which no row changes, so that the columns are independent. Gives their number. */
export function dropFreeDirections(matrix: Matrix): number {
  let next = 1;
  for (const row of matrix) {
    if (next === row.length) break;
    gatherColumns(matrix, row, next);
    if (row[next] !== 0n) next++;
  }
  for (const row of matrix) row.length = next;
  return next - 1;
}

/**
 * Makes `count` independent columns short and nearly orthogonal, each row counting with its weight. This is the
 * reduction of Lenstra, Lenstra and Lovász (1982), without fractions: `volume[k]` is the Gram determinant of the first
 * `k` columns, and `overlap[k][j] / volume[j]` is the Gram-Schmidt coefficient of column `k` on column `j`.
 */
export function reduceBasis(matrix: Matrix, count: number, weights: readonly bigint[]): void {
  const squares = weights.map((weight) => weight * weight);
  const volume = [1n];
  const overlap: bigint[][] = [[]];
  for (let k = 1; k <= count; k++) {
    spend(2 * k * (matrix.length + k));
    overlap[k] = [0n];
    for (let j = 1; j <= k; j++) {
      let product = matrix.reduce((sum, row, index) => sum + row[k]! * row[j]! * squares[index]!, 0n);
      for (let i = 1; i < j; i++) product = (volume[i]! * product - overlap[k]![i]! * overlap[j]![i]!) / volume[i - 1]!;
      (j < k ? overlap[k]! : volume)[j] = product;
    }
  }

  function shorten(k: number, j: number): void {
    const own = overlap[k]!;
    if (2n * bigAbs(own[j]!) <= volume[j]!) return;
    const factor = bigFloor(2n * own[j]! + volume[j]!, 2n * volume[j]!);
    subtractColumn(matrix, k, j, factor);
    own[j]! -= factor * volume[j]!;
    for (let i = 1; i < j; i++) own[i]! -= factor * overlap[j]![i]!;
  }

  for (let k = 2; k <= count;) {
    spend(10 * count);
    for (let j = k - 1; j >= 1; j--) shorten(k, j);
    const shared = overlap[k]![k - 1]!;
    const swapped = (volume[k - 2]! * volume[k]! + shared * shared) / volume[k - 1]!;
    if (4n * swapped >= 3n * volume[k - 1]!) {
      k++;
      continue;
    }
    swapColumns(matrix, k, k - 1);
    [overlap[k - 1], overlap[k]] = [overlap[k]!.slice(0, k - 1), [...overlap[k - 1]!, shared]];
    for (const later of overlap.slice(k + 1)) {
      const old = later[k]!;
      later[k] = (volume[k]! * later[k - 1]! - shared * old) / volume[k - 1]!;
      later[k - 1] = (swapped * old + shared * later[k]!) / volume[k]!;
    }
    volume[k - 1] = swapped;
    k = Math.max(2, k - 1);
  }
}

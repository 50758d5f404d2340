/**
 * Integer feasibility of any system, in BigInt, after Lenstra, "Integer Programming with a Fixed Number of Variables"
 * (1983). It takes over where elimination is inexact, grows too much or overflows.
 *
 * An inequality whose slack is unbounded can be dropped: some integer direction raises all those slacks and changes no
 * other. What remains is a polytope. In a basis reduced for its shape, it is either fat and soon yields a point, or
 * thin along the last variable, which then has few values to try. So large coefficients cause no long search.
 */
import { bigFloor, contentOf } from "./big-vector.js";
import { spend } from "./budget.js";
import { dropFreeDirections, gatherColumns, type Matrix, reduceBasis, subtractColumn } from "./lattice.js";
import type { Row } from "./row.js";
import { Simplex } from "./simplex.js";

/** Rows `[c, a1, a2, ...]` of one length, for `c + a1 x1 + a2 x2 + ...` being zero or non-negative. */
export interface BigSystem {
  readonly equalities: readonly (readonly bigint[])[];
  readonly inequalities: readonly (readonly bigint[])[];
}

/** Column `columns[k]` of the rows becomes the unknown at position `k + 1`. */
export function toBigSystem(rows: readonly Row[], columns: readonly number[]): BigSystem {
  spend(rows.length * columns.length);
  const equalities: Matrix = [];
  const inequalities: Matrix = [];
  for (const { form, low, high } of rows) {
    const dense = new Array<bigint>(columns.length).fill(0n);
    for (let at = 0; at < form.length; at += 2) dense[columns.indexOf(form[at]!)] = BigInt(form[at + 1]!);
    if (low > -Infinity) (low === high ? equalities : inequalities).push([BigInt(-low), ...dense]);
    if (high < Infinity && low !== high) inequalities.push([BigInt(high), ...dense.map((entry) => -entry)]);
  }
  return { equalities, inequalities };
}

export function hasIntegerPoint(system: BigSystem): boolean {
  const solved = withoutEqualities(system);
  const rows = solved && tightened(solved);
  if (!rows) return false;
  if (rows.length === 0) return true;
  const simplex = new Simplex(rows, rows[0]!.length - 1);
  if (!simplex.feasible) return false;
  const bounded: Matrix = [];
  const widths: bigint[] = [];
  for (const [index, row] of rows.entries()) {
    if (simplex.isIntegral()) return true;
    const width = simplex.greatestSlack(index);
    if (width === 0n) return hasIntegerPoint({ equalities: [row], inequalities: rows });
    if (width === undefined) continue;
    bounded.push(row);
    widths.push(width);
  }
  return bounded.length === 0 || searchPolytope(bounded, widths);
}

function searchPolytope(rows: Matrix, widths: readonly bigint[]): boolean {
  const count = dropFreeDirections(rows);
  const widest = widths.reduce((a, b) => (a > b ? a : b));
  reduceBasis(
    rows,
    count,
    widths.map((width) => (4n * widest) / width),
  );
  const [low, high] = new Simplex(rows, count).range(count - 1);
  const middle = bigFloor(low + high, 2n);
  for (let step = 0n; step <= high - low; step++) {
    const value = step % 2n === 0n ? middle - step / 2n : middle + (step + 1n) / 2n;
    const slice = rows.map((row) => [row[0]! + value * row[count]!, ...row.slice(1, count)]);
    if (hasIntegerPoint({ equalities: [], inequalities: slice })) return true;
  }
  return false;
}

function withoutEqualities({ equalities, inequalities }: BigSystem): Matrix | undefined {
  const matrix = [...inequalities, ...equalities].map((row) => [...row]);
  while (matrix.length > inequalities.length) {
    const equality = matrix.at(-1)!;
    gatherColumns(matrix, equality, 1);
    const coefficient = equality[1] ?? 0n;
    if ((coefficient === 0n ? equality[0] : equality[0]! % coefficient) !== 0n) return undefined;
    if (coefficient !== 0n) {
      subtractColumn(matrix, 0, 1, equality[0]! / coefficient);
      for (const row of matrix) row.splice(1, 1);
    }
    matrix.pop();
  }
  return matrix;
}

/** Each row divided by its gcd, and only the strongest of parallel ones; undefined if a constant row is false. */
function tightened(matrix: Matrix): Matrix | undefined {
  const strongest = new Map<string, bigint[]>();
  for (const row of matrix) {
    spend(3 * row.length);
    const divisor = contentOf(row, 1);
    if (divisor === 0n) {
      if (row[0]! < 0n) return undefined;
      continue;
    }
    const divided = divisor === 1n ? row : row.map((entry) => bigFloor(entry, divisor));
    const key = divided.slice(1).join();
    const rival = strongest.get(key);
    if (!rival || divided[0]! < rival[0]!) strongest.set(key, divided);
  }
  return [...strongest.values()];
}

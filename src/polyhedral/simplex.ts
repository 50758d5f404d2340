/**
 * The simplex method in exact rationals, for variables of any sign. Bland's least-index rule keeps it from cycling.
 *
 * Invariant: each row is `[denominator, constant, coefficients of the non-basic variables]`. Unknowns are pivoted into
 * rows first and stay there, so every column that matters belongs to the slack of an inequality and may only grow.
 */
import { bigFloor, pivot } from "./big-vector.js";
import { spend } from "./budget.js";

const FIRST_COLUMN = 2;

/** Variables are numbered: first the unknowns, then one slack for each inequality. */
export class Simplex {
  readonly feasible: boolean;
  private readonly rows: (readonly bigint[])[];
  private readonly rowVariable: number[];
  private readonly columnVariable: number[];

  /** Each inequality `[c, a1, a2, ...]` stands for `c + a1 x1 + a2 x2 + ... >= 0`. */
  constructor(
    inequalities: readonly (readonly bigint[])[],
    private readonly unknowns: number,
  ) {
    this.rows = inequalities.map((row) => [1n, ...row]);
    this.rowVariable = inequalities.map((_, index) => unknowns + index);
    this.columnVariable = Array.from({ length: FIRST_COLUMN + unknowns }, (_, column) => column - FIRST_COLUMN);
    for (let column = FIRST_COLUMN; column < this.columnVariable.length; column++) {
      const index = this.rows.findIndex((row, at) => this.isSlack(at) && row[column] !== 0n);
      if (index >= 0) this.exchange(index, column);
    }
    this.feasible = this.findVertex();
  }

  /** Whether all unknowns are integers at the present vertex. */
  isIntegral(): boolean {
    return this.rows.every((row, index) => this.isSlack(index) || row[1]! % row[0]! === 0n);
  }

  /** The floor of the greatest value of an inequality's left side; undefined if it has none. */
  greatestSlack(inequality: number): bigint | undefined {
    return this.maximize(this.unknowns + inequality, 1n);
  }

  /** The integers between the extremes of an unknown of a bounded system. */
  range(unknown: number): readonly [bigint, bigint] {
    return [-this.maximize(unknown, -1n)!, this.maximize(unknown, 1n)!];
  }

  private isSlack(index: number): boolean {
    return this.rowVariable[index]! >= this.unknowns;
  }

  private exchange(index: number, column: number): void {
    pivot(this.rows, index, column);
    [this.rowVariable[index], this.columnVariable[column]] = [this.columnVariable[column]!, this.rowVariable[index]!];
  }

  private findVertex(): boolean {
    for (;;) {
      let violated = -1;
      this.rows.forEach((row, index) => {
        if (!this.isSlack(index) || row[1]! >= 0n) return;
        if (violated < 0 || this.rowVariable[index]! < this.rowVariable[violated]!) violated = index;
      });
      if (violated < 0) return true;
      const column = this.improvingColumn(this.rows[violated]!, 1n);
      if (column < 0) return false;
      this.exchange(violated, column);
    }
  }

  private maximize(variable: number, sign: bigint): bigint | undefined {
    for (;;) {
      spend(this.rows.length);
      const row = this.rows[this.rowVariable.indexOf(variable)];
      const column = row ? this.improvingColumn(row, sign) : this.columnVariable.indexOf(variable);
      if (row && column < 0) return bigFloor(sign * row[1]!, row[0]!);
      const blocking = this.blockingRow(column);
      if (blocking < 0) return undefined;
      this.exchange(blocking, column);
    }
  }

  private improvingColumn(row: readonly bigint[], sign: bigint): number {
    let best = -1;
    for (let column = FIRST_COLUMN; column < row.length; column++) {
      if (sign > 0n ? row[column]! <= 0n : row[column]! >= 0n) continue;
      if (best < 0 || this.columnVariable[column]! < this.columnVariable[best]!) best = column;
    }
    return best;
  }

  /** The slack that first reaches zero as the column grows. */
  private blockingRow(column: number): number {
    let best = -1;
    this.rows.forEach((row, index) => {
      if (!this.isSlack(index) || row[column]! >= 0n) return;
      const rival = this.rows[best];
      const lead = rival ? row[1]! * rival[column]! - rival[1]! * row[column]! : 1n;
      if (lead > 0n || (lead === 0n && this.rowVariable[index]! < this.rowVariable[best]!)) best = index;
    });
    return best;
  }
}

/**
 * The lexicographic minimum of one convex piece as a function of its parameters: the dual simplex method with Gomory
 * cuts of Feautrier, "Parametric Integer Programming" (1988).
 *
 * Invariant: every column is lexicographically positive in the rows of the unknowns, so the vertex only rises, and the
 * first feasible integer one is the minimum. Where the sign of a row depends on the parameters, the context splits.
 * A cut may add a floor of the parameters. Unknowns of any sign are `x = y - M`, for `y >= 0` and a number `M` that is
 * larger than everything and a multiple of everything.
 */
import {
  addScaled,
  affine,
  atomKey,
  inequalitiesOf,
  ofAtom,
  type Affine,
  type Atom,
  type Constraint,
} from "./affine.js";
import { bigFloor, bigGcd, contentOf, pivot } from "./big-vector.js";
import { spend, TooComplex } from "./budget.js";
import { Conjunction } from "./convex.js";
import { negate, nonnegative, simpleFloor } from "./floors.js";
import type { Piece } from "./projection.js";

export interface PieceOptimum {
  readonly domain: Piece;
  readonly values: readonly Affine[];
}

/** `[denominator, M, non-basic variables..., 1, parameters...]`; the first rows are those of the unknowns. */
type TableauRow = readonly bigint[];
const BIG = 1;
const FIRST_COLUMN = 2;

/** Cuts on one path. They need not converge where the piece is unbounded and has no integer point. */
const CUT_LIMIT = 200;

interface Branch {
  readonly rows: TableauRow[];
  context: Piece;
  cuts: number;
}

/** No floor of the piece may mention `names`. The context is feasible and holds only parameters. */
export function parametricMinimum(piece: Piece, names: readonly string[], context: Piece): PieceOptimum[] {
  return new ParametricProblem(names).solve(piece, context);
}

class ParametricProblem {
  private readonly parameters: Atom[] = [];
  private readonly constantAt: number;

  constructor(private readonly names: readonly string[]) {
    this.constantAt = FIRST_COLUMN + names.length;
  }

  solve(piece: Piece, context: Piece): PieceOptimum[] {
    const unknowns = this.names.map((name) => this.rowOf(affine(name)));
    const rows = [...unknowns, ...piece.flatMap(inequalitiesOf).map(({ expression }) => this.rowOf(expression))];
    const pending: Branch[] = [{ rows, context, cuts: 0 }];
    const optima: PieceOptimum[] = [];
    for (let branch = pending.pop(); branch; branch = pending.pop()) {
      const values = this.follow(branch, pending);
      if (values) optima.push({ domain: branch.context, values });
    }
    return optima;
  }

  /** Takes a branch to its optimum, if it has one. The other sides of its splits go to `pending`. */
  private follow(branch: Branch, pending: Branch[]): Affine[] | undefined {
    const { rows } = branch;
    for (;;) {
      const violated = this.violatedRow(branch, pending);
      if (violated >= 0) {
        if (!this.repair(rows, rows[violated]!)) return undefined;
        continue;
      }
      const cut = this.firstCut(branch);
      if (!cut) break;
      if (++branch.cuts > CUT_LIMIT) throw new TooComplex("a lexicographic optimum needs too many cuts");
      rows.push(cut);
      // A cut is never positive, so this pivot needs no split: where the cut is zero, the vertex stays.
      this.repair(rows, cut);
    }
    return rows.slice(0, this.names.length).map((row) => {
      if (row[BIG] !== 0n) throw new TooComplex("a lexicographic optimum is unbounded");
      return this.floorOf(row);
    });
  }

  /** A constraint's row that is negative throughout the context, which is narrowed to find one; -1 if none can be. */
  private violatedRow(branch: Branch, pending: Branch[]): number {
    const { rows } = branch;
    const first = this.names.length;
    const infinite = rows.findIndex((row, index) => index >= first && row[BIG]! < 0n);
    if (infinite >= 0) return infinite;
    const context = new Conjunction(branch.context);
    let undecided: { index: number; holds: Constraint } | undefined;
    for (let index = first; index < rows.length; index++) {
      const row = rows[index]!;
      if (row[BIG]! > 0n) continue;
      const divisor = contentOf(row, this.constantAt + 1);
      if (divisor === 0n) {
        if (row[this.constantAt]! < 0n) return index;
        continue;
      }
      const holds = nonnegative(this.affineOf(row.map((entry) => bigFloor(entry, divisor))));
      if (context.implies(holds)) continue;
      if (!context.allows([holds])) return index;
      const isDeadEnd = row.slice(FIRST_COLUMN, this.constantAt).every((entry) => entry <= 0n);
      if (!undecided || isDeadEnd) undecided = { index, holds };
    }
    if (!undecided) return -1;
    pending.push({ rows: [...rows], context: [...branch.context, undecided.holds], cuts: branch.cuts });
    branch.context = [...branch.context, negate(undecided.holds)];
    return undecided.index;
  }

  /** Pivots so that a row becomes zero; false if no column can raise it. */
  private repair(rows: TableauRow[], violated: TableauRow): boolean {
    const column = this.cheapestColumn(rows, violated);
    if (column < 0) return false;
    pivot(rows, rows.push(violated) - 1, column);
    rows.pop();
    return true;
  }

  /** The column that repairs the row with the lexicographically least rise of the unknowns. */
  private cheapestColumn(rows: readonly TableauRow[], violated: TableauRow): number {
    let best = -1;
    for (let column = FIRST_COLUMN; column < this.constantAt; column++) {
      if (violated[column]! <= 0n) continue;
      let difference = best < 0 ? -1n : 0n;
      for (let index = 0; difference === 0n && index < this.names.length; index++) {
        difference = rows[index]![column]! * violated[best]! - rows[index]![best]! * violated[column]!;
      }
      if (difference < 0n) best = column;
    }
    return best;
  }

  /** The Gomory cut of the first unknown that may be fractional. */
  private firstCut({ rows, context }: Branch): TableauRow | undefined {
    for (const row of rows.slice(0, this.names.length)) {
      const denominator = row[0]!;
      const residue = (entry: bigint): bigint => entry - denominator * bigFloor(entry, denominator);
      const half = (denominator - 1n) / 2n;
      const negated = row.map((entry, at) => (at < this.constantAt ? 0n : residue(half - entry) - half));
      if (negated.every((entry) => entry === 0n)) continue;
      const numerator = this.affineOf(negated);
      const divisor = Number(denominator);
      const shortfall = addScaled(numerator, simpleFloor(numerator, affine(divisor).constant), -divisor);
      if (new Conjunction(context).implies({ kind: "zero", expression: shortfall })) continue;
      const cut = this.rowOf(shortfall).map((entry) => -entry);
      cut[0] = denominator;
      for (let column = FIRST_COLUMN; column < this.constantAt; column++) cut[column] = residue(row[column]!);
      return cut;
    }
    return undefined;
  }

  private rowOf(value: Affine): bigint[] {
    const row = new Array<bigint>(this.constantAt + 1).fill(0n);
    row[0] = 1n;
    row[this.constantAt] = BigInt(value.constant);
    for (const { atom, coefficient } of value.terms) {
      const unknown = typeof atom === "string" ? this.names.indexOf(atom) : -1;
      const at = unknown >= 0 ? FIRST_COLUMN + unknown : this.constantAt + 1 + this.parameterOf(atom);
      while (row.length <= at) row.push(0n);
      row[at] = BigInt(coefficient);
      if (unknown >= 0) row[BIG]! -= BigInt(coefficient);
    }
    return row;
  }

  private parameterOf(atom: Atom): number {
    spend(this.parameters.length);
    const key = atomKey(atom);
    const known = this.parameters.findIndex((other) => atomKey(other) === key);
    return known >= 0 ? known : this.parameters.push(atom) - 1;
  }

  /** The numerator of the row's value at the vertex. */
  private affineOf(row: TableauRow): Affine {
    spend(2 * row.length);
    const [constant, ...factors] = row.slice(this.constantAt).map(Number);
    return factors.reduce((sum, factor, at) => addScaled(sum, ofAtom(this.parameters[at]!), factor), affine(constant!));
  }

  private floorOf(row: TableauRow): Affine {
    const common = bigGcd(row[0]!, contentOf(row, this.constantAt));
    const denominator = affine(Number(row[0]! / common)).constant;
    return simpleFloor(this.affineOf(row.map((entry) => entry / common)), denominator);
  }
}

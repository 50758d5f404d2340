/** Convex projection: variable elimination on named constraints. */
import { affine, atLeast, floorDiv, minus, times, variablesOf, type Constraint } from "./affine.js";
import { Columns } from "./columns.js";
import { eliminate, type Layout, pairBounds, type Shadow } from "./elimination.js";
import { liftFloors, nonnegative } from "./floors.js";
import { coefficientAt, OVERFLOW, type Row, withBounds } from "./row.js";

/** Past this many new rows, elimination pauses to remove the redundant ones. */
const GROWTH_LIMIT = 16;
/** A proof of redundancy is given up past this many new rows. */
const PROOF_GROWTH = 16;

export interface Elimination {
  readonly columns: Columns;
  readonly layout: Layout;
  /** Undefined after a contradiction. */
  readonly rows: readonly Row[] | undefined;
}

/** Eliminates as many of `names` as go easily. No floor may mention them. Those left may have changed their meaning. */
export function eliminateNames(
  constraints: readonly Constraint[],
  names: readonly string[],
  kind: Shadow,
): Elimination {
  const columns = new Columns();
  for (const { expression } of constraints) {
    for (const { atom } of expression.terms)
      if (typeof atom !== "string" || !names.includes(atom)) columns.columnOf(atom);
  }
  const kept = columns.atoms.length;
  const rows = columns.rowsOf(constraints);
  const layout = { kept, width: columns.atoms.length };
  return { columns, layout, rows: rows && eliminate(rows, layout, kind, rows.length + GROWTH_LIMIT) };
}

/**
 * A convex superset of the projection that removes `names`: Fourier-Motzkin with integer tightening, equalities first.
 * It creates no floor, and eliminates the floors that mention `names`. Cheaply seen redundancy is removed.
 */
export function shadow(constraints: readonly Constraint[], names: readonly string[]): Constraint[] {
  const lifted = liftFloors(constraints, names);
  const { columns, layout, rows: first } = eliminateNames(lifted.constraints, lifted.names, "real");
  let rows = first;
  while (rows?.some((row) => !isFinished(row, layout))) {
    rows = forceStep(irredundant(rows, layout), layout);
    rows &&= eliminate(rows, layout, "real", rows.length + GROWTH_LIMIT);
  }
  return rows ? rows.flatMap((row) => columns.constraintsOf(row)) : [nonnegative(affine(-1))];
}

/**
 * The same set, with `8 b <= n - 1` as `b <= floor((n - 1) / 8)` for each `b` among the names. A shadow then keeps
 * that `8 b + 7` is at most `n - 1` where 8 divides `n`.
 */
export function withWholeBounds(constraints: readonly Constraint[], names: readonly string[]): Constraint[] {
  return constraints.map((constraint) => {
    const { kind, expression } = constraint;
    const own = expression.terms.find(({ atom }) => typeof atom === "string" && names.includes(atom));
    if (kind === "zero" || !own || Math.abs(own.coefficient) === 1) return constraint;
    const rest = minus(expression, times(own.atom as string, own.coefficient));
    if ([...variablesOf(rest)].some((name) => names.includes(name))) return constraint;
    return atLeast(floorDiv(rest, Math.abs(own.coefficient)), times(own.atom as string, -Math.sign(own.coefficient)));
  });
}

function isFinished(row: Row, layout: Layout): boolean {
  return row.form.at(-2)! < layout.kept;
}

/** Drops the bounds that a real shadow shows to be implied. Simple rows go in first, so each question is small. */
function irredundant(rows: readonly Row[], layout: Layout): readonly Row[] {
  const weight = ({ form }: Row): number => form.reduce((sum, entry, at) => sum + (at % 2) * Math.abs(entry), 0);
  const needed = (row: Row, others: readonly Row[]): Row[] => {
    // A finished row must not rest on one that may yet be weakened.
    const grounds = isFinished(row, layout) ? others.filter((other) => isFinished(other, layout)) : others;
    return neededPart(row, grounds, layout.width);
  };
  let kept: Row[] = [];
  for (const row of rows.toSorted((a, b) => a.form.length - b.form.length || weight(a) - weight(b))) {
    kept.push(...needed(row, kept));
  }
  for (const row of kept.slice()) {
    const others = kept.filter((other) => other !== row);
    kept = [...others, ...needed(row, others)];
  }
  return kept;
}

function neededPart(row: Row, others: readonly Row[], width: number): Row[] {
  if (row.low === row.high) return [row];
  const excludes = (low: number, high: number): boolean =>
    eliminate([...others, withBounds(row, low, high)], { kept: 0, width }, "real", others.length + PROOF_GROWTH) ===
    undefined;
  const low = row.low === -Infinity || excludes(-Infinity, row.low - 1) ? -Infinity : row.low;
  const high = row.high === Infinity || excludes(row.high + 1, Infinity) ? Infinity : row.high;
  return low === -Infinity && high === Infinity ? [] : [withBounds(row, low, high)];
}

/** Removes the column with the fewest bounds, however many rows that makes. Bounds too large to pair are dropped. */
function forceStep(rows: readonly Row[], { kept, width }: Layout): readonly Row[] | undefined {
  let best = -1;
  let fewest = Infinity;
  for (let column = kept; column < width; column++) {
    const count = rows.filter((row) => coefficientAt(row, column) !== 0).length;
    if (count > 0 && count < fewest) [best, fewest] = [column, count];
  }
  try {
    return pairBounds(rows, best, false);
  } catch (error) {
    if (error !== OVERFLOW) throw error;
    return rows.filter((row) => coefficientAt(row, best) === 0);
  }
}

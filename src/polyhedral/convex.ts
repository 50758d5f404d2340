/** Questions about one conjunction of constraints: the fast path for dependences, checks and code generation. */
import { divisorOf, floorDiv, type Affine, type Constraint } from "./affine.js";
import { spend } from "./budget.js";
import { Columns } from "./columns.js";
import { entails, isSatisfiable, rangeOfFirst } from "./feasibility.js";
import { addRow, checked, coefficientAt, isParallel, makeRow, type Row } from "./row.js";

export { shadow, withWholeBounds } from "./shadow.js";

/** A conjunction converted once, for many questions. */
export class Conjunction {
  private readonly columns = new Columns();
  private readonly rows: readonly Row[] | undefined;

  constructor(constraints: readonly Constraint[]) {
    this.rows = this.columns.rowsOf(constraints);
  }

  /** Whether some integer point also satisfies `extra`. */
  allows(extra: readonly Constraint[]): boolean {
    const rows = this.rowsWith(extra.map((constraint) => this.columns.rowOf(constraint)));
    return rows !== undefined && isSatisfiable(rows, this.columns.atoms.length);
  }

  implies(consequence: Constraint): boolean {
    const row = this.columns.rowOf(consequence);
    const rows = this.rowsWith([]);
    return rows === undefined || entails(rows, row, this.columns.atoms.length);
  }

  private rowsWith(extra: readonly Row[]): Row[] | undefined {
    spend(6 + 2 * extra.length);
    const rows = this.rows?.slice();
    return rows && addRows(rows, extra) && addRows(rows, this.columns.definitions) ? rows : undefined;
  }
}

function addRows(rows: Row[], extra: readonly Row[]): boolean {
  for (let at = 0; at < extra.length; at++) if (!addRow(rows, extra[at]!)) return false;
  return true;
}

/** Exact, in integers. */
export function isFeasible(constraints: readonly Constraint[]): boolean {
  const columns = new Columns();
  const rows = columns.rowsOf(constraints);
  return rows !== undefined && addRows(rows, columns.definitions) && isSatisfiable(rows, columns.atoms.length);
}

/** Exact, in integers. */
export function implies(constraints: readonly Constraint[], consequence: Constraint): boolean {
  return new Conjunction(constraints).implies(consequence);
}

/** Stands for the objective. It is no expression's atom, because their denominators are at least 2. */
const OBJECTIVE = { numerator: { terms: [], constant: 0 }, denominator: 1 };

/** The least and the greatest integer value; infinite where unbounded, undefined where infeasible. */
export function rangeOf(constraints: readonly Constraint[], value: Affine): readonly [number, number] | undefined {
  const columns = new Columns();
  columns.atoms.push(OBJECTIVE);
  const rows = columns.rowsOf(constraints);
  const divisor = divisorOf(value) || 1;
  const form = columns.formOf(value).map((entry, at) => (at % 2 === 0 ? entry : entry / divisor));
  if (!rows || !addRows(rows, [makeRow([0, -1, ...form], 0, 0), ...columns.definitions])) return undefined;
  const range = rangeOfFirst(rows, columns.atoms.length);
  const scaled = (bound: number): number => checked(checked(bound * divisor) + value.constant);
  return range && [scaled(range[0]), scaled(range[1])];
}

/** A feasible constraint, divided by the gcd of its coefficients. */
function divided(constraint: Constraint): Constraint {
  const divisor = divisorOf(constraint.expression);
  return divisor <= 1 ? constraint : { kind: constraint.kind, expression: floorDiv(constraint.expression, divisor) };
}

interface Candidate {
  readonly constraint: Constraint;
  readonly row: Row;
}

/**
 * Equal to `constraints` inside `context`, with each divided by its gcd, opposite inequalities joined into equalities,
 * and implied ones dropped (later ones first). It never rewrites a constraint through an equality, so each keeps its
 * variables. Undefined where the two have no common point.
 */
export function simplify(
  constraints: readonly Constraint[],
  context: readonly Constraint[] = [],
): Constraint[] | undefined {
  const columns = new Columns();
  const given = constraints.map((constraint) => ({ constraint, row: columns.rowOf(constraint) }));
  const known = columns.rowsOf(context);
  const merged: Row[] = [];
  spend(10 + given.length * (4 + (given.length >> 4)));
  if (!known || !addRows(known, columns.definitions) || !addRows(merged, columns.definitions)) return undefined;
  if (!given.every(({ row }) => addRow(merged, row))) return undefined;
  const width = columns.atoms.length;
  const all = known.slice();
  if (!addRows(all, merged) || !isSatisfiable(all, width)) return undefined;

  const kept = strongest(given, merged);
  for (let index = kept.length - 1; index >= 0; index--) {
    const { row } = kept[index]!;
    const others = known.slice();
    spend(4 + ((kept.length * (16 + others.length + kept.length)) >> 5));
    for (let at = 0; at < kept.length; at++) if (at !== index) addRow(others, kept[at]!.row);
    if (!isOnlyBound(row, others) && entails(others, row, width)) kept.splice(index, 1);
  }
  return kept.map(({ constraint }) => divided(constraint));
}

/** The first constraint to reach each bound of the merged rows, as an equality where both bounds meet. */
function strongest(given: readonly Candidate[], merged: readonly Row[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const { constraint, row } of given) {
    const tight = merged.find((other) => isParallel(other, row));
    if (!tight || !sharesBound(row, tight)) continue;
    if (kept.some((other) => isParallel(other.row, row) && sharesBound(row, other.row))) continue;
    if (tight.low !== tight.high) kept.push({ constraint, row });
    else kept.push({ constraint: { kind: "zero", expression: divided(constraint).expression }, row: tight });
  }
  return kept;
}

function sharesBound(a: Row, b: Row): boolean {
  return (a.low === b.low && a.low > -Infinity) || (a.high === b.high && a.high < Infinity);
}

/** Whether only `row` stops some variable from moving one way. In a feasible system it is then not redundant. */
function isOnlyBound(row: Row, others: readonly Row[]): boolean {
  for (let at = 0; at < row.form.length; at += 2) {
    const towardsViolation = row.low > -Infinity ? -row.form[at + 1]! : row.form[at + 1]!;
    let stopped = false;
    for (let index = 0; index < others.length && !stopped; index++) {
      const other = others[index]!;
      const change = coefficientAt(other, row.form[at]!) * towardsViolation;
      stopped = change > 0 ? other.high < Infinity : change < 0 && other.low > -Infinity;
    }
    if (!stopped) return true;
  }
  return false;
}

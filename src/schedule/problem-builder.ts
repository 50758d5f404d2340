/** Collects the variables and rows of an integer program, in lowest terms and without duplicates. */
import { gcd } from "../polyhedral/affine.js";
import { spend, TooComplex } from "../polyhedral/budget.js";
import type { LinearForm } from "../polyhedral/glpk.js";
import type { Problem } from "./presolve.js";

/** Keeps every sum over a row far inside the range in which numbers are exact. */
const LARGEST_VALUE = 2 ** 48;

/** The sum of `coefficients[k] * x[columns[k]]`, in which a column may repeat and a coefficient may be zero. */
export function formOf(columns: readonly number[], coefficients: readonly number[]): LinearForm {
  const form = { columns: [] as number[], coefficients: [] as number[], constant: 0 };
  let divisor = 0;
  for (let at = 0; at < columns.length; at++) {
    const column = columns[at]!;
    if (columns.indexOf(column) < at) continue;
    let sum = 0;
    for (let other = at; other >= 0; other = columns.indexOf(column, other + 1)) sum += coefficients[other]!;
    if (sum === 0) continue;
    form.columns.push(column);
    form.coefficients.push(sum);
    if (divisor !== 1) divisor = gcd(sum, divisor);
  }
  return divisor > 1 ? { ...form, coefficients: form.coefficients.map((entry) => entry / divisor) } : form;
}

export class ProblemBuilder implements Problem {
  readonly lower: number[] = [];
  readonly upper: number[] = [];
  readonly rows: LinearForm[] = [];
  readonly nonzero: LinearForm[][] = [];
  private readonly seen: Set<string> = new Set();

  variable(lower: number, upper: number): number {
    this.lower.push(lower + 0);
    return this.upper.push(upper) - 1;
  }

  /** Requires that the sum is not negative. */
  require(columns: readonly number[], coefficients: readonly number[]): void {
    spend(1);
    const form = formOf(columns, coefficients);
    const key = `${form.columns.join()} ${form.coefficients.join()}`;
    if (form.columns.length === 0 || this.seen.has(key)) return;
    if (this.reach(form) > LARGEST_VALUE) throw new TooComplex("a coefficient is too large");
    this.seen.add(key);
    this.rows.push(form);
  }

  /** A new variable in `[least, most]` that is at least the sum of the columns. */
  boundOnSum(columns: readonly number[], least: number, most: number): number {
    const bound = this.variable(least, most);
    this.require([bound, ...columns], [1, ...columns.map(() => -1)]);
    return bound;
  }

  /** A bound on the absolute value of the form. */
  reach({ columns, coefficients }: LinearForm): number {
    let sum = 0;
    for (let at = 0; at < columns.length; at++) {
      sum += Math.abs(coefficients[at]!) * Math.max(-this.lower[columns[at]!]!, this.upper[columns[at]!]!);
    }
    return sum;
  }
}

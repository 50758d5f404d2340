/**
 * What can be learnt about a program without the solver: bounds propagation, and a short search on top of it
 * (Achterberg, "Constraint Integer Programming", chapter 7). All of it is exact. The variables of a scheduling
 * problem have few values and its rows tie them closely, so this settles most questions in less time than one call
 * of GLPK takes.
 */
import { spend } from "../polyhedral/budget.js";
import type { IntegerProgram, LinearForm } from "../polyhedral/glpk.js";

/** An integer program that also asks, of each list in `nonzero`, that some form is not zero. */
export interface Problem extends IntegerProgram {
  readonly nonzero: readonly (readonly LinearForm[])[];
}

export interface Box {
  readonly lower: number[];
  readonly upper: number[];
}

export function copyOf(box: Pick<IntegerProgram, "lower" | "upper">): Box {
  return { lower: box.lower.slice(), upper: box.upper.slice() };
}

export function greatestIn({ lower, upper }: Box, { columns, coefficients, constant }: LinearForm): number {
  let sum = constant;
  for (let at = 0; at < columns.length; at++) {
    const coefficient = coefficients[at]!;
    sum += coefficient * (coefficient > 0 ? upper : lower)[columns[at]!]!;
  }
  return sum;
}

export class Presolver {
  /** For each variable, the rows whose greatest value falls when its lower bound rises, or its upper bound falls. */
  private readonly onLower: number[][];
  private readonly onUpper: number[][];
  private readonly isQueued: Uint8Array;
  private readonly queue: number[] = [];
  private stepsLeft: number = 0;

  constructor(private readonly problem: Problem) {
    this.onLower = problem.lower.map(() => []);
    this.onUpper = problem.lower.map(() => []);
    this.isQueued = new Uint8Array(problem.rows.length);
    problem.rows.forEach(({ columns, coefficients }, row) => {
      columns.forEach((column, at) => (coefficients[at]! > 0 ? this.onUpper : this.onLower)[column]!.push(row));
    });
  }

  /** A box around all solutions, or undefined where there is none. */
  start(): Box | undefined {
    const box = copyOf(this.problem);
    this.wake(this.problem.rows.map((_, row) => row));
    return this.propagate(box) ? box : undefined;
  }

  /** A box around those solutions in `box` that have this variable in the range. */
  narrow(box: Box, column: number, lower: number, upper: number): Box | undefined {
    const narrowed = copyOf(box);
    this.raise(narrowed, column, lower);
    this.lower(narrowed, column, upper);
    return this.propagate(narrowed) ? narrowed : undefined;
  }

  /** Some solution in the box. Variables are tried in their order, and values from zero outwards. */
  search(box: Box, steps: number): readonly number[] | "infeasible" | "undecided" {
    this.stepsLeft = steps;
    return this.descend(box, 0) ?? (this.stepsLeft < 0 ? "undecided" : "infeasible");
  }

  private descend(box: Box, first: number): readonly number[] | undefined {
    let column = first;
    while (column < box.lower.length && box.lower[column] === box.upper[column]) column++;
    if (column === box.lower.length) return box.lower;
    const [lower, upper] = [box.lower[column]!, box.upper[column]!];
    const nearest = Math.max(lower, Math.min(upper, 0));
    const ranges = [nearest, nearest, nearest + 1, upper, lower, nearest - 1];
    for (let at = 0; at < ranges.length; at += 2) {
      if (ranges[at]! > ranges[at + 1]!) continue;
      const narrowed = this.narrow(box, column, ranges[at]!, ranges[at + 1]!);
      const point = narrowed && this.descend(narrowed, column);
      if (point) return point;
      if (--this.stepsLeft < 0) return undefined;
    }
    return undefined;
  }

  private wake(rows: readonly number[]): void {
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at]!;
      if (this.isQueued[row] === 0) {
        this.isQueued[row] = 1;
        this.queue.push(row);
      }
    }
  }

  private raise(box: Box, column: number, bound: number): void {
    if (bound <= box.lower[column]!) return;
    box.lower[column] = bound;
    this.wake(this.onLower[column]!);
  }

  private lower(box: Box, column: number, bound: number): void {
    if (bound >= box.upper[column]!) return;
    box.upper[column] = bound;
    this.wake(this.onUpper[column]!);
  }

  private propagate(box: Box): boolean {
    const { queue, isQueued, problem } = this;
    let isFeasible = true;
    for (let next = 0; next < queue.length; next++) {
      isQueued[queue[next]!] = 0;
      isFeasible &&= this.tighten(box, problem.rows[queue[next]!]!);
    }
    const visited = queue.length;
    queue.length = 0;
    spend(1 + (visited >> 2));
    return isFeasible && problem.nonzero.every((forms) => forms.some((form) => canBeNonzero(form, box)));
  }

  /** No term may fall further below its greatest value than the row has to spare. */
  private tighten(box: Box, row: LinearForm): boolean {
    const slack = greatestIn(box, row);
    if (slack < 0) return false;
    for (let at = 0; at < row.columns.length; at++) {
      const column = row.columns[at]!;
      const coefficient = row.coefficients[at]!;
      if (coefficient > 0) this.raise(box, column, box.upper[column]! - Math.floor(slack / coefficient));
      else this.lower(box, column, box.lower[column]! + Math.floor(slack / -coefficient));
    }
    return true;
  }
}

function canBeNonzero(form: LinearForm, box: Box): boolean {
  return greatestIn(box, form) !== 0 || form.columns.some((column) => box.lower[column] !== box.upper[column]);
}

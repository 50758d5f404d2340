/**
 * Small bounded integer programs on GLPK. It computes in floating point, so a point is handed on only after it has
 * passed every constraint in integers.
 */
import type { GLPK, LP } from "glpk.js/node";
import { spend, TooComplex } from "./budget.js";

/** `constant + sum of coefficients[k] * x[columns[k]]`. No column repeats, and no coefficient is zero. */
export interface LinearForm {
  readonly columns: readonly number[];
  readonly coefficients: readonly number[];
  readonly constant: number;
}

/** The integer points between finite bounds at which no row is negative. */
export interface IntegerProgram {
  readonly lower: readonly number[];
  readonly upper: readonly number[];
  readonly rows: readonly LinearForm[];
}

/** `unreliable` means that the solver gave no answer, or a wrong one. */
export type Outcome = readonly number[] | "infeasible" | "unreliable";

export interface Solver {
  /** A point of the program at which this variable is least. */
  minimize(program: IntegerProgram, column: number): Outcome;
}

/** GLPK cannot count its work, so the clock is the backstop. */
const TIME_LIMIT_SECONDS = 2;
const WORK_PER_SOLVE = 2000;
const WORK_PER_ROW = 20;

let loading: Promise<Solver> | undefined;
let timeouts = 0;

/** A counter that only grows. Work during which it grew may end otherwise on another run. */
export function solverTimeouts(): number {
  return timeouts;
}

/** Loads the WebAssembly module on the first call. */
export function loadSolver(): Promise<Solver> {
  loading ??= import("glpk.js/node").then(async ({ default: create }) => {
    const glpk = await create();
    return { minimize: (program, column) => minimize(glpk, program, column) };
  });
  return loading;
}

class SolverNeeded extends Error {}

const ABSENT: Solver = {
  minimize() {
    throw new SolverNeeded();
  },
};

/** Most work needs no solver, whose loading takes longer than that work. So `work` may be begun twice. */
export async function withSolver<Result>(work: (solver: Solver) => Result): Promise<Result> {
  try {
    if (!loading) return work(ABSENT);
  } catch (error) {
    if (!(error instanceof SolverNeeded)) throw error;
  }
  return work(await loadSolver());
}

export function valueAt({ columns, coefficients, constant }: LinearForm, point: readonly number[]): number {
  let sum = constant;
  for (let at = 0; at < columns.length; at++) sum += coefficients[at]! * point[columns[at]!]!;
  return sum;
}

export function isPointOf({ lower, upper, rows }: IntegerProgram, point: readonly number[]): boolean {
  return (
    lower.every(
      (least, column) => Number.isInteger(point[column]) && least <= point[column]! && point[column]! <= upper[column]!,
    ) && rows.every((row) => valueAt(row, point) >= 0)
  );
}

function minimize(glpk: GLPK, program: IntegerProgram, column: number): Outcome {
  if (program.lower.some((least, at) => least > program.upper[at]!)) return "infeasible";
  spend(WORK_PER_SOLVE + WORK_PER_ROW * program.rows.length);
  const options = { msglev: glpk.GLP_MSG_OFF, presol: true, tmlim: TIME_LIMIT_SECONDS };
  const { result, time } = glpk.solve(problemOf(glpk, program, column), options);
  if (result.status === glpk.GLP_NOFEAS) return "infeasible";
  if (result.status !== glpk.GLP_OPT) {
    if (time < TIME_LIMIT_SECONDS) return "unreliable";
    timeouts++;
    throw new TooComplex("the ILP solver ran out of time");
  }
  const point = program.lower.map((_, at) => Math.round(result.vars[nameOf(at)] ?? NaN) + 0);
  return isPointOf(program, point) ? point : "unreliable";
}

function nameOf(column: number): string {
  return `x${column}`;
}

function problemOf(glpk: GLPK, { lower, upper, rows }: IntegerProgram, objective: number): LP {
  const names = lower.map((_, column) => nameOf(column));
  return {
    name: "program",
    // Naming every variable here creates its column, also where no row mentions it.
    objective: {
      direction: glpk.GLP_MIN,
      name: "cost",
      vars: names.map((name, column) => ({ name, coef: column === objective ? 1 : 0 })),
    },
    subjectTo: rows.map(({ columns, coefficients, constant }, row) => ({
      name: `r${row}`,
      vars: columns.map((column, at) => ({ name: names[column]!, coef: coefficients[at]! })),
      bnds: { type: glpk.GLP_LO, lb: -constant, ub: 0 },
    })),
    bounds: names.map((name, column) => ({
      name,
      type: lower[column] === upper[column] ? glpk.GLP_FX : glpk.GLP_DB,
      lb: lower[column]!,
      ub: upper[column]!,
    })),
    generals: names,
  };
}

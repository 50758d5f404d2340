/**
 * The lexicographic minimum of an integer program by successive solves: minimize one variable, fix it, go on. Large
 * weights would do it in one solve, but not reliably in floating point.
 *
 * Invariant: the best point so far lies in the box, and is optimal in the variables already fixed. So a variable that
 * is at its lower bound there needs no solve. The others go to the presolver, then to GLPK, and to the exact set
 * engine where GLPK's answer fails the check in integers.
 */
import { atLeast, atMost, evaluate, plus, times, type Constraint } from "../polyhedral/affine.js";
import { isPointOf, type IntegerProgram, type LinearForm, type Solver } from "../polyhedral/glpk.js";
import { lexmin, setOf } from "../polyhedral/set.js";
import { copyOf, greatestIn, Presolver, type Box, type Problem } from "./presolve.js";
import { negated } from "./vectors.js";

type Point = readonly number[];

/** How many dead ends the presolver may meet in one question before GLPK gets it. */
const SEARCH_STEPS = 300;

/** The solution that is least in the `objectives`, a non-empty list of variables, or undefined where there is none. */
export function lexicographicMinimum(
  problem: Problem,
  objectives: readonly number[],
  solver: Solver,
  searchSteps: number = SEARCH_STEPS,
): Point | undefined {
  const presolver = new Presolver(problem);
  const least = (box: Box, column: number, known: Point | undefined): Point | undefined => {
    let best = known;
    while (!best || best[column]! > box.lower[column]!) {
      const better = best ? presolver.narrow(box, column, box.lower[column]!, best[column]! - 1) : box;
      const found = better ? presolver.search(better, searchSteps) : "infeasible";
      if (found === "infeasible") break;
      if (found === "undecided") return solve(problem, better!, column, solver) ?? best;
      best = found;
    }
    return best;
  };
  let box = presolver.start();
  let best: Point | undefined;
  for (const column of objectives) {
    best = box && least(box, column, best);
    if (!box || !best) return undefined;
    if (box.lower[column] !== box.upper[column]) box = presolver.narrow(box, column, best[column]!, best[column]!);
  }
  return best;
}

function solve(problem: Problem, box: Box, column: number, solver: Solver): Point | undefined {
  const program = linearized(problem, box);
  const outcome = solver.minimize(program, column);
  if (outcome === "infeasible") return undefined;
  const point = outcome !== "unreliable" && isPointOf(program, outcome) ? outcome : solveExactly(program, column);
  return point?.slice(0, box.lower.length);
}

/** Leaves out the rows that hold in all of the box. A binary variable picks the form that is not zero, and its sign. */
function linearized(problem: Problem, box: Box): IntegerProgram {
  const { lower, upper } = copyOf(box);
  const rows = problem.rows.filter((row) => greatestIn(box, opposite(row)) > 0);
  for (const forms of problem.nonzero) {
    const choices: number[] = [];
    for (const form of forms.flatMap((either) => [either, opposite(either)])) {
      if (greatestIn(box, form) < 1) continue;
      const choice = lower.length;
      lower.push(0);
      upper.push(1);
      choices.push(choice);
      const deficit = greatestIn(box, opposite(form));
      if (deficit < 0) continue;
      const coefficients = [...form.coefficients, -deficit - 1];
      rows.push({ columns: [...form.columns, choice], coefficients, constant: form.constant + deficit });
    }
    rows.push({ columns: choices, coefficients: choices.map(() => 1), constant: -1 });
  }
  return { lower, upper, rows };
}

function opposite({ columns, coefficients, constant }: LinearForm): LinearForm {
  return { columns, coefficients: negated(coefficients), constant: 0 - constant };
}

function solveExactly({ lower, upper, rows }: IntegerProgram, column: number): Point | undefined {
  const names = lower.map((_, at) => `x${at}`);
  const constraints: Constraint[] = [
    ...names.flatMap((name, at) => [atLeast(name, lower[at]!), atMost(name, upper[at]!)]),
    ...rows.map((row) =>
      atLeast(plus(...row.columns.map((at, term) => times(names[at]!, row.coefficients[term]!))), 0 - row.constant),
    ),
  ];
  const order = [names[column]!, ...names.toSpliced(column, 1)];
  const [optimum] = lexmin(setOf(constraints), order);
  return optimum && names.map((name) => evaluate(optimum.values[order.indexOf(name)]!, () => 0));
}

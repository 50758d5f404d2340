import { describe, expect, it } from "vitest";
import { isPointOf, loadSolver, valueAt, type Solver } from "../../src/polyhedral/glpk.js";
import { lexicographicMinimum } from "../../src/schedule/lexicographic.js";
import type { Problem } from "../../src/schedule/presolve.js";
import { formOf } from "../../src/schedule/problem-builder.js";
import { seeded } from "./seeded.js";

const glpk = await loadSolver();
const columns = [0, 1, 2, 3];

function randomProblem(seed: number): Problem {
  const { between } = seeded(seed);
  const form = () =>
    formOf(
      columns,
      columns.map(() => between(-3, 3)),
    );
  return {
    lower: columns.map(() => between(-3, 0)),
    upper: columns.map(() => between(0, 3)),
    rows: Array.from({ length: between(0, 7) }, () => ({ ...form(), constant: between(-2, 4) })),
    nonzero: Array.from({ length: between(0, 2) }, () => [form(), form()].slice(between(0, 1))),
  };
}

function firstPoint(problem: Problem, prefix: number[] = []): number[] | undefined {
  if (prefix.length === columns.length) {
    const isNonzero = problem.nonzero.every((forms) => forms.some((form) => valueAt(form, prefix) !== 0));
    return isNonzero && isPointOf(problem, prefix) ? prefix : undefined;
  }
  for (let value = problem.lower[prefix.length]!; value <= problem.upper[prefix.length]!; value++) {
    const point = firstPoint(problem, [...prefix, value]);
    if (point) return point;
  }
  return undefined;
}

describe("the lexicographic minimum equals enumeration", () => {
  it("when the presolver finds it", () => {
    const unused: Solver = { minimize: () => expect.unreachable() };
    for (let seed = 0; seed < 300; seed++) {
      const problem = randomProblem(seed);
      expect(lexicographicMinimum(problem, columns, unused, Infinity), `seed ${seed}`).toEqual(firstPoint(problem));
    }
  });

  it.each<[string, Solver["minimize"]]>([
    ["when GLPK finds it", glpk.minimize],
    ["when the solver gives no answer", () => "unreliable"],
    ["when the solver gives a point that breaks a constraint", (program) => program.lower.map((least) => least - 1)],
  ])("%s", (_, minimize) => {
    let calls = 0;
    const solver: Solver = { minimize: (program, column) => (calls++, minimize(program, column)) };
    for (let seed = 0; seed < 100; seed++) {
      const problem = randomProblem(seed);
      expect(lexicographicMinimum(problem, columns, solver, 0), `seed ${seed}`).toEqual(firstPoint(problem));
    }
    expect(calls).toBeGreaterThan(10);
  });
});

describe("GLPK", () => {
  it("finds no point where only fractions fit", () => {
    const rows = [1, -1].map((sign) => ({ columns: [0, 1], coefficients: [2 * sign, -2 * sign], constant: -sign }));
    expect(glpk.minimize({ lower: [0, 0], upper: [9, 9], rows }, 0)).toBe("infeasible");
  });

  it("gives values to fixed variables and to those that no row mentions", () => {
    const rows = [{ columns: [0, 1], coefficients: [2, -1], constant: 0 }];
    expect(glpk.minimize({ lower: [-5, 3, 7], upper: [5, 3, 7], rows }, 0)).toEqual([2, 3, 7]);
  });
});

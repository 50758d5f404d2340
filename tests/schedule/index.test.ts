import { describe, expect, it } from "vitest";
import { subtreesOf } from "../../src/ir/schedule-tree.js";
import { TooComplex, withBudget } from "../../src/polyhedral/budget.js";
import { computeSchedule, loadSolver, type ScheduleOptions } from "../../src/schedule/index.js";
import { faultOf } from "./enumeration.js";
import { modelOf, outline } from "./nests.js";

const solver = await loadSolver();

async function scheduleOf(nest: string, options: ScheduleOptions): Promise<string> {
  const { scop, dependences } = await modelOf(nest);
  const tree = computeSchedule(scop, dependences, options, solver);
  expect(faultOf(scop, tree, 5)).toBeUndefined();
  return outline(tree);
}

const PRODUCT = "for (i: 0, n) for (j: 0, n) { C[i][j] = 0; for (k: 0, n) C[i][j] += A[i][k] * B[k][j]; }";
const JACOBI = "for (t: 0, m) { for (i: 1, n) y[i] = x[i - 1] + x[i + 1]; for (i: 1, n) x[i] = y[i - 1] + y[i + 1]; }";
const SWEEP = "for (i: 1, n) for (j: 1, n) A[i][j] = A[i - 1][j + 1] + A[i][j - 1];";

describe("bands", () => {
  it.each([
    ["keep independent loops in source order", "for (j: 0, n) for (i: 0, n) A[i][j] = 1;", "[j*, i*] S0"],
    ["keep a loop's direction", "for (int i = n; i > 0; i--) x[i] = 1;", "[-i*] S0"],
    ["put a parallel loop first", "for (i: 0, n) for (j: 0, n) y[j] += A[i][j];", "[j*, i] S0"],
    ["don't skew for parallelism", "for (i: 1, n) for (j: 1, n) A[i][j] = A[i - 1][j - 1];", "[i, j] S0"],
    ["reverse a loop to be permutable", "for (i: 1, n) for (j: 0, n) A[i][j] = A[i - 1][j + 1];", "[i, -j] S0"],
    ["skew to be permutable", SWEEP, "[i, i+j] S0"],
    ["skew and shift a stencil through time", JACOBI, "[t, i+2t|i+2t+1] {S0; S1}"],
    [
      "treat constant sizes like parameters",
      JACOBI.replaceAll(", n)", ", 1000)").replace(", m)", ", 3)"),
      "[t, i+2t|i+2t+1] {S0; S1}",
    ],
    ["are not skewed by the length of a short loop", "for (i: 0, 3) for (j: 0, 3) s += A[i][j];", "[i] [j] S0"],
    [
      "span a triangular solve",
      "for (i: 0, n) { for (j: 0, i) x[i] -= A[i][j] * x[j]; x[i] /= A[i][i]; }",
      "[i, j|i] {S0; S1}",
    ],
    [
      "align the statements of a factorization by the cells they write",
      `for (i: 0, n) {
        for (j: 0, i) { for (k: 0, j) A[i][j] -= A[i][k] * A[j][k]; A[i][j] /= A[j][j]; }
        for (k: 0, i) A[i][i] -= A[i][k] * A[i][k];
        A[i][i] *= 2;
      }`,
      "[i, j|j|i|i, k|j|k|i] {S0; S1; S2; S3}",
    ],
    [
      "end where a dynamic program reads both ways",
      "for (int i = n; i >= 0; i--) for (j: i + 1, n) for (k: i + 1, j) A[i][j] += A[i][k] * A[k + 1][j];",
      "[-i, j] [k] S0",
    ],
    [
      "leave a pivot loop alone",
      "for (k: 0, n) for (i: 0, n) for (j: 0, n) A[i][j] += A[i][k] * A[k][j];",
      "[k] [i, j] S0",
    ],
    [
      "see through a remainder",
      "for (t: 0, m) for (i: 1, n) A[(t + 1) % 2][i] = A[t % 2][i - 1] + A[t % 2][i + 1];",
      "[t, i+t] S0",
    ],
  ])("%s", async (_, nest, expected) => {
    expect(await scheduleOf(nest, { fusion: "none" })).toBe(expected);
  });
});

describe("fusion", () => {
  const SAME = "same as before";
  it.each([
    ["of a product with its start", PRODUCT, "{[i*, j*] S0; [i*, j*, k] S1}", "[i*, j*, 0|k] {S0; S1}", SAME],
    ["of unrelated loops", "for (i: 0, n) { x[i] = 1; y[i] = 2; }", "{[i*] S0; [i*] S1}", SAME, SAME],
    [
      "past an unrelated loop",
      "for (i: 0, n) x[i] = 1; for (i: 0, n) y[i] = 2; for (i: 0, n) z[i] = x[i];",
      "{[i*] S0; [i*] S1; [i*] S2}",
      "{[i*] {S0; S2}; [i*] S1}",
      SAME,
    ],
    [
      "that costs parallelism",
      "for (i: 0, n) x[i] = 1; for (i: 1, n) y[i] = x[i - 1] + x[i + 1];",
      "{[i*] S0; [i*] S1}",
      SAME,
      "[i|i+1] {S0; S1}",
    ],
    [
      "that costs depth",
      "for (i: 0, n) for (j: 0, n) x[i] += A[i][j]; for (i: 0, n) for (j: 0, n) B[i][j] = x[i];",
      "{[i*, j] S0; [i*, j*] S1}",
      SAME,
      "[i*] {[j] S0; [j*] S1}",
    ],
    [
      "with a consumer rather than with an earlier user of the same memory",
      "for (i: 0, n) y[i] = x[i]; for (i: 0, n) x[i] = 1; for (i: 0, n) z[i] = x[i] + y[n - i];",
      "{[i*] S0; [i*] S1; [i*] S2}",
      "{[i*] S0; [i*] {S1; S2}}",
      SAME,
    ],
    [
      "of two readers of one matrix",
      "for (i: 0, n) for (j: 0, n) x[i] += A[i][j]; for (i: 0, n) for (j: 0, n) y[i] += A[j][i];",
      "{[i*, j] S0; [i*, j] S1}",
      SAME,
      "[i|j, j|i] {S0; S1}",
    ],
  ])("%s", async (_, nest, none, smart, greedy) => {
    let expected = none;
    for (const [fusion, outcome] of [
      ["none", none],
      ["smart", smart],
      ["greedy", greedy],
    ] as const) {
      if (outcome !== SAME) expected = outcome;
      expect(await scheduleOf(nest, { fusion }), fusion).toBe(expected);
    }
  });
});

describe("options", () => {
  it.each<[string, string, Omit<ScheduleOptions, "fusion">, string]>([
    ["limit coefficients", JACOBI, { maxCoefficient: 1 }, "[t] {[i*] S0; [i*] S1}"],
    ["limit shifts", JACOBI, { maxConstant: 0 }, "[t] {[i*] S0; [i*] S1}"],
    ["give up depth for a parallel loop", JACOBI, { outerCoincidence: true }, "[t] {[i*] S0; [i*] S1}"],
    ["fall back on the source's loops where no hyperplane is allowed", SWEEP, { maxCoefficient: 0 }, "[i] [j] S0"],
  ])("%s", async (_, nest, options, expected) => {
    expect(await scheduleOf(nest, { fusion: "none", ...options })).toBe(expected);
  });
});

it("names each counter after the innermost iterator that it moves with", async () => {
  const { scop, dependences } = await modelOf(JACOBI);
  const bands = subtreesOf(computeSchedule(scop, dependences, { fusion: "none" }, solver)).filter(
    (node) => node.kind === "band",
  );
  expect(bands.flatMap((band) => band.members.map((member) => member.counter))).toEqual(["@t", "@i"]);
});

it("stops when the work budget is used up", async () => {
  const { scop, dependences } = await modelOf(JACOBI);
  expect(() => withBudget(20, () => computeSchedule(scop, dependences, { fusion: "smart" }, solver))).toThrow(
    TooComplex,
  );
});

import { describe, expect, test } from "vitest";
import { interpret } from "../../src/check/interpreter.js";
import { guardOf } from "../../src/codegen/guard/index.js";
import type { Options } from "../../src/index.js";
import { binary, index } from "../../src/ir/expression.js";
import type { LoopProgram } from "../../src/ir/loop-ast.js";
import { interpretRegion } from "../../src/pipeline/interpretation.js";
import { optimized, withExpressions, withNodes } from "./interpreted.js";

type Edit = (program: LoopProgram) => Partial<LoopProgram>;

/** The message for the program after the edit. Without the edit there must be none. */
async function finding(source: string, edit: Edit, options?: Options) {
  const { region, job } = await optimized(source, options);
  expect(await interpretRegion(region, job)).toMatchObject({ outcome: "same" });
  const program = { ...region.program!, ...edit(region.program!) };
  const found = await interpretRegion({ ...region, program, recipe: undefined }, job);
  return found.outcome === "different" ? found.message : found.outcome;
}

const inNodes =
  (change: Parameters<typeof withNodes>[1]): Edit =>
  ({ body }) => ({ body: withNodes(body, change) });
const inExpressions =
  (change: Parameters<typeof withExpressions>[1]): Edit =>
  ({ body }) => ({ body: withExpressions(body, change) });

const SUM = (type: string) =>
  `${type} f(int n, const ${type} *a) { ${type} s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }`;
const PRODUCT = `void f(int n, const float a[n][n], const float b[n][n], float c[restrict n][n]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j]; }`;

describe("terms", () => {
  const regrouped = inExpressions(
    (node) =>
      node.kind === "binary" &&
      node.left.kind === "binary" &&
      binary("+", node.left.left, binary("+", node.left.right, node.right)),
  );
  const three = (type: string) =>
    `void f(int n, const ${type} *a, ${type} *restrict b) { for (int i = 0; i < n; i++) b[i] = a[i] + a[i + 1] + b[i]; }`;

  test("let integers be regrouped, and floats only under --fp reassociate", async () => {
    expect(await finding(three("unsigned"), regrouped)).toBe("same");
    expect(await finding(three("double"), regrouped, { fp: "reassociate" })).toBe("same");
    expect(await finding(three("double"), regrouped)).toMatch(/b\[\d+\] (gets another value|is computed by other)/);
  });

  test("follow branches, subscripts and loops that data decides", async () => {
    const source = `void f(int n, const unsigned char *at, const float *x, float *restrict y) {
      for (int i = 0; i < n; i++) { int k = at[i]; while (k > 1) k /= 2; if (x[at[i]] > 1) y[i] = k; } }`;
    expect(
      await finding(
        source,
        inNodes((node) => node.kind === "while" && []),
      ),
    ).toMatch(/y\[\d+\] gets another value/);
  });

  test("show a sum that has lost its high bits", async () => {
    const narrowed = inExpressions(
      (node) =>
        node.kind === "convert" &&
        node.operand.kind === "element" && {
          ...node,
          operand: { ...node, type: { ...node.type, name: "signed char", bits: 8 } },
        },
    );
    const source = "void f(int n, const short *a, int *restrict b) { for (int i = 0; i < n; i++) b[i] += a[i]; }";
    expect(await finding(source, narrowed)).toMatch(/gets another value/);
  });
});

describe("threads", () => {
  test.each<[string, Edit, RegExp]>([
    [
      "combine their parts at the same time",
      inNodes((node) => node.kind === "reduce" && node.body),
      /threads race on s/,
    ],
    [
      "leave the combining to one of them",
      inNodes((node) => node.kind === "reduce" && { ...node, kind: "single" }),
      /s (gets another value|is never)/,
    ],
    [
      "each run all of a loop",
      inNodes((node) => node.kind === "loop" && { ...node, shared: undefined }),
      /s gets another value/,
    ],
  ])("may not %s", async (_, edit, expected) => expect(await finding(SUM("int"), edit)).toMatch(expected));

  test("may not share a buffer that each of them fills", async () => {
    const source = `void f(int n, const float a[n][n], float b[restrict n][n]) { float t[n];
      for (int i = 0; i < n; i++) { for (int j = 0; j < n; j++) t[j] = a[i][j] + 1; for (int j = 0; j < n; j++) b[i][j] = t[n - 1 - j] * t[0]; } }`;
    const shared: Edit = ({ buffers }) => ({ buffers: buffers.map((buffer) => ({ ...buffer, perThread: false })) });
    expect(await finding(source, shared)).toMatch(/threads race on t/);
  });

  test("of a work-group must wait for its copy to local memory", async () => {
    const hasty = inNodes((node) => node.kind === "barrier" && []);
    expect(await finding(PRODUCT, hasty, { emit: "opencl" })).toMatch(/work-items race on \w+_local/);
  });
});

describe("the guard", () => {
  const STRIDED = `float f(int n, int ld, float *a, const float *b) { int i, j;
    for (j = 0; j < n; j++) for (i = 0; i < n; i++) a[i * ld + j] = a[i * ld + j] * 2 + b[i + j]; return j; }`;

  test("must keep the rows of a flat array apart", async () => {
    const trusting: Edit = ({ scop }) => ({
      scop: { ...scop, assumptions: scop.assumptions.filter(({ kind }) => kind === "disjoint") },
    });
    expect(await finding(STRIDED, trusting)).toMatch(
      /race on a|a\[\d+\]\[\d+\] (gets another value|is computed by other)/,
    );
  });

  test("must leave the counters with their last values", async () => {
    expect(await finding(STRIDED, ({ scop }) => ({ scop: { ...scop, exits: [] } }))).toMatch(
      /no assignment in place of j = /,
    );
  });

  test("must test all cells for overlap", async () => {
    const { scop, program } = (await optimized(STRIDED)).region;
    const guard = guardOf(program!);
    const separations = guard.separations.map((pair) =>
      pair.map((footprint) => ({
        ...footprint,
        box: footprint.box.map(({ first, last }) => ({ first, last: binary("-", last, index(1)) })),
      })),
    );
    expect(
      interpret({ source: scop!, program: program!, guard: { ...guard, separations }, reassociates: false }),
    ).toEqual({
      outcome: "different",
      message: expect.stringContaining("the test for overlap leaves out"),
    });
  });
});

test("a heap buffer must hold all that is packed", async () => {
  const short: Edit = ({ buffers }) => ({ buffers: buffers.map((buffer) => ({ ...buffer, size: [index(8)] })) });
  expect(await finding(PRODUCT, short)).toMatch(/packed.*\[\d+\] is out of bounds/);
});

test("with shrunk tiles, most code of a blocked factorization runs", async () => {
  const { region, job } = await optimized(
    `void f(int n, double a[n][n]) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) { for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[k][j]; a[i][j] /= a[j][j]; }
      for (int j = i; j < n; j++) for (int k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j]; } }`,
    { force: false, target: "x86-64-v4" },
  );
  const shareOf = async (recipe: typeof region.recipe) => {
    const found = await interpretRegion({ ...region, recipe, byLevel: undefined }, job);
    return found.outcome === "same" ? found.reached / found.bodies : NaN;
  };
  expect(await shareOf(undefined)).toBeLessThan(0.5);
  expect(await shareOf(region.recipe)).toBeGreaterThan(0.8);
});

test.each([
  [
    "void f(float a[999][999]) { for (int j = 0; j < 999; j++) for (int i = 0; i < 999; i++) a[i][j] += 1; }",
    /no sizes that are small enough/,
  ],
  [
    "void f(int n, int *a) { for (int i = 0; i < n; i++) { unsigned k = 2 * a[i]; while (k != 1) k += 2; a[i] = k; } }",
    /in the source, a loop does not end/,
  ],
])("it says why it cannot decide %s", async (source, cause) => {
  const { region, job } = await optimized(source);
  expect(await interpretRegion(region, job)).toEqual({ outcome: "undecided", message: expect.stringMatching(cause) });
});

test("a field has one value, where it is both a size in a subscript and data in a test", async () => {
  const { region, job } = await optimized(`typedef struct { int n, side, step; float *out; } Grid;
    void f(const Grid g, const float *in) {
      for (int y = 0; y < g.n; y++)
        for (int x = 0; x < g.n; x++) {
          int row = y * g.step, col = x * g.step;
          g.out[y * g.n + x] = row >= 0 && row < g.side && col >= 0 && col < g.side ? in[col + g.side * row] : 0;
        }
    }`);
  expect(region.scop!.arrays.map(({ layout }) => layout)).toContainEqual(expect.objectContaining({ place: "g.side" }));
  expect(await interpretRegion(region, job)).toMatchObject({ outcome: "same" });
});

test.each([
  [
    "a constant that also stands in a condition",
    `void f(int n, int w, double *a, const double *b) { const int m = 1;
      for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int v = 0; v < 3; v++)
        a[i + j] += j + v >= 1 && j + v <= m ? b[i * w + j + v] : 0; }`,
  ],
  [
    "sparse rows that the guard refuses for starting below zero",
    `void f(unsigned long n, const int *row, const int *column, const double *x, double *y) {
      for (unsigned long i = 0; i < n; i++) for (unsigned long e = row[i]; e < row[i + 1]; e++) y[i] += x[column[e]]; }`,
  ],
])("it raises no alarm at %s", async (_, source) => {
  const { region, job } = await optimized(source);
  expect(await interpretRegion(region, job)).toMatchObject({ outcome: "same" });
});

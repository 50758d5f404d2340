import { expect, test } from "vitest";
import { explainSerialLoops, sourceLoops } from "../../src/analysis/blockers.js";
import { computeDependences } from "../../src/analysis/dependences.js";
import { loopNameOf } from "../../src/ir/scop.js";
import { normalized } from "../normalize/normalized.js";
import { modelOf } from "./from-c.js";

async function explain(nest: string, reassociate = false) {
  const text = `void f(int n, double *restrict a, double b[restrict n][n], int *restrict at) {\n${nest}\n}\n`;
  const scop = normalized(await modelOf(text), "statements");
  const dependences = computeDependences(scop, { reassociate });
  const remarks = explainSerialLoops(scop, dependences, text);
  return {
    remarks,
    lines: remarks.flatMap(({ message, notes = [] }) => [message, ...notes]),
    marked: remarks.flatMap(({ span, related = [] }) =>
      [span, ...related].map(({ start, end }) => text.slice(start, end)),
    ),
    loops: sourceLoops(scop, dependences).map(({ iterator, carried }) => {
      const kind = carried.every(({ reduction }) => reduction) ? "reductions" : "dependences";
      return `${loopNameOf(iterator)}: ${carried.length === 0 ? "nothing" : kind}`;
    }),
  };
}

test("a recurrence is told with both accesses and a pair of iterations", async () => {
  const { lines, marked, remarks } = await explain("for (int i = 1; i < n; i++) a[i] = 0.5 * (a[i - 1] + b[0][i]);");
  expect(lines).toEqual([
    "not parallel: iteration i reads a[i - 1], which iteration i - 1 writes",
    "for example, i = 1 writes a[1] and i = 2 reads it",
  ]);
  expect(marked).toEqual(["a[i]", "a[i - 1]"]);
  expect(remarks[0]!.code).toBe("carried-dependence");
});

test("iterations are given in the source's counter, whatever its step", async () => {
  expect((await explain("for (int i = 20; i > 0; i -= 3) a[i] = a[i + 3];")).lines).toEqual([
    "not parallel: iteration i reads a[i + 3], which iteration i + 3 writes",
    "for example, i = 20 writes a[20] and i = 17 reads it",
  ]);
});

test("only the loop that carries a dependence gets a remark", async () => {
  const { lines, loops } = await explain(
    "for (int i = 0; i < n; i++) for (int j = 1; j < n; j++) b[i][j - 1] = b[i][j];",
  );
  expect(loops).toEqual(["i: nothing", "j: dependences"]);
  expect(lines).toEqual([
    "not parallel: iteration j writes b[i][j - 1], which iteration j - 1 reads",
    "for example, (i = 0, j = 1) reads b[0][1] and (i = 0, j = 2) writes it",
  ]);
});

test("an indirect write is a possibility, not a fact", async () => {
  const { lines } = await explain("for (int i = 0; i < n; i++) a[at[i]] = i;");
  expect(lines[0]).toBe("not parallel: iteration i writes a[at[i]], which an earlier iteration may write too");
});

test("a floating-point sum points to reassociation, and keeps the user's name", async () => {
  const nest =
    "for (int i = 0; i < n; i++) { double sum = 0; for (int j = 0; j < n; j++) sum += b[i][j]; a[i] = sum; }";
  const { remarks } = await explain(nest);
  expect(remarks).toMatchObject([
    { code: "floating-point-order", suggestion: expect.stringContaining("--fp reassociate") },
  ]);
  expect(remarks[0]!.message).toContain("the iterations of j accumulate into sum,");
  expect(await explain(nest, true)).toMatchObject({ remarks: [], loops: ["i: nothing", "j: reductions"] });
});

test("reassociation is not suggested where it would not help", async () => {
  const { remarks } = await explain("for (int i = 0; i < n; i++) { a[0] += b[0][i]; b[1][i] = a[0]; }");
  expect(remarks.map(({ code, suggestion }) => [code, suggestion])).toEqual([["carried-dependence", undefined]]);
});

test("an access inside a macro's arguments is named by itself", async () => {
  const { lines } = await explain(
    "#define MEAN(x, y) ((x + y) / 2)\nfor (int i = 1; i < n; i++) a[i] = MEAN(a[i - 1], b[0][i]);",
  );
  expect(lines[0]).toBe("not parallel: iteration i reads a[i - 1], which iteration i - 1 writes");
});

test("a value that is stored from an accumulator is named by its cell", async () => {
  const { lines } = await explain(
    "for (int i = 0; i < n; i++) { double w = 1; for (int j = 0; j < i; j++) w -= a[j]; a[i] = w; }",
  );
  expect(lines[1]).toBe("for example, i = 0 writes a[0] and (i = 1, j = 0) reads it");
});

test("a small histogram of integers keeps no loop serial", async () => {
  expect((await explain("static int h[256]; for (int i = 0; i < n; i++) h[at[i] & 255] += 1;")).remarks).toEqual([]);
});

test.each([
  ["int", 65536],
  ["double", 256],
])("a histogram of %s with %d bins is told why it stays serial, with no false way out", async (type, bins) => {
  const nest = `static ${type} h[${bins}]; for (int i = 0; i < n; i++) h[at[i] & ${bins - 1}] += 1;`;
  for (const reassociate of [false, true]) {
    const { remarks } = await explain(nest, reassociate);
    expect(remarks.map(({ code, suggestion }) => [code, suggestion])).toEqual([["carried-dependence", undefined]]);
  }
});

test.each([
  ["m = b[0][i] > m ? b[0][i] : m;", /could choose another zero$/],
  ["m = m > b[0][i] ? m : b[0][i];", /could choose another zero or NaN$/],
  ["m = m > fabs(b[0][i]) ? m : fabs(b[0][i]);", /could choose another NaN$/],
  ["if (fabs(b[0][i]) > m) m = fabs(b[0][i]);", /any order gives the same maximum/],
  ["{ float v = fabs(b[0][i]); if (v > m) m = v; }", /any order gives the same maximum/],
  ["m = fmin(m, b[0][i] * b[0][i] + b[1][i] * b[1][i]);", /any order gives the same minimum/],
])("a floating-point selection is told just the risks that it has: %s", async (update, risk) => {
  const { lines } = await explain(`\n#include <math.h>\ndouble m = 0; for (int i = 0; i < n; i++) ${update} a[0] = m;`);
  expect(lines[0]).toMatch(risk);
});

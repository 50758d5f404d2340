import { describe, expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compile, findGcc, outputOf, SANITIZERS } from "../support/c.js";
import { each, i, inner, j, k, program } from "./square-kernel.js";

const gcc = findGcc(SANITIZERS);

const KERNELS = [
  {
    name: "a product with a transposed operand gets a packed register tile",
    body: `${i}${j}${k} c[i][j] += 1.5 * a[k][i] * b[j][k];`,
    says: /register tile of 6 x 8 .* b and a are packed; loop i runs on threads/,
  },
  {
    name: "a sum in a scalar becomes a register tile",
    type: "float",
    body: `${i}${j}{ T sum = 0; ${k} sum += a[i][k] * b[k][j]; c[i][j] = sum + d[i][j]; }`,
    says: /register tile of 6 x 16/,
  },
  {
    name: "a min-plus product of integers gets a register tile",
    type: "int",
    body: `${i}${j}${k} c[i][j] = a[i][k] + b[k][j] < c[i][j] ? a[i][k] + b[k][j] : c[i][j];`,
    says: /register tile of \d+ x 16/,
  },
  {
    name: "a contraction over two loops packs for the inner one",
    body: `${i}${j}${each("l", "0", "n - 150")}${k} c[i][j] += a[i][k] * d[l][k] * b[k][j];`,
    says: /register tile .* packed/,
  },
  {
    name: "a short window is written out in a vector loop",
    body: `${inner}{ T sum = 0; ${each("y", "-1", "2")}${each("x", "-2", "3")} if (j + x >= 0 && j + x < n) sum += a[i + y][j + x] * a[i - y][j]; b[i][j] = sum; }`,
    says: /y and x are written out in loop j.*loop j is a vector loop/,
  },
  {
    name: "a triangle uses the same kernel on its diagonal",
    body: `${i}${each("j", "0", "i + 1")}${k} c[i][j] += a[i][k] * a[j][k];`,
    says: /register tile .* packed/,
  },
  {
    name: "a factorization runs register tiles in wavefronts",
    body: `${k}${each("i", "k + 1")}{ a[i][k] /= a[k][k]; ${each("j", "k + 1")} a[i][j] -= a[i][k] * a[k][j]; }`,
    says: /register tile .* wavefronts/,
  },
  {
    name: "temporaries of an accumulation stay in its register tile",
    body: `${i}${j}${k}{ T gap = a[i][k] - b[j][k]; c[i][j] += gap * gap; }`,
    says: /register tile/,
  },
  {
    name: "dot products run several at once",
    body: `${i}${j} c[0][i] += a[i][j] * b[0][j];`,
    says: /iterations of loop i run together (as vectors )?in loop j/,
  },
  {
    name: "a sweep in place runs skewed rows at once",
    body: `${each("t")}${inner} a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i + 1][j]) / 4;`,
    says: /run together as vectors, skewed/,
  },
  {
    name: "a stencil is tiled in time",
    body: `${each("t")}{ ${inner} b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4; ${inner} a[i][j] = b[i][j]; }`,
    says: /t, i and j are tiled .* (wavefronts|diamonds)/,
  },
  {
    name: "a pivot row and column are split off",
    type: "int",
    body: `${k}${i}${j} if (a[i][k] + a[k][j] < a[i][j]) a[i][j] = a[i][k] + a[k][j];`,
    says: /loop i is split .* loop i runs on threads/,
  },
  {
    name: "a dynamic program over intervals gets a vector loop",
    type: "int",
    body: `for (int i = n - 1; i >= 0; i--) ${each("j", "i + 1")}{
      a[i][j] = a[i][j] > a[i + 1][j - 1] + 2 ? a[i][j] : a[i + 1][j - 1] + 2;
      ${each("k", "i", "j")} a[i][j] = a[i][j] > a[i][k] + a[k + 1][j] ? a[i][j] : a[i][k] + a[k + 1][j];
    }`,
    says: /move into it.* vector loop/,
  },
  {
    name: "a walk down the columns is interchanged",
    body: `${j}${each("i", "1")} a[i][j] += a[i - 1][j];`,
    says: /the loop order is i, j/,
  },
];

describe.skipIf(!gcc)("transformed kernels keep their bits", () => {
  test.concurrent.each(KERNELS)("$name", { timeout: 120_000 }, async ({ body, type = "double", says }) => {
    const source = program(body, type);
    const expected = await outputOf((await compile(gcc!, source, ["-O1"])).program);
    for (const tileSizes of [[], [7, 9, 5]]) {
      const { code, report } = await optimize({ source, options: { force: true, tileSizes } });
      const region = report.regions.find((candidate) => candidate.function === "kernel")!;
      expect(region.status).toBe("optimized");
      if (tileSizes.length === 0) expect(region.transformations.join("; ")).toMatch(says);
      expect(await outputOf((await compile(gcc!, code, ["-O1", "-fopenmp", ...SANITIZERS])).program)).toBe(expected);
    }
  });
});

describe("the cost model", () => {
  const statusOf = async (source: string, options = {}) => (await optimize({ source, options })).report.regions[0]!;

  test("leaves a loop alone that nothing would speed up", async () => {
    const region = await statusOf("void f(int n, double *a) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }");
    expect(region.status).toBe("unchanged");
    expect(region.reasons.map(({ code }) => code)).toEqual(["no-gain", "carried-dependence"]);
  });

  test("starts no threads for a size that is said to be small", async () => {
    const source = "void f(int n, double *restrict a, double *b) { for (int i = 0; i < n; i++) a[i] = 2 * b[i]; }";
    expect((await statusOf(source)).parallel).toBe(true);
    expect((await statusOf(source, { size: { n: 100 } })).status).toBe("unchanged");
  });

  test("names a loop with a step as the source does", async () => {
    const region = await statusOf("void f(int n, double *a) { for (int r = n; r > 0; r -= 2) a[r] *= 2; }", {
      force: true,
    });
    expect(region.transformations).toEqual(["loop r runs on threads"]);
  });

  test("takes the register tile's shape from the target", async () => {
    const source = program(`${i}${j}${k} c[i][j] += a[i][k] * b[k][j];`, "double");
    expect((await statusOf(source, { target: "x86-64-v4" })).transformations.join()).toContain("8 x 24 cells");
    expect((await statusOf(source, { target: "x86-64-v2" })).transformations.join()).toContain("6 x 4 cells");
  });
});

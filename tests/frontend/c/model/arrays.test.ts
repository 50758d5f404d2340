import { describe, expect, it } from "vitest";
import { printAffine } from "../../../../src/polyhedral/notation.js";
import { assumed, checkedPairs, isSet, kernel, scopOf } from "./read.js";

const NEST = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)";

describe("flat arrays", () => {
  const written = async (source: string) => {
    const scop = await scopOf(kernel(source));
    const write = scop.statements[0]!.accesses.find(({ kind }) => kind !== "read")!;
    return { scop, write, subscripts: write.subscripts.map((subscript) => subscript && printAffine(subscript)) };
  };

  it.each([
    ["a[i * m + j] = 0;", ["i", "j"], "1 <= m and n <= m"],
    ["a[j * n + i] = 0;", ["j", "i"], "n >= 1"],
    ["a[(i + 1) * (n + 2) + j + 1] = 0;", ["i + 1", "j + 1"], "n >= -1"],
    ["a[i * 100 + j] = 0;", ["i", "j"], "n <= 100"],
    ["for (int c = 0; c < 3; c++) a[(i * n + j) * 3 + c] = 0;", ["i", "j", "c"], "n >= 1"],
  ])("%s has the subscripts %j", async (statement, expected, assumption) => {
    const { scop, subscripts } = await written(`${NEST} ${statement}`);
    expect(subscripts).toEqual(expected);
    expect(isSet(assumed(scop), assumption)).toBe(true);
  });

  it("takes the number for a macro that is the stride of a local array", async () => {
    const fill = "for (int y = 0; y < SIDE; y++) for (int x = 0; x < SIDE; x++) tile[y * SIDE + x] = x;";
    const body = `\n#define SIDE 16\nfor (int i = 0; i < n; i++) { double tile[SIDE * SIDE]; ${fill} a[i] = tile[17]; }`;
    expect((await written(body)).subscripts).toEqual(["x + 16y"]);
  });

  it("keeps overlapping windows in one dimension", async () => {
    expect((await written(`${NEST} a[4 * i + j] += 1;`)).subscripts).toEqual(["4i + j"]);
  });

  it("over-approximates a subscript that always leaves its row", async () => {
    const { write } = await written(`${NEST} a[i * n + j + 1] = a[i * n + j];`);
    expect([write.kind, write.exact]).toEqual(["may-write", false]);
  });
});

describe("overlap checks", () => {
  const copy = "for (int i = 0; i < n; i++) p[i] = q[i];";
  it.each([
    ["plain pointers", `void f(int n, int *p, int *q) { ${copy} }`, ["p q"]],
    ["pointers of different types", `void f(int n, int *p, float *q) { ${copy} }`, ["p q"]],
    ["a restrict parameter", `void f(int n, int *restrict p, int *q) { ${copy} }`, []],
    ["a pointer derived from a restrict one", `void f(int n, int *restrict p) { int *q = p + 1; ${copy} }`, ["p q"]],
    ["two declared arrays", `int p[9], q[9]; void f(int n) { ${copy} }`, []],
    ["a global bound", `int n; void f(int *p) { int q[9] = {0}; ${copy} }`, ["n p"]],
    ["a new allocation", `void *malloc(unsigned long); void f(int n, int *q) { int *p = malloc(99); ${copy} }`, []],
    [
      "two fields",
      "struct s { int u, v; }; void f(int n, struct s *p) { for (int i = 0; i < n; i++) p[i].u = p[i].v; }",
      [],
    ],
    ["rows", "void f(int n, int **p) { for (int i = 0; i < n; i++) p[i][0] = 0; }", ["p p"]],
    [
      "an allocation that other flags may replace",
      `#ifndef NEW\n#define NEW(n) malloc(n)\n#endif\nvoid f(int n, int *q) { int *p = NEW(99); ${copy} }`,
      ["p q"],
    ],
    [
      "an allocation whose size other flags may change",
      `#ifndef N\n#define N 99\n#endif\nvoid f(int n, int *q) { int *p = malloc(N); ${copy} }`,
      [],
    ],
  ])("for %s", async (_, source, pairs) => {
    expect(checkedPairs(await scopOf(source))).toEqual(pairs);
  });
});

describe("parameters", () => {
  it("load an inner bound only where the source does", async () => {
    const scop = await scopOf(kernel("for (int i = 0; i < n; i++) for (int j = 0; j < *x; j++) a[j] += 1;"));
    expect(isSet(scop.parameters.find(({ name }) => name === "x_0")!.safeWhen!, "n >= 1")).toBe(true);
  });

  it("divide only where the source does", async () => {
    const scop = await scopOf(kernel("for (int i = 0; i < n; i++) for (int j = 0; j < 100 / m; j++) a[j] += 1;"));
    expect(isSet(scop.parameters.at(-1)!.safeWhen!, "n >= 1")).toBe(true);
  });

  it("take typical values from macros and array lengths", async () => {
    const scop = await scopOf(
      "#define T 50\nvoid f(int n, double a[300]) { for (int t = 0; t < T; t++) for (int i = 0; i < n; i++) a[i] += 1; }",
    );
    expect(scop.parameters.map(({ name, typical }) => [name, typical])).toEqual([
      ["T", 50],
      ["n", 300],
    ]);
  });
});

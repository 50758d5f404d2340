import { describe, expect, test } from "vitest";
import { guardOf } from "../../src/codegen/guard/index.js";
import { binary } from "../../src/ir/expression.js";
import type { LoopProgram } from "../../src/ir/loop-ast.js";
import type { Assumption, Scop } from "../../src/ir/scop.js";
import { INDEX, INT, unsignedOf } from "../../src/ir/types.js";
import { TooComplex } from "../../src/polyhedral/budget.js";
import { parseConstraints } from "../../src/polyhedral/notation.js";
import { SANITIZERS } from "../support/c.js";
import {
  array,
  assign,
  at,
  captured,
  cell,
  compilers,
  literal,
  loop,
  parameter,
  program,
  runEverywhere,
  splice,
  statement,
} from "./c/fixture.js";

const disjoint = (a: string, b: string): Assumption => ({ kind: "disjoint", arrays: [a, b], description: "" });

/** `held` says whether the guard let the new code run. */
function probe(scop: Partial<Scop>, rest: Partial<LoopProgram> = {}): LoopProgram {
  const arrays = [...(scop.arrays ?? []), array("held", 0, undefined, INT)];
  return program(
    { parameters: [parameter("n")], ...scop, arrays },
    [assign(cell("held", [], INT), literal("1", INT))],
    rest,
  );
}

function source(formals: string, main: string, types = "") {
  const uses = formals.split(",").map((formal) => `(void)${/(\w+)(\[.*)?$/.exec(formal)![1]}`);
  return `int printf(const char *, ...);\n${types}\nint held;\nvoid f(${formals}) { /*@<*/held = 0, ${uses.join(", ")};/*@>*/ }
#define TRY(...) (f(__VA_ARGS__), printf("%d", held))\nint main(void) { ${main} return 0; }`;
}

const verdicts = (text: string, guarded: LoopProgram) =>
  runEverywhere(splice(text, [guarded]).code, [["-O2"], ["-O1", ...SANITIZERS]]);

test("the test for tiny sizes comes first, and shifted accesses give one range", () => {
  const statements = [statement(["i"], "0 < i < n", ["a", "i"], ["b", "i"], ["b", "i - 1"], ["b", "i + 1"])];
  const assumptions: Assumption[] = [
    { kind: "parameters", set: parseConstraints("n < 900"), description: "" },
    disjoint("a", "b"),
  ];
  const guarded = probe(
    { arrays: [array("a", 1), array("b", 1)], statements, assumptions },
    { worthwhile: binary(">", at("n"), at(9)) },
  );
  const { code } = splice(source("int n, double *a, double *b", ""), [guarded]);
  expect(code).toContain("if (n_ > 9 && n_ <= 899\n");
  expect(code).toContain("b_, sizeof(double)), 0, n_, 1, sizeof(double)),\n");
});

test("coefficients that could overflow are refused", () => {
  const scaled = (type: typeof INT) =>
    program({ parameters: [parameter("n", type)] }, [loop("@i", "n", [loop("@j", "10000000 * @i", [])])]);
  expect(() => guardOf(scaled(INDEX))).toThrow(TooComplex);
  expect(guardOf(scaled(INT)).conditions).toEqual([]);
});

test("a footprint without bounds, and row pointers that the source may never read, are refused", () => {
  const guard =
    (layout: "rows" | undefined, ...accesses: string[][]) =>
    () =>
      guardOf(
        probe({
          arrays: [array("a", 1), array("b", 2, layout && { kind: layout, base: "b" })],
          statements: [statement(["i"], "0 <= i < n", ["a", "i"], ...accesses)],
          assumptions: [disjoint("a", "b")],
        }),
      );
  expect(guard(undefined, ["b", "?", "0"])).toThrow(TooComplex);
  expect(guard("rows", ["b", "i", "0"], ["?b", "i - 1", "0"])).toThrow(TooComplex);
  expect(guard("rows", ["b", "i", "0"], ["?b", "n - 1 - i", "1"])).not.toThrow();
});

describe.skipIf(compilers.length === 0)("compiled", () => {
  test("wide parameters are bounded, and one that could trap is read only where it cannot", async () => {
    const trapping = { name: "m", value: captured("*m", INT), safeWhen: parseConstraints("n > 0") };
    const parameters = [parameter("n", INDEX), parameter("u", unsignedOf(INDEX)), trapping];
    const guarded = probe({
      parameters,
      assumptions: [{ kind: "parameters", set: parseConstraints("u < n + m"), description: "" }],
    });
    const calls =
      "int m = 5; TRY(1, 5, &m); TRY(1, 6, &m); TRY(0, 0, 0); TRY(1, -1ull, &m); TRY(1ll << 40, 0, &m); TRY(__LONG_LONG_MAX__, 0, &m);";
    expect(await verdicts(source("long long n, unsigned long long u, int *m", calls), guarded)).toBe("100000");
  });

  test("ranges are tight, follow negative offsets and strides, and may be empty", async () => {
    const flat = array("b", 1, { kind: "flat", base: "b", offset: at("-1"), strides: [at("s")], suffix: "" });
    const statements = [statement(["i", "j"], "0 <= i < n and 0 <= j < 2", ["a", "i", "j"], ["b", "i"])];
    const guarded = probe({
      parameters: [parameter("n"), parameter("s")],
      arrays: [array("a", 2), flat],
      statements,
      assumptions: [disjoint("a", "b")],
    });
    const calls = `static double m[64]; void *a = m + 16;
      TRY(4, 1, a, m + 25); TRY(4, 1, a, m + 24); TRY(4, 1, a, m + 13); TRY(4, 1, a, m + 14);
      TRY(4, -2, a, m + 31); TRY(4, -2, a, m + 30); TRY(0, 1, a, a); TRY(-3, 1, 0, 0); TRY(2000000000, 2000000000, a, m);`;
    expect(await verdicts(source("int n, int s, double a[][2], double *b", calls), guarded)).toBe("101010110");
  });

  test("fields are told apart, and a pointer on the way to an array is followed only if the source does", async () => {
    const arrays = [
      array("x", 2, { kind: "nested", base: "m->p", suffixes: [".x", ""] }),
      array("g", 0, { kind: "scalar", place: "(*g)" }),
    ];
    const statements = [statement(["i"], "0 <= i < n", ["x", "i", "1"], ["g"])];
    const types = "struct point { double w, x[2], y; };\nstruct list { struct point *p; };";
    const calls = `struct point p[3]; struct list m = {p};
      TRY(2, &m, &p[0].x[0]); TRY(2, &m, &p[0].x[1]); TRY(2, &m, &p[1].x[1]); TRY(2, &m, &p[1].y); TRY(0, 0, 0);`;
    const guarded = probe({ arrays, statements, assumptions: [disjoint("x", "g")] });
    expect(await verdicts(source("int n, struct list *m, double *g", calls, types), guarded)).toBe("10011");
  });

  test("the check of rows agrees with comparing all pairs", async () => {
    const arrays = [...["a", "b"].map((name) => array(name, 2, { kind: "rows", base: name })), array("c", 1)];
    const statements = [
      statement(["i", "j"], "0 <= i < n and 1 <= j < 4", ["a", "i", "j"], ["b", "i", "j"], ["c", "j"]),
    ];
    const guarded = probe({
      arrays,
      statements,
      assumptions: [disjoint("a", "a"), disjoint("b", "a"), disjoint("c", "a")],
    });
    const main = `static double pool[404]; unsigned seed = 1; int wrong = 0, passed = 0;
      for (int trial = 0; trial < 20000; trial++) {
        double *a[12], *b[12], *c = pool + trial % 400; int n = trial % 13, apart = 1;
        for (int i = 0; i < 2 * n; i++) seed = seed * 1103515245 + 12345, (i % 2 ? a : b)[i / 2] = pool + (seed >> 16) % 400;
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            apart &= (i == j || __builtin_labs(a[i] - a[j]) >= 3) && __builtin_labs(a[i] - b[j]) >= 3 && __builtin_labs(a[i] - c) >= 3;
        f(n, n ? a : 0, n ? b : 0, c);
        wrong += held != apart, passed += held && n > 8;
      }
      printf("%d %d", wrong, passed > 100);`;
    expect(await verdicts(source("int n, double **a, double **b, double *c", main), guarded)).toBe("0 1");
  });
});

import { expect, it } from "vitest";
import { readC } from "../../../../src/frontend/c/index.js";
import { LP64 } from "../../../../src/ir/types.js";
import { assumed, isSet, kernel, regionsOf, scopOf } from "./read.js";

const each = (body: string, prelude = "") => kernel(`for (int i = 0; i < n; i++) ${body}`, prelude);
const codes = async (text: string) =>
  (await regionsOf(text)).filter((region) => region.function === "f").map(({ remarks }) => remarks[0]?.code);
const ASSERT = "#include <assert.h>";

it("checks an assert for all iterations in the guard", async () => {
  expect(isSet(assumed(await scopOf(each("{ assert(i < m); a[i] = 0; }", ASSERT))), "n <= m or n <= 0")).toBe(true);
});

it.each([
  ["an assert on data", each("{ assert(a[i] > 0); a[i] = 0; }", ASSERT)],
  ["an assert that assigns", each("{ assert(m++ > 0); a[i] = 0; }", ASSERT)],
  ["a function of the user's named assert", each("{ assert(i < m); a[i] = 0; }", "void assert(int);")],
  ["a recursive helper", each("g(a, i);", "static void g(double *p, int k) { p[k] = 0; if (k) g(p, k - 1); }")],
  ["a helper with a static local", each("g(a + i);", "static void g(double *p) { static int k; *p = k++; }")],
  ["a helper that moves the target of its result", each("a[k] = g();", "int k; static int g(void) { return k++; }")],
])("leaves alone %s", async (_, text) => {
  expect(await codes(text)).toEqual(["call-with-effects"]);
});

it("does not take a helper's global for the caller's variable of that name", async () => {
  const [code] = await codes(each("g(a + i);", "int m; static void g(double *p) { *p = m; }"));
  expect(code).toBe("unknown-configuration");
});

it("reports a cause inside a helper at the call", async () => {
  const [region] = await regionsOf(each("g(a + i);", "void h(void); static void g(double *p) { *p = 0; h(); }"));
  expect(region!.remarks[0]).toMatchObject({ message: "in g, the call of h may have side effects", span: { line: 3 } });
});

it("rechecks that a copied struct has gained no field", async () => {
  const prelude = "typedef struct { float x;\n#ifdef MORE\nfloat z;\n#endif\nfloat y; } Point;\nPoint p[99], q[99];";
  expect(JSON.stringify((await scopOf(each("p[i] = q[i];", prelude))).assumptions)).toContain(
    "sizeof q[0] == 2 * sizeof q[0].x",
  );
});

it("leaves alone text that the file includes again with other macros", async () => {
  const text = `#ifndef T\n#define T float\n#include "self.c"\n#undef T\n#define T double\n#define f g\n#endif
void f(int n, T *a) { for (int i = 0; i < n; i++) a[i] = 0; }`;
  const input = { path: "self.c", text, includeDirectories: [], defines: [], readFile: () => text, dataModel: LP64 };
  expect((await readC(input)).regions.map(({ remarks }) => remarks[0]?.code)).toEqual(["macro-boundary"]);
});

const PURE = "double g(double) __attribute__((pure));";

it.each([
  ["a pure function where the nest writes through a plain pointer", each("a[i] = g(b[i]);", PURE)],
  [
    "a pure function where the nest sets a global counter",
    kernel("double t[9]; for (k = 0; k < 9; k++) t[k] = g(1);", `${PURE} int k;`),
  ],
  ["a const function without operands", each("a[i] = g();", "int g(void) __attribute__((const));")],
  ["a const function that takes a pointer", each("a[i] = g(b);", "int g(double *) __attribute__((const));")],
  ["a hint whose second operand has an effect", each("a[i] = __builtin_expect(i, m++);")],
])("leaves alone %s", async (_, text) => {
  expect(await codes(text)).toEqual(["call-with-effects"]);
});

it("keeps a pure function on the calling thread", async () => {
  const scop = await scopOf(each("a[i] = g(b[i]);", PURE).replace("double *a", "double *restrict a"));
  expect(scop.needsOwnThread).toBe(true);
});

import { expect, it } from "vitest";
import { kernel, regionsOf } from "./read.js";

const POINTER = "#include <assert.h>\n#include <math.h>\ndouble (*p)(double);";
const TWICE = "double twice(double x) { return 2 * x; }";
const CHECKED = "double checked(double x) { assert(x > 0); return x; }";
const MAP = "for (int i = 0; i < n; i++) a[i] = p(b[i]);";

/** What the guard of the first region says of the pointer, or else why that has no model. */
async function verdictOn(text: string) {
  const [{ scop, remarks }] = (await regionsOf(text)) as [Awaited<ReturnType<typeof regionsOf>>[number]];
  return scop
    ? scop.assumptions.find(({ description }) => / points to /.test(description))?.description
    : remarks[0]!.code;
}

it.each([
  ["an exported function", TWICE, "twice"],
  ["no static function whose address is not taken", `${TWICE} static double g(double x) { return x; }`, "twice"],
  ["a function that asserts", CHECKED, "checked"],
  ["a function that discards its operand", "double g(double x) { (void)x; return 1; }", "g"],
  ["no function of another type", `${TWICE} double g(float x) { return x; }`, "twice"],
  ["no function that stores", `${TWICE} double s; double g(double x) { return s = x; }`, "twice"],
  ["no weak function", `${TWICE} __attribute__((weak)) double g(double x) { return x; }`, "twice"],
  ["a function of the library whose address is taken", "void g(void) { p = tanh; }", "tanh"],
  ["no local that is named like one", `${TWICE} double g(int exp) { return exp; }`, "twice"],
  [
    "a function whose attribute is a macro of its own name",
    "#define unused __attribute__((unused))\ndouble g(double x unused) { return 1; }",
    "g",
  ],
])("takes as a target %s", async (_, prelude, names) => {
  expect(await verdictOn(kernel(MAP, `${POINTER}\n${prelude}`))).toBe(`\`p\` points to ${names}`);
});

it.each([
  ["a pointer without a known target", MAP, ""],
  [
    "loops that could gain without the call",
    "for (int t = 0; t < m; t++) { for (int i = 0; i < n; i++) a[i] += 1; b[t] = p(t); }",
    TWICE,
  ],
  ["an assertion beside another store", "for (int i = 0; i < n; i++) { x[i] = 0; a[i] = p(b[i]); }", CHECKED],
  ["an assertion whose result may go unused", "for (int i = 0; i < n; i++) a[i] = (p(b[i]), 1);", CHECKED],
  ["an assertion in a nest", "for (int t = 0; t < m; t++) for (int i = 0; i < n; i++) a[i] = p(b[i]);", CHECKED],
  [
    "an assertion in a function that reads the results",
    "for (int i = 0; i < 9; i++) r[i] = p(b[i]);",
    "double r[9]; double g(double x) { assert(x > 0); return r[0]; }",
  ],
])("leaves alone %s", async (_, loops, prelude) => {
  expect(await verdictOn(kernel(loops, `${POINTER}\n${prelude}`))).toBe("call-with-effects");
});

it("names no field that is declared only after the loops", async () => {
  const loops = "for (int i = 0; i < n; i++) a[i] = g(s, b[i]);";
  const text = kernel(loops, "struct S *s; static double g(struct S *, double);");
  const later = "struct S { double gain; }; static double g(struct S *s, double x) { return s->gain * x; }";
  expect(await verdictOn(text + later)).toBe("unknown-configuration");
});

it("follows a pointer through rows whose length is chosen before the nest", async () => {
  const loops = "for (int j = 0; j < n; j++) for (int k = 0; k < (m == 0 ? s->first : s->other); k++) *a++ += b[k];";
  const [region] = await regionsOf(kernel(loops, "struct { int first, other; } *s;"));
  expect(region!.scop?.statements[0]!.iterators).toHaveLength(2);
});

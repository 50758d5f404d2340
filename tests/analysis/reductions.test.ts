import { expect, test } from "vitest";
import { updateOf } from "../../src/analysis/reductions.js";
import { updateIn } from "../../src/check/certificate/updates.js";
import { modelOf } from "./from-c.js";

/** The operator, and `!` where the order is not free. The accumulators `s` have the type `own`, the data `a` `other`. */
async function recognize(own: string, other: string, statement: string, reassociate = false) {
  const scop = await modelOf(`#include <math.h>
    void f(int n, ${own} *restrict s, const ${other} *restrict a, const int *restrict at) {
      for (int i = 0; i < n; i++) ${statement}
    }`);
  const [found, certified] = [
    updateOf(scop.statements[0]!, { reassociate }),
    updateIn(scop.statements[0]!, reassociate),
  ].map((update) => update && update.operator + (update.reorderable ? "" : "!"));
  expect(certified, "in the certificate").toBe(found);
  return found;
}

test.each([
  ["unsigned", "unsigned", "s[0] += a[i];", "+"],
  ["unsigned", "unsigned", "s[0] = a[i] + s[0] - a[i + 1] + 3;", "+"],
  ["int", "int", "s[0] -= a[i];", "+!"],
  ["int", "int", "s[0] *= a[i];", "*!"],
  ["int", "int", "s[0] &= a[i];", "&"],
  ["int", "int", "s[0] = a[i] | s[0];", "|"],
  ["char", "long", "s[0] ^= a[i];", "^"],
  ["short", "short", "s[0] += a[i];", "+!"],
  ["int", "unsigned long", "s[0] += a[i];", "+"],
  ["int", "int", "if (a[i] > 0) s[0]++;", "+!"],
  ["unsigned", "int", "s[at[i]] += 1;", "+"],
  ["int", "int", "s[0] = a[i] > s[0] ? a[i] : s[0];", "max"],
  ["int", "int", "s[0] = a[i] <= s[0] ? s[0] : a[i];", "max"],
  ["int", "int", "s[0] = s[0] < a[i] + 1 ? s[0] : a[i] + 1;", "min"],
  ["int", "int", "s[0] = s[0] >= a[i] ? a[i] : s[0];", "min"],
  ["int", "int", "if (a[i] > s[0]) s[0] = a[i];", "max"],
  ["short", "short", "if (s[0] > a[i]) s[0] = a[i];", "min"],
  ["short", "unsigned char", "s[0] = s[0] > a[i] ? s[0] : a[i];", "max"],
  ["long", "int", "if (at[i]) if (a[i] > s[0]) s[0] = a[i];", "max"],
])("%s from %s: %s is %s", async (own, other, statement, expected) => {
  expect(await recognize(own, other, statement)).toBe(expected);
});

test.each([
  ["int", "int", "s[0] = a[i] - s[0];"],
  ["int", "int", "s[0] = s[0] * 3 + a[i];"],
  ["int", "int", "s[0] += s[0] * a[i];"],
  ["int", "int", "s[0] = s[1] + a[i];"],
  ["int", "int", "s[0] /= a[i];"],
  ["int", "double", "s[0] += a[i];"],
  ["int", "int", "s[0] = (short)s[0] + a[i];"],
  ["_Bool", "int", "s[0] += a[i];"],
  ["int", "int", "if (s[0] < 100) s[0] += a[i];"],
  ["int", "int", "if (a[i] > s[0]) s[0] = a[i] + 1;"],
  ["int", "int", "s[0] = a[i] != s[0] ? a[i] : s[0];"],
  ["short", "int", "if (a[i] > s[0]) s[0] = a[i];"],
  ["int", "unsigned", "if (a[i] > s[0]) s[0] = a[i];"],
  ["unsigned", "int", "s[0] = (int)s[0] > a[i] ? s[0] : a[i];"],
])("%s from %s: %s is no update", async (own, other, statement) => {
  expect(await recognize(own, other, statement, true)).toBeUndefined();
});

test.each([
  ["double", "double", "s[0] += a[i] * a[i];", "+"],
  ["float", "double", "s[0] *= a[i];", "*"],
  ["float", "float", "s[0] = fmaxf(s[0], a[i]);", "max"],
  ["double", "double", "if (a[i] < s[0]) s[0] = a[i];", "min"],
])("%s from %s: %s needs reassociation", async (own, other, statement, expected) => {
  expect(await recognize(own, other, statement)).toBeUndefined();
  expect(await recognize(own, other, statement, true)).toBe(expected);
});

import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";

const LOOP = `for (int i = 0; i < n; i++) {
  x[i] = (a[i] - c[i]) / b[i];
  y[i] = (a[i] - 2 * b[i] + c[i]) / (a[i] + c[i]);
  z[i] = b[i] * c[i];
}`;
const NAMES = ["x", "y", "z", "a", "b", "c"];
const pointers = (qualifier: string): string => NAMES.map((name) => `float *${qualifier} ${name}`).join(", ");
const locals = NAMES.map((name, at) => `float *restrict ${name} = all[${at}];`).join(" ");

test.each([
  ["plain pointers", `void f(int n, ${pointers("")}) { ${LOOP} }`, "optimized"],
  ["restrict on locals", `void f(int n, float **all) { ${locals} ${LOOP} }`, "optimized"],
  ["restrict on parameters", `void f(int n, ${pointers("restrict")}) { ${LOOP} }`, "unchanged"],
  [
    "outputs of another type",
    `void f(int n, ${pointers("").replace(/float(?= \* [xy])/g, "int")}) { ${LOOP} }`,
    "unchanged",
  ],
])("a loop with twelve pairs of streams and %s", async (_, source, status) => {
  const { report } = await optimize({ source, options: { target: "x86-64-v4", runtime: "none" } });
  expect(report.regions.map((region) => region.status)).toEqual([status]);
});

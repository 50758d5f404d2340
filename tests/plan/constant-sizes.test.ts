import { expect, test } from "vitest";
import { readSource } from "../../src/pipeline/model.js";
import { openRequest } from "../../src/pipeline/request.js";
import { sizesWorthFixing } from "../../src/plan/constant-sizes.js";

const [SUM, GAIN] = ["y[i] += x[i + k] * w[k]", "y[i * m + k] *= w[k]"];

test.each([
  [SUM, { n: 200, m: 12 }, { m: 12 }],
  [SUM, { n: 4, m: 3 }, { n: 4, m: 3 }],
  [SUM, { n: 4, m: 200 }, {}],
  [GAIN, { n: 200, m: 3 }, { m: 3 }],
  [GAIN, { n: 4, m: 12 }, {}],
])("of %s at %o, a version fixes %o", async (statement, recurring, fixed) => {
  const source = `void f(int n, int m, float *y, float *x, float *w) {
    for (int i = 0; i < n; i++) for (int k = 0; k < m; k++) ${statement};
  }`;
  const { regions } = await readSource(openRequest({ source }));
  expect(Object.fromEntries(sizesWorthFixing(regions[0]!.scop!, new Map(Object.entries(recurring))))).toEqual(fixed);
});

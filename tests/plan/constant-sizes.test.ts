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
  // A compiler would work these out by itself, to other bits.
  ...[
    "y[i] += x[i + k] * tanhf(0.37f * k)",
    "y[i] += x[i + k] * (k * 0.1f - 0.3f)",
    "y[i] += powf(x[i + k], m)",
    "y[i] += x[i + k] * expf(table[k])",
    "y[i] += weights[k] * weights[k]",
    "{ float step = 0.1f, t = step * k; y[i] += x[i + k] * tanhf(t); }",
    "{ phase += 0.1f; y[i] += x[i + k] * tanhf(phase); }",
    "{ w[k] = 0.1f * k; y[i] += x[i + k] * tanhf(w[k]); }",
  ].map((statement) => [statement, { m: 3 }, {}] as const),
  ...[
    "{ float sum = 0; sum += x[i + k] * w[k]; y[i] += tanhf(sum); }",
    "y[i * m + k] = tanhf(y[i * m + k])",
    "y[i] += signal[i + k] * table[k]",
  ].map((statement) => [statement, { m: 3 }, { m: 3 }] as const),
])("of %s at %o, a version fixes %o", async (statement, recurring, fixed) => {
  const source = `#include <math.h>
  static const float table[] = {0.1f, 0.2f, 0.3f};
  float signal[4000];
  void f(int n, int m, float *y, float *x, float *w, float phase) {
    const float *weights = table;
    for (int i = 0; i < n; i++) for (int k = 0; k < m; k++) ${statement};
  }`;
  const { regions } = await readSource(openRequest({ source }));
  expect(Object.fromEntries(sizesWorthFixing(regions[0]!.scop!, new Map(Object.entries(recurring))))).toEqual(fixed);
});

import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { MACHINE } from "../support/machine.js";

async function statusesOf(source: string): Promise<string[]> {
  const { report } = await optimize({ source, machine: MACHINE });
  return report.regions.map(({ status }) => status);
}

const PRODUCT = `void f(const double *a, const double *b, double *c) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) for (int k = 0; k < N; k++)
    c[i * N + j] += a[i * N + k] * b[k * N + j]; }`;

test.each([
  ["too small for its guard, for good", "#define N 9", "unchanged"],
  ["as small, until a flag says otherwise", "#ifndef N\n#define N 9\n#endif", "optimized"],
  ["large enough", "#define N 500", "optimized"],
])("a nest whose macro is %s", async (_, macro, status) => {
  expect(await statusesOf(`${macro}\n${PRODUCT}`)).toEqual([status]);
});

test("a row that an index array picks gets no guard that waits for threads", async () => {
  const adding = (row: string): string => `void f(int m, int i, const int *group, const float *x, float *sum) {
    for (int j = 0; j < m; j++) sum[${row} * m + j] += x[j]; }`;
  expect(await statusesOf(adding("group[i]"))).toEqual(["unchanged"]);
  expect(await statusesOf(adding("i"))).toEqual(["optimized"]);
});

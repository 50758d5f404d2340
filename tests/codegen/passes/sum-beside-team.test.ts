import { expect, test } from "vitest";
import { optimize } from "../../../src/index.js";

test("a sum is kept in a local between teams, and not across them", async () => {
  const source = `void kernel(int n, int m, const double *a, double *b, double *total) {
    for (int step = 0; step < n; step++) {
#pragma loopwright parallel
      for (int j = 0; j < m; j++) b[j] *= a[j];
      for (int j = 0; j < 100; j++) total[0] += b[j];
    }
  }`;
  const { code } = await optimize({ source, options: { target: "x86-64-v3", threads: 2 } });
  expect(code.match(/for \(long long step|double total_new/g)).toEqual(["for (long long step", "double total_new"]);
});

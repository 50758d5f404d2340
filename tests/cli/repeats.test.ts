import { expect, test } from "vitest";
import { explainReport } from "../../src/cli/explanation.js";
import { optimize } from "../../src/index.js";

test("a cause that rejects several loops of one nest is explained once", async () => {
  const source = `void show(double);
void f(int n, double a[n][n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) show(a[i][j][k]);
    for (int j = 0; j < n; j++) if (a[i][j][0] < 0) return;
  }
}`;
  const { report } = await optimize({ source, path: "a.c" });
  const text = explainReport(report, () => source);
  expect(text.match(/\[call-with-effects\]/g)).toHaveLength(1);
  expect(text).toContain("   the same rejects the inner loops at 4:5, 5:7\n");
  expect(text).toMatch(/a\.c:6:5: loop nest in f: rejected\n.*\[jump\][^]*4 loop nests: 4 rejected\n$/);
});

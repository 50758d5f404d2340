import { expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { compileAndRun, findGcc } from "../../support/c.js";

const gcc = findGcc();

test.skipIf(!gcc)("the walk over a table ends where its last row is the greater of two sizes", async () => {
  const source = `#include <stdio.h>
#include <unistd.h>
static int originals;
void kernel(int m, int p, float a[4][4], float ***b, float c[4][4][4]) {
  for (int i = 0 /* counted */; i < p; i++) {
    for (int j = 0; j < p; j++) b[i][j][i] += a[j][i];
    for (int j = 0; j < m; j++) c[j][j][i] = b[j][i][j];
  }
}
int main(void) {
  static float a[4][4] = {{1, 2}, {3, 4}}, cells[16][4], c[4][4][4], *rows[16], **b[4];
  for (volatile int r = 0; r < 16; r++) rows[r] = cells[r], b[r / 4] = rows + r / 4 * 4;
  alarm(20);
  kernel(1, 2, a, b, c);
  kernel(3, 2, a, b, c);
  printf("%g %g %d", b[1][1][1], c[1][1][1], originals);
}
`;
  const { code } = await optimize({ source, options: { force: true, runtime: "openmp" } });
  const counting = code.replace("/* counted */", "* originals++");
  expect(await compileAndRun(gcc!, counting, ["-O1", "-fopenmp"])).toBe("8 8 0");
});

import { expect, test } from "vitest";
import { optimize, type Options } from "../../src/index.js";
import { optimizeKeepingStages } from "../../src/pipeline/inspect.js";
import { compileAndRun, findGcc } from "../support/c.js";
import { announcingNests } from "../support/fallback.js";

const gcc = findGcc();
const TARGET: Options = { target: "x86-64-v2", threads: 2 };

async function planOf(source: string, options: Options) {
  const { report } = await optimize({ source, options: { ...TARGET, ...options } });
  const region = report.regions[0]!;
  return { ...region, says: region.transformations.join("; ") };
}

const BLUR = `#include <stdio.h>
void blur(int h, int w, unsigned char in[h][w], unsigned char out[h][w]) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += in[y + dy][x + dx];
      out[y][x] = sum / 9;
    }
}
static unsigned char in[71][103], out[71][103];
int main(void) {
  for (int i = 0; i < 71 * 103; i++) in[i / 103][i % 103] = i * 37 % 251;
  blur(71, 103, in, out);
  for (int i = 0; i < 71 * 103; i++) printf("%d\\n", out[i / 103][i % 103]);
}
`;

test.each([false, true])("a blur keeps its threads and vectors under tile sizes, with force %s", async (force) => {
  const { says, parallel } = await planOf(BLUR, { tileSizes: [32, 32], force });
  expect(parallel).toBe(true);
  expect(says).toContain("y and x are tiled by 32 x 32");
  expect(says).toContain("dy and dx are written out in loop x");
});

test.skipIf(!gcc)("the tiled blur runs, and computes what its source does", async () => {
  const { result, answer } = await optimizeKeepingStages({
    source: BLUR,
    options: { ...TARGET, tileSizes: [32, 32], force: true },
  });
  const announced = announcingNests(result.code as string, BLUR, [answer.outcomes[0]!.span]);
  expect(await compileAndRun(gcc!, announced)).toBe(await compileAndRun(gcc!, BLUR));
});

test.each(["j", "j_tile", "j_strip"])("a loop that is called %s is tiled like any other", async (j) => {
  const source = `void f(int n, float a[n][n]) {
  for (int i = 0; i < n; i++) for (int ${j} = 0; ${j} < n; ${j}++) a[i][${j}] *= 2;
}`;
  expect((await planOf(source, { tileSizes: [1, 8], force: true })).says).toContain(`${j} is tiled by 8`);
});

test("force gives threads to a nest that is too small to repay them", async () => {
  const source = "void f(float a[40][8]) { for (int i = 0; i < 40; i++) for (int j = 0; j < 8; j++) a[i][j] *= 2; }";
  expect((await planOf(source, {})).parallel).toBe(false);
  expect((await planOf(source, { force: true })).parallel).toBe(true);
  expect((await planOf(source, { force: true, parallel: false })).parallel).toBe(false);
});

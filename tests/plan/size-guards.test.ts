import { expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { compile, findGcc, outputOf } from "../support/c.js";
import { MACHINE } from "../support/machine.js";

const gcc = findGcc();

/** Its rows fit the first cache, so tiles gain nothing but threads. */
const SOURCE = `#include <stdio.h>
#include <stdlib.h>
static double a[1500], b[1500];
int original;
#define NOTED (original = 1)
void smooth(int steps) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 1499; i++) b[i] = 0.25 * (a[i - 1] + a[i + 1]);
    for (int i = 1; i < 1499; i++) a[i] = 0.25 * (b[i - 1] + b[i + 1]);
  }
}
int main(void) {
  for (int steps = 100; steps <= 10000; steps *= 100) original = 0, smooth(steps), printf("%d", original);
}
`;

test.skipIf(!gcc)("a plan that gains by threads alone runs only where it gets them", async () => {
  const { code, report } = await optimize({ source: SOURCE, machine: MACHINE });
  expect(report.regions[0]!.guards).toContain("there is more than one thread");
  const noted = code.replace("for (int t = 0; t < steps", "NOTED; $&");
  const { program } = await compile(gcc!, noted, ["-O1", "-fopenmp"]);
  expect([await outputOf(program, 1), await outputOf(program, 2)]).toEqual(["11", "10"]);
});

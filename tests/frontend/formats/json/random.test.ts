import { expect, test } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compileAndRun, findGcc } from "../../../support/c.js";
import { doubtsOf, optimizeAndInterpret } from "../../../support/interpreter.js";
import { CELLS, randomScop } from "./random-scops.js";

const gcc = findGcc();
const SIZES = [0, 1, 4, 9];
const CALLER = `
int printf(const char *, ...);
static void call(void (*scop)(int, unsigned *, unsigned *, unsigned *), int n) {
  unsigned cells[2 * ${CELLS} + 1];
  for (int k = 0; k <= 2 * ${CELLS}; k++) cells[k] = k * k;
  scop(n, cells, cells + ${CELLS}, cells + 2 * ${CELLS});
  for (int k = 0; k <= 2 * ${CELLS}; k++) printf(k < 2 * ${CELLS} ? "%u," : "%u\\n", cells[k]);
}`;

test.skipIf(!gcc)("random SCoPs compute what their instances do in the order of their times", async () => {
  const seeds = Array.from({ length: 30 }, (_, seed) => seed);
  const cases = seeds.map(randomScop);
  const { code, report, interpret } = await optimizeAndInterpret({
    scop: { version: 1, scops: cases.map(({ scop }) => scop) },
    options: { force: true, target: "x86-64-v3", tileSizes: [2, 3] },
  });
  expect(report.regions.filter(({ status }) => status === "optimized").length).toBeGreaterThan(25);
  expect(await doubtsOf(interpret)).toEqual([]);
  const calls = seeds.flatMap((seed) => SIZES.map((n) => `call(scop_${seed}, ${n});`));
  const output = await compileAndRun(gcc!, `${code}${CALLER}\nint main(void) { ${calls.join(" ")} }\n`, ["-fopenmp"]);
  expect(output.trim().split("\n")).toEqual(cases.flatMap(({ resultsFor }) => SIZES.map((n) => resultsFor(n).join())));
});

test.skipIf(!gcc).each([
  ["floor(i/2), i mod 3", "0 1 3 2 4 5 6 "],
  ["-floor(i/2) - floor(i/3)", "6 4 5 3 2 0 1 "],
])("the times [%s], which no equation solves for i, give their order", async (times, order) => {
  const { code } = await optimize({
    scop: {
      name: "visit",
      arrays: [
        { name: "seen", type: "int", extents: [7] },
        { name: "count", type: "int" },
      ],
      statements: [
        { domain: "{ S[i] : 0 <= i < 7 }", schedule: `{ S[i] -> [${times}] }`, body: "seen[count] = i; count++;" },
      ],
    },
  });
  const main = `int printf(const char *, ...);
    int main(void) { int seen[7], count = 0; visit(seen, &count); for (int k = 0; k < 7; k++) printf("%d ", seen[k]); }`;
  expect(await compileAndRun(gcc!, code + main)).toBe(order);
});

import { describe, expect, it } from "vitest";
import { optimize } from "../../src/index.js";
import { findGcc } from "../support/c.js";
import { direct, resultsOf } from "../transform/directed/kernels.js";

const gcc = findGcc();
const I = "for (int i = 0; i < n; i++)";
const J = "for (int j = 0; j < n; j++)";
const SWEEP = `${I} ${J} A[i + 1][j + 1] += A[i][j + 2] + A[i + 1][j];`;

const SCHEDULES = [
  [SWEEP, "{ S0[i, j] -> [floor(i/2), floor((i + j)/4), i, j] }"],
  [
    SWEEP,
    `domain: "[n] -> { S0[i, j] }"
child:
  schedule: "[{ S0[i, j] -> [(2i + j)] }]"
  child:
    mark: "parallel"
    child:
      schedule: "[{ S0[i, j] -> [(i)] }]"`,
  ],
  [
    `${I} { last = 0; ${J} last += F[j][i]; H[0][i] = last; }`,
    "{ S0[i] -> [0, i, 0]; S1[i, j] -> [1, j, i]; S2[i] -> [2, i, 0] }",
  ],
  [`${I} A[0][i] = B[0][i];`, "{ S0[i] -> [1, i] : i < 3; S0[i] -> [0, -i] : i >= 3 }"],
] as const;

describe("a given schedule", () => {
  it.skipIf(!gcc)("is followed, as a flat map or as a tree, in the region that it names", async () => {
    const loopSchedule = SCHEDULES.map(([, text], at) => `# region kernel${at}\n${text}\n`).join("");
    const { source, code, regions } = await direct(
      SCHEDULES.map(([body]) => body),
      { loopSchedule },
    );
    expect(regions.flat()).toMatchObject(
      SCHEDULES.map((_, at) => ({ transformations: ["the given schedule"], parallel: at === 1, reasons: [] })),
    );
    const count = SCHEDULES.length;
    expect(await resultsOf(gcc!, code, count)).toEqual(await resultsOf(gcc!, source, count, ["-O0"]));
  });

  it.skipIf(!gcc)("may be one that was printed, where a temporary took a statement away", async () => {
    const bodies = [`${I} { float sum = 0; ${J} sum += F[j][i]; H[0][i] = sum; }`];
    const loopSchedule = (await direct(bodies, { emit: "isl", force: true })).code;
    expect(loopSchedule).not.toContain("S2");
    const { source, code, regions } = await direct(bodies, { loopSchedule });
    expect(regions[0]).toMatchObject([{ transformations: ["the given schedule", "loop i is a vector loop"] }]);
    expect(await resultsOf(gcc!, code, 1)).toEqual(await resultsOf(gcc!, source, 1, ["-O0"]));
  });

  it("is refused with a pair of iterations where it breaks a dependence", async () => {
    const { source, code, regions } = await direct([SWEEP], { loopSchedule: "{ S0[i, j] -> [j, i] }" });
    expect(code).toBe(source);
    expect(regions[0]![0]!.reasons).toMatchObject([
      {
        code: "illegal-transformation",
        notes: ["for example, (i = 0, j = 1) writes A[1][2] and (i = 1, j = 0) reads it"],
      },
    ]);
  });

  it("overrules the region's pragmas, and says so", async () => {
    const { regions } = await direct([`#pragma omp interchange\n${SWEEP}`], { loopSchedule: "{ S0[i, j] -> [i, j] }" });
    expect(regions[0]).toMatchObject([{ status: "optimized", reasons: [{ code: "directive-not-applied" }] }]);
  });

  const source = `void g(void);\nvoid f(int n, int *a) {\n${I} a[i] = 1;\ng();\n${I} a[i] = 2;\n}\n`;
  const REVERSED = "{ S0[i] -> [-i] }";

  it("tells the regions of one function apart by their lines", async () => {
    const { report } = await optimize({ source, options: { loopSchedule: `# region f:5\r\n${REVERSED}` } });
    expect(report.regions.map(({ transformations }) => transformations.includes("the given schedule"))).toEqual([
      false,
      true,
    ]);
  });

  it.each([
    [REVERSED, "one of f:3, f:5", 1],
    [`# region f\n${REVERSED}`, "one of f:3, f:5", 1],
    [`\n# region h\n${REVERSED}`, "no such region", 2],
    [`# region f:3\n${REVERSED}\n# region f:3\n${REVERSED}`, "has a schedule already", 3],
    [`${REVERSED}\n# region f:3\n${REVERSED}`, "before the first", 1],
    [`# region f:3\n${REVERSED}\n# region f:5\n{ S7[i] -> [i] }`, "is no statement", 4],
  ])("is an error with its line where it fits no region: %#", async (loopSchedule, cause, line) => {
    await expect(optimize({ source, options: { loopSchedule } })).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringContaining(cause),
      place: { line },
    });
  });
});

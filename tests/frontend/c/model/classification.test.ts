import { describe, expect, it } from "vitest";
import { optimize } from "../../../../src/index.js";
import { findGcc } from "../../../support/c.js";
import { direct, resultsOf } from "../../../transform/directed/kernels.js";

const gcc = findGcc();
const NEST = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)";
/** Gives both infinities, NaN and finite values of each sign. */
const X = "(float)((int)(A[j][i] % 3) - 1) / (float)(B[i][j] % 2)";
const HEADER = "#include <math.h>";

describe("the macros that classify a floating value", async () => {
  const bodies = [
    `${NEST} H[i][j] = isnan(${X}) + 2 * isfinite((double)${X});`,
    `${NEST} if (isinf(${X})) H[i][j] = 5;`,
    `${NEST} { float x = ${X}; H[i][j] = !__builtin_isnan(x) && signbit(x) ? 3 : 4; }`,
    `${NEST} H[i][j] = (signbit(G[j][i] - 99) != 0) + 2 * (isinf(F[i][j] * 1e300L * 1e300L) == 0);`,
    `${NEST} H[i][j] = scalblnf(G[j][i], 3);`,
  ];
  const { source, code, regions } = await direct(bodies, { force: true, tileSizes: [4], prevectorWidth: 4 }, HEADER);

  it("are modelled", () => expect(regions.flat().map(({ status }) => status)).toEqual(bodies.map(() => "optimized")));

  it.skipIf(!gcc)("compute what the source does", async () => {
    const [actual, expected] = await Promise.all([code, source].map((text) => resultsOf(gcc!, text, 5, ["-O0"])));
    expect(actual).toEqual(expected);
  });

  it.each(["signbit", "isinf"])("are rejected where the value of %s would matter", async (name) => {
    const [[region]] = (await direct([`for (int i = 0; i < n; i++) A[0][i] = ${name}(F[0][i]);`], {}, HEADER)).regions;
    expect(region).toMatchObject({ status: "rejected", reasons: [{ suggestion: "compare it with 0" }] });
  });

  it("read back from a JSON SCoP, each in its operand's type", async () => {
    const options = { emit: "scop", workBudget: 1 } as const;
    const json = (await optimize({ source, options })).code;
    expect(json).toMatch("isnan(");
    expect((await optimize({ source: json, options })).code).toBe(json);
  });
});

import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { buildFamily } from "../../bench/model/build.js";
import { scaled, constantIn, CONSTANTS } from "../../bench/model/constants.js";
import { leastSquares } from "../../bench/model/least-squares.js";
import { lossesOf } from "../../bench/model/losses.js";
import { extentOf, nestsIn, selectNests } from "../../bench/model/nests.js";
import { readTimings, timedNest, withTimed, writeTimings, type Timings } from "../../bench/model/store.js";
import { timeNest } from "../../bench/model/time.js";
import { PRESETS, targetOf } from "../../src/machine/targets.js";
import { findGcc, scratchFolder } from "../support/c.js";

const SOURCE = `#include <math.h>
// 4 5 | 60 70 (held out)
void pick(int n, int m, const int at[n] /* < m */, float a[2 * n + 1][m]) {
  for (int i = 0; i < n; i++) a[i][at[i]] = 1;
}
`;
const [pick] = nestsIn("own", SOURCE);

describe("a nest", () => {
  it("has its sizes in its comment, and the lengths of its arrays in its parameters", () => {
    expect(pick).toMatchObject({ name: "pick", isHeldOut: true, headers: "#include <math.h>\n" });
    expect(pick!.parameters[2]).toMatchObject({ limit: "m", isWritten: false });
    expect([0, 1].map((dimension) => extentOf(pick!, pick!.sizes[1]!, "a", dimension))).toEqual([121, 70]);
  });

  it("is refused where its sizes are missing or too few", () => {
    expect(() => nestsIn("own", SOURCE.replace("60 70", "60"))).toThrow("pick needs 2 values");
    expect(() => nestsIn("own", SOURCE.replace(/\/\/.*\n/, ""))).toThrow("pick lacks the comment");
  });

  it("is one of at least 150, of which a fifth is held out", () => {
    const nests = selectNests();
    expect(new Set(nests.map(({ name }) => name)).size).toBeGreaterThanOrEqual(150);
    expect(nests.filter(({ isHeldOut }) => isHeldOut).length / nests.length).toBeCloseTo(0.2, 1);
  });
});

it("stores timings by recipe, and forgets those of a nest that has changed", () => {
  const empty: Timings = { version: 1, processor: "any", compiler: "gcc 1", machine: PRESETS.aarch64, nests: {} };
  const timed = (base: "source" | "fused", speedUp: number) => ({ recipe: { base, steps: [] }, one: [speedUp, 1] });
  const first = withTimed(empty, pick!, { nanoseconds: [1, 2], variants: [timed("source", 2), timed("fused", 3)] });
  const path = join(scratchFolder(), "timings.json");
  writeTimings(path, withTimed(first, pick!, { nanoseconds: [1, 2], variants: [timed("source", 4)] }));
  expect(timedNest(readTimings(path), pick!)!.variants).toEqual([timed("source", 4), timed("fused", 3)]);
  expect(timedNest(readTimings(path), nestsIn("own", SOURCE.replace("= 1", "= 2"))[0]!)).toBeUndefined();
});

describe("the fit", () => {
  it("finds the unknowns despite an outlier, and leaves one alone that nothing depends on", () => {
    const points = Array.from({ length: 400 }, (_, at) => at / 200 - 1);
    const measured = (x: number, at: number) => Math.exp(0.5) * x - 0.4 + (at === 7 ? 500 : 0);
    const residuals = ([a, b]: readonly number[]) => points.map((x, at) => Math.exp(a!) * x + b! - measured(x, at));
    expect(leastSquares(3, residuals, 8)).toEqual([expect.closeTo(0.5, 1), expect.closeTo(-0.4, 1), 0]);
  });

  it("refuses residuals that no step can make smaller", () => {
    expect(() => leastSquares(1, ([a]) => [a!, Math.log(0)], 1)).toThrow("not finite");
  });

  it("changes each of its constants by itself, and only in a copy", () => {
    const target = targetOf(PRESETS.aarch64);
    const before = CONSTANTS.map((path) => constantIn(target, path));
    const copy = scaled(
      target,
      CONSTANTS.map((_, at) => Math.log(at + 1)),
    );
    expect(CONSTANTS.map((path) => constantIn(copy, path))).toEqual(
      before.map((value, at) => expect.closeTo(value * (at + 1))),
    );
    expect(CONSTANTS.map((path) => constantIn(target, path))).toEqual(before);
  });
});

it.skipIf(!findGcc())("builds a nest's variants, runs them and stores a figure for each size", async () => {
  const folder = scratchFolder();
  const timings = join(folder, "timings.json");
  const nests = selectNests(["ranks"]);
  await buildFamily(nests[0]!.family, nests, { folder, cc: findGcc()!, variants: 1, timings });
  expect(lossesOf([timeNest(nests[0]!, { folder, rounds: 1 })])).toContain("Of 3 nests and sizes");
  const [variant, other] = readTimings(timings).nests.ranks!.variants;
  expect([variant!.one.filter((speedUp) => speedUp > 0).length, other]).toEqual([3, undefined]);
});

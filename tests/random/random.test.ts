import { describe, expect, it } from "vitest";
import { optimize } from "../../src/index.js";
import { findGcc, SANITIZERS, scratchFolder } from "../support/c.js";
import { runSeeds, troubleOf } from "./campaign.js";
import { Trials } from "./trial.js";

const compiler = findGcc(SANITIZERS);

describe.skipIf(!compiler)("random loop programs", () => {
  it("compute the same bits after optimization, and most run generated code", async () => {
    const trials = new Trials(optimize, { compiler: compiler!, level: "-O0", folder: scratchFolder() });
    const troubles: unknown[] = [];
    const { total } = await runSeeds(trials, { first: 0, count: 100 }, (outcomes) => {
      troubles.push(...outcomes.filter(troubleOf).map((outcome) => [outcome.program.seed, troubleOf(outcome)]));
    });
    expect(troubles, "shrink one with: npx tsx tests/random/main.ts SEED").toEqual([]);
    expect(total.fast).toBeGreaterThan(total.programs / 2);
  }, 300_000);
});

import { describe, expect, it } from "vitest";
import { findGcc, SANITIZERS, scratchFolder } from "../support/c.js";
import { optimizeAndInterpret } from "../support/interpreter.js";
import { runSeeds, troubleOf } from "./campaign.js";
import { Trials } from "./trial.js";

const compiler = findGcc(SANITIZERS);

describe.skipIf(!compiler)("random loop programs", () => {
  it("compute the same bits and terms after optimization, and most run generated code", async () => {
    const trials = new Trials(optimizeAndInterpret, { compiler: compiler!, level: "-O0", folder: scratchFolder() });
    const troubles: unknown[] = [];
    const { total, interpreted } = await runSeeds(trials, { first: 0, count: 100 }, (outcomes) => {
      troubles.push(...outcomes.filter(troubleOf).map((outcome) => [outcome.program.seed, troubleOf(outcome)]));
    });
    expect(troubles, "shrink one with: npx tsx tests/random/main.ts SEED").toEqual([]);
    expect(total.fast).toBeGreaterThan(total.programs / 2);
    expect(interpreted.same).toBeGreaterThanOrEqual(total.fast);
    expect(interpreted.undecided).toBe(0);
    // Each region counts once, or one long switch would decide.
    expect(interpreted.shares / interpreted.same).toBeGreaterThan(0.9);
  }, 300_000);
});

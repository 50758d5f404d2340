/** Holds the cost model to the stored timings. Nothing is timed here; bench/README.md says how they are renewed. */
import { basename } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { behindSource, choicesOf, shareOfBest, type Choice } from "../../bench/model/choice.js";
import { selectNests } from "../../bench/model/nests.js";
import { planNests, type PlannedNest } from "../../bench/model/plans.js";
import { readTimings, timingFiles } from "../../bench/model/store.js";

describe.each(timingFiles().map((path) => [basename(path), path]))("the choice among the variants in %s", (_, path) => {
  let planned: PlannedNest[];
  let choices: Choice[];
  beforeAll(async () => {
    planned = await planNests(selectNests(), readTimings(path));
    choices = planned.flatMap(choicesOf);
  });

  it("rests on at least 150 nests, with recipes that still apply", () => {
    expect(planned.length).toBeGreaterThanOrEqual(150);
    expect(planned.flatMap(({ variants }) => variants).length).toBeGreaterThanOrEqual(2.5 * planned.length);
  });

  it.each([false, true])("has two thirds of the best variant's speed, where being held out is %s", (isHeldOut) => {
    expect(shareOfBest(choices.filter(({ nest }) => nest.isHeldOut === isHeldOut))).toBeGreaterThan(2 / 3);
  });

  it("is behind the source on no nest", () => {
    expect(behindSource(choices).map(({ label, speedUp }) => `${label}: ${speedUp}`)).toEqual([]);
  });
});

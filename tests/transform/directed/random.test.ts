import { describe, expect, it } from "vitest";
import { findGcc } from "../../support/c.js";
import { doubtsOf } from "../../support/interpreter.js";
import { irregularNest } from "./irregular.js";
import { direct, resultsOf } from "./kernels.js";
import { brokenPairs, randomStack } from "./stacks.js";

const gcc = findGcc();
const [FIRST = 0, COUNT = 60] = process.env.DIRECTED_SEEDS?.split(",").map(Number) ?? [];
const seeds = Array.from({ length: COUNT }, (_, at) => FIRST + at);
const ENUMERATED = [2, 3, 4, 5, 6, 7];

describe("random stacks of pragmas", async () => {
  const stacks = seeds.map(randomStack);
  const { source, code, regions, interpret } = await direct(stacks.map(({ body }) => body));

  it("are refused at the first step that enumeration finds illegal, with a pair that it finds too", () => {
    const lines = source.split("\n");
    stacks.forEach((stack, at) => {
      const [region] = regions[at]!;
      const about = `seed ${seeds[at]}\n${stack.body}\n${JSON.stringify(region!.reasons)}`;
      const refusal = region!.reasons.find((reason) => reason.code === "illegal-transformation");
      expect(region!.status, about).toBe(refusal ? "unchanged" : "optimized");
      const refused = refusal && stack.steps.find(({ line }) => line.trim() === lines[refusal.line - 1]);
      for (const step of refused ? stack.steps.slice(0, stack.steps.indexOf(refused)) : stack.steps)
        expect(
          ENUMERATED.flatMap((n) => brokenPairs(stack, step.orders, n)),
          about,
        ).toEqual([]);
      if (!refusal) return;
      const { kind, array, source: from, target, parameters } = refusal.example!;
      const [first, second] = [from, target].map((end) => `${end.statement}[${Object.values(end.iterators).join()}]`);
      expect(brokenPairs(stack, refused!.orders, parameters.n ?? 0), about).toContain(
        `${kind} ${array} ${first} ${second}`,
      );
    });
    const followed = regions.filter(([region]) => region!.status === "optimized").length;
    expect(Math.min(followed, COUNT - followed)).toBeGreaterThan(COUNT / 6);
  });

  it("leave the terms of the source", async () => expect(await doubtsOf(interpret)).toEqual([]));

  it.skipIf(!gcc)("compute what the source does", async () => {
    expect(await resultsOf(gcc!, code, COUNT)).toEqual(await resultsOf(gcc!, source, COUNT, ["-O0"]));
  });
});

describe("random pragmas on irregular nests", async () => {
  const bodies = seeds.map(irregularNest);
  const { source, code, regions, interpret } = await direct(bodies);

  it("are followed, or refused for a cause in the source", () => {
    regions.forEach(([region], at) => {
      const verdict = region!.status === "optimized" ? "followed" : region!.reasons[0]!.code;
      expect(
        ["followed", "illegal-transformation", "misplaced-directive"],
        `seed ${seeds[at]}\n${bodies[at]}\n${region!.reasons[0]?.message}`,
      ).toContain(verdict);
    });
    expect(regions.filter(([region]) => region!.status === "optimized").length).toBeGreaterThan(COUNT / 3);
  });

  it("leave the terms of the source", async () => expect(await doubtsOf(interpret)).toEqual([]));

  it.skipIf(!gcc)("compute what the source does", async () => {
    expect(await resultsOf(gcc!, code, COUNT)).toEqual(await resultsOf(gcc!, source, COUNT, ["-O0"]));
  });
});

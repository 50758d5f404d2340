import { afterEach, describe, expect, test, vi } from "vitest";
import { PASSES } from "../../src/codegen/passes/index.js";
import { NORMALIZATIONS } from "../../src/normalize/index.js";
import { interpretRegion } from "../../src/pipeline/interpretation.js";
import { optimized } from "./interpreted.js";
import { IN_NORMALIZATIONS, IN_PASSES, type Mutant } from "./mutants.js";

afterEach(() => void vi.restoreAllMocks());

type Run = (input: never, setting: never) => unknown;

async function judged({ source, options }: Pick<Mutant<Run>, "source" | "options">) {
  const { region, job } = await optimized(source, options);
  return interpretRegion(region, job);
}

function testMutants<Own extends Run>(list: readonly { run: Own }[], mutants: Record<string, Mutant<Own>>) {
  const runs = [...new Set(list.map(({ run }) => run))];

  test("each entry of the list has one, in mutants.ts", () => {
    expect(Object.keys(mutants).sort()).toEqual(runs.map(({ name }) => name).sort());
  });

  for (const run of runs.filter(({ name }) => name in mutants)) {
    const mutant = mutants[run.name]!;
    test(`${run.name} ${mutant.bug}`, async () => {
      expect(await judged(mutant)).toMatchObject({ outcome: "same" });
      for (const entry of list.filter((other) => other.run === run))
        vi.spyOn(entry as { run: Run }, "run").mockImplementation(mutant.mutate(run));
      expect(await judged(mutant)).toEqual({ outcome: "different", message: expect.stringMatching(mutant.finding) });
    });
  }
}

describe("the interpreter finds a bug in a normalization", () => testMutants(NORMALIZATIONS, IN_NORMALIZATIONS));
describe("the interpreter finds a bug in a pass", () => testMutants(PASSES, IN_PASSES));

import { describe, expect, it } from "vitest";
import { optimize, type Options } from "../../src/index.js";
import { compile, findGcc, outputOf } from "../support/c.js";
import { MARK } from "./print.js";
import { threadedProgram } from "./threaded.js";

const gcc = findGcc();
const [first = 0, count = 20] = process.env.LOOPWRIGHT_SEEDS?.split(" ").map(Number) ?? [];
const BATCHES = Array.from({ length: Math.ceil(count / 20) }, (_, batch) => first + 20 * batch);

async function resultsOf(code: string, flags: string[]) {
  const { program } = await compile(gcc!, code.replaceAll(MARK, ", step()"), flags);
  const outputs = await Promise.all([1, 3].map(async (threads) => (await outputOf(program, threads)).split("steps ")));
  return { printed: outputs.map(([hashes]) => hashes), steps: Number(outputs[1]![1]) };
}

describe.skipIf(!gcc).each(BATCHES)("random functions under OpenMP, from seed %i", (start) => {
  const source = threadedProgram(Array.from({ length: 20 }, (_, at) => start + at));

  it.each<[string, Options, string[][]]>([
    ["where the flags are not known", {}, [["-fopenmp"], []]],
    ["where the compiler is known to ignore the pragmas", { compilerFlags: ["-fno-openmp"] }, [[]]],
  ])("keep their results %s", async (_, options, builds) => {
    const { code, report } = await optimize({
      source,
      path: "a.c",
      options: { ...options, force: true, target: "x86-64-v2" },
    });
    expect(report.regions.flatMap(({ reasons }) => reasons).filter(({ code }) => code === "internal-error")).toEqual(
      [],
    );
    for (const flags of builds) {
      const [before, after] = await Promise.all([resultsOf(source, flags), resultsOf(code, flags)]);
      expect(after.printed).toEqual(before.printed);
      expect(after.steps).toBeLessThan(before.steps / 2);
    }
  });
});

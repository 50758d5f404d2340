import { expect, test } from "vitest";
import { interpretRegion } from "../../src/pipeline/interpretation.js";
import { optimizeKeepingStages } from "../../src/pipeline/inspect.js";
import { compileAndRun, findGcc, SANITIZERS } from "../support/c.js";
import { MACHINE } from "../support/machine.js";
import { announcingSources, isStreamed } from "../support/streaming.js";
import { programOf } from "./pipelines.js";

const gcc = findGcc(SANITIZERS);
const BATCH = 8;
const [first = 1, count = 3] = (process.env.LOOPWRIGHT_SEEDS ?? "1 3").split(" ").map(Number);

test.skipIf(!gcc).each(Array.from({ length: Math.ceil(count / BATCH) }, (_, at) => first + at * BATCH))(
  "random pipelines from %i on keep their bits",
  async (start) => {
    const source = programOf(Array.from({ length: Math.min(BATCH, first + count - start) }, (_, at) => start + at));
    const options = { force: true, parallel: start % (3 * BATCH) !== 2 * BATCH };
    const { result, answer, job } = await optimizeKeepingStages({ source, options, machine: MACHINE });
    const faults = answer.outcomes.flatMap((region) =>
      region.remarks.flatMap(({ code, message }) =>
        code === "internal-error" ? `${region.function}: ${message}` : [],
      ),
    );
    expect(faults).toEqual([]);
    const streamed = answer.outcomes.filter(isStreamed);
    for (const region of streamed)
      expect(await interpretRegion(region, job, 0.5), region.function).not.toMatchObject({ outcome: "different" });

    const output = announcingSources(result.code as string, source, streamed);
    const [actual, expected] = await Promise.all([
      compileAndRun(gcc!, output, ["-O0", "-fopenmp", ...SANITIZERS]),
      compileAndRun(gcc!, source, ["-O0"]),
    ]);
    expect(actual.replaceAll("@source", "")).toBe(expected);
    const ran = streamed.filter((region) => actual.includes(`${region.function.replace(/\D+/, "")} call 0: `));
    if (process.env.LOOPWRIGHT_SEEDS) console.log(`from ${start}: ${ran.map((region) => region.function).join(" ")}`);
    expect(ran.length).toBeGreaterThan(0);
  },
  120_000,
);

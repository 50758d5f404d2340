import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compileAndRun, findGcc } from "../../../support/c.js";

const gcc = findGcc();
/** The models and their guards are under test, so the plans are the cheapest that still use threads. */
const options = { force: true, target: "x86-64-v2", reschedule: false, postOptimizations: false } as const;

it.skipIf(!gcc).each(["ordinary.c", "idioms.c"])(
  "runs the new loops of %s for ordinary calls, and keeps the results for all",
  async (name) => {
    const source = readFileSync(new URL(name, import.meta.url), "latin1");
    const { code, report } = await optimize({ source, options });
    const regions = report.regions.filter((region) => !/^(kept_|main|fill)/.test(region.function));
    const kernels = [...source.matchAll(/^KERNEL\((?!kept_)(\w+)/gm)].map((match) => match[1]);
    expect(regions.filter(({ status }) => status !== "optimized")).toEqual([]);
    expect([...new Set(regions.map((region) => region.function))]).toEqual(kernels);

    const counting = code.replace(/\} else \{(?=\n#line)/g, "$& fallbacks++;");
    expect(counting.split("fallbacks++").length).toBeGreaterThan(regions.length);
    const [before, after] = await Promise.all(
      [source, counting].map((text) => compileAndRun(gcc!, text, ["-O0", "-fopenmp"])),
    );
    expect(after).toBe(before);
  },
  120_000,
);

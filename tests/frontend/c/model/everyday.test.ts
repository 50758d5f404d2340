import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { optimize } from "../../../../src/index.js";
import { compileAndRun, findGcc } from "../../../support/c.js";
import { regionsOf } from "./read.js";

const source = readFileSync(new URL("everyday.c", import.meta.url), "latin1");
const gcc = findGcc();

it("models every nest that is written in an everyday style", async () => {
  const regions = (await regionsOf(source)).filter((region) => !/^(kept_|main)/.test(region.function));
  const kernels = [...source.matchAll(/^KERNEL\((?!kept_)(\w+)/gm)].map((match) => match[1]);
  expect(regions.flatMap(({ remarks }) => remarks)).toEqual([]);
  expect([...new Set(regions.map((region) => region.function))]).toEqual(kernels);
}, 60_000);

it.skipIf(!gcc)(
  "keeps their results for all sizes and overlaps",
  async () => {
    const { code } = await optimize({ source, options: { force: true, target: "x86-64-v2" } });
    const [before, after] = await Promise.all(
      [source, code].map((text) => compileAndRun(gcc!, text, ["-O0", "-fopenmp"])),
    );
    expect(after).toBe(before);
  },
  180_000,
);

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { optimize, type Options, type Tuning } from "../../src/index.js";
import { readSource } from "../../src/pipeline/model.js";
import { listVariants } from "../../src/pipeline/region.js";
import { checkTuning, isStorable, type TuningEntry } from "../../src/pipeline/tuning-format.js";
import { tuningKeys, withEntry } from "../../src/pipeline/tuning.js";
import { openRequest } from "../../src/pipeline/request.js";

/** Users have such files. Never change these two: add a sample for a new version. */
const SOURCE = readFileSync(new URL("tuning-v1.c", import.meta.url), "utf8");
const FROZEN = JSON.parse(readFileSync(new URL("tuning-v1.json", import.meta.url), "utf8")) as Tuning;

async function regionsOf(source: string, options: Options = {}, tuning = FROZEN, path = "a.c") {
  return (await optimize({ source, path, tuning, options: { target: "x86-64-v3", ...options } })).report.regions;
}

async function keysOf(source: string, options: Options = {}) {
  const job = openRequest({ source, options: { target: "x86-64-v3", ...options } });
  return [...tuningKeys((await readSource(job)).regions, job).values()];
}

const withWinner = (winner: unknown, at = 0) =>
  ({ version: 1, entries: [{ ...FROZEN.entries[at], winner }] }) as Tuning;
const withStep = (step: object) => withWinner({ base: "source", steps: [step] });

describe("a version-1 file", () => {
  test("gives each nest its stored winner", async () => {
    expect(await regionsOf(SOURCE)).toMatchObject([
      { function: "transpose", status: "optimized", tuned: true, tileSizes: [24, 40] },
      { function: "product", status: "optimized", tuned: true, tileSizes: expect.arrayContaining([72, 48]) as unknown },
      { function: "scale", status: "unchanged", tuned: true, reasons: [{ code: "no-measured-gain" }] },
      { function: "shift", tuned: true },
    ]);
  });

  test("applies as the first release wrote it", async () => {
    const [source, text] = ["c", "json"].map((end) =>
      readFileSync(new URL(`tuned-by-release.${end}`, import.meta.url), "utf8"),
    );
    const [product, sweep] = await regionsOf(source!, { target: "x86-64-v2" }, JSON.parse(text!) as Tuning);
    expect(sweep).toMatchObject({ status: "unchanged", tuned: true });
    expect(product).toMatchObject({ status: "optimized", tuned: true });
    expect(product!.transformations).toEqual(
      expect.arrayContaining([
        "loop i is distributed",
        "i, j and k are tiled by 32 x 32 x 32",
        "the tiles of loop i run on threads",
        "8 iterations of loop j run together as vectors in loop k",
      ]),
    );
  });

  test("survives comments, line endings, new names, a move and edits elsewhere", async () => {
    const edited = `\uFEFF/* été */\nint i, other(void) { return 1; }\n${SOURCE}`
      .replaceAll("j++)", "j++) /* columns */\n\t")
      .replaceAll("from", "input")
      .replaceAll("\n", "\r\n");
    expect((await regionsOf(edited, {}, FROZEN, "/else/where.c")).map(({ tuned }) => tuned)).toEqual([
      true,
      true,
      true,
      true,
    ]);
  });

  test("follows a nest when another is put before it", async () => {
    const edited = SOURCE.replace("{\n", "{\n  for (int i = 0; i < n; i++) to[i][0] = 0;\n  other();\n");
    const [added, moved] = await regionsOf(`void other(void);\n${edited}`);
    expect([added!.tuned, moved!.tuned]).toEqual([false, true]);
    expect(added!.reasons.map(({ code }) => code)).not.toContain("stale-tuning");
  });

  test.each<[string, Options, string?, string?]>([
    ["the nest has changed", {}, "from[j][i]", "from[i][j]"],
    ["the nest has changed", {}, "from[j][i]", "from[j][i] * 2"],
    ["the nest has changed", {}, "j < n", "j < i"],
    ["the nest has changed", {}, "double to", "float to"],
    ["another target", { target: "x86-64-v4" }],
    ["another --fp", { fp: "reassociate" }],
    ["another --runtime", { runtime: "none" }],
    ["other --tile-sizes", { tileSizes: [8] }],
    ["another --size", { size: { n: 100 } }],
  ])("is ignored with a remark that says %s", async (cause, options, old = "", replacement = "") => {
    const source = SOURCE.replace(old, replacement).split("\n\n")[0]!;
    const [region] = await regionsOf(source, options);
    const [untuned] = await regionsOf(source, options, { version: 1, entries: [] });
    expect(region).toEqual({ ...untuned, reasons: [...untuned!.reasons, region!.reasons.at(-1)] });
    expect(region!.reasons.at(-1)!.code).toBe("stale-tuning");
    expect(region!.reasons.at(-1)!.message).toContain(cause);
  });

  test("is stale only for the nest whose macro has another value", async () => {
    const regions = await regionsOf(SOURCE, { defines: ["N=64"] });
    expect(regions.map(({ tuned }) => tuned)).toEqual([true, true, true, false]);
  });

  test("gives way to --force where the source won", async () => {
    expect((await regionsOf(SOURCE, { force: true }))[2]!.status).toBe("optimized");
  });
});

describe("a faulty file", () => {
  const tile = { kind: "tile", sizes: [8, 8], threads: "none", innermost: 1 };
  const registers = { kind: "registers", depth: 0, threads: "none", pack: false };
  test.each<[unknown, string]>([
    [[], "/tuning: expected object"],
    [{ version: 2, other: 1 }, "/tuning/version: version 2 needs a newer loopwright"],
    [withWinner("best"), '/winner: expected "source", "model" or a recipe'],
    [withStep({ kind: "melt" }), "/steps/0: expected a step of one of the kinds borders, embed"],
    [withStep({ ...tile, sizes: [8, -1] }), "/steps/0/sizes/1: expected integer to be greater"],
    [withStep({ ...tile, threads: "all" }), "/steps/0/threads: expected one of none, outer"],
    [withStep({ ...tile, jam: { member: 0, count: 1e9 } }), "/steps/0/jam/count: expected integer to be less"],
    [withStep({ ...tile, jam: { member: 0, count: 6, lanes: 4 } }), "/steps/0: lanes must be"],
    [withStep({ ...registers, lanes: { member: 1, count: 8, tile: 12 } }), "/steps/0: each tile must be a multiple"],
  ])("is refused with the place of its fault: %#", async (tuning, message) => {
    await expect(optimize({ source: "", tuning: tuning as Tuning })).rejects.toThrow(message);
  });
});

test("a register tile that holds no whole vectors is ignored", async () => {
  const step = { kind: "registers", lanes: { member: 1, count: 6, tile: 60 }, depth: 0, threads: "none", pack: false };
  const [product] = await regionsOf(SOURCE.split("\n\n")[1]!, {}, withWinner({ base: "source", steps: [step] }, 1));
  expect(product!.transformations.join()).not.toContain("tile of 6 cells");
});

test("every variant that is offered can be stored", async () => {
  const job = openRequest({ source: SOURCE });
  const variants = await listVariants((await readSource(job)).regions[1]!.scop!, job);
  expect(variants.length).toBeGreaterThan(5);
  expect(variants.filter(({ recipe }) => !isStorable(recipe))).toEqual([]);
});

test("a new entry replaces its predecessors, and keeps those of other targets, sizes and functions", async () => {
  const changed = SOURCE.replace("from[j][i]", "-from[j][i]");
  const add = async (source: string, options: Options) => {
    const keys = await keysOf(source, options);
    const entry: TuningEntry = { ...keys[0]!, winner: "source" };
    const { entries } = checkTuning(withEntry(FROZEN, entry, keys), "");
    expect(entries.at(-1)).toBe(entry);
    return entries.slice(0, -1);
  };
  expect(await add(SOURCE, { size: { n: 500 } })).toEqual(FROZEN.entries.slice(1));
  expect(await add(changed, { size: { n: 500 } })).toEqual(FROZEN.entries.slice(1));
  expect(await add(changed, { size: { n: 500 }, target: "aarch64" })).toEqual(FROZEN.entries);
  expect(await add(SOURCE, {})).toEqual(FROZEN.entries);
});

import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../src/index.js";
import { reindexingsOf } from "../../src/ir/reindexed.js";
import type { Picture } from "../../src/picture/picture.js";
import { pictureFor } from "../../src/pipeline/pictures.js";
import { runStages } from "../../src/pipeline/stages.js";
import { openRequest } from "../../src/pipeline/request.js";
import { compileAndRun, findGcc } from "../support/c.js";
import { modelOf } from "../analysis/from-c.js";
import { normalized } from "./normalized.js";
import { block, down, kernel, program, randomNest, up } from "./reindex-nests.js";

const gcc = findGcc();

const [y, x, i, j] = [up("y", "0", "m"), up("x", "0", "n"), up("i", "0", "n"), up("j", "0", "m")];
const tiles = `${up("ii", "1", "n", 4)}${up("jj", "1", "n", 4)}`;
const inTile = `${block("i", 4)}${block("j", 4)}`;

const WINDOW = `${y}${x}{ float s = 0; for (last = x; last <= x + r; last++) s += a[y][last]; o[y][x] = s; }`;
const CHANNELS = `${y}${x}${up("c", "0", "3")} p[(y * n + x) * 3 + c] = q[(y * n + x) * 3 + c] * 2;`;
const BLOCKS = `${tiles}${inTile} o[i][j] += o[i - 1][j] * o[i][j - 1];`;
const SCATTER = `${i}${j} p[i + j] += a[0][i] * b[0][j];`;

const CHANGED = [
  ["a window with absolute counters", WINDOW, ["loop last counts from x"]],
  [
    "a window that is clipped to the image",
    `${x}${up("v", "(x - r < 0 ? 0 : x - r)", "(x + r < n ? x + r : n)")} p[x] += q[v];`,
    ["loop v counts from x"],
  ],
  ["interleaved channels", CHANNELS, ["loops x and c run as one"]],
  ["blocks", BLOCKS, ["loops ii and i run as one", "loops jj and j run as one"]],
  [
    "blocks with a sum that is loaded and stored in each",
    `${up("kk", "0", "m", 4)}${i}${j}{ float s = o[i][j]; ${block("k", 4, "m")} s += a[i][k] * b[k][j]; o[i][j] = s; }`,
    ["loops kk and k run as one"],
  ],
  [
    "blocks with two nests inside",
    `${up("ii", "0", "n", 4)}{ ${block("i", 4)} p[i] = 0; ${j}${block("i", 4)} p[i] += a[j][i]; }`,
    ["loops ii and i run as one"],
  ],
  [
    "blocks with counters from zero",
    `${up("ii", "0", "n", 4)}${j}${up("i", "0", "4")} o[j][ii + i] += a[ii + i][j];`,
    ["loops ii and i run as one"],
  ],
  [
    "a sum that is unrolled downwards",
    `${y}for (last = 3 * n; last > 0; last -= 3) { ${[1, 2, 3].map((by) => `p[y] += a[y][last - ${by}] * q[last - ${by}];`).join("")} }`,
    ["the 3 copies of the body of loop last run as one"],
  ],
  [
    "two statements that are unrolled",
    `${up("i", "1", "n", 2)}{ p[i] = q[i] * 3; o[0][i] += p[i]; p[i + 1] = q[i + 1] * 3; o[0][i + 1] += p[i + 1]; }`,
    ["the 2 copies of the body of loop i run as one"],
  ],
  ["a scatter", SCATTER, ["each cell of p gathers its terms"]],
  [
    "a scatter in two dimensions",
    `${y}${x}${up("u", "0", "3")}${down("v", "0", "2")} o[y + u][x + v] += a[y][x] * b[u][v];`,
    ["each cell of o gathers its terms"],
  ],
] as const;

async function changesOf(body: string) {
  return reindexingsOf(normalized(await modelOf(kernel(body)), "variables"));
}

test.each(CHANGED)("variables are changed for %s", async (_, body, notes) => {
  expect(await changesOf(body)).toEqual(notes);
});

test.each([
  ["a padded window that counts offsets", `${x}${up("v", "-r", "r")} if (x + v >= 0 && x + v < n) p[x] += q[x + v];`],
  ["a band of a matrix", `${x}${up("v", "x", "x + r")} p[x] += a[x][v];`],
  ["channels with a gain each", `${x}${up("c", "0", "3")} p[3 * x + c] *= q[c];`],
  ["copies that leave a gap", `${up("i", "0", "n", 4)}{ p[i] *= 2; p[i + 1] *= 2; }`],
  ["copies in the other order", `${up("i", "0", "n", 2)}{ p[0] += q[i + 1]; p[0] += q[i]; }`],
  ["copies with a factor each", `${up("i", "0", "n", 2)}{ p[i] *= 2; p[i + 1] *= 3; }`],
  ["some of the channels", `${x}${up("c", "0", "3")} p[4 * x + c] *= 2;`],
  ["a recursive filter on channels", `${x}${up("c", "0", "3")} p[3 * x + c + 3] += p[3 * x + c];`],
  ["blocks whose order shows in a sum", `${up("jj", "0", "n", 4)}${i}${block("j", 4)} p[0] += a[i][j];`],
  ["blocks whose order shows in a sweep", `${up("jj", "0", "n", 4)}${i}${block("j", 4)} o[i + 1][j] += o[i][j + 1];`],
  [
    "blocks through which a scalar passes values",
    `${up("jj", "0", "n", 4)}${i}{ float s = 0; ${block("j", 4)}{ s += a[i][j]; o[i][j] = s; } }`,
  ],
  ["blocks whose counter is used", `${up("jj", "0", "n", 4)}${block("j", 4)} p[j] = q[jj];`],
  ["sums over the diagonals of a matrix", `${i}${j} p[i + j] += a[i][j];`],
  ["products of tiny polynomials", `${y}${up("i", "0", "4")}${up("j", "0", "4")} o[y][i + j] += a[y][i] * b[y][j];`],
  ["a scatter that reads other cells", `${i}${j} p[i + j] += p[i];`],
])("%s stay as written", async (_, body) => {
  expect(await changesOf(body)).toEqual([]);
});

test.skipIf(!gcc)("changed nests keep their bits and their counters' last values", { timeout: 120_000 }, async () => {
  const random = Array.from({ length: 8 }, (_, seed) => randomNest(seed));
  const source = program([...CHANGED.map(([, body]) => body), ...random]);
  const { code, report } = await optimize({ source, options: { force: true } });
  // Under `force` no size picks the source, and these arrays don't overlap.
  expect(report.regions.filter(({ status }) => status !== "optimized")).toEqual([]);
  CHANGED.forEach(([, , notes], at) => expect(report.regions[at]!.transformations).toContain(notes[0]));
  const outputs = await Promise.all([source, code].map((text) => compileAndRun(gcc!, text, ["-fopenmp"])));
  expect(outputs[1]).toBe(outputs[0]);
});

describe("users see the loops that they wrote", () => {
  const outcomeOf = async (body: string, options: Options) =>
    (await runStages(openRequest({ source: kernel(body), options: { force: true, ...options } }))).outcomes[0]!;

  test.each(Object.entries({ WINDOW, CHANNELS, BLOCKS, SCATTER }))("in messages and pictures: %s", async (_, body) => {
    const [changed, written] = [await outcomeOf(body, {}), await outcomeOf(body, { reschedule: false })];
    expect([changed, written].map(({ stages }) => reindexingsOf(stages!.scop).length > 0)).toEqual([true, false]);
    expect(changed.remarks).toEqual(written.remarks);
    const [shown, expected] = [changed, written].map((outcome) => {
      const { axes, points } = (pictureFor(outcome, { n: 6, m: 2, r: 1 }) as { picture: Picture }).picture;
      return { axes: axes.source, points: points.map(({ source }) => source.join()) };
    });
    expect(shown).toEqual(expected);
  });

  test.each([{ tileSizes: [8, 8] }, { emit: "isl" }, { emit: "opencl" }] as Options[])("under %j", async (options) => {
    expect(reindexingsOf((await outcomeOf(SCATTER, options)).stages!.scop)).toEqual([]);
  });

  test("in a SCoP's function, whose two versions share their arrays", async () => {
    const { code: source } = await optimize({ source: kernel(CHANNELS), options: { emit: "scop" } });
    const { report } = await optimize({ source, path: "a.json" });
    expect(report.regions[0]!.transformations.join()).not.toContain("run as one");
  });
});

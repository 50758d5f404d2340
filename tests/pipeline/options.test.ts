import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../src/index.js";
import { compile, findGcc, outputOf } from "../support/c.js";
import { each, i, inner, j, k, program } from "../transform/square-kernel.js";

const gcc = findGcc();
const t = each("t");

const PRODUCT = `${i}${j}${k} c[i][j] += a[i][k] * b[k][j];`;
const TRIANGLE = `${i}${each("j", "0", "i + 1")}{ c[i][j] *= 2; ${k} c[i][j] += a[i][k] * b[k][j]; }`;
const DOTS = `${i}${j} c[0][i] += a[i][j] * b[0][j];`;
const SCALE = `${i} a[0][i] = 3 * b[0][i];`;
const line = each("i", "1", "n - 1");
const STENCIL = `${t}{ ${line} b[0][i] = (a[0][i - 1] + a[0][i + 1]) / 2; ${line} a[0][i] = b[0][i]; }`;
const SWEEP = `${inner} a[i][j] = a[i - 1][j + 1] + a[i][j - 1];`;

async function regionOf(body: string, options: Options = {}) {
  const source = program(body, "double").replace(/int main[^]*/, "");
  const all = { force: true, statistics: true, trees: true, ...options };
  const { code, report } = await optimize({ source, options: all });
  const region = report.regions[0]!;
  expect(region.reasons.map((reason) => reason.code)).not.toContain("internal-error");
  const bands = [...(region.trees?.rescheduled ?? "").matchAll(/schedule: "(.*)"/g)].map(([, band]) =>
    [...band.matchAll(/\[\((.*?)\)\]/g)].map(([, value]) => value).join(", "),
  );
  return { ...region, code, report, bands, says: region.transformations.join("; "), counts: region.statistics! };
}

const scheduled = async (body: string, options: Options = {}) =>
  (await regionOf(body, { fusion: "none", postOptimizations: false, ...options })).bands;

describe("the scheduler's options", () => {
  test("reads after writes alone may decide the order, and the other dependences still hold", async () => {
    const body = `${each("i", "0", "n - 1")}${each("j", "2")} a[i][j] = a[i][j - 2] + a[i + 1][j];`;
    expect(await scheduled(body)).toEqual(["i, j"]);
    const other = `${each("i", "1")}${each("j", "0", "n - 2")} a[i][j] = a[i - 1][j] + a[i][j + 2];`;
    expect(await scheduled(other)).toEqual(["i, j"]);
    expect(await scheduled(other, { optimizeFor: "raw" })).toEqual(["j, i"]);
    expect(
      (await regionOf(other, { optimizeFor: "raw", postOptimizations: false })).counts.rescheduled.coincident,
    ).toBe(0);
  });

  test("without simplification, dependences between the same instances all stay", async () => {
    expect((await regionOf(PRODUCT)).counts.dependences).toBe(1);
    expect((await regionOf(PRODUCT, { simplifyDependences: false })).counts.dependences).toBe(3);
  });

  test("the largest coefficient bounds the skew, and -1 lifts it", async () => {
    const steep = (by: number) =>
      `${each("i", "1")}${each("j", "1", `n - ${by}`)} a[i][j] = a[i - 1][j + ${by}] + a[i][j - 1];`;
    expect(await scheduled(steep(20))).toEqual(["i, 20i + j"]);
    expect(await scheduled(steep(20), { maxCoefficient: 19 })).toEqual(["i", "j"]);
    expect(await scheduled(steep(21))).toEqual(["i", "j"]);
    expect(await scheduled(steep(21), { maxCoefficient: -1 })).toEqual(["i, 21i + j"]);
  });

  test("the largest constant bounds the shift that fusion may use, and -1 lifts it", async () => {
    const apart = (by: number) =>
      `${i} a[0][i] = b[0][i]; ${each("i", `${by}`, `n - ${by}`)} c[0][i] = a[0][i + ${by}] + a[0][i - ${by}];`;
    const bandCount = async (by: number, options = {}) =>
      (await scheduled(apart(by), { fusion: "greedy", ...options })).length;
    expect([await bandCount(20), await bandCount(20, { maxConstant: 19 })]).toEqual([1, 2]);
    expect([await bandCount(21), await bandCount(21, { maxConstant: -1 })]).toEqual([2, 1]);
  });

  test("a band ends before a skewed loop unless bands are maximized", async () => {
    expect(await scheduled(SWEEP)).toEqual(["i, i + j"]);
    expect(await scheduled(SWEEP, { maximizeBands: false })).toEqual(["i", "j"]);
  });

  test("outer coincidence skews for a parallel outer loop", async () => {
    const body = `${inner} a[i][j] = a[i - 1][j + 1];`;
    expect((await regionOf(body, { postOptimizations: false })).bands[0]).toMatch(/^i\b(?! \+)/);
    const { bands, counts } = await regionOf(body, { postOptimizations: false, outerCoincidence: true });
    expect(bands[0]).toMatch(/^i \+ j/);
    expect(counts.rescheduled.coincident).toBeGreaterThan(0);
  });

  test("smart fusion keeps a parallel loop that greedy fusion gives up", async () => {
    const body = `${i} a[0][i] = b[0][i]; ${i} c[0][i] = a[0][i]; ${line} d[0][i] = c[0][i - 1] + c[0][i];`;
    const nests = async (fusion: Options["fusion"]) => (await scheduled(body, { fusion })).length;
    expect([await nests("none"), await nests("smart"), await nests("greedy")]).toEqual([3, 2, 1]);
  });

  test("a small work budget leaves the nest alone, with that reason", async () => {
    const { status, reasons } = await regionOf(PRODUCT, { workBudget: 100 });
    expect([status, reasons[0].code]).toEqual(["unchanged", "too-complex"]);
  });

  test("without rescheduling, a stencil gets no tiles in time", async () => {
    expect((await regionOf(STENCIL, { tileSizes: [8, 8] })).says).toMatch(/rescheduled.*t and i are tiled/);
    const { says, trees } = await regionOf(STENCIL, { tileSizes: [8, 8], reschedule: false });
    expect(says).not.toMatch(/rescheduled|t and i are tiled/);
    expect(trees!.rescheduled).toBe(trees!.original);
  });

  test("without post-optimizations, the loops only get threads", async () => {
    const { counts, parallel } = await regionOf(PRODUCT, { postOptimizations: false });
    expect(counts).toMatchObject({
      firstLevelTilings: 0,
      registerTilings: 0,
      prevectorizations: 0,
      final: { members: 3 },
    });
    expect(parallel).toBe(true);
  });
});

describe("the transformations' options", () => {
  test.each([
    ["tiling", PRODUCT, /tiled/],
    ["productKernel", PRODUCT, /register tile/],
    ["registerTiling", DOTS, /run together/],
    ["prevectorize", SCALE.replace(i, i + j).replaceAll("[0][i]", "[i][j]"), /vector/],
    ["parallel", PRODUCT, /threads/],
    ["diamondTiling", STENCIL, /diamonds/],
  ])("%s can be switched off", async (name, body, words) => {
    const size = { n: 20_000 };
    expect((await regionOf(body, { size })).says).toMatch(words);
    const { status, says } = await regionOf(body, { size, [name]: false });
    expect(status).toBe("optimized");
    expect(says).not.toMatch(words);
  });

  test("default sizes fill the lists", async () => {
    const options = { productKernel: false, tileSizes: [64], tileSize: 48, secondLevelTileSizes: [4] };
    expect((await regionOf(PRODUCT, options)).says).toMatch(/tiled by 64 x 48 x 48(?!; each)/);
    expect((await regionOf(PRODUCT, { ...options, secondLevelTiling: true })).says).toMatch(
      /each tile is tiled by 4 x 16 x 16/,
    );
    const { says } = await regionOf(PRODUCT, { ...options, secondLevelTiling: true, secondLevelTileSize: 6 });
    expect(says).toMatch(/each tile is tiled by 4 x 6 x 6/);
    expect((await regionOf(PRODUCT, { registerTileSizes: [3], registerTileSize: 2 })).says).toMatch(
      /3 x 2 iterations of i and [jk] run together/,
    );
  });

  test("a vector width gives vectors of that width", async () => {
    expect((await regionOf(SCALE, { prevectorWidth: 2 })).code).toMatch(/lw_double2/);
    expect((await regionOf(SCALE, { prevectorWidth: 16 })).code).toMatch(/i_strip \+= 16/);
  });

  test.each([{ prevectorWidth: 6 }, { registerTileSizes: [32, 32] }, { maxCoefficient: 0 }])(
    "%j is refused",
    (options) => expect(regionOf(PRODUCT, options)).rejects.toThrow(`/options/${Object.keys(options)[0]}`),
  );
});

describe("statistics", () => {
  test("count the trees, the loops and the transformations of all regions", async () => {
    const source = `void f(int n, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n]) { ${PRODUCT} }
      void g(int n, int *a) { ${i} while (a[i] > 9) a[i] /= 2; }
      void h(int n, void e(void)) { ${i} e(); }`;
    const { statistics, regions } = (await optimize({ source, options: { statistics: true } })).report;
    expect(regions[0].statistics).toMatchObject({
      original: { bands: 3, members: 3, coincident: 2, permutable: 3, filters: 0, extensions: 0 },
      final: { extensions: 2 },
      firstLevelTilings: 1,
      productKernels: 1,
    });
    expect(statistics).toMatchObject({
      scopsProcessed: 2,
      scopsRescheduled: 0,
      affineLoops: 4,
      overApproximatedLoops: 1,
    });
    expect(statistics!.milliseconds.planning).toBeGreaterThan(0);
    expect((await regionOf(SWEEP, { fusion: "none" })).report.statistics!.scopsRescheduled).toBe(1);
  });

  test("are left out unless asked for, so that a report is the same on each run", async () => {
    const { report } = await regionOf(PRODUCT, { statistics: false, trees: false });
    expect(JSON.stringify(report)).not.toMatch(/statistics|trees/);
  });
});

test.skipIf(!gcc).concurrent.each<Options>([
  { tileSizes: [12, 9], secondLevelTiling: true, secondLevelTileSizes: [4, 2, 3], fusion: "greedy" },
  { tileSize: 16, registerTileSizes: [2, 3, 2], optimizeFor: "raw" },
  { tiling: false, registerTileSize: 2, prevectorWidth: 8, outerCoincidence: true },
])("kernels keep their bits under %j", async (options) => {
  const source = program([TRIANGLE, DOTS, STENCIL, SWEEP].join('puts("");'), "double");
  const { code, report } = await optimize({ source, options: { force: true, ...options } });
  const regions = report.regions.filter((region) => region.function === "kernel");
  expect(regions.map(({ status }) => status)).toEqual(Array(4).fill("optimized"));
  const [expected, actual] = await Promise.all(
    [source, code].map(async (text) => outputOf((await compile(gcc!, text, ["-O0", "-fopenmp"])).program)),
  );
  expect(actual).toBe(expected);
});

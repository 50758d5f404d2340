import { expect, test } from "vitest";
import { optimize, type Options } from "../../src/index.js";

const each = (name: string) => `for (int ${name} = 1; ${name} < n; ${name}++)`;
const LINE = `${each("i")} a[0][0][i] *= 2;`;
const PLANE = `${each("i")}${each("j")} a[0][i][j] *= 2;`;
const CUBE = `${each("i")}${each("j")}${each("k")} a[i][j][k] *= 2;`;
const CHAIN = `${each("i")} a[0][0][i] += a[0][0][i - 1];`;

async function regionOf(body: string, options: Options) {
  const { report } = await optimize({ source: `void f(int n, float a[n][n][n]) { ${body} }`, options });
  const { reasons, transformations } = report.regions[0]!;
  const unused = reasons.filter(({ code }) => code === "unused-sizes").map(({ message }) => message);
  return { unused, says: transformations.join("; ") };
}

test.each<[string, Options, string]>([
  [PLANE, { tileSizes: [8], parallel: false }, "the tile sizes are not used: the nest stays as it is"],
  [LINE, { tileSize: 8, force: true }, "the tile sizes are not used: the nest has no two loops that can be tiled"],
  [PLANE, { secondLevelTileSizes: [4], force: true }, "sizes are not used: --second-level-tiling is off"],
  [PLANE, { tileSizes: [8], secondLevelTiling: true, force: true }, "the nest has no tiles that are larger"],
  [PLANE, { registerTileSize: 2, postOptimizations: false, force: true }, "--post-optimizations is off"],
  [CHAIN, { prevectorWidth: 4, force: true }, "the vector width is not used: no innermost loop has that many"],
])("a size that a nest does not get is reported: %#", async (body, options, message) => {
  expect((await regionOf(body, options)).unused).toEqual([expect.stringContaining(message)]);
});

test.each<[string, Options, string]>([
  [CUBE, { tileSizes: [3, 5, 700] }, "i, j and k are tiled by 3 x 5 x 700"],
  [PLANE, { registerTileSizes: [3, 2] }, "3 x 2 iterations of i and j run together"],
  [LINE, { prevectorWidth: 8 }, "strips of 8"],
])("each loop gets its own size, and nothing is reported: %#", async (body, options, note) => {
  expect(await regionOf(body, options)).toEqual({ unused: [], says: expect.stringContaining(note) });
});

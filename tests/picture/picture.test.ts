import { describe, expect, test } from "vitest";
import type { Options } from "../../src/index.js";
import { defaultProjection, layoutOf } from "../../src/picture/layout.js";
import type { Picture } from "../../src/picture/picture.js";
import { printSvg } from "../../src/picture/svg.js";
import { tileAreasOf } from "../../src/picture/tiles.js";
import { pictureFor } from "../../src/pipeline/pictures.js";
import { runStages } from "../../src/pipeline/stages.js";
import { openRequest } from "../../src/pipeline/request.js";
import { each, i, inner, j, k } from "../transform/square-kernel.js";

const line = each("i", "1", "n - 1");
const STENCIL = `${each("t")}{ ${line} b[0][i] = (a[0][i - 1] + a[0][i + 1]) / 2; ${line} a[0][i] = b[0][i]; }`;
const PRODUCT = `${i}${j}${k} c[i][j] += a[i][k] * b[k][j];`;

async function pictured(body: string, sizes = {}, options: Options = {}) {
  const source = `void f(int n, double a[restrict n][n], double b[restrict n][n], double c[restrict n][n]) {\n${body}\n}`;
  const { outcomes } = await runStages(openRequest({ source, options: { force: true, ...options } }));
  return pictureFor(outcomes[0], sizes);
}

const pictureOf = async (...given: Parameters<typeof pictured>) =>
  ((await pictured(...given)) as { picture: Picture }).picture;

describe("a picture", () => {
  test("has the points of the domain in the source's order, and their direct dependences", async () => {
    const { points, arrows, axes } = await pictureOf(`${each("i", "1")}${each("j", "0", "i")} a[i][j] = a[i - 1][j];`, {
      n: 4,
    });
    expect(axes.source).toEqual(["i", "j"]);
    expect(points.map(({ source }) => source.join(""))).toEqual(["10", "20", "21", "30", "31", "32"]);
    expect(arrows.map(({ from, to, kind }) => `${from} ${to} ${kind}`)).toEqual(["0 1 flow", "1 3 flow", "2 4 flow"]);
  });

  test.each([
    ["a product", PRODUCT, {}],
    ["a stencil in diamonds", STENCIL, { size: { n: 20_000 } }],
    ["a stencil in wavefronts", STENCIL, { size: { n: 20_000 }, diamondTiling: false }],
    ["a sweep", `${each("t")}${inner} a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i + 1][j]) / 4;`, {}],
    [
      "a factorization",
      `${k}${each("i", "k + 1")}{ a[i][k] /= a[k][k]; ${each("j", "k + 1")} a[i][j] -= a[i][k] * a[k][j]; }`,
      {},
    ],
  ])("of %s has several tiles, runs points at once, and respects each arrow", async (_, body, options) => {
    const { points, arrows, steps, shrunkTiles } = await pictureOf(body, {}, options);
    expect(arrows.length).toBeGreaterThan(20);
    expect(arrows.filter(({ from, to }) => points[from].step >= points[to].step)).toEqual([]);
    expect(new Set(points.map(({ tile }) => tile)).size).toBeGreaterThan(3);
    expect(steps).toBeLessThan(points.length);
    expect(shrunkTiles).toBe(true);
  });

  test("keeps tiles that fit", async () => {
    const { points, shrunkTiles } = await pictureOf(
      `${i}${j} a[i][j] = b[j][i];`,
      { n: 6 },
      { tileSizes: [2, 3], registerTiling: false },
    );
    expect(shrunkTiles).toBe(false);
    expect(points.filter(({ tile }) => tile === 0).map(({ source }) => source.join(""))).toEqual([
      "00",
      "01",
      "02",
      "10",
      "11",
      "12",
    ]);
  });

  test("marks the dependence that a refused pragma would break", async () => {
    const { points, broken } = await pictureOf(`#pragma omp interchange\n${inner} a[i][j] = a[i - 1][j + 1];`);
    const [from, to] = [points[broken!.from].source, points[broken!.to].source];
    expect([to[0] - from[0], to[1] - from[1]]).toEqual([1, -1]);
  });

  test("shows the start of a long loop of fixed length", async () => {
    const { points, isPart } = await pictureOf(`${each("i", "100", "90000")} a[0][i] = 0;`);
    expect([isPart, points[0].source, points.length]).toEqual([true, [100], 17]);
  });

  test("is refused with the cause where it would be empty or a blur", async () => {
    expect(await pictured(PRODUCT, { n: 64 })).toEqual({ noPicture: "at these sizes it has more than 4096 points" });
    expect(await pictured(PRODUCT, { n: 0 })).toEqual({ noPicture: "at these sizes the nest does not run" });
  });

  test("keeps a title as text in an SVG file", async () => {
    const svg = printSvg([{ title: '<script>&"\u0001', picture: await pictureOf(PRODUCT, { n: 2 }) }]);
    expect(svg).toContain("&#60;script&#62;&#38;&#34;\uFFFD, n = 2");
    expect(svg.match(/<circle/g)).toHaveLength(16);
  });
});

test("a statement outside a loop lies before or after it, and is not labelled with its counter", async () => {
  const picture = await pictureOf(`${i}{ b[0][i] = 0; ${j} b[0][i] += a[i][j]; c[0][i] = 2 * b[0][i]; }`, { n: 2 });
  expect(picture.points.slice(0, 4).map(({ source }) => source[1])).toEqual([-1, 0, 1, 2]);
  const svg = printSvg([{ title: "", picture }]);
  expect(svg).toContain("<title>S0, i = 0</title>");
  expect(svg).not.toContain(">-1<");
});

test("the tiles of a stencil in one dimension are slanted, and neighbours differ in colour", async () => {
  const picture = await pictureOf(STENCIL, { n: 16 }, { size: { n: 20_000 } });
  const { points } = picture;
  const leftEdges = new Map<number, Map<number, number>>();
  for (const {
    tile,
    source: [t, place],
  } of points) {
    const edge = leftEdges.get(tile) ?? leftEdges.set(tile, new Map()).get(tile)!;
    edge.set(t, Math.min(place, edge.get(t) ?? Infinity));
  }
  expect([...leftEdges.values()].filter((edge) => new Set(edge.values()).size >= 3).length).toBeGreaterThan(2);
  const areas = tileAreasOf(
    layoutOf(picture, defaultProjection(picture, "source")).boxes,
    points.map(({ tile }) => tile),
  );
  const borders = points.slice(1).flatMap((point, at) => {
    const left = points[at];
    return left.source[1] + 1 === point.source[1] && left.tile !== point.tile ? [[left.tile, point.tile]] : [];
  });
  expect(borders.length).toBeGreaterThan(20);
  expect(borders.filter(([a, b]) => areas.get(a)!.colour === areas.get(b)!.colour)).toEqual([]);
});

import { expect, it } from "vitest";
import { generatorsOf } from "../../src/schedule/cone.js";
import { dot, kernelOf, negated, primitive, type Vector } from "../../src/schedule/vectors.js";
import { seeded } from "./seeded.js";

const sorted = (vectors: readonly Vector[]) => [...new Set(vectors.map((vector) => primitive(vector).join()))].sort();

it("gives a line as two opposite vectors", () => {
  expect(sorted(generatorsOf([[0, 1, -1]], [[1, 0, 0]], 3))).toEqual(["0,-1,-1", "0,1,1", "1,0,0"]);
});

it("gives a pointed cone the rays at which three of its four-dimensional constraints meet, each once", () => {
  for (let seed = 0; seed < 200; seed++) {
    const { between } = seeded(seed);
    const rows = Array.from({ length: 7 }, () => [between(0, 2), between(-2, 2), between(-1, 1), between(-1, 1)]);
    if (kernelOf(rows, 4).length > 0) continue;
    const rays = rows
      .flatMap((a) => rows.flatMap((b) => rows.map((c) => kernelOf([a, b, c], 4))))
      .flatMap((kernel) => (kernel.length === 1 ? [kernel[0]!, negated(kernel[0]!)] : []))
      .filter((ray) => rows.every((row) => dot(row, ray) >= 0));
    expect(generatorsOf([], rows, 4).map(String).sort(), `seed ${seed}`).toEqual(sorted(rays));
  }
});

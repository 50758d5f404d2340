import { expect, test } from "vitest";
import { touchedBoxes, type TouchedBox } from "../../src/analysis/touched-boxes.js";
import type { Scop } from "../../src/ir/scop.js";
import { evaluate } from "../../src/polyhedral/affine.js";
import { cellsOf, holds, visitsOf } from "./brute-force.js";
import { Dice, randomParts } from "./random-scops.js";
import { assign, loop, scopOf } from "./small-scops.js";

const volumeOf = ({ sides }: TouchedBox, n: number) => sides.reduce((all, side) => all * evaluate(side, () => n), 1);

function countTouched(scop: Scop, array: string, n: number): number {
  const cells = visitsOf(scop, n).flatMap((visit) =>
    visit.statement.accesses.flatMap((access) =>
      access.array === array && !access.conditional ? cellsOf(access, visit) : [],
    ),
  );
  return new Set(cells).size;
}

test("a triangle holds a box of a quarter of its square", () => {
  const scop = scopOf([loop("i", 0, "n", loop("j", 0, "i + 1", assign("a[i][j]", 0)))]);
  const [box] = touchedBoxes(scop, () => 1000);
  expect(volumeOf(box!, 1000) / 1000 ** 2).toBeCloseTo(0.25, 2);
});

test("no box holds more cells than its region touches, at any size that meets its condition", () => {
  let checked = 0;
  for (let seed = 0; seed < 40; seed++) {
    const scop = scopOf(randomParts(new Dice(seed), "n"));
    for (const box of touchedBoxes(scop, () => 100)) {
      for (const n of [0, 1, 2, 5].filter((n) => holds(box.condition, { n }))) {
        expect(volumeOf(box, n), `seed ${seed}`).toBeLessThanOrEqual(countTouched(scop, box.array.name, n));
        checked++;
      }
    }
  }
  expect(checked).toBeGreaterThan(50);
});

import { expect, test } from "vitest";
import { orderRecipes } from "../../../src/toolchain/tune/order.js";
import type { Recipe } from "../../../src/plan/recipe.js";

const tiled = (size: number, innermost = 1): Recipe => ({
  base: "source",
  steps: [{ kind: "tile", sizes: [size, size], threads: "none", innermost }],
});
const plain: Recipe = { base: "source", steps: [{ kind: "loop", threads: true }] };

function drain(recipes: Recipe[], seconds = (_: Recipe) => 1, cycles = (at: number) => 10 + at) {
  const order = orderRecipes(recipes.map((recipe, at) => ({ recipe, cycles: cycles(at) })));
  const picked = [];
  for (let recipe = order.next(); recipe; recipe = order.next()) {
    picked.push(recipes.indexOf(recipe));
    order.record(recipe, seconds(recipe));
  }
  return picked;
}

test("other kinds of step come before other loop orders, and those before other sizes", () => {
  expect(drain([tiled(32), tiled(64), tiled(32, 0), plain])).toEqual([0, 3, 2, 1]);
});

test("sizes are varied first for the shape that measured fastest", () => {
  const recipes = [tiled(32), tiled(64), tiled(32, 0), tiled(64, 0)];
  expect(drain(recipes, (recipe) => (recipe === recipes[2] ? 1 : 2))).toEqual([0, 2, 3, 1]);
});

test("a kind that is expected to be hopeless loses its priority", () => {
  expect(drain([tiled(32), tiled(32, 0), plain], undefined, (at) => 10 ** at)).toEqual([0, 1, 2]);
});

test("no variants give no recipe", () => expect(drain([])).toEqual([]));

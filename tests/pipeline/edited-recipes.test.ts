import { expect, test } from "vitest";
import { optimize, type Tuning } from "../../src/index.js";
import { readSource } from "../../src/pipeline/model.js";
import { isStorable } from "../../src/pipeline/tuning-format.js";
import { tuningKeys } from "../../src/pipeline/tuning.js";
import { openRequest } from "../../src/pipeline/request.js";
import type { Recipe, Step } from "../../src/plan/recipe.js";
import { compileAndRun, findGcc } from "../support/c.js";

const gcc = findGcc();
const COUNT = Number(process.env.LOOPWRIGHT_EDITED_RECIPES ?? 24);
const BODIES = ["c[i][j] += a[i][k] * a[k][j];", "c[j][k] = 0.3 * (c[j - 1][k] + c[j][k - 1] + c[j + 1][k]);"];

let seed = 1;
function pick<const T>(...choices: T[]): T {
  seed = (seed * 48271) % 2147483647;
  return choices[seed % choices.length]!;
}

function randomStep(): Step {
  const [member, size] = [() => pick(0, 1, 2, 2, 5), () => pick(0, 1, 3, 16, 2 ** 20)];
  const side = (at: number, count: number) => ({ member: at, count, tile: count * pick(1, 3) });
  const threads = pick("none", "outer", "wavefront");
  const jam = pick(undefined, { member: member(), count: pick(3, 4, 8), lanes: pick(undefined, 2, 8) });
  const tile: Step = {
    kind: "tile",
    sizes: [size(), size(), size(), size()].slice(pick(0, 1, 1, 3)),
    threads,
    innermost: member(),
    jam,
  };
  const [lanes, rows] = [side(pick(1, 1, 2), pick(2, 4, 6, 12)), pick(undefined, side(pick(0, 0, 1), pick(1, 5)))];
  const registers: Step = {
    kind: "registers",
    lanes,
    rows,
    depth: size(),
    threads: pick(threads, "rows", "lanes"),
    pack: pick(true, false),
  };
  const other = pick<Step>(
    { kind: "loop", threads: true },
    { kind: "split" },
    { kind: "sink", size: size(), threads: true },
  );
  return pick<Step>(tile, tile, registers, registers, other);
}

function randomRecipe(): Recipe {
  const recipe = { base: pick("source", "source", "rescheduled"), steps: [randomStep(), randomStep()] };
  return isStorable(recipe) ? recipe : randomRecipe();
}

test.skipIf(!gcc)("recipes that no planner would write still give the same bits", async () => {
  const names = Array.from({ length: COUNT }, (_, at) => `f${at}`);
  const functions = names.map(
    (name, at) => `static void ${name}(int n, double c[n][n], double a[n][n]) {
  for (int i = 0; i < n; i++) for (int j = 1; j < n - 1; j++) for (int k = 1; k < n; k++) ${BODIES[Number(at % 3 === 2)]}
}`,
  );
  const source = `#include <stdio.h>\n${functions.join("\n")}
static double c[41][41], a[41][41];
static void show(void (*f)(int n, double c[n][n], double a[n][n])) {
  for (int i = 0; i < 41 * 41 && printf(" "); i++) c[i / 41][i % 41] = i % 7, a[i / 41][i % 41] = 1.0 / (i + 1);
  f(41, c, a);
  for (int i = 0; i < 41 * 41; i++) printf("%a\\n", c[i / 41][i % 41]);
}
int main(void) { ${names.map((name) => `show(${name});`).join(" ")} }\n`;
  const request = { source, options: { force: true } };
  const job = openRequest(request);
  const keys = [...tuningKeys((await readSource(job)).regions, job).values()];
  const tuning = { version: 1, entries: keys.map((key) => ({ ...key, winner: randomRecipe() })) } as Tuning;
  const { code, report } = await optimize({ ...request, tuning });
  expect(report.regions.filter(({ tuned }) => tuned).length).toBeGreaterThan(COUNT / 2);
  const outputs = await Promise.all([source, code].map((text) => compileAndRun(gcc!, text, ["-fopenmp"])));
  const [expected, actual] = outputs.map((output) => output.split(/ +/).slice(1));
  expect(
    tuning.entries.filter((_, at) => expected![at] !== actual![at]).map(({ winner }) => JSON.stringify(winner)),
  ).toEqual([]);
});

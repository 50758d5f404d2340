import { expect, it } from "vitest";
import { computeSchedule, loadSolver, type ScheduleOptions } from "../../src/schedule/index.js";
import { faultOf } from "./enumeration.js";
import { modelOf, outline } from "./nests.js";
import { randomNest } from "./random-nests.js";

const solver = await loadSolver();

it.each<[ScheduleOptions, number]>([
  [{ fusion: "none" }, 0],
  [{ fusion: "smart" }, 100],
  [{ fusion: "greedy" }, 200],
  [{ fusion: "smart", outerCoincidence: true }, 300],
  [{ fusion: "greedy", maxCoefficient: 1, maxConstant: 0 }, 400],
])("random nests keep the order of all conflicting instances with %j", { timeout: 60_000 }, async (options, first) => {
  for (let seed = first; seed < first + 25; seed++) {
    const nest = randomNest(seed);
    const { scop, dependences } = await modelOf(nest);
    const tree = computeSchedule(scop, dependences, options, solver);
    expect(faultOf(scop, tree, 4), `${nest}\n${outline(tree)}`).toBeUndefined();
  }
});

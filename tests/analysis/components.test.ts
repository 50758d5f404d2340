import { expect, test } from "vitest";
import { stronglyConnected } from "../../src/analysis/components.js";
import { Dice } from "./random-scops.js";

const edgesOf = (text: string) => text.split(" ").map((edge) => [edge[0]!, edge[1]!] as const);

test("unrelated nodes keep their order", () => {
  expect(stronglyConnected([..."cab"], [])).toEqual([["c"], ["a"], ["b"]]);
});

test("cycles merge, and edges override the given order", () => {
  expect(stronglyConnected([..."abcde"], edgesOf("ca ac dc ee bz"))).toEqual([["b"], ["d"], ["a", "c"], ["e"]]);
});

test("nodes share a component exactly if they reach each other, and no edge leads back", () => {
  const ids = [..."abcdefg"];
  for (let seed = 0; seed < 200; seed++) {
    const dice = new Dice(seed);
    const edges = Array.from({ length: dice.below(14) }, () => [dice.pick(ids), dice.pick(ids)] as const);
    const reach = (from: string) => {
      const seen = new Set([from]);
      for (const node of seen) for (const [source, target] of edges) if (source === node) seen.add(target);
      return seen;
    };
    const components = stronglyConnected(ids, edges);
    const at = (id: string) => components.findIndex((component) => component.includes(id));
    expect(components.flat().sort()).toEqual(ids);
    for (const a of ids) for (const b of reach(a)) expect(Math.sign(at(b) - at(a))).toBe(reach(b).has(a) ? 0 : 1);
  }
});

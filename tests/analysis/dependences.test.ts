import { expect, test } from "vitest";
import { computeDependences, distanceOf, distinctDependences, isReorderable } from "../../src/analysis/dependences.js";
import { primed, type Dependence } from "../../src/ir/dependence.js";
import { DOUBLE, INT } from "../../src/ir/types.js";
import { parseConstraints } from "../../src/polyhedral/notation.js";
import { clashesOf, holds, partingOf, visitsOf, type Visit } from "./brute-force.js";
import { Dice, randomParts } from "./random-scops.js";
import { assign, backwards, loop, scopOf } from "./small-scops.js";

const EXACT = { reassociate: false };

/** Each pair of instances in each dependence, described by `label`. */
function enumerate(dependences: Dependence[], visits: Visit[], label: (dependence: Dependence) => string) {
  const of = (id: string) => visits.filter((visit) => visit.statement.id === id);
  const primes = new Map(
    visits.map((visit) => [
      visit,
      Object.fromEntries(Object.entries(visit.values).map(([name, value]) => [primed(name), value])),
    ]),
  );
  const found = dependences.flatMap((dependence) =>
    of(dependence.source.statement).flatMap((earlier) =>
      of(dependence.target.statement)
        .filter((later) => holds(dependence.constraints, { ...earlier.values, ...primes.get(later) }))
        .map((later) => `${earlier.name} ${later.name} ${label(dependence)}`),
    ),
  );
  return [...new Set(found)].sort();
}

test("the pieces hold exactly the pairs that clash, with their kinds and depths", () => {
  let pairs = 0;
  for (let seed = 0; seed < 40; seed++) {
    const scop = scopOf(randomParts(new Dice(seed), "n"));
    const expected = clashesOf(scop, 3).map(({ earlier, source, later, target }) => {
      const depth = earlier.time.slice(0, partingOf(earlier, later)).filter((step) => step.member).length;
      const kind = source.kind === "read" ? "anti" : target.kind === "read" ? "flow" : "output";
      return `${earlier.name} ${later.name} ${source.id} ${target.id} ${kind} ${depth}`;
    });
    const label = ({ source, target, kind, depth }: Dependence) => `${source.access} ${target.access} ${kind} ${depth}`;
    expect(enumerate(computeDependences(scop, EXACT), visitsOf(scop, 3), label), `seed ${seed}`).toEqual(
      [...new Set(expected)].sort(),
    );
    pairs += expected.length;
  }
  expect(pairs).toBeGreaterThan(1000);
});

test("distinct dependences hold the same pairs, also apart from the reductions", () => {
  for (let seed = 100; seed < 120; seed++) {
    const scop = scopOf(randomParts(new Dice(seed), "n"));
    const all = computeDependences(scop, EXACT);
    const pairsOf = (dependences: Dependence[]) => enumerate(dependences, visitsOf(scop, 3), () => "");
    const ordinary = (dependences: Dependence[]) => dependences.filter((dependence) => !dependence.reduction);
    expect(pairsOf(distinctDependences(all))).toEqual(pairsOf(all));
    expect(pairsOf(ordinary(distinctDependences(all)))).toEqual(pairsOf(ordinary(all)));
  }
});

test("the three dependences of an update are one distinct piece", () => {
  const scop = scopOf([loop("i", 0, "n", loop("k", 0, "n", assign("c[i]", ["c[i]", "+", "a[i][k]"])))], {
    type: DOUBLE,
  });
  const all = computeDependences(scop, EXACT);
  expect(all.map(({ kind }) => kind).sort()).toEqual(["anti", "flow", "output"]);
  expect(distinctDependences(all)).toHaveLength(1);
});

test("distances are ranges of the iterators' differences", () => {
  const scop = scopOf([loop("t", 0, "n", backwards(loop("i", 0, "n", assign("a[i]", "a[i + 2]"))))]);
  const flows = computeDependences(scop, EXACT).filter(({ kind }) => kind === "flow");
  expect(flows.map((dependence) => distanceOf(dependence, scop))).toEqual([
    [
      [1, Infinity],
      [-2, -2],
    ],
    [
      [0, 0],
      [-2, -2],
    ],
  ]);
});

test("the context rules dependences out", () => {
  const scop = scopOf([loop("i", 0, 8, assign("a[i]", "a[i + n]"))]);
  expect(computeDependences(scop, EXACT)).not.toEqual([]);
  expect(computeDependences({ ...scop, context: parseConstraints("n >= 8") }, EXACT)).toEqual([]);
});

test("only an update's own accesses form a reduction", () => {
  const scop = scopOf([loop("i", 0, 9, assign("s[0]", ["s[0]", "+", "s[n]"]))]);
  const foreign = scop.statements[0]!.accesses[1]!.id;
  const dependences = computeDependences(scop, EXACT);
  expect(dependences).toHaveLength(5);
  for (const { source, target, reduction } of dependences) {
    expect(reduction).toBe([source.access, target.access].includes(foreign) ? undefined : "+");
  }
});

test("two statements form one reduction only with the same operator", () => {
  const between = (operator: "-" | "*") =>
    computeDependences(
      scopOf([loop("i", 0, "n", assign("s", ["s", "+", "a[i]"]), assign("s", ["s", operator, "b[i]"]))]),
      EXACT,
    )
      .filter(({ source, target }) => source.statement !== target.statement)
      .map(({ reduction }) => reduction);
  expect(new Set(between("-"))).toEqual(new Set(["+"]));
  expect(new Set(between("*"))).toEqual(new Set([undefined]));
});

test("a signed sum is a reduction that cannot simply be reordered", () => {
  const parts = [loop("i", 0, "n", assign("s", ["s", "+", "a[i]"]))];
  const verdicts = [scopOf(parts, { type: INT }), scopOf(parts)].map((scop) => {
    const [dependence] = computeDependences(scop, EXACT);
    return [dependence!.reduction, isReorderable(dependence!, scop)];
  });
  expect(verdicts).toEqual([
    ["+", false],
    ["+", true],
  ]);
});

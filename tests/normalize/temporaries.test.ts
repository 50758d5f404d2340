import { describe, expect, test } from "vitest";
import { expandTemporaries } from "../../src/normalize/expand-temporaries.js";
import { forwardDefinitions } from "../../src/normalize/forward-definitions.js";
import { reuseDestinations } from "../../src/normalize/reuse-destinations.js";
import { statementsOf } from "../../src/ir/schedule-tree.js";
import type { Access, Scop } from "../../src/ir/scop.js";
import { printAffine } from "../../src/polyhedral/notation.js";
import { run, visitsOf } from "../analysis/brute-force.js";
import { modelOf } from "../analysis/from-c.js";
import { Dice, randomParts, SEEDS } from "../analysis/random-scops.js";
import { assign, loop, scopOf, where, type Part, type Traits } from "../analysis/small-scops.js";

/** Each statement as `written <- read read …`. */
function outline({ statements }: Scop): string[] {
  const spell = ({ array, subscripts }: Access) =>
    array + subscripts.map((value) => `[${value ? printAffine(value) : "?"}]`).join("");
  return statements.map(({ accesses }) => {
    const [writes, reads] = [
      accesses.filter(({ kind }) => kind !== "read"),
      accesses.filter(({ kind }) => kind === "read"),
    ];
    return [...writes.map(spell), "<-", ...reads.map(spell)].join(" ");
  });
}

const leanest = (scop: Scop) => reuseDestinations(forwardDefinitions(expandTemporaries(scop)));

function expand(parts: Part[], traits: Traits = {}, isLean = false): Scop {
  const scop = scopOf(parts, traits);
  const result = isLean ? leanest(scop) : expandTemporaries(scop);
  for (const n of [0, 1, 3]) expect(run(result, n)).toEqual(run(scop, n));
  return result;
}

const rowSums = (last = assign("y[i]", "s")) =>
  loop("i", 0, "n", assign("s", 0), loop("j", 0, "n", assign("s", ["s", "+", "a[i][j]"])), last);
const scratchRow = [
  loop("j", 0, "n", assign("row[j]", "a[i][j]")),
  loop("j", 0, "n", assign("b[i][j]", "row[n - 1 - j]")),
];

describe("expansion", () => {
  test("a scalar gets a cell for each iteration that passes it no value", () => {
    expect(outline(expand([rowSums()], { dead: ["s"] }))).toEqual([
      "s_1[i] <-",
      "s_1[i] <- s_1[i] a[i][j]",
      "y[i] <- s_1[i]",
    ]);
  });

  test("a live scalar is copied back in the last iteration only", () => {
    const scop = expand([rowSums()]);
    expect(outline(scop)[2]).toBe("s <- s_1[i]");
    const copies = visitsOf(scop, 3).filter(({ statement }) => statement === scop.statements[2]);
    expect(copies.map(({ values }) => values.i)).toEqual([2]);
  });

  test("independent webs get their own arrays, and only the last is copied back", () => {
    const lines = outline(expand([rowSums(), rowSums()]));
    expect(lines.filter((line) => line.startsWith("s <-"))).toEqual(["s <- s_2[i]"]);
    expect(lines[0]).toBe("s_1[i] <-");
  });

  test("a scratch row is expanded along a loop that could be parallel, not along the time loop", () => {
    const step = loop("i", 0, "n", loop("j", 0, "n", assign("a[i][j]", "b[j][i]")));
    const lines = outline(expand([loop("t", 0, 2, loop("i", 0, "n", ...scratchRow), step)]));
    expect(lines.slice(0, 2)).toEqual(["row_1[i][j] <- a[i][j]", "row[cell0] <- row_1[i][cell0]"]);
  });

  test("a table that each iteration clears and then fills indirectly is scratch", () => {
    const clear = loop("j", 0, 4, assign("row[j]", 0));
    const count = loop("j", 0, "n", assign("row[?]", ["row[?]", "+", "a[i][j]"]));
    const scop = expand([loop("i", 0, "n", clear, count, loop("j", 0, 4, assign("b[i][j]", "row[j]")))]);
    expect(outline(scop)[1]).toBe("row_1[i][?] <- at[j] row_1[i][?] a[i][j] at[j]");
  });

  test.each<[string, Part[]]>([
    ["a value passes between iterations", [loop("i", 0, "n", assign("y[i]", "s"), assign("s", "a[i]"))]],
    [
      "an iteration may read the old value",
      [loop("i", 0, "n", where("i >= 1", assign("s", "a[i]")), assign("y[i]", "s"))],
    ],
    [
      "data decide whether it is written",
      [loop("i", 0, "n", assign("s", "a[i]", ["a[i]", "&", 1]), assign("y[i]", "s"))],
    ],
    ["data decide which value is last", [rowSums(), loop("i", 0, "n", assign("s", "a[i][0]", ["y[i]", "&", 1]))]],
    ["the array is indexed by the loop", [loop("i", 0, "n", assign("x[i]", "a[i]"), assign("y[i]", "x[i]"))]],
    ["the loop stays serial", [loop("i", 0, "n", ...scratchRow, assign("a[i + 1][0]", "b[i][0]"))]],
  ])("nothing changes where %s", (_, parts) => {
    const scop = scopOf(parts);
    expect(leanest(scop)).toBe(scop);
  });
});

test.each([
  ["if (a[i] > 0) t = a[i]; else t = 0; b[i] = t * t;", true],
  ["if (a[i] > 0) { t = a[i]; b[i] = t * t; }", true],
  ["if (a[i] > 0) { b[i] = t * t; t = a[i]; }", false],
  ["if (a[i] > 0) t = a[i]; else b[i] = t;", false],
])("a scalar under branches is private where each path writes it first: %s", async (body, isPrivate) => {
  const scop = await modelOf(
    `void f(int n, float *a, float *b) { float t = 0; for (int i = 0; i < n; i++) { ${body} } }`,
  );
  const { statements } = expandTemporaries(scop);
  const accesses = statements.filter(({ iterators }) => iterators.length > 0).flatMap(({ accesses }) => accesses);
  expect(accesses.every(({ subscripts }) => subscripts.length === 1)).toBe(isPrivate);
});

describe("doing without a scalar", () => {
  const reuse = (parts: Part[], dead = ["s"]) => outline(expand(parts, { dead }, true));
  const eliminate = (upper: string) => [
    loop(
      "i",
      0,
      "n",
      assign("s", "x[i]"),
      loop("j", 0, upper, assign("s", ["s", "-", "x[j]"])),
      assign("x[i]", ["s", "*", 3]),
    ),
  ];

  test("an accumulator lives in its destination", () => {
    expect(reuse([rowSums()])).toEqual(["y[i] <-", "y[i] <- y[i] a[i][j]"]);
    expect(reuse([rowSums()], [])).toEqual(["y[i] <-", "y[i] <- y[i] a[i][j]", "s <- y[i]"]);
    expect(reuse(eliminate("i"))).toEqual(["x[i] <- x[i] x[j]", "x[i] <- x[i]"]);
  });

  test("an accumulator stays where the destination's old value is needed", () => {
    expect(reuse(eliminate("i + 1"))[0]).toBe("s_1[i] <- x[i]");
    expect(reuse([rowSums(assign("y[i]", ["y[i]", "+", "s"]))])[0]).toBe("s_1[i] <-");
  });

  test("an accumulator stays where some iterations don't store it", () => {
    expect(reuse([rowSums(where("i >= 1", assign("y[i]", "s")))])[0]).toBe("s_1[i] <-");
  });

  test("a definition moves to its use unless an operand changes on the way", () => {
    const scale = (target: string) => [
      loop("i", 0, "n", assign("s", ["a[i][0]", "*", 3]), loop("j", 0, "n", assign(target, ["s", "*", "b[j]"]))),
    ];
    expect(reuse(scale("c[i][j]"))).toEqual(["c[i][j] <- a[i][0] b[j]"]);
    expect(reuse(scale("a[i][j + 1]"))).toEqual(["a[i][j + 1] <- a[i][0] b[j]"]);
    expect(reuse(scale("a[i][j]"))).toEqual(["s_1[i] <- a[i][0]", "a[i][j] <- s_1[i] b[j]"]);
  });
});

test("random programs compute the same values", () => {
  let [expanded, reused] = [0, 0];
  for (let seed = 0; seed < SEEDS; seed++) {
    const dice = new Dice(seed);
    const scop = scopOf(randomParts(dice, "n"), { dead: dice.pick([[], ["s", "t"], ["s", "t", "row"]]) });
    const [plain, lean] = [expandTemporaries(scop), leanest(scop)];
    if (plain === scop) continue;
    for (const result of [plain, lean]) {
      for (const n of [1, 2, 4]) expect(run(result, n), `seed ${seed}`).toEqual(run(scop, n));
      const ids = result.statements.flatMap(({ accesses }) => accesses.map(({ id }) => id));
      expect(new Set(ids).size).toBe(ids.length);
      expect(statementsOf(result.schedule)).toEqual(result.statements.map(({ id }) => id));
    }
    expanded++;
    if (lean!.arrays.length < plain!.arrays.length) reused++;
  }
  expect(expanded).toBeGreaterThan(40);
  expect(reused).toBeGreaterThan(15);
});

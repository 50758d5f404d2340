import { describe, expect, it } from "vitest";
import {
  affine,
  atLeast,
  type Constraint,
  equal,
  hasFloor,
  plus,
  substituteConstraint,
  times,
} from "../../src/polyhedral/affine.js";
import { hasIntegerPoint, toBigSystem } from "../../src/polyhedral/branching.js";
import { attempt, workSpent } from "../../src/polyhedral/budget.js";
import { Columns } from "../../src/polyhedral/columns.js";
import { Conjunction, implies, isFeasible, rangeOf, shadow, simplify } from "../../src/polyhedral/convex.js";
import { parseAffine, parseConstraints, printAffine } from "../../src/polyhedral/notation.js";
import { box, forSeeds, grid, holds, picture, type Random, valueAt } from "./random.js";

const NAMES = ["i", "i'", "@j"];
const POINTS = grid(NAMES);
const boxed = (random: Random) => [...random.piece(NAMES, 5), ...box(NAMES)];
const read = (text: string) => parseConstraints(text).pieces[0]!;
const show = (piece?: readonly Constraint[]) =>
  piece?.map(({ kind, expression }) => printAffine(expression) + (kind === "zero" ? " = 0" : " >= 0"));

describe("against enumeration", () => {
  it("decides feasibility and implication", () => {
    forSeeds(600, (random) => {
      const piece = boxed(random);
      const points = POINTS.filter((point) => holds(piece, point));
      const question = random.constraint(NAMES);
      expect(isFeasible(piece)).toBe(points.length > 0);
      expect(implies(piece, question)).toBe(points.every((point) => holds([question], point)));
      expect(new Conjunction(piece).allows([question])).toBe(points.some((point) => holds([question], point)));
    });
  });

  it("decides feasibility by branching alone", () => {
    forSeeds(400, (random) => {
      const piece = [...random.several(2, 5, () => random.constraint(NAMES, 12)), ...box(NAMES)];
      const columns = new Columns();
      const rows = columns.rowsOf(piece);
      const found =
        !!rows && hasIntegerPoint(toBigSystem([...rows, ...columns.definitions], [...columns.atoms.keys()]));
      expect(found).toBe(POINTS.some((point) => holds(piece, point)));
    });
  });

  it("gives the same answer after a huge shear, which adds an unbounded direction", () => {
    forSeeds(300, (random) => {
      const piece = boxed(random);
      const factor = () => random.pick([4104, 2 ** 31 - 1, 2 ** 32, 2 ** 40 + 1]);
      const shear = new Map([
        ["i", plus("i", times("@j", factor()), times("free", 3))],
        ["i'", plus("i'", times("free", factor()), factor())],
      ]);
      const sheared = piece.map((constraint) => substituteConstraint(constraint, (name) => shear.get(name)));
      expect(isFeasible(sheared)).toBe(POINTS.some((point) => holds(piece, point)));
    });
  });

  it("finds the range of an expression", () => {
    forSeeds(500, (random) => {
      const piece = boxed(random);
      const value = random.affine(NAMES);
      const values = POINTS.filter((point) => holds(piece, point)).map((point) => valueAt(value, point));
      expect(rangeOf(piece, value)).toEqual(values.length > 0 ? [Math.min(...values), Math.max(...values)] : undefined);
    });
  });

  it("simplifies to an equal system in which every constraint is needed", () => {
    forSeeds(400, (random) => {
      const piece = random.piece(NAMES, 6);
      const context = [...random.piece(NAMES, 2), ...box(NAMES)];
      const points = POINTS.filter((point) => holds(context, point));
      const expected = picture(points, { pieces: [piece] });
      const simple = simplify(piece, context);
      expect(simple !== undefined).toBe(expected.includes("#"));
      if (!simple) return;
      expect(picture(points, { pieces: [simple] })).toBe(expected);
      for (const at of simple.keys()) expect(picture(points, { pieces: [simple.toSpliced(at, 1)] })).not.toBe(expected);
    });
  });

  it("keeps the shadow of a dense system bounded and around every point", () => {
    const names = [...NAMES, "k"];
    const points = grid(names);
    forSeeds(40, (random) => {
      const piece = [
        ...random.several(12, 20, () => atLeast(plus(random.affine(names), random.affine(names)), -9)),
        ...box(names),
      ];
      const outer = shadow(piece, NAMES);
      expect(points.filter((point) => holds(piece, point) && !holds(outer, { k: point.k! }))).toEqual([]);
      expect(box(["k"]).every((bound) => implies(outer, bound))).toBe(true);
    });
  });

  it("casts a shadow that holds the projection", () => {
    forSeeds(400, (random) => {
      const piece = boxed(random);
      const outer = shadow(piece, ["i", "@j"]);
      expect(POINTS.filter((point) => holds(piece, point) && !holds(outer, { "i'": point["i'"]! }))).toEqual([]);
    });
  });
});

describe("hard systems", () => {
  it.each([
    ["27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4", false],
    ["2x - 2y + 4z = 1", false],
    ["1 <= 3x - 3y + z <= 2 and z = 3w", false],
    ["27 <= 11x + 13y + 24z <= 45 and -10 <= 7x - 9y - 2z <= 4 and z >= w", false],
    ["4294967296a + 4294967295b = 1 and 0 <= a, b <= 1099511627776", false],
    ["4294967296a - 4294967295b = 2147483648 and 0 <= a, b <= 1099511627776", true],
    ["(4104i + 8) mod 4294967296 = 0 and 0 <= i <= 2147483647", true],
    ["(4104i + 4) mod 4294967296 = 0", false],
    ["x >= 1099511627776y and y >= 1099511627776z and z >= 1 and x <= 9007199254740991", false],
  ])("decides %s", (text, feasible) => {
    expect(attempt(200_000, () => isFeasible(read(text)))).toBe(feasible);
  });

  it("reports unbounded sides and respects strides", () => {
    expect(rangeOf(read("x = 3y + 1 and x >= 5"), affine("x"))).toEqual([7, Infinity]);
    expect(rangeOf(read("x = 3y + 1 and x <= 0"), parseAffine("2x + 1"))).toEqual([-Infinity, -3]);
    expect(rangeOf([], affine("x"))).toEqual([-Infinity, Infinity]);
    expect(rangeOf([], affine(4))).toEqual([4, 4]);
  });

  it("stops at the budget, and spends the same each time", () => {
    const piece = read("27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4");
    const cost = () => -workSpent() + Number(isFeasible(piece)) + workSpent();
    expect(cost()).toBe(cost());
    expect(attempt(cost() - 1, () => isFeasible(piece))).toBeUndefined();
  });
});

describe("the form of results", () => {
  it("divides, joins opposite bounds and drops later constraints first", () => {
    expect(show(simplify(read("2i >= 3 and j <= n and j >= n and i >= 0 and k <= j and k <= n")))).toEqual([
      "i - 2 >= 0",
      "n - j = 0",
      "j - k >= 0",
    ]);
    expect(show(simplify([atLeast("i", 0), equal("i", 0), atLeast(1, 0)]))).toEqual(["i = 0"]);
  });

  it("sees that a remainder with one value left is an equality", () => {
    expect(show(simplify(read("i mod 2 > 0")))).toEqual(["i - 2*floor(i/2) - 1 = 0"]);
  });

  it("makes tile bounds without floors", () => {
    const outer = shadow(read("0 <= i < n and t = floor(i/32)"), ["i"]);
    expect(outer.some(({ expression }) => hasFloor(expression))).toBe(false);
    expect(show(simplify(outer))!.sort()).toEqual(["n - 32t - 1 >= 0", "t >= 0"]);
  });
});

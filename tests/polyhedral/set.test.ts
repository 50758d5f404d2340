import { describe, expect, it } from "vitest";
import { equal, hasFloor, minus, times } from "../../src/polyhedral/affine.js";
import { attempt, TooComplex, withBudget } from "../../src/polyhedral/budget.js";
import { isFeasible, shadow } from "../../src/polyhedral/convex.js";
import { parseConstraints as read, printAffine, printConstraints } from "../../src/polyhedral/notation.js";
import * as sets from "../../src/polyhedral/set.js";
import { contains, isEqual } from "./membership.js";
import { box, forSeeds, grid, holds, isIn, picture, seeds, valueAt } from "./random.js";

const NAMES = ["i", "$0", "n"];
const BUDGET = 5_000_000;
const POINTS = grid(NAMES);

describe("against enumeration", () => {
  it("intersects, unites, subtracts and complements", () => {
    forSeeds(120, (random) => {
      const [a, b] = [random.set(NAMES), random.set(NAMES)];
      expect(picture(POINTS, sets.intersect(a, b))).toBe(picture(POINTS, (p) => isIn(a, p) && isIn(b, p)));
      expect(picture(POINTS, sets.unite(a, b))).toBe(picture(POINTS, (p) => isIn(a, p) || isIn(b, p)));
      expect(picture(POINTS, sets.subtract(a, b))).toBe(picture(POINTS, (p) => isIn(a, p) && !isIn(b, p)));
      expect(picture(POINTS, sets.complement(a))).toBe(picture(POINTS, (p) => !isIn(a, p)));
    });
  });

  it("compares sets, and finds points and extremes", () => {
    forSeeds(150, (random) => {
      const [a, b] = [random.set(NAMES, NAMES), random.set(NAMES)];
      const points = POINTS.filter((point) => isIn(a, point));
      expect(sets.isEmpty(a)).toBe(points.length === 0);
      expect(sets.isSubset(a, b)).toBe(points.every((point) => isIn(b, point)));
      expect(isEqual(a, sets.unite(sets.intersect(a, b), sets.subtract(a, b)))).toBe(true);
      const sample = sets.samplePoint(a);
      expect(!!sample && contains(a, (name) => sample.get(name)!)).toBe(points.length > 0);
      const objective = random.affine(NAMES);
      const values = points.map((point) => valueAt(objective, point));
      expect([sets.minimum(a, objective), sets.maximum(a, objective)]).toEqual([
        Math.min(...values),
        Math.max(...values),
      ]);
    });
  });

  it("projects exactly", () => {
    forSeeds(300, (random) => {
      const gone = NAMES.slice(0, random.between(1, 2));
      const set = random.set(NAMES, gone);
      const [outer, inner] = [grid(NAMES.slice(gone.length)), grid(gone)];
      expect(picture(outer, sets.projectOut(set, gone))).toBe(
        picture(outer, (p) => inner.some((q) => isIn(set, { ...p, ...q }))),
      );
    });
  });

  it("projects systems of equalities with common factors", () => {
    forSeeds(50, (random) => {
      const gone = ["a", "b"];
      const equalities = random.several(2, 3, () =>
        equal(times(random.affine(gone, 3, 0), random.between(2, 4)), random.affine(["m", "n"], 3, 0)),
      );
      const piece = [...equalities, ...box(gone)];
      const [outer, inner] = [grid(["m", "n"]), grid(gone)];
      const expected = picture(outer, (p) => inner.some((q) => holds(piece, { ...p, ...q })));
      expect(
        picture(
          outer,
          withBudget(BUDGET, () => sets.projectOut(sets.setOf(piece), gone)),
        ),
      ).toBe(expected);
      const convex = withBudget(BUDGET, () => shadow(piece, gone));
      expect(outer.filter((p, at) => expected[at] === "#" && !holds(convex, p))).toEqual([]);
    });
  });

  it("substitutes all variables at once", () => {
    forSeeds(60, (random) => {
      const set = random.set(NAMES);
      const value = random.affine(NAMES);
      const changed = sets.substituteSet(set, (name) => ({ i: value, n: "i" })[name]);
      expect(picture(POINTS, changed)).toBe(picture(POINTS, (p) => isIn(set, { ...p, i: valueAt(value, p), n: p.i! })));
    });
  });

  it("keeps the points through gist, coalescing and listing pieces", () => {
    forSeeds(120, (random) => {
      const [set, context] = [random.set(NAMES), random.set(NAMES)];
      const inside = POINTS.filter((point) => isIn(context, point));
      expect(picture(inside, sets.gist(set, context))).toBe(picture(inside, set));
      const cut = sets.unite(sets.intersect(set, context), sets.subtract(set, context));
      for (const pieces of [sets.coalesce(cut).pieces, sets.piecesOf(set)]) {
        expect(picture(POINTS, { pieces })).toBe(picture(POINTS, set));
        expect(pieces.every(isFeasible)).toBe(true);
      }
    });
  });

  it("finds a hull without floors around the set", () => {
    forSeeds(120, (random) => {
      const set = random.set(NAMES);
      const hull = sets.simpleHull(set);
      expect(hull.some(({ expression }) => hasFloor(expression))).toBe(false);
      expect(POINTS.filter((point) => isIn(set, point) && !holds(hull, point))).toEqual([]);
    });
  });

  it("finds parametric lexicographic optima on disjoint domains", () => {
    let givenUp = 0;
    forSeeds(200, (random) => {
      const unknowns = NAMES.slice(0, random.between(1, 2));
      const set = random.set(NAMES, unknowns);
      const inner = grid(unknowns);
      const isMinimum = random.pick([true, false]);
      const optima = attempt(BUDGET, () => (isMinimum ? sets.lexmin : sets.lexmax)(set, unknowns));
      if (!optima) {
        givenUp++;
        return;
      }
      const outer = grid(NAMES.slice(unknowns.length));
      const found = outer.map((p) =>
        optima.filter(({ domain }) => isIn(domain, p)).map(({ values }) => values.map((value) => valueAt(value, p))),
      );
      const expected = outer.map((p) => {
        const best = (isMinimum ? inner : inner.toReversed()).find((q) => isIn(set, { ...p, ...q }));
        return best ? [unknowns.map((name) => best[name])] : [];
      });
      expect(found).toEqual(expected);
    });
    expect(givenUp).toBeLessThan(seeds(200).length / 200);
  });
});

describe("results are simple", () => {
  it.each([
    ["0 <= i < n and 32t <= i <= 32t + 31", "i", "t >= 0 and n > 32t"],
    ["0 <= t < m and c = t mod 2", "t", "0 <= c <= 1 and c < m"],
    ["i = 2k + 1", "k", "(i - 1) mod 2 = 0"],
    ["96t <= i <= 96t + 95 and 6r <= i <= 6r + 5", "i", "16t <= r <= 16t + 15"],
    ["a = 4104i + j and 0 <= j < 4104 and 0 <= i < 100", "i j", "0 <= a <= 410399"],
    ["x = y + 4294967296w and 0 <= x < 4294967296 and 0 <= y <= 2147483647", "w", "x = y and 0 <= y <= 2147483647"],
  ])("projects %s", (text, names, expected) => {
    const projection = sets.projectOut(read(text), names.split(" "));
    expect(isEqual(projection, read(expected))).toBe(true);
    expect(sets.piecesOf(projection).length).toBe(1);
    expect(printConstraints(projection)).not.toContain("floor");
  });

  it.each([
    ["0 <= i < 5 or 5 <= i < 9", "0 <= i <= 8"],
    ["i = 0 or i = 2 or i = 1", "0 <= i <= 2"],
    ["i mod 2 = 0 or i mod 2 = 1", "true"],
    ["i < j or i = j or i > j", "true"],
    ["i = 0 or i = 2", "i = 0 or i = 2"],
    ["(i = 0 and j = 0) or (1 <= i <= 9 and 0 <= j <= i)", "0 <= j <= i <= 9"],
  ])("coalesces %s", (text, expected) => {
    const merged = sets.coalesce(read(text));
    expect(isEqual(merged, read(expected))).toBe(true);
    expect(merged.pieces.length).toBe(read(expected).pieces.length);
  });

  it.each([
    ["0 <= i < n and n > 0", "i >= 0", "i < n"],
    ["i < 0 or i > 3", "i >= 0", "i >= 4"],
    ["i mod 2 = 0", "i mod 4 = 0", "true"],
    ["i >= 0 and n >= 1", "i = 1 or i = 5", "n >= 1"],
  ])("takes the gist of %s in %s", (text, context, expected) => {
    expect(printConstraints(sets.gist(read(text), read(context)))).toBe(expected);
  });

  it.each([
    ["0 <= i < n and 0 <= j <= i", ["n - 1, n - 1 if n >= 1"]],
    ["0 <= i < n and i = 2j", ["2*floor((n - 1)/2), floor((n - 1)/2) if n >= 1"]],
    ["0 <= j < n and 32i <= j <= 32i + 31", ["floor((n - 1)/32), n - 1 if n >= 1"]],
    ["0 <= i < n and j = 0 and c = i mod 2", ["2*floor((c + n - 1)/2) - c, 0 if 0 <= c <= 1 and c < n"]],
    ["i <= min(m, n) and j = 0", ["m, 0 if m <= n", "n, 0 if m > n"]],
  ])("finds the last point of %s", (text, expected) => {
    const optima = sets.lexmax(read(text), ["i", "j"]);
    expect(
      optima
        .map(
          ({ domain, values }) =>
            `${values.map((value) => printAffine(value)).join(", ")} if ${printConstraints(domain)}`,
        )
        .sort(),
    ).toEqual(expected);
  });

  it("samples small non-negative values, of the given expressions first", () => {
    const set = read("1 <= i < j < n and k < -2");
    expect(Object.fromEntries(sets.samplePoint(set)!)).toEqual({ i: 1, j: 2, k: -3, n: 3 });
    expect(sets.samplePoint(set, [minus("i", 5)])!.get("j")).toBe(6);
  });

  it("refuses an unbounded optimum", () => {
    expect(() => sets.lexmin(read("i <= n"), ["i"])).toThrow(TooComplex);
    expect(() => sets.lexmin(read("n >= 0"), ["i"])).toThrow(TooComplex);
  });
});

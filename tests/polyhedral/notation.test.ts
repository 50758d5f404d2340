import { describe, expect, it } from "vitest";
import { atLeast, equal, times } from "../../src/polyhedral/affine.js";
import {
  NotationError,
  parseAffine,
  parseConstraints,
  parseMap,
  parseSet,
  printAffine,
  printConstraints,
  printUnion,
  printUnion,
} from "../../src/polyhedral/notation.js";
import { setOf } from "../../src/polyhedral/set.js";
import { forSeeds, grid, picture, type Point } from "./random.js";

const POINTS = grid(["i", "j"]);
const mod = (a: number, b: number) => ((a % b) + b) % b;

describe("reading", () => {
  it.each<[string, (i: number, j: number) => boolean]>([
    ["0 <= i, j < 3", (i, j) => i >= 0 && j >= 0 && i < 3 && j < 3],
    ["i < 0 or j < 0 and i > 2", (i, j) => i < 0 || (j < 0 && i > 2)],
    ["NOT (i = j || i > 1) && (j + 1) * 2 >= (i)", (i, j) => !(i === j || i > 1) && (j + 1) * 2 >= i],
    ["i != j implies i = 1", (i, j) => i === j || i === 1],
    ["i <= min(j, 2) - max(j, -1)", (i, j) => i <= Math.min(j, 2) - Math.max(j, -1)],
    ["i = floor(max(j, 1 - j)/2)", (i, j) => i === Math.floor(Math.max(j, 1 - j) / 2)],
    ["ceil(i/2 + j/3) = floord(j, 2)", (i, j) => Math.ceil((3 * i + 2 * j) / 6) === Math.floor(j / 2)],
    ["2i % 3 = -j mod 2 + 1", (i, j) => 2 * mod(i, 3) === 1 - mod(j, 2)],
    ["i = j/2", (i, j) => 2 * i === j],
    ["exists (e = floor(j/3), f : i = 2f and e = 0)", (i, j) => mod(i, 2) === 0 && j >= 0 && j < 3],
    ["not exists i : j = 3i", (_, j) => mod(j, 3) !== 0],
    ["\ufeff true and # a comment\r\n\ti > 0 or false", (i) => i > 0],
  ])("gives %j its meaning", (text, test) => {
    expect(picture(POINTS, parseConstraints(text))).toBe(picture(POINTS, (p: Point) => test(p.i!, p.j!)));
  });

  it.each([
    ["{ S[i] : i < n }", '1:14: "n" is not declared'],
    ["{ S[i, j] :\n  i * j = 0 }", "2:5: a product needs a constant factor"],
    ["{ S[i] : i mod 0 = 0 }", "1:16: a divisor must be a positive integer constant"],
    ["{ S[i] : i }", '1:12: expected a comparison, found "}"'],
    ["{ S[i] : i > 0", '1:15: expected "}", found the end'],
    ["{ S[i] -> T[i] }", "1:8: expected a set, found a map"],
    ["{ S[i] : i ? 1 }", '1:12: unexpected character "?"'],
    ["{ [9007199254740992] }", "1:4: a number must be below 2^53"],
    ["[n, n] -> { }", '1:5: "n" is declared twice'],
  ])("says where %j is wrong", (text, message) => {
    expect(() => parseSet(text)).toThrow(message);
  });

  it.each([
    ["parentheses", "(".repeat(1e5)],
    ["signs", "-".repeat(1e5)],
    ["negations", "not ".repeat(1e5)],
    ["remainders", `i${" mod 7 mod 5".repeat(1e4)} = 0`],
    ["sums of extremes", `${"min(i, j) + ".repeat(1e3)}1 = 0`],
    ["disjunctions", Array.from({ length: 100 }, (_, k) => `x${k} != 0`).join(" and ")],
  ])("refuses too many %s", (_, text) => {
    expect(() => parseConstraints(text)).toThrow(NotationError);
  });

  it("gives a result or a positioned error for any text", () => {
    const samples = [
      "[n, m] -> { S[i, j = i + 1] -> A[floor(i/2), 0:3] : 0 <= i < min(n, m) and not (j mod 2 = 0); T[] -> [n] }",
      "[n] -> { [i, i'] : exists (e : i = 3e or 2i' > ceil((n - e)/4)) implies i != n }",
    ].map((text) => text.match(/\w+|->|<=|./g)!);
    forSeeds(2000, (random) => {
      const words = [...random.pick(samples)];
      const noise = () =>
        random.pick([
          random.pick(random.pick(samples)),
          String.fromCharCode(random.between(0, 255)),
          "9007199254740991",
          "constructor",
        ]);
      for (let edits = random.between(1, 3); edits > 0; edits--)
        words.splice(random.between(0, words.length), random.between(0, 2), ...random.several(0, 2, noise));
      const text = words.join("");
      for (const reprint of [
        (text: string) => printUnion(parseSet(text)),
        (text: string) => printUnion(parseMap(text)),
      ]) {
        let printed: string;
        try {
          printed = reprint(text);
        } catch (error) {
          if (!(error instanceof NotationError)) throw error;
          expect(error.offset).toBeLessThanOrEqual(text.length);
          continue;
        }
        expect(() => reprint(printed), text).not.toThrow();
      }
    });
  });
});

describe("printing", () => {
  it.each([
    "[n] -> { S[i, j] : 0 <= i < n and i < j <= n + 3 }",
    "{ S[i, i + 1]; T[] }",
    "{ [i] : i mod 4 = 1 }",
    "[n] -> { : n >= 1 }",
    "{ S[i] : false }",
  ])("prints %s as it was written", (text) => {
    expect(printUnion(parseSet(text))).toBe(text);
  });

  it("writes functions into the output tuple", () => {
    expect(printUnion(parseMap("{ S[i] -> [t, i'] : i' = i and t = floor(i/32) }"))).toBe(
      "{ S[i] -> [floor(i/32), i] }",
    );
  });

  it("renames what isl would not read", () => {
    const tuples = [{ name: "MAX", variables: ["@i", "_i", "min"] }] as const;
    const set = setOf([atLeast("@i", "Floor"), equal(times("min", 2), "_i")]);
    expect(printUnion({ parameters: ["Floor"], parts: [{ tuples, set }] })).toBe(
      "[Floor_] -> { MAX_[__i, _i, min_] : __i >= Floor_ and 2min_ = _i }",
    );
  });

  it("reads back what it prints, also with keywords as variables", () => {
    forSeeds(150, (random) => {
      const names = random.pick([
        ["i", "i'"],
        ["min", "mod"],
        ["@t", "$0"],
        ["floor", "or"],
      ]);
      const set = random.set(names);
      const value = random.affine(names);
      expect(picture(grid(names), parseConstraints(printConstraints(set)))).toBe(picture(grid(names), set));
      expect(parseAffine(printAffine(value))).toEqual(value);
    });
  });
});

import { expect, it } from "vitest";
import { parseMap, parseSet, printMap, printSet } from "../../src/polyhedral/notation.js";
import * as relations from "../../src/polyhedral/relation.js";

const writes = parseMap("[n] -> { S[i, j] -> A[i + j] : 0 <= i, j < n; T[i] -> B[i] : 0 <= i < n }");

it("finds domains, ranges and images space by space", () => {
  expect(printSet(relations.rangeOfMap(writes))).toBe("[n] -> { A[c2] : 0 <= c2 <= 2n - 2; B[c1] : 0 <= c1 < n }");
  expect(
    relations.isSameUnion(relations.domainOfMap(writes), parseSet("[n] -> { S[a, b] : 0 <= a, b < n; T[0:n - 1] }")),
  ).toBe(true);
  expect(printSet(relations.apply(writes, parseSet("{ S[1, 2]; T[1, 2] }")))).toBe("[n] -> { A[3] : n >= 3 }");
});

it("finds the last writer of each cell", () => {
  const last = parseMap(
    "[n] -> { A[a] -> S[min(a, n - 1), max(0, a - n + 1)] : 0 <= a <= 2n - 2; B[i] -> T[i] : 0 <= i < n }",
  );
  expect(relations.isSameUnion(relations.lexmaxOfUnion(relations.inverse(writes)), last)).toBe(true);
});

it("composes maps and takes their distances", () => {
  const step = parseMap("{ S[i, j] -> S[i + 1, j - 2]; S[i, j] -> T[i, j] }");
  expect(printSet(relations.deltas(relations.compose(step, step)))).toBe("{ S[2, -4] }");
});

it("keeps a variable apart from another union's parameter of the same name", () => {
  const shift = relations.compose(parseMap("{ [n] -> [2n] }"), parseMap("[n] -> { [i] -> [i + n] }"));
  expect(printMap(shift)).toBe("[n] -> { [n'] -> [n + 2n'] }");
});

it("unites, intersects and subtracts within matching spaces", () => {
  const [a, b] = [parseSet("{ S[0:5]; T[0:5] }"), parseSet("{ S[3:9] }")];
  expect(relations.isSameUnion(relations.uniteUnions(a, b), parseSet("{ S[0:9]; T[0:5] }"))).toBe(true);
  expect(relations.isSameUnion(relations.intersectUnions(a, b), parseSet("{ S[3:5] }"))).toBe(true);
  expect(relations.isSameUnion(relations.subtractUnions(a, b), parseSet("{ S[0:2]; T[0:5] }"))).toBe(true);
  expect(relations.isSubunion(a, b)).toBe(false);
});

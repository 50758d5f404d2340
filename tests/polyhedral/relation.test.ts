import { expect, it } from "vitest";
import { parseMap, parseSet, printConstraints, printUnion } from "../../src/polyhedral/notation.js";
import { domainOfMap, setIn } from "../../src/polyhedral/relation.js";

it("finds domains space by space, and drops the empty ones", () => {
  const writes = parseMap("[n] -> { S[i] -> A[j] : 0 <= i <= j < n; T[i] -> B[i] : 0 <= i < 4; U[i] -> B[i] : false }");
  expect(printUnion(domainOfMap(writes))).toBe("[n] -> { S[i] : 0 <= i < n; T[i] : 0 <= i <= 3 }");
});

it("gives the parts of one space in the caller's variables", () => {
  const union = parseSet("{ S[i] : i = 1; S[j] : j = 5; S[i, j]; T[i] }");
  expect(printConstraints(setIn(union, [{ name: "S", variables: ["x"] }]))).toBe("x = 1 or x = 5");
});

import { expect, test } from "vitest";
import { conditionOf, conditionOfSet, FALSE, TRUE } from "../../src/ir/condition.js";
import type { Expression } from "../../src/ir/expression.js";
import { parseAffine, parseConstraints, printAffine } from "../../src/polyhedral/notation.js";
import { EMPTY, UNIVERSE } from "../../src/polyhedral/set.js";

function show(value: Expression): string {
  if (value.kind === "binary") return `${show(value.left)} ${value.operator} ${show(value.right)}`;
  return value.kind === "index" ? printAffine(value.value) : (value as { text: string }).text;
}

test.each([
  ["n - i - 1", "nonnegative", "i < n"],
  ["n - i - 3", "nonnegative", "i < n - 2"],
  ["n - i + 2", "nonnegative", "i <= n + 2"],
  ["i - 4", "nonnegative", "i >= 4"],
  ["-i - 4", "nonnegative", "i <= -4"],
  ["4 - i", "zero", "i == 4"],
  ["(i mod 3) - 1", "zero", "i - 1 % 3 == 0"],
  ["(i mod 3) - 3", "zero", "0"],
  ["-1", "nonnegative", "0"],
] as const)("%s as %s reads %s", (text, kind, expected) => {
  expect(show(conditionOf([{ kind, expression: parseAffine(text) }]))).toBe(expected);
});

test("a set is the disjunction of its pieces", () => {
  expect(show(conditionOfSet(parseConstraints("i > n or i < 0")))).toBe("n < i || i <= -1");
  expect(conditionOfSet(UNIVERSE)).toBe(TRUE);
  expect(conditionOfSet(EMPTY)).toBe(FALSE);
});

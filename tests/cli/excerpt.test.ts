import { expect, test } from "vitest";
import { toByteText } from "../../src/bytes.js";
import { excerpt } from "../../src/cli/excerpt.js";

/** Marks the first of each word in the text. */
function marked(text: string, ...words: string[]) {
  const [primary, ...related] = words.map((word) => {
    const start = text.indexOf(word);
    return { file: "a.c", line: text.slice(0, start).split("\n").length, column: 0, start, end: start + word.length };
  });
  return excerpt(primary!, related, () => text);
}

test("the place gets a caret, and related places in its line get tildes", () => {
  expect(marked("\n  a[i] = a[i - 1];\n", "a[i]", "a[i - 1]")).toEqual([
    "    2 |   a[i] = a[i - 1];",
    "      |   ^~~~   ~~~~~~~~",
  ]);
});

test("lines come in order, and a place ends with its first line", () => {
  expect(marked("x = 1;\r\nfor (;;)\r\n  y;", "for (;;)\r\n  y;", "x")).toEqual([
    "    1 | x = 1;",
    "      | ~",
    "    2 | for (;;)",
    "      | ^~~~~~~~",
  ]);
});

test.each([
  ["tabs", "\ta;\tb", "        a;      b", 16],
  ["accents", toByteText("/*é*/ b"), "/*é*/ b", 6],
  ["wide characters", toByteText("/*漢字*/ b"), "/*漢字*/ b", 9],
  ["combining marks", toByteText("/*e\u0301*/ b"), "/*e\u0301*/ b", 6],
  ["Latin-1", "/*\xE9*/ b", "/*\uFFFD*/ b", 6],
  ["a byte-order mark", "\xEF\xBB\xBFb", "b", 0],
  ["control characters", toByteText("\x1B[2J\u202E b"), "<U+001B>[2J<U+202E> b", 20],
])("the caret stays under its place after %s", (_, text, shown, column) => {
  expect(marked(text, "b")).toEqual([`    1 | ${shown}`, `      | ${" ".repeat(column)}^`]);
});

test("a very long line is cut around the place, between characters", () => {
  const [shown, marks] = marked(toByteText(`${"é".repeat(9999)} here ${"é".repeat(9999)}`), "here");
  expect(shown).toMatch(/^ {4}1 \| \.\.\.é{50,70} here é{50,70}\.\.\.$/);
  expect(marks!.indexOf("^")).toBe(shown!.indexOf("here"));
});

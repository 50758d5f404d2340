import { expect, test } from "vitest";
import { preprocess } from "../../../../src/frontend/c/preprocess/index.js";
import { splitExternals } from "../../../../src/frontend/c/syntax/externals.js";
import { neededAmong } from "../../../../src/frontend/c/syntax/needed.js";
import { TokenList } from "../../../../src/frontend/c/syntax/token-list.js";
import { inputOf } from "../preprocess/input.js";

/** Of a header with one declaration a line. */
function neededLines(header: readonly string[], body: string): string[] {
  const source = preprocess(inputOf(`#include "a.h"\nvoid f(void) {\n${body}\n}`, { "a.h": header.join("\n") }));
  const tokens = new TokenList(source.tokens);
  return neededAmong(splitExternals(tokens), tokens, source)
    .slice(0, -1)
    .map(({ first }) => header[tokens.span({ first, last: first }).line - 1]!);
}

test.each([
  "int a, *x;",
  "real (x)(real);",
  "real (CALL *x)(real);",
  "real (*x[3]);",
  "int __attribute__((weak)) (x)(int);",
  'extern real x __asm__("y");',
  "typedef struct { int a; } x;",
  "struct s { struct x { int a; } inner; };",
  "struct s { enum { a, x } kind; };",
  "enum e : int { a = 1, x };",
  "static inline real x(int a) { return a; }",
])("a use of x needs %s, and nothing else does", (line) => {
  expect([neededLines([line], "x;"), neededLines([line], "y;")]).toEqual([[line], []]);
});

test("a parameter, a field or a local of the same name is no declaration", () => {
  const header = ["real g(int x);", "struct s { int x; };", "static inline void h(void) { int x; }"];
  expect(neededLines(header, "real x;")).toEqual([]);
});

test("all that a needed function names is needed, with each of its declarations", () => {
  const header = [
    "typedef float real;",
    "real g(void);",
    "static real x(void) { return g(); }",
    "real g(void) __attribute__((weak));",
  ];
  expect(neededLines(header, "x();")).toEqual(header);
});

test.each([
  "void exported(void) {}",
  "int (*table[])(int) = { 0 };",
  "static inline void g(void) { extern int x(void) __attribute__((weak)); }",
])("%s is read though nothing names it", (line) => {
  expect(neededLines([line], "")).toEqual([line]);
});

test("a pragma uses the names that its macros stand for", () => {
  expect(neededLines(["int x;", "#define X x"], "#pragma omp parallel num_threads(X)\n;")).toEqual(["int x;"]);
});

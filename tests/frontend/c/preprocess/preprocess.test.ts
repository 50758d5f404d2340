import { describe, expect, it } from "vitest";
import { preprocess } from "../../../../src/frontend/c/preprocess/index.js";
import { spanOfRanges } from "../../../../src/frontend/c/preprocess/trace.js";
import { LP64 } from "../../../../src/ir/types.js";
import { inputOf, refusalOf } from "./input.js";

const output = (...given: Parameters<typeof inputOf>) =>
  preprocess(inputOf(...given))
    .tokens.map(({ text }) => text)
    .join(" ");

describe("includes", () => {
  it("searches beside the including file for quotes only, then the directories in order", () => {
    const files = {
      "a.h": "beside",
      "one/a.h": "first\n#include_next <a.h>",
      "two/a.h": '#include "b.h"',
      "two/b.h": "second",
    };
    expect(output('#include "a.h"\n#include <a.h>', files, { includeDirectories: ["one", "two"] })).toBe(
      "beside first second",
    );
  });

  it("reads a guarded or once-only header once, and a computed name", () => {
    const files = { "a.h": "#pragma once\na", "b.h": "#ifndef B_H\n#define B_H\nb\n#endif" };
    expect(output('#define H "b.h"\n#include "a.h"\n#include "./a.h"\n#include H\n#include H', files)).toBe("a b");
  });

  it("passes over a missing header and has the standard ones built in", () => {
    const text = "#include <nowhere.h>\n#include <limits.h>\nLONG_MAX CHAR_MAX";
    expect(output(text)).toBe("9223372036854775807L 127");
    expect(output(text, {}, { dataModel: { ...LP64, longBits: 32, charIsSigned: false } })).toBe("2147483647L 255");
  });
});

describe("places", () => {
  it("reads flags with and without a value or parameters", () => {
    expect(output("A B F(2) E", {}, { defines: ["A", "B=x=y", "F(v)=v+v", "E="] })).toBe("1 x = y 2 + 2");
  });

  it.each(["\n", "\r\n", "\r"])("keeps offsets through a byte-order mark, splices and the line end %j", (end) => {
    const text = `\xEF\xBB\xBFa /* \xE9 */${end}#define F(x) \\${end} x x${end} lo\\${end}ng F(${end}1) // \\${end}gone`;
    const found = preprocess(inputOf(text)).tokens.map((token) => {
      const { start, end: stop, line, column } = spanOfRanges(token.site);
      return [token.text, text.slice(start, stop), line, column];
    });
    const use = ["1", `F(${end}1)`, 5, 4];
    expect(found).toEqual([["a", "a", 1, 1], ["long", `lo\\${end}ng`, 4, 2], use, use]);
  });

  it.each([
    ["1'000 /* ' \n */ a '\"' /* \" \n */ b", "1'000 a '\"' b"],
    ['"/*" u8"//" L\'/\' x / y // z', '"/*" u8"//" L\'/\' x / y'],
    ["#if 0\nit's /*\n#endif\na", "a"],
    ["#if 0\nb /*\n#endif */\nc\n#endif\na", "a"],
    ["/* \n */ # /* \n */ define A 1 /* \n */ + 2\n%:define B A\nB", "1 + 2"],
    ["#define A/**/(x) x\n#define B(x,y)y\n#define C()\n#define D$ 1\nA B(1,2) C() D$", "( x ) x 2 1"],
  ])("finds the ends of lines and the heads of macros in %j", (text, tokens) => {
    expect(output(text)).toBe(tokens);
  });

  it("follows #line", () => {
    const text = 'a\n#line 50 "other.c"\n__LINE__ __FILE__\nb\n# 7\nc';
    const { presumedPlace } = preprocess(inputOf(text));
    expect(output(text)).toBe('a 50 "other.c" b c');
    expect([0, text.indexOf("b"), text.length - 1].map(presumedPlace)).toEqual([
      { line: 1 },
      { line: 51, file: "other.c" },
      { line: 7, file: "other.c" },
    ]);
  });

  it("counts names in skipped branches, flags and pasted tokens as taken", () => {
    const { takenNames } = preprocess(
      inputOf("#if 0\nhidden\n#endif\n#define J(a) a##_tile\nJ(i)", {}, { defines: ["FLAG"] }),
    );
    expect(["hidden", "J", "i_tile", "FLAG"].filter((name) => !takenNames.has(name))).toEqual([]);
  });

  it("shows a loop pragma that other flags would turn on", () => {
    expect(output("#ifdef _OPENMP\n#pragma omp for\n#endif\n#if 0\n#pragma omp simd\n#endif\nx")).toBe("omp for x");
    expect(output('#ifdef _OPENMP\n#define P _Pragma("omp for")\n#else\n#define P\n#endif\nP x')).toMatch(/^omp .* x$/);
  });
});

describe("refusals", () => {
  it.each([
    ["a\n /* b", "main.c:2:2: this comment is never closed"],
    ['x = "a;\n', "main.c:1:5: this string is never closed"],
    ["#if 1\n#if 0\n#endif", "main.c:1:1: this conditional has no #endif"],
    ["#else", "main.c:1:1: #else has no #if"],
    ["#if 0\n#else\n#elif 1\n#endif", "main.c:3:1: this branch follows the #else of its conditional"],
    ["#if 1 +\n#endif", "main.c:1:1: this condition is incomplete"],
    ["#if 1 / 0\n#endif", "main.c:1:1: this condition divides by zero"],
    ["#define F(a, b) a\n F(1)", "main.c:2:2: the macro F takes 2 arguments, not 1"],
    ["#define F(a) a\nF(1", "main.c:2:1: the arguments of the macro F are never closed"],
    ["#defnie A", "main.c:1:1: #defnie is not a preprocessing directive"],
    ["#ifndef N\n#error set N\n#endif", "main.c:2:1: #error set N"],
    ["\x7fELF\x02", "main.c:1:1: the byte 0x7f has no place in C source; is this a text file?"],
    ["#if 0\ndon't\n#bogus\n#endif", "accepted"],
    ["#ifndef __AVX2__\n#error needs AVX2\n#endif", "accepted"],
    ['#include "config.h"\n#ifndef N\n#error set N\n#endif', "accepted"],
  ])("%j", async (text, expected) => {
    expect(await refusalOf(() => output(text))).toBe(expected);
  });

  const levels = (count: number, line: (level: number) => string) =>
    Array.from({ length: count }, (_, level) => line(level)).join("\n");
  const doubling = (count: number) => levels(count, (level) => `#define M${level + 1} M${level} M${level}`);
  const headers = Object.fromEntries(
    Array.from({ length: 40 }, (_, level) => [`${level}.h`, `#include "${level + 1}.h"\n`.repeat(2)]),
  );
  it.each([
    ["a macro bomb", `${doubling(60)}\nM60`, /limit of 1000000 tokens/],
    ["a bomb that expands to nothing", `#define M0\n${doubling(60)}\nM60`, /limit/],
    ["many uses that are each allowed", `${doubling(14)}\n${"M14 ".repeat(5000)}`, /limit on tokens/],
    ["a token that doubles", `#define P(x) x##x\n#define D(x) P(x)\n${"D(".repeat(60)}a${")".repeat(60)}`, /limit/],
    ["deeply nested uses", `#define F(x) x\n${"F(".repeat(10000)}1${")".repeat(10000)}`, /limit|nest/],
    ["a deeply nested condition", `#if ${"(".repeat(10000)}1${")".repeat(10000)}\n#endif`, /nests more than 256/],
    ["deeply nested conditionals", "#if 1\n".repeat(10000), /nest more than 256/],
    ["an include cycle", '#include "main.c"', /includes nest more than 200/],
    ["an include bomb", '#include "0.h"', /repeated includes/],
  ])("refuses %s", async (_, text, cause) => {
    expect(await refusalOf(() => output(text, headers))).toMatch(cause);
  });
});

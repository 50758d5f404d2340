import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { constantValue } from "../../../../src/frontend/c/syntax/constant.js";
import { spell } from "../../../../src/frontend/c/syntax/types.js";
import { chooser } from "../preprocess/input.js";
import { lastExpression, show, statementsOf } from "./show.js";

const PRELUDE = `typedef float real; struct s { int x; real v[3]; } *s; enum { K = 2, L };
  void f(int i, int j, unsigned u, char c, double d, double *p, int a[][4])`;

describe("expressions", () => {
  it.each([
    ["3 / (real) -d", "(<float>3 / (float)(-d))"],
    ["(real) *p * d", "(<double>(float)(*p) * d)"],
    ["(real) (i)", "(float)i"],
    ["(i) - j", "(i - j)"],
    ["(a[i][j]) * i", "(a[i][j] * i)"],
    ["i * j", "(i * j)"],
    ["int real = 1; (real) - i", "(real - i)"],
    ["{ int real; } (real) - i", "(float)(-i)"],
    ["typedef long j2; (j2) - i", "(long)(-i)"],
    ["-i++", "(-(i +=post 1))"],
    ["*p++ = *--p", "((*(p +=post 1)) = (*(p -= 1)))"],
    ["*s->v = i = j", "((*(*s).v) = <float>(i = j))"],
    ["i = j ? u : c", "(i = <int>(j ? u : <unsigned int>c))"],
    ["c += d", "(c += d)"],
    ["c << 1L", "(<int>c << 1L)"],
    ["i < u", "(<unsigned int>i < u)"],
    ["i[p] + *(1 + p)", "(p[i] + (*(p + 1)))"],
    ["p[i, j]", "p[(i, j)]"],
    ["sizeof(real) * i", "(4UL * <unsigned long>i)"],
    ["int t[] = {1, 2, 3}; sizeof t / sizeof *t", "((<unsigned long>3 * 4UL) / 4UL)"],
    ["sizeof *s", "{sizeof(struct s)~16}"],
    ["L + 'a'", "({L=3} + 'a')"],
    ["__builtin_fabs(i)", "library __builtin_fabs(<double>i)"],
    ["sqrtf(d)", "library sqrtf(<float>d)"],
    ["unheard(c, 1.f)", "unheard(<int>c, <double>1.f)"],
    ["i + UNHEARD", "opaque"],
    ["i = ({ j; })", "(i = opaque)"],
    ["s = &(struct s){0}", "(s = <struct s *>(&opaque))"],
  ])("reads %s", async (text, expected) => {
    expect(show(await lastExpression(`${PRELUDE} { ${text}; }`))).toBe(expected);
  });

  it.each([
    ["#define N 10", "N * 2", "({N=10} * 2)"],
    ["#ifndef N\n#define N 10\n#endif\n#define M (N + K)", "M - N", "({M~12} - {N~10})"],
    ["#define N 10\n#define SUM N + 1", "2 * SUM", "((2 * {N=10}) + 1)"],
    ["#define N -1\n#define AT(x) (x * N)", "AT(N)", "({N=-1} * {N=-1})"],
    ["#define N 10\n#define NEXT (i + N)", "NEXT", "(i + {N=10})"],
    ["#define N 10\n#define J(a, b) a##b\n#define U(a) J(a, u)", "U(N)", "10u"],
    [
      "#include <tgmath.h>",
      "pow(1.f, 2.f), pow(1.f, 2)",
      "(library powf(1.f, 2.f), library pow(<double>1.f, <double>2))",
    ],
    ["#include <math.h>", "__builtin_fabs(i)", "library fabs(<double>i)"],
    ["#include <math.h>", "-INFINITY", "(-__builtin_inff())"],
    ["static double sqrt(double x) { return x; }", "sqrt(d)", "sqrt(d)"],
    ["double sqrt(double);", "sqrt(d)", "library sqrt(d)"],
  ])("after %j reads %j", async (before, text, expected) => {
    expect(show(await lastExpression(`${before}\n${PRELUDE} { ${text}; }`))).toBe(expected);
  });

  it.skipIf(spawnSync("gcc", ["-v"]).status !== 0 || process.arch !== "x64")(
    "gives random expressions the types and values that gcc does",
    async () => {
      const { below, pick } = chooser(3);
      const types = [
        "_Bool",
        "char",
        "unsigned char",
        "short unsigned",
        "int",
        "unsigned",
        "long",
        "size_t",
        "long long",
        "int8_t",
        "T",
      ];
      const term = (depth: number): string => {
        if (depth === 0)
          return pick([
            "1",
            "2u",
            "300",
            "5L",
            "0x80000000",
            "2147483648",
            "7ull",
            "'\\xff'",
            "E",
            "sizeof(T)",
            "v",
            "1.5f",
          ]);
        const [a, b] = [term(depth - 1), term(below(depth))];
        const mixed = `${a} ${pick("+ - * < >= == && ||".split(" "))} ${b}`;
        return pick([
          mixed,
          mixed,
          `(${mixed})`,
          `(${pick(types)}) ${a}`,
          `- ${a}`,
          `!${a}`,
          `${a} ? ${b} : ${a}`,
          `(((T) ${b} ? 1 : 2u) << 3L)`,
          `${a} / 3`,
        ]);
      };
      const terms = Array.from({ length: 600 }, () => term(3));
      const start = "#include <stdint.h>\n#include <stddef.h>\ntypedef short T; enum { E = -4 }; unsigned short v;\n";
      const statements = await statementsOf(`${start}void f(void) { ${terms.join(";\n")}; }`);
      const assertions = statements.map((statement, index) => {
        if (statement.kind !== "expression") throw new Error(`${terms[index]} is no expression`);
        const value = constantValue(statement.expression);
        const sameValue =
          value === undefined ? "" : ` && (unsigned long long)(${terms[index]}) == ${BigInt.asUintN(64, value)}ull`;
        return `_Static_assert(__builtin_types_compatible_p(__typeof__(${terms[index]}), ${spell(statement.expression.type)})${sameValue}, "");`;
      });
      expect(assertions).toHaveLength(terms.length);
      expect(
        spawnSync("gcc", ["-w", "-fsyntax-only", "-xc", "-"], {
          input: start + assertions.join("\n"),
          encoding: "utf8",
        }).stderr,
      ).toBe("");
    },
  );
});

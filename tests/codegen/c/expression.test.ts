import { describe, expect, test } from "vitest";
import { binary, convert, isTruthValued, type BinaryOperator, type Expression } from "../../../src/ir/expression.js";
import { DOUBLE, FLOAT, INDEX, INT, unsignedOf, type ScalarType, type ValueType } from "../../../src/ir/types.js";
import { compile, outputOf } from "../../support/c.js";
import {
  array,
  assign,
  at,
  captured,
  cell,
  compilers,
  literal,
  loop,
  parameter,
  program,
  runEverywhere,
  splice,
} from "./fixture.js";

const SHORT: ScalarType = { kind: "integer", name: "short", bits: 16, signed: true };
const UNSIGNED = unsignedOf(INT);
const [a, b, c] = ["a", "b", "c"].map((name) => captured(name)) as [Expression, Expression, Expression];
const [u, v] = ["u", "v"].map((name) => captured(name, INT)) as [Expression, Expression];

function printed(value: Expression): string {
  const scop = { parameters: [parameter("n")], arrays: [array("r", 0, undefined, value.type)] };
  const body = [loop("@i", "n", [assign(cell("r", [], value.type), value)])];
  return /^ *r (\S*= .*);$/m.exec(splice("void f() { /*@<*/;/*@>*/ }", [program(scop, body)]).code)![1]!;
}

test.each<[string, Expression]>([
  ["= a + b + c", binary("+", binary("+", a, b), c)],
  ["= a + (b + c)", binary("+", a, binary("+", b, c))],
  ["+= a * b", binary("+", cell("r", []), binary("*", a, b))],
  ["= a + r", binary("+", a, cell("r", []))],
  ["= a * u", binary("*", a, convert(u, DOUBLE, true))],
  ["= (double)u / v", binary("/", convert(u, DOUBLE, true), convert(v, DOUBLE, true))],
  ["= (long long)u * 8", binary("*", convert(u, INDEX, true), at(8))],
  ["= (unsigned int)u < w", binary("<", convert(u, UNSIGNED, true), captured("w", UNSIGNED))],
  ["= u || (v && u)", binary("||", u, binary("&&", v, u))],
  ["= (u + v) & u", binary("&", binary("+", u, v), u)],
  [
    "= -(-a)",
    { kind: "unary", type: DOUBLE, operator: "-", operand: { kind: "unary", type: DOUBLE, operator: "-", operand: a } },
  ],
  ["= i - n + 1", at("1 - n + @i")],
  ["= 3 - 2 * n", at("3 - 2n")],
  ["= (int)(n >> 2)", at("floor(n/4)", INT)],
  ["= lw_modulo(n + 1, 3)", at("(n + 1) mod 3")],
])("prints r %s", (text, value) => expect(printed(value)).toBe(text));

describe.skipIf(compilers.length === 0)("compiled", () => {
  test("random trees compute what their fully cast and parenthesized forms do, and draw no warning on form", async () => {
    let seed = 7;
    const pick = <T>(choices: T[]) => choices[((seed = (seed * 48271) % 2147483647) >> 4) % choices.length]!;
    const types = [INT, UNSIGNED, INDEX, unsignedOf(INDEX), FLOAT, DOUBLE];
    const leaves = [...types, SHORT].flatMap((type, position) =>
      [0, 1].map((copy) => captured(`x${2 * position + copy}`, type)),
    );
    const to = (value: Expression, type: ValueType) =>
      convert(
        value.type.kind === "float" && type.kind !== "float" ? binary("<", value, literal("2", INT)) : value,
        type,
        pick([true, true, false]),
      );
    const tree = (depth: number): Expression => {
      if (depth === 0) return pick([pick(leaves), pick(leaves), at(pick([3, -5, "n - 9", "floor((n - 9)/3)"]))]);
      const type = pick(types);
      const [left, right] = [to(tree(depth - 1), type), to(tree(pick([0, depth - 1])), type)];
      const operator = pick<BinaryOperator | "?" | "neg">([
        "+",
        "-",
        "*",
        "<",
        "==",
        "&&",
        "||",
        "?",
        "neg",
        ...(type.kind === "float" ? [] : (["&", "|", "^"] as const)),
      ]);
      if (operator === "neg") return { kind: "unary", type, operator: "-", operand: left };
      if (operator === "?")
        return { kind: "conditional", type, condition: tree(depth - 1), whenTrue: left, whenFalse: right };
      return binary(operator, left, right);
    };
    const full = (value: Expression): string => {
      const typed = (text: string) => `((${value.type.name})(${text}))`;
      if (value.kind === "binary") return typed(`${full(value.left)} ${value.operator} ${full(value.right)}`);
      if (value.kind === "conditional")
        return typed(`${full(value.condition)} ? ${full(value.whenTrue)} : ${full(value.whenFalse)}`);
      if (value.kind === "convert" || value.kind === "unary")
        return typed((value.kind === "unary" ? "-" : "") + full(value.operand));
      if (value.kind === "index")
        return typed(
          value.value.terms.length === 0
            ? `${value.value.constant}`
            : typeof value.value.terms[0]!.atom === "string"
              ? "-5"
              : "-2",
        );
      return typed((value as { text: string }).text);
    };
    const trees = Array.from({ length: 400 }, () => convert(tree(3), DOUBLE, true));
    const source = `#include <stdio.h>
void f(int n, double *r, ${leaves.map((leaf, position) => `${leaf.type.name} x${position}`).join(", ")}) { /*@<*/;/*@>*/
${trees.map((value, position) => `if (r[${position}] != ${full(value)}) printf("${position} ");`).join("\n")}
}
int main(void) { double r[400]; f(4, r, -7, 2000000011, 4000000001u, 3, -9, 5000000001, -1ull, 6, 0.1f, 1e7f, 0.1, -3.7, -300, 77); puts("done"); }`;
    const body = trees.map((value, position) => assign(cell("r", [`${position}`]), value));
    const { code } = splice(source, [program({ parameters: [parameter("n")], arrays: [array("r", 1)] }, body)]);
    for (const compiler of compilers) {
      const built = await compile(compiler, code, ["-fwrapv", "-Wparentheses", "-Wsign-compare"]);
      expect(built.warnings).not.toMatch(/-W[\w-]*(parentheses|sign-compare)/);
      expect(await outputOf(built.program)).toBe("done\n");
    }
    expect(
      trees.filter(
        (value) => value.kind === "convert" && value.operand.kind === "binary" && isTruthValued(value.operand.operator),
      ).length,
    ).toBeGreaterThan(20);
  });

  test.each([
    [DOUBLE, 4],
    [FLOAT, 4],
    [INT, 8],
    [SHORT, 16],
    [DOUBLE, 8],
  ] as const)("vectors of $name compute each lane as scalars do", async (scalar, lanes) => {
    const forms = (type: ValueType, i: string): Expression[] => {
      const of = (base: ScalarType): ValueType => ({ ...base, lanes: type.lanes });
      const spread = (operand: Expression): Expression => (type.lanes ? { kind: "splat", type, operand } : operand);
      const to = (operand: Expression, base: ScalarType): Expression => ({
        kind: "convert",
        type: of(base),
        operand,
        implicit: false,
      });
      const choose = (condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression => ({
        kind: "conditional",
        type,
        condition,
        whenTrue,
        whenFalse,
      });
      const [x, y, z] = [cell("x", [i], type), cell("y", [i], type), spread(captured("z", scalar))];
      const small = binary("<", to(x, FLOAT), to(y, FLOAT));
      return [
        z,
        binary("*", z, x),
        ...(["<", ">", "<=", "!="] as const).flatMap((operator) => [
          choose(binary(operator, x, y), x, y),
          choose(binary(operator, x, y), y, x),
        ]),
        choose(
          binary("&&", small, { kind: "unary", type: INT, operator: "!", operand: binary("==", x, z) }),
          z,
          choose(binary(">", x, z), x, z),
        ),
        choose(binary("||", captured("never", INT), x), y, z),
        to({ ...binary("<", x, y), type: of(INT) }, scalar),
        ...([DOUBLE, FLOAT] as const).map((base) => {
          const apply = (name: string, operand: Expression): Expression => ({
            kind: "call",
            type: of(base),
            callee: `__builtin_${name}${base === FLOAT ? "f" : ""}`,
            operands: [operand],
          });
          return to(apply("sqrt", apply("fabs", apply("floor", to(x, base)))), scalar);
        }),
      ];
    };
    const fill = (type: ValueType, name: string) =>
      loop(
        "@i",
        "15",
        forms(type, "@i + 1").map((value, row) => assign(cell(name, [`${row}`, "@i"], type), value)),
        { step: type.lanes ?? 1 },
      );
    const special = scalar.kind === "float" ? '__builtin_nan("")' : "99";
    const source = `#include <stdio.h>
#include <string.h>
typedef ${scalar.name} T;
static T x[17] = {0, 1, -2, 0.0, (T)-0.0, ${special}, 5, 7, 7, -3, 0, 8, 1, 2, 3, 4, 5}, y[17] = {0, 2, -3, (T)-0.0, 0.0, 1, ${special}, 7, 6};
static T r[20][16], s[20][16];
void f(T z, int never) { /*@<*/(void)z, (void)never;/*@>*/ }
int main(void) { f((T)-0.0, 0); printf("%d %d\\n", memcmp(r, s, sizeof r), (int)r[3][1]); return 0; }`;
    const arrays = [
      array("x", 1, undefined, scalar),
      array("y", 1, undefined, scalar),
      array("r", 2, undefined, scalar),
      array("s", 2, undefined, scalar),
    ];
    const { code } = splice(source, [program({ arrays }, [fill({ ...scalar, lanes }, "r"), fill(scalar, "s")])]);
    expect(
      await runEverywhere(code, [
        ["-O1", "-pedantic"],
        ["-O2", "-march=native"],
      ]),
    ).toBe("0 -2\n");
    if (process.arch === "x64") await compile(compilers[0]!, code, ["-O1", "-march=x86-64-v4", "-Werror"]);
  });
});

import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { headerMacros } from "../../../../src/frontend/c/preprocess/builtin-macros.js";
import { preprocess } from "../../../../src/frontend/c/preprocess/index.js";
import { LP64 } from "../../../../src/ir/types.js";
import { chooser, inputOf } from "./input.js";

const gcc = (flags: string[], input: string) => spawnSync("gcc", [...flags, "-xc", "-"], { input, encoding: "latin1" });
const tokensOf = (text: string) => preprocess(inputOf(text)).tokens.map((token) => token.text);

/** False where gcc refuses the text. */
function agrees(text: string): boolean {
  const { status, stdout } = gcc(["-E", "-P", "-undef"], text);
  if (status === 0) expect(tokensOf(text), text).toEqual(tokensOf(stdout));
  return status === 0;
}

describe.skipIf(gcc(["-E"], "").status !== 0)("the preprocessor agrees with gcc", () => {
  it.each([
    "#define a a b\n#define b a\na b",
    "#define f(x) x * g\n#define g(x) f(x)\nf(2)(9)",
    "#define id(x) x\n#define call id\ncall(call)(1) call\n(2) call;",
    "#define open f(\n#define f(x) [x]\nopen 1) f(()) f() f((a,b))",
    '#define s(x) #x\n#define t(x) s(x)\n#define N 4\ns( a  +\nb ) s("q\\n" \'"\') t(N+ N) s() s(N)',
    "#define j(a,b,c) a##b##c\nj(1,2,3) j(,4,5) j(6,,7) j(,,) j(<,<,=) j(1e,+,3) j(a b,c d,e)",
    "#define v(f,...) p(f,##__VA_ARGS__) #__VA_ARGS__\nv(a) v(a,) v(a,b, c)",
    "#define v(rest...) [rest]\n#define w(...) p(0,##__VA_ARGS__)\nv() v(1,2) w() w(1)",
    "#define E\n#define o(a,...) a __VA_OPT__(, x##a) a##__VA_OPT__(z)\no(1) o(1,2) o(1,E)",
    "#define hh # ## #\n#define s(x) #x\n#define t(x) s(x)\nt(a hh b)",
    "#define E()\n#define later(m) m E()\n#define again(x) x\n#define f() 1\nlater(f)() again(later(f)())",
    "#define f(x) x\nf(1\n#ifdef f\n2\n#else\n3\n#endif\n)",
    "#define D defined(X) || defined D\n#if D\nyes\n#elif 1/0\n#endif",
    "#if -1 < 0u\na\n#elif (2 || 1/0) && '\\377' < 0 && (1 ? -1 : 0u) > 0\nb\n#endif",
    '#define A 1\n#pragma push_macro("A")\n#undef A\nA\n#pragma pop_macro("A")\nA __COUNTER__ __COUNTER__',
    '#define P(x) _Pragma(#x)\nP(note "a") b',
    "%:define A <: :>\nA 0x1e+2 1..2 a+++b .5e-3f L'a' u8\"s\"",
  ])("on %j", (text) => {
    expect(agrees(text)).toBe(true);
  });

  it("on random macro definitions", () => {
    const { below, pick } = chooser(1);
    const phrase = (atoms: string[], depth: number): string =>
      Array.from({ length: below(4) }, () => {
        const inner = () => phrase(atoms, depth - 1);
        const kind = depth === 0 ? 9 : below(9);
        return kind < 2
          ? `${pick(["F", "G", "A", ""])}(${inner()})`
          : kind < 4
            ? `V(${inner()}, ${inner()})`
            : pick(atoms);
      }).join(" ");
    const plain = ["A", "B", "F", "G", "1", "z", "+"];
    let compared = 0;
    for (let round = 0; round < 150; round++) {
      const bodies = {
        A: plain,
        B: plain,
        "F(x)": [...plain, "x", "x", "#x"],
        "G(x)": [...plain, "x", "z ## x"],
        "V(x, ...)": [...plain, "x", "__VA_ARGS__"],
      };
      const definitions = Object.entries(bodies).map(([head, atoms]) => `#define ${head} ${phrase(atoms, 1)}\n`);
      if (agrees(`${definitions.join("")}${phrase(plain, 2)} F(${phrase(plain, 2)}) B`)) compared++;
    }
    expect(compared).toBeGreaterThan(80);
  });

  it("on random conditions", () => {
    const { below, pick } = chooser(2);
    const term = (depth: number): string => {
      if (depth === 0) return pick(["0", "1", "7u", "-3", "0xFFFFFFFFFFFFFFFF", "017", "'a'", "X", "defined X"]);
      const [a, b] = [term(depth - 1), term(below(depth))];
      const operator = pick("+ - * & | ^ < <= > >= == != && ||".split(" "));
      return pick([
        `${a} ${operator} ${b}`,
        `(${a} ${operator} ${b})`,
        `~${a}`,
        `!${a}`,
        `(${a} ? ${b} : 2)`,
        `${a} / 2`,
        `${a} % 3`,
        `(${a} >> 1)`,
      ]);
    };
    expect(agrees(Array.from({ length: 1000 }, (_, index) => `#if ${term(4)}\nheld${index}\n#endif\n`).join(""))).toBe(
      true,
    );
  });

  it.skipIf(process.platform !== "linux" || process.arch !== "x64")(
    "on the values and types of the built-in constants",
    () => {
      const headers = ["limits.h", "stdint.h", "float.h", "math.h"];
      const assertions = headers.flatMap((header) => {
        const { exact, guessed } = headerMacros(header, LP64)!;
        return [...exact, ...guessed].flatMap((line) => {
          const [, name, body] = /^(\w+) (.*)$/.exec(line) ?? [];
          const same = `${name} == ${body} && __builtin_types_compatible_p(__typeof__(${name}), __typeof__(${body}))`;
          return name && name !== "NAN" ? [`_Static_assert(${same}, "${name}");`] : [];
        });
      });
      const text = [...headers.map((header) => `#include <${header}>`), ...assertions].join("\n");
      expect(gcc(["-fsyntax-only"], text).stderr).toBe("");
    },
  );
});

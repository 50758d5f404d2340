import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { recheck } from "../../../../src/frontend/c/recheck/index.js";
import { parseC } from "../../../../src/frontend/c/syntax/index.js";
import { chooser, inputOf, refusalOf } from "../preprocess/input.js";
import { statementsOf } from "./show.js";

const CASES = new URL("../../../cases/", import.meta.url);
const programs = readdirSync(CASES)
  .filter((name) => name.endsWith(".c"))
  .map((name) => readFileSync(new URL(name, CASES), "latin1"));

describe("statements", () => {
  it("lists labels and pragmas before the statements they mark", async () => {
    const body = await statementsOf(`void f(int n) {
      #pragma scop
      again: for (;;) _Pragma("omp simd") while (n) n--;
      switch (n) case 1 ? 2 : 3: break;
      do asm volatile ("nop"); while (0);
      #pragma endscop
    }`);
    expect(body).toMatchObject([
      { kind: "pragma", text: "scop" },
      { kind: "label", name: "again" },
      { kind: "for", body: { kind: "block", body: [{ kind: "pragma", text: "omp simd" }, { kind: "while" }] } },
      { kind: "switch", body: { body: [{ kind: "label" }, { kind: "break" }] } },
      { kind: "do", body: { kind: "opaque" } },
      { kind: "pragma", text: "endscop" },
    ]);
  });

  it.each([
    ["for (;;) x++;", "for (;;) x++;"],
    ["LOOP { x++; }", "LOOP { x++; }"],
    ["TWO", undefined],
    ["\n#ifdef A\nfor (;x;)\n#else\nfor (;;)\n#endif\nx++;", "#ifdef A\nfor (;x;)\n#else\nfor (;;)\n#endif\nx++;"],
    ["for (;;)\n#ifndef A\nx++;\nx--;\n#endif\n", undefined],
    ["[[likely]] for (;;) x++;", undefined],
  ])("can replace the loop in %j by %j", async (text, expected) => {
    const unit = await parseC(
      inputOf(`#include <stddef.h>\n#define LOOP for (;;)\n#define TWO for (;;) x++; x--;\nvoid f(int x) { ${text} }`),
    );
    const { body } = unit.functions[0]!;
    const loop = body.kind === "block" ? body.body[0]! : body;
    const span = unit.replaceable(loop, loop);
    expect(span && unit.textOf(span)).toBe(expected);
  });
});

describe("functions", () => {
  it.each([
    "int a;\n@__attribute__((hot)) static\nvoid f(void) {}",
    "int a;\n@#ifdef LOCAL\nstatic\n#endif\nvoid f(void) {}",
    "#define API\n@API void f(void) {}",
    "@#ifdef A\nvoid f(int n)\n#else\nvoid f(long n)\n#endif\n{}",
    "#ifndef A\n@void f(void) {}\n#endif",
    "#ifdef A\nint a;\n#endif\n@#pragma omp declare simd\nvoid f(void) {}",
  ])("places helpers at the mark in %j", async (marked) => {
    expect((await parseC(inputOf(marked.replace("@", "")))).functions[0]!.helperOffset).toBe(marked.indexOf("@"));
  });

  it("loses only the function that it can't parse", async () => {
    const { functions } = await parseC(
      inputOf("void f(int n) {\n  n = 1;\n  EACH(n) { n++; } }\nvoid g(void) { for (;;); }"),
    );
    expect(functions).toMatchObject([
      { name: "f", body: { kind: "opaque", cause: "syntax error near '{'", span: { line: 3, column: 11 } } },
      { name: "g", body: { kind: "block" }, firstLoop: { line: 4 } },
    ]);
  });

  it("survives chains that are too long to recurse over", async () => {
    expect(await statementsOf(`int f(int n) { return n${" + n".repeat(20000)}; }`)).toMatchObject([
      { cause: "code nested more than 600 deep" },
    ]);
  });

  it.each([
    ["void f(void) {\n  if (1) {\n}", "main.c:1:14: this { is never closed"],
    ["void f(void) { }\n}", "main.c:2:1: this } closes nothing"],
    ["void f(int a) {\n  a = (1;\n}", "main.c:2:7: this ( is not closed before the } on line 3"],
    ["not a program", "main.c:1:1: the file ends before this declaration does"],
    [`int a = ${"(".repeat(10000)}`, "main.c:1:265: brackets nest more than 256 deep"],
    [
      "void f(int i) {\n#pragma scop\nfor (i = 0; i < 9; i++)\n  i = i + ;\n#pragma endscop\n}",
      "main.c:4:11: syntax error near ';' inside #pragma scop",
    ],
    [
      "void f(int i) {\n#pragma scop\nfor (i = 0; i < 9) i++;\n#pragma endscop\n}",
      "main.c:3:18: syntax error near ')' inside #pragma scop",
    ],
    [
      "void f(int i) {\n#pragma scop\ni++\n#pragma endscop\n}",
      "main.c:4:1: syntax error near '#pragma' inside #pragma scop",
    ],
    ['#include "each.h"\nvoid f(int i) {\n#pragma scop\nEACH(i) i++;\n#pragma endscop\n}', "accepted"],
  ])("refuses malformed input, case %#", async (text, expected) => {
    expect(await refusalOf(() => parseC(inputOf(text)))).toBe(expected);
  });

  it("parses every function of the example programs", async () => {
    const units = await Promise.all(programs.map((text) => parseC(inputOf(text))));
    expect(units.flatMap(({ functions }) => functions).filter(({ body }) => body.kind !== "block")).toEqual([]);
  });

  it("gives a result or a placed error for damaged programs and random bytes", async () => {
    const { below, pick } = chooser(Number(process.env.FUZZ_SEED ?? 4));
    const words =
      "int struct enum typedef sizeof typeof asm case goto else static __attribute__ _Pragma N x 1 1.e , ; : ? * & = ++ . -> ... # ## ' \" \\ @ () [] {} (x) [N] {x} (int)".split(
        " ",
      );
    const directives = [
      "\n#define N ",
      "\n#define x(a) ",
      "\n#undef N\n",
      "\n#pragma scop\n",
      "\n#ifdef A\nstatic\n#endif\n",
      "\n#line ",
      "\n#include ",
    ];
    let accepted = 0;
    for (let round = 0; round < Number(process.env.FUZZ_ROUNDS ?? 600); round++) {
      const parts = pick(programs).split(/\b|(?=[^\w])/);
      for (let edits = 1 + below(3); edits > 0; edits--) {
        const piece = pick([
          ` ${pick(words)} `,
          ` ${pick(words)} `,
          pick(directives),
          pick(parts),
          "",
          String.fromCharCode(below(256)),
        ]);
        parts.splice(below(parts.length), below(2), piece);
      }
      const text =
        round % 20 > 0 ? parts.join("") : String.fromCharCode(...Array.from({ length: 60 }, () => below(256)));
      const outcome = await refusalOf(async () => {
        const unit = await parseC(inputOf(text));
        for (const definition of unit.functions) {
          for (const statement of definition.body.kind === "block" ? definition.body.body : []) {
            const span = unit.replaceable(statement, statement);
            if (span) recheck(unit, { function: definition, span, inlined: [], fixedConstants: new Map() });
          }
        }
      }).catch((error: Error) => `${error.stack}\n${text}`);
      expect(outcome).toMatch(/^(?:accepted$|main\.c:\d+:\d+: \S)/);
      if (outcome === "accepted") accepted++;
    }
    expect(accepted).toBeGreaterThan(200);
  }, 600_000);
});

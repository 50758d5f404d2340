import { describe, expect, test } from "vitest";
import { binary, type Expression } from "../../../src/ir/expression.js";
import type { Node } from "../../../src/ir/loop-ast.js";
import { DOUBLE, INDEX } from "../../../src/ir/types.js";
import { parseConstraints } from "../../../src/polyhedral/notation.js";
import { compile, SANITIZERS } from "../../support/c.js";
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
  statement,
} from "./fixture.js";

const upTo8: Expression = { kind: "extremum", type: INDEX, operator: "min", operands: [at("n - 1"), at(7)] };
const store: Node = { kind: "instance", statement: "S0", body: [assign(cell("a", ["@i"]), literal("2.0"))] };
const scop = { parameters: [parameter("n")], arrays: [array("a", 1)], statements: [statement([], "true")] };
/** Stores 2 where the original stores 1, so that a test sees which one ran. */
const fill = program(scop, [loop("@i", "0", [store], { upper: upTo8, simd: true })]);
const ORIGINAL = "for (int i = 0; i < n; i++)\n\t\t\ta[i] = 1; /* gr\xf6\xdfe */";
const kernel = (name: string) =>
  `void ${name}(int n, double *a) {\n\tif (n > 0)\n\t\t/*@<*/${ORIGINAL}/*@>*/\n\telse a[0] = __LINE__;\n}\n`;
const main = (calls: string) =>
  `int printf(const char *, ...);\nint main(void) { double a[8], b[8]; ${calls} printf("%g %g %d\\n", a[0], b[0], __LINE__); return 0; }`;

test("a file without programs is returned as it is", () => {
  expect(splice("\xef\xbb\xbfint x;\r\n", []).code).toBe("\xef\xbb\xbfint x;\r\n");
});

test("the block starts with its comment, which a summary cannot end", () => {
  expect(splice(kernel("f"), [{ ...fill, summary: "a */ b\n/* c" }]).code).toContain(
    "{ /* loopwright: a * / b / * c */\n",
  );
});

test("the source map names the lines of a statement's code", () => {
  const { code, sourceMap } = splice(kernel("f"), [fill]);
  expect(sourceMap).toMatchObject([{ statement: "S0" }]);
  expect(code.split("\n").slice(sourceMap[0]!.firstLine - 1, sourceMap[0]!.lastLine)).toEqual([
    "\t\t\t\t\ta[i_] = 2.0;",
  ]);
});

test("names avoid the file's, the library's and each other, and sibling loops share one", () => {
  const body = [loop("@y1", "n", [loop("@y1#2", "n", [loop("@a", "n", [])])]), loop("@y1", "n", [])];
  const { code } = splice(`#define lw_min 1\n${kernel("f")}`, [program(scop, [...body, ...fill.body])]);
  expect([...code.matchAll(/for \(long long (\w+)/g)].map((match) => match[1])).toEqual([
    "y1_",
    "y1_2",
    "a_",
    "y1_",
    "i_",
  ]);
  expect(code).toContain("lw2_min(n_, 8)");
});

test("a counter that the region declares keeps its name, unless that would hide something", () => {
  const counted = { ...fill.scop, statements: [statement(["i"], "true")] };
  const outer = { ...counted, arrays: [array("a", 1, { kind: "nested", base: "rows[i]", suffixes: [""] })] };
  expect(splice(kernel("f"), [{ ...fill, scop: counted }]).code).toContain("a[i] = 2.0;");
  expect(splice(kernel("f"), [{ ...fill, scop: outer }]).code).toContain("[i_] = 2.0;");
});

test("definitions are written once for functions that are compiled together", () => {
  expect(splice(kernel("f") + kernel("g"), [fill, fill]).code.match(/#ifndef lw_min_defined/g)).toHaveLength(1);
});

describe.skipIf(compilers.length === 0)("compiled", () => {
  test("a file with a byte-order mark, CRLF, tabs and Latin-1 keeps its bytes and line numbers", async () => {
    const source = `\xef\xbb\xbf${kernel("f")}${main("f(8, a); f(0, b);")}`.replaceAll("\n", "\r\n");
    const { code } = splice(source, [fill]);
    expect(code.startsWith("\xef\xbb\xbf#")).toBe(true);
    expect(code).not.toMatch(/[^\r]\n/);
    expect(code.split(ORIGINAL.replace("\n", "\r\n"))).toHaveLength(2);
    expect(await runEverywhere(code)).toBe("2 5 8\n");
  });

  test("definitions and line numbers survive a function that is compiled out", async () => {
    const source = `#ifdef EXTRA /* a\n#endif */\n${kernel("f")}#endif\n${kernel("g")}${main("g(8, a); g(0, b);")}`;
    expect(await runEverywhere(splice(source, [fill, fill]).code, [["-O2"], ["-O2", "-DEXTRA"]])).toBe("2 14 17\n");
  });

  test("another configuration selects the original", async () => {
    const { code } = splice(kernel("f") + main("f(8, a); f(0, b);"), [fill], { configuration: "!defined OTHER" });
    expect(await runEverywhere(code, [["-O2"]])).toBe("2 5 8\n");
    expect(await runEverywhere(code, [["-O2", "-DOTHER"]])).toBe("1 5 8\n");
  });

  test("an inline function with external linkage, and a hinted loop that a caller above inlines, draw no warning", async () => {
    const stubborn: Node = {
      kind: "while",
      condition: binary("<", cell("a", ["@i"]), literal("2.0")),
      body: [assign(cell("a", ["@i"]), binary("*", cell("a", ["@i"]), literal("2.0")))],
    };
    const hinted = program(scop, [loop("@i", "n - 1", [stubborn], { simd: true })]);
    const source = `static void g(int, double *);\nvoid h(int n, double *a) { g(n, a); }\ninline ${kernel("f")}static ${kernel("g")}${main("a[0] = 0.75; h(1, a); b[0] = 0;")}`;
    expect(await runEverywhere(splice(source, [fill, hinted]).code, [["-O2"]])).toBe("3 0 16\n");
  });

  test("a tile that lies beyond a fixed array draws no warning, and the user's own code still does", async () => {
    const beyond = program(scop, [loop("@i", "n - 100", [assign(cell("a", ["99"]), literal("2.0"))])]);
    const source = (own: string) =>
      `double a[8];\nvoid f(int n) { /*@<*/a[0] = n;/*@>*/ ${own} }\nint main(void) { f(1); return 0; }`;
    await runEverywhere(splice(source(""), [beyond]).code, [["-O2"]]);
    for (const compiler of compilers) {
      const { warnings } = await compile(compiler, splice(source("a[9] = 1;"), [beyond]).code, ["-O2", "-Wall"]);
      expect(warnings).toMatch(/program.c:2:.*array-bounds/);
    }
  });

  test("exits are applied where their conditions hold", async () => {
    const exits = [{ variable: "a", operator: "+=", when: parseConstraints("n >= 3"), value: at("n - 2") } as const];
    const source = `void f(int n, double *a) { /*@<*/(void)n;/*@>*/ *a = 5; }\n${main("f(2, b); f(3, a); a[0] += a[1];")}`;
    expect(await runEverywhere(splice(source, [program({ ...scop, exits }, fill.body)]).code, [["-O2"]])).toBe(
      "7 5 3\n",
    );
  });

  test.each(["openmp", "none"] as const)(
    "a team works with thread-local and register variables and heap buffers under %s",
    async (runtime) => {
      const part = { kind: "local", type: DOUBLE, name: "part" } as const;
      const add = (target: Expression, value: Expression) => assign(target as never, binary("+", target, value));
      const team: Node = {
        kind: "team",
        when: binary(">", at("n"), at(2)),
        body: [
          { kind: "declare", local: part, value: literal("0.0") },
          { kind: "let", counter: "@unused", value: at("n") },
          loop("@i", "n - 1", [assign(cell("all", ["@i"]), binary("*", cell("scale", []), captured("gain")))], {
            shared: "even",
            simd: true,
          }),
          { kind: "barrier" },
          loop(
            "@i",
            "n - 1",
            [
              { kind: "prefetch", element: cell("a", ["@i + 99", "99"]) },
              loop(
                "@j",
                "n - 1",
                [assign(cell("own", ["@j"]), binary("+", cell("a", ["@i", "@j"]), cell("b", ["@i"])))],
                { unroll: 4 },
              ),
              loop("@j", "n - 1", [add(part, binary("*", cell("own", ["@j"]), cell("all", ["n - 1 - @j"])))]),
            ],
            { shared: "uneven" },
          ),
          { kind: "reduce", body: [add(cell("total", []), part), add(cell("again", []), part)] },
          { kind: "barrier" },
          { kind: "single", body: [add(cell("total", []), literal("0.5"))] },
        ],
      };
      const buffers = [
        { name: "own", type: DOUBLE, size: [at("n")], perThread: true },
        { name: "all", type: DOUBLE, size: [at("n"), at("big")], perThread: false },
      ];
      const arrays = [array("a", 2), array("b", 1), array("scale", 0), array("total", 0), array("again", 0)];
      const source = `int printf(const char *, ...);
static __thread double gain, total, *b;
void f(register int n, int big, double (*a)[n]) {
  register double scale = 2, again = 0;
  /*@<*/total = -1, (void)big, (void)a, (void)scale;/*@>*/
  printf("%g %g\\n", total, again);
}
int main(void) {
  static double a[40][40], ones[40];
  for (int i = 0; i < 40; i++) ones[i] = 1, a[i][i] = i;
  gain = 3, b = ones;
  f(40, 1, a);
  f(2000000000, 2000000000, 0);
  return 0;
}`;
      const { code } = splice(
        source,
        [program({ parameters: [parameter("n"), parameter("big")], arrays }, [team], { buffers })],
        { threading: { runtime } },
      );
      expect(/\bomp\b/.test(code)).toBe(runtime === "openmp");
      expect(await runEverywhere(code, [["-O2", "-fopenmp"], ["-O3"], ["-O1", "-fopenmp", ...SANITIZERS]])).toBe(
        "14280.5 14280\n-1 0\n",
      );
    },
  );
});

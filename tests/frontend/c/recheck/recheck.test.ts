import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { recheck } from "../../../../src/frontend/c/recheck/index.js";
import { parseC } from "../../../../src/frontend/c/syntax/index.js";
import { inputOf } from "../preprocess/input.js";

const COMPILERS = ["gcc", "clang-22", "clang"]
  .filter((name) => spawnSync(name, ["--version"]).status === 0)
  .slice(0, 2);

/** The region runs from the first to the last loop of `kernel`, which inlines the functions before it. */
async function checksOf(text: string, fixed: Record<string, bigint> = {}) {
  const unit = await parseC(inputOf(text));
  const index = unit.functions.findIndex(({ name }) => name === "kernel");
  const kernel = unit.functions[index]!;
  const loops = kernel.body.kind === "block" ? kernel.body.body.filter(({ kind }) => kind === "for") : [];
  const span = unit.replaceable(loops[0]!, loops.at(-1)!)!;
  const inlined = unit.functions.slice(0, index);
  return {
    span,
    ...recheck(unit, { function: kernel, span, inlined, fixedConstants: new Map(Object.entries(fixed)) }),
  };
}

/** Compiles the text with the checks before its region, and sees which calls are left in the assembly. */
async function expectPaths(text: string, fast: string[], original: string[], fixed?: Record<string, bigint>) {
  const { span, configuration, conditions, doubt } = await checksOf(text, fixed);
  expect(doubt).toBeUndefined();
  const input = `#define QUOTED(...) #__VA_ARGS__\n#define LOOPWRIGHT_TEXT(...) QUOTED(__VA_ARGS__)
    void fast_path(void), original_path(void);\n${text.slice(0, span.start)}
    #if ${configuration ?? 1}\nif (${conditions.join(" && ") || 1}) fast_path(); else\n#endif
    { original_path();\n${text.slice(span.start, span.end)}\n}${text.slice(span.end)}`;
  for (const compiler of COMPILERS) {
    for (const flags of ["", ...fast, ...original]) {
      const options = [
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-O1",
        "-S",
        "-o-",
        "-Itests/cases",
        ...flags.split(" ").filter(Boolean),
        "-xc",
        "-",
      ];
      const { stdout, stderr, status } = spawnSync(compiler, options, { input, encoding: "utf8" });
      const isFast = !original.includes(flags);
      expect(isFast || status !== 0 ? stderr : "", `${compiler} ${flags}`).toBe("");
      expect(
        [stdout.includes("fast_path"), stdout.includes("original_path")],
        `${compiler} ${flags}\n${input}`,
      ).toEqual([isFast, !isFast]);
    }
  }
}

const optional = (name: string, body: string) => `#ifndef ${name.split("(")[0]}\n#define ${name} ${body}\n#endif\n`;
const either = (flag: string, set: string, unset: string) => `#ifdef ${flag}\n${set}\n#else\n${unset}\n#endif\n`;
const kernel = (statement: string, parameters = "double *a") =>
  `void kernel(${parameters}) { for (int i = 0; i < 9; i++) {\n${statement}\n} }`;

describe.skipIf(COMPILERS.length === 0)("under other flags", { timeout: 60_000 }, () => {
  it("sizes may change, but not a conditional in the loops or the form of a size", async () => {
    const text = readFileSync(new URL("../../../cases/macros.c", import.meta.url), "latin1");
    await expectPaths(text, ["-DN=30", "-DUNRELATED"], ["-DSLOW", "-DN=20+10", "-DN=30u"]);
  });

  it("a size whose value was used may not change", async () => {
    await expectPaths(optional("N", "4") + kernel("a[i * N] = 0;"), ["-DN=(2+2)"], ["-DN=5"], { N: 4n });
  });

  it("a benchmark's data set may change, but not its type, bounds or row lengths", async () => {
    const text = `${either("SMALL", "#define N 10", "#define N 1000")}${optional("PAD", "0")}
      ${either("SINGLE", "#define T float\n#define VALUE(x) x##f", "#define T double\n#define VALUE(x) x")}
      ${either("FIXED", "#define BOUND(x, y) x", "#define BOUND(x, y) y")}${either("VARYING", "#define ROW(x, y) y", "#define ROW(x, y) x")}
      ${either("TIMED", "#define START if (n) timer();", "#define START")}void timer(void);
      void kernel(int n, T a[N + PAD][ROW(N, n) + PAD]) { START (void)n; for (int i = 0; i < BOUND(N, n); i++) a[i][i] *= VALUE(0.1); }`;
    await expectPaths(text, ["-DSMALL", "-DPAD=3", "-DTIMED"], ["-DSINGLE", "-DFIXED"]);
    expect((await checksOf(text)).conditions).toContain("sizeof a[0] == (N + PAD) * sizeof a[0][0]");
  });

  it.each([
    ["a number", optional("GAIN", "0.5") + kernel("a[i] *= GAIN;"), ["-DGAIN=.50"], ["-DGAIN=0.25", "-DGAIN=0.5f"]],
    [
      "a macro around a size",
      optional("N", "4") + optional("AT(i)", "( (i)*N +1 )") + kernel("a[AT(i)] = 0;"),
      ["-DN=7"],
      ["-DAT(i)=i"],
    ],
    ["an empty macro", optional("TRACE(...)", "") + kernel("a[i] = 0; TRACE(i, 2);"), [], ["-DTRACE(...)=a[0]++"]],
    [
      "a size that is pasted",
      `${optional("N", "4")}#define J(x) x##u\n#define U(x) J(x)\n${kernel("a[i] = U(N);")}`,
      [],
      ["-DN=5"],
    ],
    ["a size that is undefined later", `${optional("N", "4")}${kernel("a[i] = N;")}\n#undef N`, [], ["-DN=5"]],
    [
      "a name that becomes a macro",
      `#include <math.h>\n#ifdef FAST\n#define sqrt(x) x\n#endif\n${kernel("a[i] = sqrt(a[i]);")}`,
      [],
      ["-DFAST"],
    ],
    [
      "a typedef in a cast",
      either("S", "typedef float real;", "typedef double real;") + kernel("a[i] = (real)i / 3;"),
      [],
      ["-DS"],
    ],
    ["restrict", optional("R", "restrict") + kernel("a[i] = 0;", "double *R a"), [], ["-DR="]],
    ["volatile", `#ifdef V\nvolatile\n#endif\nint g;\n${kernel("a[i] = g;")}`, [], ["-DV"]],
    [
      "thread-local storage",
      `${either("T", "#define OWN __thread", "#define OWN")}OWN int g;\n${kernel("a[i] = g;")}`,
      [],
      ["-DT"],
    ],
    [
      "a field",
      `${optional("T", "int")}struct m { T *data; };\n${kernel("a[i] = m->data[i];", "double *a, const struct m *m")}`,
      [],
      ["-DT=char"],
    ],
    [
      "a struct that becomes a union",
      `${either("U", "union", "struct")} { int x, y; } g;\n${kernel("a[i] = g.x + g.y;")}`,
      [],
      ["-DU"],
    ],
    ["an enumerator", `${optional("N", "4")}enum { K = N + 1 };\n${kernel("a[i + K] = 0;")}`, ["-DN=9"], []],
    [
      "an inlined function",
      either("B", "static int f(int x) { return -x; }", "static int f(int x) { return x; }") + kernel("a[i] = f(i);"),
      [],
      ["-DB"],
    ],
    [
      "a variable that vanishes",
      either("B", "#define V b\nlong b;", "#define V c[W - 1]\n#define W 2\nint c[W];") + kernel("a[i] = V;"),
      [],
      ["-DB"],
    ],
    [
      "a local that becomes static",
      `${optional("KEPT", "")}void kernel(double *a) { KEPT double t = 0; a[9] = t;\nfor (int i = 0; i < 9; i++) t += a[i]; a[0] = t; }`,
      [],
      ["-DKEPT=static"],
    ],
    [
      "a name that is declared anew in a block that stays open",
      "int g;\nvoid kernel(double *a) {\n#ifdef S\n{ float g = 1;\n#endif\nfor (int i = 0; i < 9; i++) a[i] = g / 2;\n#ifdef S\n}\n#endif\n}",
      [],
      ["-DS"],
    ],
    [
      "a name that is declared anew",
      "int g;\nvoid kernel(double *a) {\n#ifdef S\nfloat g = 1;\n#endif\nfor (int i = 0; i < 9; i++) a[i] = g / 2; }",
      [],
      ["-DS"],
    ],
    [
      "a chain of conditionals",
      kernel("#if LEVEL > 2\na[i] = 3;\n#elif defined A || defined B\na[i] = 2;\n#else\na[i] = 1;\n#endif"),
      ["-DLEVEL=1"],
      ["-DLEVEL=3", "-DB"],
    ],
    [
      "the compiler's version",
      kernel("#if defined(__GNUC__) && __STDC_VERSION__ >= 199901L\na[i] = 1;\n#endif"),
      ["-std=c11"],
      [],
    ],
    ...(process.arch === "x64"
      ? [["the target", kernel("a[i] = *c + *l;", "double *a, char *c, long *l"), [], ["-funsigned-char", "-m32"]]]
      : []),
  ] as [string, string, string[], string[]][])("%s is checked", async (_, text, fast, original) => {
    await expectPaths(text, fast, original);
  });
});

describe("without a compiler", () => {
  it("asks for nothing where flags can change nothing", async () => {
    const text = `#ifndef GUARD\n#define GUARD\n#include <math.h>\n#define N 8\n#define AT(i) ((i) * N)\ntypedef float real; real g[N][N];
      #ifdef DEBUG\nint unrelated;\n#endif\n${kernel("#if N > 4\na[AT(i)] = g[i][i] * M_PI;\n#endif")}\n#endif`;
    const { configuration, conditions, doubt } = await checksOf(text, { N: 8n });
    expect([configuration, conditions, doubt]).toEqual([undefined, [], undefined]);
  });

  it.each([
    [kernel("#define K 1\na[i] = K;"), /#define.* stands among the loops/],
    [`double *p;\n#define p (p + 1)\n${kernel("a[i] = p[i];")}`, /p is a macro as well/],
    [
      `enum { K = 2 }; static int f(void) { return K; }\n${kernel("a[i] = f() + K;", "double *a, int K")}`,
      /K may mean something else/,
    ],
    [
      `${optional("G", "0.5")}static double f(void) { return G; }\n#undef G\n${kernel("a[i] = f();")}`,
      /macro G is defined or undefined between/,
    ],
    [
      `int g; static int f(void) { return g; }\n${kernel("a[i] = f() + g;", "double *a, int g")}`,
      /g means something else/,
    ],
    [kernel("#if __has_builtin(x)\na[i] = 0;\n#endif"), /can't be tested again/],
    ["void kernel(int i) { for (;i;) i--;\n#ifdef T\ndouble t = 0;\n#endif\nfor (;i;) i--; }", /may declare a name/],
    ["void kernel(int i) {\n#ifdef T\nif (i)\n#endif\nfor (;i;) i--; for (;i;) i--; }", /form one statement/],
  ])("doubts %j", async (text, cause) => {
    expect((await checksOf(text)).doubt?.message).toMatch(cause);
  });
});

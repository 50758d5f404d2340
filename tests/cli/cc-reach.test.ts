/** The launcher's reach into headers and linked sources. Each program is built plainly too, and must print the same. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Outcome } from "../../src/toolchain/launcher/launch.js";
import { findClang, findGcc, run, scratchFolder } from "../support/c.js";
import { cc, ENVIRONMENT } from "../support/launcher.js";
import { hasTool } from "../support/tools.js";

const [gcc, clang] = [findGcc(), findClang()];
const COMPILERS = [
  ["gcc", gcc],
  ["clang", clang],
] as const;
const FLAGS = ["-O1", "-fopenmp", "-ffp-contract=off"];
const read = (cwd: string, name: string) => readFileSync(join(cwd, name), "latin1");
const outcomesIn = (cwd: string): Outcome[] =>
  read(cwd, "report")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

function projectOf(files: Record<string, string>, settings: object = {}): string {
  const all = { "loopwright.json": JSON.stringify({ version: 1, options: { threads: 2 }, ...settings }), ...files };
  return scratchFolder(
    Object.fromEntries(Object.entries(all).map(([name, text]) => [name, Buffer.from(text, "latin1")])),
  );
}

const nest = (value: string) => `for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = ${value};`;

/** Runs the call that its argument picks. Only new loops start threads, so their number tells which loops ran. */
const mainOf = (calls: readonly string[]) => `#include <dirent.h>
#include <stdio.h>
enum { N = 700 };
static double cells[N][N];
int main(int argc, char **argv) {
  int threads = 0, pick = argc > 1 ? argv[1][0] - '0' : 0;
  cells[3][5] = 1.25, cells[N - 1][N - 2] = -3;
  ${calls.map((call, at) => `if (pick == ${at}) ${call};`).join(" ")}
  printf("%a %a %s:%d\\n", cells[3][5], cells[N - 1][N - 2], __FILE__, __LINE__);
  DIR *tasks = opendir("/proc/self/task");
next:
  if (readdir(tasks) && ++threads) goto next;
  fputs(threads > 3 ? "new" : "old", stderr);
  return 0;
}
`;

async function runsOf(cwd: string, count: number) {
  const runs = [];
  for (let at = 0; at < count; at++) runs.push(await run("./a.out", [`${at}`], { cwd, env: { OMP_NUM_THREADS: "2" } }));
  return { printed: runs.map(({ status, stdout }) => [status, stdout]), loops: runs.map(({ stderr }) => stderr) };
}

/** Gives which loops each call ran. */
async function compare(cwd: string, commands: readonly (readonly string[])[], count: number) {
  const [plain, launched] = [[] as object[], [] as object[]];
  for (const [program, ...args] of commands) plain.push(await run(program!, args, { cwd, env: ENVIRONMENT }));
  const expected = await runsOf(cwd, count);
  for (const command of commands) launched.push(await cc(cwd, ["--report=report", ...command]));
  const { printed, loops } = await runsOf(cwd, count);
  expect(plain).toMatchObject(commands.map(() => ({ status: 0 })));
  expect([launched, printed]).toEqual([plain, expected.printed]);
  return loops;
}

const HEADERS = {
  "src/main.c": `#include "once.h"
#include <wrapped.h>
#define NAME twice
#define FACTOR 2
#include "../lib/template.h"
#undef NAME
#undef FACTOR
#define NAME thrice
#define FACTOR 3
#define TEMPLATE "../lib/template.h"
#if defined __has_attribute && __has_attribute(unused)
#include TEMPLATE /* a comment
  of two lines */
#endif
#include "unity.c"
#include <system.h>
#include "foreign.h"
#include "once.h"
${mainOf(["once", "next", "twice", "thrice", "unity", "forced", "of_system", "foreign"].map((name) => `${name}(N, cells)`))}`,
  "quoted/once.h": `\xEF\xBB\xBF#pragma once\r\n#include "near.h"\r\nstatic inline void once(int n, real a[n][n]) {\r\n  int unused;\r\n  ${nest("a[i][j] * 5")}\r\n  printf("%s:%d ", __FILE__, __LINE__);\r\n}\r\nstatic inline void idle(int n, real a[n][n]) { ${nest("0")} } // the end`,
  "quoted/near.h": "#ifndef NEAR_H\n#define NEAR_H\n#include <stdio.h>\ntypedef double real;\n#endif\n",
  "src/near.h": "#error the wrong header\n",
  "first/wrapped.h": "#define OFFSET 7\n#include_next <wrapped.h>\n",
  "second/wrapped.h": `#include "once.h"\nstatic void next(int n, real a[n][n]) {\n${nest("a[i][j] + OFFSET")}\n}\n`,
  "lib/template.h": `static void NAME(int n, real a[n][n]) {\n  ${nest("a[i][j] * FACTOR")}\n  printf("%s:%d ", __FILE__, __LINE__);\n}\n`,
  "src/unity.c": `#include "../quoted/near.h"\n\nvoid unity(int n, real a[n][n]) {\n#include "body.inc"\n}\n`,
  "src/body.inc": `\n\n\n${nest("a[i][j] - 1")}\n`,
  "forced.h": `static void forced(int n, double a[n][n]) { ${nest("-a[i][j]")} __builtin_printf(__FILE__); }\n`,
  "system/system.h": `static void of_system(int n, double a[n][n]) { ${nest("a[i][j] * 9")} }\n`,
  "src/foreign.h": `static void foreign(int n, double a[n][n]) { ${nest("a[i][j] * 11")} }\n`,
};

describe.each(COMPILERS)("with %s", (_, compiler) => {
  test.skipIf(!compiler)("the loops of the project's headers are rewritten, and all else stays", async () => {
    const cwd = projectOf(HEADERS, { exclude: ["src/foreign.h"] });
    const search = "-iquote quoted -Ifirst -Isecond -isystem system -include ./forced.h -g -Wall -MMD -MF main.d";
    const loops = await compare(cwd, [[compiler!, ...FLAGS, ...search.split(" "), "src/main.c"]], 8);
    expect(loops).toEqual(["new", "new", "new", "new", "new", "new", "old", "old"]);
    const [{ regions, headersWithLoops }] = outcomesIn(cwd) as [Outcome];
    expect(regions!.map(({ file, line, column }) => `${file}:${line}:${column}`)).toEqual([
      "forced.h:1:45",
      "quoted/once.h:5:3",
      "second/wrapped.h:3:1",
      "src/../lib/template.h:2:3",
      "src/../lib/template.h:2:3",
      "src/body.inc:4:1",
    ]);
    for (const { file, start, end } of regions!) expect(read(cwd, file).slice(start, end)).toMatch(/^for .*;$/);
    expect(headersWithLoops).toEqual(["src/foreign.h"]);
    expect(read(cwd, "main.d")).toMatch(/src\/main\.c[^]*second\/wrapped\.h[^]*src\/body\.inc/);
    expect(read(cwd, "a.out").includes(".loopwright")).toBe(false);
    const table = (await run("readelf", ["--debug-dump=decodedline", "a.out"], { cwd })).stdout;
    const lastLineIn = (name: string) =>
      Math.max(...[...table.matchAll(new RegExp(`^\\S*${name} +(\\d+)`, "gm"))].map((row) => Number(row[1])));
    expect([lastLineIn("body.inc"), lastLineIn("template.h") <= 4, lastLineIn("once.h") <= 7]).toEqual([4, true, true]);
  });

  test.skipIf(!compiler || compiler === clang)(
    "stages in another source form a pipeline, and keep their own loops",
    async () => {
      const head = "(int n, const double *from, double *to)";
      const stage = (name: string, other: string) =>
        `void ${name}${head} { for (int i = 0; i < n - 1; i++) for (int j = 0; j < n - 1; j++) to[i * n + j] = from[i * n + j] - ${other}; }`;
      const cwd = projectOf({
        "other.c": [stage("across", "from[i * n + j + 1]"), stage("down", "from[i * n + n + j]")].join("\n"),
        "main.c": `#include <stdlib.h>\nvoid across${head};\nvoid down${head};\nstatic double result[700 * 700];
        static void both${head} { double *t = calloc(n * n, 8); across(n, from, t); down(n, t, to); free(t); }
        ${mainOf(["both(N, cells[0], result), cells[3][5] = result[2 * N + 5]", "down(N, result, cells[0])"])}`,
      });
      expect(await compare(cwd, [[compiler!, ...FLAGS, "-O3", "main.c", "other.c"]], 2)).toEqual(["new", "new"]);
      const [region] = outcomesIn(cwd)[0]!.regions!;
      expect(region!.transformations).toContain("the stages of a pipeline advance together");
    },
  );

  test.skipIf(!compiler)("a nest in another source still runs its new loops where a loop calls it", async () => {
    const head = "(int n, double a[n][n])";
    const cwd = projectOf({
      "other.c": `void scale${head} { ${nest("a[i][j] * 3")} }\ndouble half(double x) { return x / 2; }`,
      "main.c": `void scale${head};\ndouble half(double);
        static void steps${head} { for (int t = 0; t < 2; t++) scale(n, a), a[t][0] = __builtin_printf("."); }
        static void halve${head} { ${nest("half(a[i][j])")} }\n${mainOf(["steps(N, cells)", "halve(N, cells)"])}`,
    });
    expect(await compare(cwd, [[compiler!, ...FLAGS, "-O3", "main.c", "other.c"]], 2)).toEqual(["new", "new"]);
    expect(outcomesIn(cwd).flatMap(({ inlined = [] }) => inlined.map((one) => one.function))).toEqual(["half"]);
  });

  test.skipIf(!compiler)("small functions of the line's other sources are inlined with their own meaning", async () => {
    const cwd = projectOf({
      "api.h": `typedef struct { double low, high; } range;\ntypedef struct table table;\ntable *make(void);
        double shaped(double x), counter(double x);\ndouble clamp(range r, double x);\ndouble entry(const table *t, int i);
        double weak(double x);\ndouble wrapped(double x);`,
      "other.c": `#include <math.h>\n#include "api.h"\n#define GAIN 3\ntypedef float real;\nenum { SHIFT = 2 };
        static const real bias[2] = {0.1, 0.7};\ndouble level = 0.5;\nstruct table { double cell[4]; };
        static real helper(real x) { return x * GAIN + bias[1] + SHIFT; }
        double shaped(double x) { return helper(x) + fabs(x) * level; }
        double clamp(range r, double x) { return x < r.low ? r.low : x > r.high ? r.high : x; }
        table *make(void) { static table t = {{1, 2, 3, 4}}; return &t; }
        double entry(const table *t, int i) { return t->cell[i]; }
        __attribute__((weak)) double weak(double x) { return 1; }
        double wrapped(double x) { return 2; }
        static int calls;\ndouble counter(double x) { return ++calls; }`,
      "mock.c": "double weak(double x) { return 10; }\ndouble __wrap_wrapped(double x) { return 20; }",
      "main.c": `#include "api.h"\n#define GAIN 100\ntypedef double real;\nenum { SHIFT = 50 };\nstatic const real bias[2] = {8, 9};
        static real helper(real x) { return x + bias[0]; }
        static void f0(int n, real a[n][n]) { ${nest("shaped(a[i][j]) + helper(GAIN) + SHIFT")} }
        static void f1(int n, real a[n][n], range r) { ${nest("clamp(r, a[i][j])")} }
        static void f2(int n, real a[n][n], const table *t) { ${nest("a[i][j] * entry(t, 2)")} }
        ${["weak", "wrapped", "counter"].map((name) => `static void by_${name}(int n, real a[n][n]) { ${nest(`${name}(a[i][j])`)} }`).join("\n")}
        ${mainOf(["f0(N, cells)", "f1(N, cells, (range){0, 1})", "f2(N, cells, make())", ...["weak", "wrapped", "counter"].map((name) => `by_${name}(N, cells)`)])}`,
    });
    const command = [compiler!, ...FLAGS, "other.c", "mock.c", "main.c", "-Wl,--wrap=wrapped", "-lm"];
    expect(await compare(cwd, [command], 6)).toEqual(["new", "new", "new", "old", "old", "old"]);
    expect(outcomesIn(cwd)[2]!.inlined).toEqual(
      ["shaped", "clamp", "entry"].map((name) => ({ function: name, file: "other.c" })),
    );
  });
});

describe.skipIf(!gcc)("the launcher", () => {
  const SEPARATE = {
    "lib/api.h": "#ifndef API_H\n#define API_H\ndouble half(double x);\ndouble tuned(double x);\n#endif\n",
    "lib/own.h": "#define HALF 0.5\n",
    "lib/real.c": `#include "api.h"\n#include "own.h"\n#ifndef GAIN\n#define GAIN 2\n#endif
      double half(double x) { return x * HALF; }\ndouble tuned(double x) { return x * GAIN; }\n`,
    "mock.c": "double half(double x) { return 42; }\ndouble tuned(double x) { return 43; }\n",
    "main.c": `#include "lib/api.h"
      void f0(int n, double a[n][n]) { ${nest("half(a[i][j])")} }
      void f1(int n, double a[n][n]) { ${nest("tuned(a[i][j])")} }\n${mainOf(["f0(N, cells)", "f1(N, cells)"])}`,
  };
  const LINKED = [["main.c", "lib/*.c"]];
  const inlinedBy = async (cwd: string, ...args: string[]) => {
    await cc(cwd, ["--report=report", "gcc", "-O1", ...args]);
    return outcomesIn(cwd).findLast(({ file }) => file === "main.c")!.inlined;
  };

  test("inlines from the sources that the configuration names, as far as their own flags cannot matter", async () => {
    const cwd = projectOf(SEPARATE, { linked: LINKED });
    const commands = ["-c main.c -MMD", "-c lib/real.c -DGAIN=5", "main.o real.o"];
    expect(
      await compare(
        cwd,
        commands.map((args) => ["gcc", ...FLAGS, ...args.split(" ")]),
        2,
      ),
    ).toEqual(["new", "old"]);
    expect(read(cwd, "main.d")).toMatch(/ lib\/real\.c \\\n[^:]*lib\/own\.h\n/);
  });

  test("binds no name of another source to what this one declares", async () => {
    const values = ["SQUARE", "sizeof(struct inner)", "ON", "sizeof(settings_t)", "AUTO"];
    const cwd = projectOf({
      "other.c": `struct op { enum { LINEAR, SQUARE } kind; struct inner { char bytes[12]; } in; };
        enum { OFF, ON } state;\nstruct settings { float a, b; } all;\ntypedef struct settings settings_t;\nint AUTO = 7;
        ${values.map((value, at) => `double g${at}(double mode) { return mode + ${value}; }`).join("\n")}`,
      "main.c": `struct mine { enum { SQUARE, LINEAR } kind; };\nstruct inner { char bytes[3]; };
        enum { AUTO, OFF, ON } mode;\nstruct settings { float a; } mine;
        ${values.map((_, at) => `double g${at}(double);\nvoid f${at}(int n, double a[n][n]) { ${nest(`g${at}(a[i][j])`)} }`).join("\n")}
        ${mainOf(values.map((_, at) => `f${at}(N, cells)`))}`,
    });
    expect(await compare(cwd, [["gcc", ...FLAGS, "main.c", "other.c"]], 5)).toEqual([
      "new",
      "new",
      "old",
      "old",
      "old",
    ]);
  });

  test("calls a function that names a variable whose declarator it cannot read", async () => {
    const cwd = projectOf({
      "other.c": "static int (gain) = 3;\ndouble scaled(double x) { return x * gain; }",
      "main.c": `int gain = 100;\ndouble scaled(double);
        void f0(int n, double a[n][n]) { ${nest("scaled(a[i][j])")} }\n${mainOf(["f0(N, cells)"])}`,
    });
    expect(await compare(cwd, [["gcc", ...FLAGS, "main.c", "other.c"]], 1)).toEqual(["old"]);
  });

  test("leaves a call alone where the link may pick another definition", async () => {
    const cwd = projectOf(SEPARATE, { linked: LINKED });
    expect(await inlinedBy(cwd, "-c", "main.c", "-fPIC")).toBeUndefined();
    expect(await inlinedBy(cwd, "main.c", "lib/real.c", "-fPIC", "-shared")).toBeUndefined();
    expect(await inlinedBy(cwd, "main.c", "lib/real.c", "-Wl,-z,muldefs")).toBeUndefined();
    expect(await inlinedBy(cwd, "main.c", "mock.c")).toMatchObject([{ file: "mock.c" }, { file: "mock.c" }]);
    expect(await inlinedBy(projectOf(SEPARATE), "-c", "main.c", "lib/real.c")).toBeUndefined();
    const both = projectOf(SEPARATE, { linked: [...LINKED, ["main.c", "mock.c"]] });
    expect(await inlinedBy(both, "-c", "main.c")).toBeUndefined();
  });

  test("keeps the source's own gain where a header means something else once it is pasted", async () => {
    const cwd = projectOf({
      "deep.h": `int depth = __INCLUDE_LEVEL__;\nstatic void f0(int n, double a[n][n]) { ${nest("a[i][j] * 2")} }\n`,
      "main.c": `#include "deep.h"\nvoid f1(int n, double a[n][n]) { ${nest("a[i][j] + depth")} }\n${mainOf(["f0(N, cells)", "f1(N, cells)"])}`,
    });
    expect(await compare(cwd, [["gcc", ...FLAGS, "main.c"]], 2)).toEqual(["old", "new"]);
    expect(outcomesIn(cwd)).toMatchObject([
      { status: "optimized", headersWithLoops: ["deep.h"], narrowed: expect.stringContaining("a copy") },
    ]);
  });

  test.skipIf(!hasTool("ccache"))("and ccache behind it both notice a change in a header's loop", async () => {
    const env = { CCACHE_DIR: scratchFolder() };
    const printed = [];
    for (const factor of [2, 4]) {
      const cwd = projectOf({
        "k.h": `static void f(int n, double a[n][n]) { ${nest(`a[i][j] * ${factor}`)} }\n`,
        "main.c": `#include "k.h"\n${mainOf(["f(N, cells)"])}`,
      });
      await cc(cwd, ["ccache", "gcc", ...FLAGS, "-c", "main.c"], env);
      await run("gcc", ["-fopenmp", "main.o"], { cwd });
      const { stdout, stderr } = await run("./a.out", [], { cwd, env: { OMP_NUM_THREADS: "2" } });
      printed.push(`${stdout.split(" ")[0]} ${stderr}`);
    }
    expect(printed).toEqual(["0x1.4p+1 new", "0x1.4p+2 new"]);
  });
});

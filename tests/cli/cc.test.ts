import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findClang, findGcc, outputOf, run, scratchFolder } from "../support/c.js";
import { COMMAND } from "../support/command.js";
import { cc, ENVIRONMENT, SCALE, usesThreads } from "../support/launcher.js";
import { hasTool } from "../support/tools.js";

const [gcc, clang] = [findGcc(), findClang()];
const QUIET = { status: 0, stdout: "", stderr: "" };
const COMPILE = ["gcc", "-fopenmp", "-c", "a.c"];
const read = (cwd: string, name: string) => readFileSync(join(cwd, name), "latin1");
const reportIn = (cwd: string) =>
  read(cwd, "report")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

const PROJECT = {
  "my src/k.c": `\xEF\xBB\xBF#include <stdio.h>\r
#include "near.h"\r
#include "../up.h"\r
#include "quoted.h"\r
#include <system.h>\r
#if defined __x86_64__ || defined __aarch64__\r
#ifndef GONE\r
static void scale(int n, real a[n][n], const gain g, size_type s) {\r
  EACH(j, n)\r
    EACH(i, n) a[i][j] = a[i][j] * g * FACTOR + (real)s * BIAS;\r
}\r
#endif\r
#endif\r
static real a[700][700];\r
int main(void) {\r
  int unused;\r
  a[3][5] = 1;\r
  scale(700, a, 0.3f, 2);\r
  printf("%a %s %s %d %s %s\\n", a[3][5], __FILE__, __BASE_FILE__, __LINE__, near(), up());\r
  return 0;\r
}`,
  "my src/near.h":
    "#define EACH(i, n) for (int i = 0; i < n; i++)\nstatic const char *near(void) { return __FILE__; }\n",
  "up.h": "static const char *up(void) { return __FILE__; }\n",
  "out/up.h": "#error the wrong header\n",
  "quoted/quoted.h": "typedef float gain;\n",
  "system/system.h": "typedef short size_type;\n",
  "forced.h": "typedef double real;\n",
  "macros.h": "#define BIAS 0.25\n",
  "flags.rsp": `-iquote quoted -isystem system '-DFACTOR=(1 + 0.5)'\n@more.rsp "my src/k.c"`,
  "more.rsp": "-include forced.h -imacros macros.h -DGONE -UGONE",
};

describe.each([
  ["gcc", gcc],
  ["clang", clang],
])("with %s", (_, compiler) => {
  test.skipIf(!compiler)("only the machine code differs from a plain build", async () => {
    const files = Object.entries(PROJECT).map(([name, text]) => [name, Buffer.from(text, "latin1")]);
    const cwd = scratchFolder(Object.fromEntries(files));
    const flags = "-g -O1 -std=c11 -fopenmp -ffp-contract=off -Wall -pedantic -MMD -MP -MT t -MF out/k.dep @flags.rsp";
    const args = [...flags.split(" "), `-ffile-prefix-map=my src=mapped`, "-o", "out/k"];
    const observe = async (result: object) => ({
      result,
      depfile: read(cwd, "out/k.dep"),
      output: await outputOf(join(cwd, "out/k")),
      files: readdirSync(cwd, { recursive: true }).sort(),
      unit: /DW_AT_name.*: (.*)/.exec((await run("readelf", ["--debug-dump=info", "out/k"], { cwd })).stdout)![1],
    });
    const plain = await observe(await run(compiler!, args, { cwd, env: ENVIRONMENT }));
    expect(plain.result).toMatchObject({ status: 0, stderr: expect.stringContaining("k.c:16:7: warning: unused") });
    expect(await observe(await cc(cwd, [compiler!, ...args]))).toEqual(plain);
    expect(await usesThreads(cwd, "out/k")).toBe(true);
    expect(read(cwd, "out/k").includes(".loopwright")).toBe(false);
    const table = (await run("readelf", ["--debug-dump=decodedline", "out/k"], { cwd })).stdout;
    expect(Math.max(...[...table.matchAll(/^k\.c +(\d+)/gm)].map((row) => Number(row[1])))).toBeLessThanOrEqual(21);
  });

  test.skipIf(!compiler)("compiles the original only where it may have something to say", async () => {
    const cwd = scratchFolder({ "a.c": `#include "a.h"\n${SCALE}`, "a.h": "#ifdef NOISY\n#warning noise\n#endif\n" });
    const spy = join(cwd, compiler === gcc ? "spy-gcc" : "spy-clang");
    writeFileSync(spy, `#!/bin/sh\necho "$*" >>calls\nexec ${compiler} "$@"\n`, { mode: 0o755 });
    const compilations = async (...flags: string[]) => {
      const args = [...COMPILE.slice(1), "-o", "b.o", "-MMD", "-Wall", ...flags];
      const plain = [await run(compiler!, args, { cwd, env: ENVIRONMENT }), read(cwd, "b.d")];
      for (const name of ["b.d", "b.o", "calls"]) rmSync(join(cwd, name), { force: true });
      expect([await cc(cwd, [spy, ...args]), read(cwd, "b.d"), await usesThreads(cwd, "b.o")]).toEqual([
        ...plain,
        true,
      ]);
      return read(cwd, "calls").match(/^(?!.* -(?:E|fsyntax-only)\b).+/gm)!.length;
    };
    expect(await compilations(...(compiler === gcc ? ["-w"] : []))).toBe(1);
    expect(await compilations("-DNOISY")).toBe(2);
  });

  test.skipIf(!compiler)("a doubled slash in the source's path keeps the names of its headers", async () => {
    const cwd = scratchFolder({ "d/a.c": `#include "a.h"\n${SCALE}`, "d/a.h": "const char *header = __FILE__;\n" });
    expect(await cc(cwd, [compiler!, "-fopenmp", "-c", "d//a.c"])).toEqual(QUIET);
    expect(await usesThreads(cwd, "a.o")).toBe(true);
  });

  test.skipIf(!compiler).each(["-fsanitize=address,undefined", ...(compiler === clang ? ["-flto=thin"] : [])])(
    "an object built with %s names the files that a plain one names",
    async (flag) => {
      const cwd = scratchFolder({
        "sr\u00e9/a.c": `#include "a.h"\nint table[4];\n${SCALE}`,
        "sr\u00e9/a.h": "int twice(int x) { return x + x; }\n",
        "b.txt": "int other;\n",
      });
      const args = [compiler!, flag, "-O1", "-c", "sr\u00e9/a.c", "-x", "c", "b.txt"];
      const names = () => new Set(read(cwd, "a.o").match(/(?:\.a\.c\.loopwright|sr\xc3\xa9)\/[\w./]*?a\.[ch]/g));
      await run(compiler!, args.slice(1), { cwd });
      const plain = names();
      expect(plain).toContain("sr\xc3\xa9/a.c");
      expect(await cc(cwd, args)).toEqual(QUIET);
      expect([names(), /lw_scale_/.test(read(cwd, "a.o"))]).toEqual([plain, true]);
    },
  );

  test.skipIf(!compiler)("two builds in two folders give the same object", async () => {
    const files = { "a.c": `#include "a.h"\n${SCALE}`, "a.h": "const char *header = __FILE__;\n" };
    const objects = [];
    for (const cwd of [scratchFolder(files), scratchFolder(files)]) {
      const flags = ["-g", "-I.", "-Werror", "-Wp,-MD,a.d,-DX", `-ffile-prefix-map=${cwd}=/project`];
      expect(await cc(cwd, [compiler!, ...COMPILE.slice(1), ...flags])).toEqual(QUIET);
      expect([await usesThreads(cwd, "a.o"), read(cwd, "a.d")]).toEqual([true, expect.stringMatching(/^a.o: a.c /)]);
      objects.push(read(cwd, "a.o"));
    }
    expect(objects[0] === objects[1]).toBe(true);
  });
});

describe.skipIf(!gcc)("the launcher", () => {
  test("takes several sources and -x in one call, and reports on each", async () => {
    const cwd = scratchFolder({
      "a.c": SCALE,
      "b.txt": SCALE.replace("scale", "again"),
      "c.c": '#include "c.h"\n#define ONCE(x) do { x; } while (0)\nvoid once(int *p) { ONCE(*p = 0); }\n',
      "c.h": "static inline void clear(int n, int *p) { for (int i = 0; i < n; i++) p[i] = 0; }\n",
      "d.s": "",
    });
    expect(await cc(cwd, ["--report=report", ...COMPILE, "-x", "c", "b.txt", "-xnone", "c.c", "d.s"])).toEqual(QUIET);
    expect([await usesThreads(cwd, "a.o"), await usesThreads(cwd, "b.o")]).toEqual([true, true]);
    expect(reportIn(cwd)).toMatchObject([
      { version: 1, file: "a.c", status: "optimized", regions: [{ function: "scale", line: 2, parallel: true }] },
      { file: "b.txt", status: "optimized" },
      { file: "c.c", status: "passed-through", cause: { code: "no-loops" }, headersWithLoops: ["c.h"] },
      { file: "d.s", status: "passed-through", cause: { code: "not-c" } },
    ]);
  });

  test.skipIf(!hasTool("g++"))("names C++, by its extension or by its compiler", async () => {
    const cwd = scratchFolder({
      "a.cpp": "void f(int *p) { for (;;) ++*p; }",
      "b.c": "void g(int *p) { for (;;) ++*p; }",
    });
    const { stderr } = await cc(cwd, ["--verbose", "g++", "-c", "a.cpp", "b.c"]);
    expect(stderr).toMatch(/a\.cpp: passed through: it is C\+\+.*\n.*b\.c: passed through: it is C\+\+/);
  });

  test("keeps the macros of a target pragma in a sanitized build", async () => {
    const source = `#ifdef __x86_64__\n#pragma GCC target("avx2")\n#ifndef __AVX2__\nint lost;\n#endif\n#endif\n${SCALE}`;
    const cwd = scratchFolder({ "a.c": source });
    expect(await cc(cwd, ["gcc", "-O1", "-fsanitize=undefined", "-c", "a.c"])).toEqual(QUIET);
    expect((await run("nm", ["a.o"], { cwd })).stdout).not.toContain("lost");
  });

  test("uses threads only with -fopenmp or a named runtime", async () => {
    const cwd = scratchFolder({ "a.c": SCALE });
    await cc(cwd, ["--report", "report", "gcc", "-c", "a.c"]);
    expect(reportIn(cwd)).toMatchObject([{ status: "optimized", regions: [{ parallel: false }] }]);
    writeFileSync(join(cwd, "loopwright.json"), '{ "version": 1, "options": { "runtime": "gomp" } }');
    expect(await cc(cwd, ["gcc", "-c", "a.c"])).toEqual(QUIET);
    expect(await usesThreads(cwd, "a.o")).toBe(true);
    expect(await cc(cwd, ["--runtime", "none", ...COMPILE])).toEqual(QUIET);
    expect(await usesThreads(cwd, "a.o")).toBe(false);
  });

  test("misses its cache when a header changes, and hits it otherwise", async () => {
    const cwd = scratchFolder({ "a.c": `#include "t.h"\n${SCALE.replace("double", "T")}` });
    for (const type of ["float", "float", "volatile float"]) {
      writeFileSync(join(cwd, "t.h"), `typedef ${type} T;`);
      await cc(cwd, COMPILE, { LOOPWRIGHT_REPORT: "report", LOOPWRIGHT_CACHE_DIR: "cache" });
    }
    expect(reportIn(cwd).map(({ status, cached }) => [status, cached])).toEqual([
      ["optimized", false],
      ["optimized", true],
      ["unchanged", false],
    ]);
  });

  test.skipIf(!hasTool("ccache"))("lets ccache behind it cache both compilations", async () => {
    const cwd = scratchFolder({ "a.c": SCALE });
    const env = { CCACHE_DIR: scratchFolder(), CCACHE_STATSLOG: join(cwd, "log") };
    for (let round = 0; round < 2; round++) expect(await cc(cwd, ["ccache", ...COMPILE, "-g"], env)).toEqual(QUIET);
    expect([await usesThreads(cwd, "a.o"), read(cwd, "log").match(/cache_hit/g)?.length]).toEqual([true, 2]);
  });

  test.skipIf(!hasTool("arm-linux-gnueabihf-gcc"))("takes the types and macros of a cross compiler", async () => {
    const source = `#if defined __arm__ && __ARM_ARCH >= 7\n${SCALE.replace("double", "long")}#endif\n`;
    const cwd = scratchFolder({ "a.c": source });
    expect(await cc(cwd, ["arm-linux-gnueabihf-gcc", "-O1", "-mcpu=cortex-a9", ...COMPILE.slice(1)])).toEqual(QUIET);
    // Under the wrong width of long, the guard would fold to false and the threads would be gone.
    expect(await usesThreads(cwd, "a.o")).toBe(true);
  });

  test("behind itself, does not optimize its own output", async () => {
    const cwd = scratchFolder({ "a.c": SCALE });
    expect(await cc(cwd, [process.execPath, COMMAND, "cc", "--report=report", ...COMPILE])).toEqual(QUIET);
    expect(await usesThreads(cwd, "a.o")).toBe(true);
    expect(reportIn(cwd).filter(({ regions }) => regions)).toMatchObject([{ file: "a.c" }]);
  });

  test("hands on standard input, pipes and bytes that are not UTF-8", async () => {
    const cwd = scratchFolder();
    expect(await cc(cwd, ["gcc", "-E", "-P", "-"], {}, "for (;;) __LINE__")).toMatchObject({ stdout: "for (;;) 1\n" });
    const script = `"$0" "$1" cc gcc -E -P -x c $'-DA="caf\\xe9 \\'%s\\\\\\\\"' <(echo A)`;
    const { stdout } = await run("bash", ["-c", script, process.execPath, COMMAND], { encoding: "latin1" });
    expect(stdout).toBe(`"caf\xe9 '%s\\\\"\n`);
  });

  test("fails as the compiler does", async () => {
    const cwd = scratchFolder({ "a.c": `${SCALE}int broken(void) { return missing; }\n` });
    const plain = await run("gcc", COMPILE.slice(1), { cwd, env: ENVIRONMENT });
    expect([plain.status, await cc(cwd, COMPILE)]).toEqual([1, plain]);
    expect((await cc(cwd, ["sh", "-c", "exit 42"])).status).toBe(42);
    expect((await cc(cwd, ["sh", "-c", "kill -TERM $$"])).status).toBe("SIGTERM");
    expect(await cc(cwd, ["./absent", "a.c"])).toMatchObject({
      status: 127,
      stderr: expect.stringContaining("absent"),
    });
  });

  test("when it is stopped, stops the compiler and leaves no files", async () => {
    const wrapper = 'case "$*" in *-E*) ;; *loopwright/*) echo $$ >pid; exec sleep 60;; esac; exec gcc "$@"';
    const cwd = scratchFolder({ "a.c": SCALE, slow: wrapper });
    const options = { cwd, env: { ...process.env, ...ENVIRONMENT } };
    const child = spawn(process.execPath, [COMMAND, "cc", "sh", "slow", ...COMPILE.slice(1)], options);
    await expect.poll(() => existsSync(join(cwd, "pid")) && read(cwd, "pid"), { timeout: 60_000 }).toMatch(/\d\n/);
    child.kill("SIGINT");
    expect(await once(child, "close")).toEqual([null, "SIGINT"]);
    expect(() => process.kill(Number(read(cwd, "pid")), 0)).toThrow("ESRCH");
    expect(readdirSync(cwd).filter((name) => name.includes("loopwright"))).toEqual([]);
  });

  const PICKY = 'case "$*" in *-E*) ;; *loopwright/*) rm a.o; echo "error: no" >&2; exit 1;; esac; exec gcc "$@"';
  const SHADOWED = {
    "a.c": `#include <x.h>\n${SCALE}`,
    "x/x.h": '#include "t.h"',
    "y/t.h": "int right;",
    "t.h": "int wrong;",
  };
  test.each([
    ["the optimized code does not build", { picky: PICKY }, ["sh", "picky"], "does not build: error: no"],
    [
      "the configuration is malformed",
      { "loopwright.json": '{\n"version": 1, "x": 1}' },
      ["gcc"],
      "loopwright.json:2:",
    ],
    [
      "the optimizer refuses the file",
      { "a.c": `${SCALE}int x = ${"(".repeat(300)}1${")".repeat(300)};` },
      ["gcc"],
      "a.c:5:",
    ],
    [
      "a copy would read another header",
      { ...SHADOWED, "a.c": `#define H "t.h"\n#include H\n${SHADOWED["a.c"]}` },
      ["gcc", "-Ix", "-Iy"],
      "other headers",
    ],
  ])("warns and keeps the original's object if %s", async (_, files, command, warning) => {
    const cwd = scratchFolder({ "a.c": SCALE, ...files });
    const { status, stderr } = await cc(cwd, [...command, ...COMPILE.slice(1)]);
    expect([status, stderr]).toEqual([
      0,
      expect.stringMatching(/^loopwright: warning: a.c is compiled as it is: .*\n$/),
    ]);
    expect(stderr).toContain(warning);
    const object = read(cwd, "a.o");
    await run(command[0]!, [...command.slice(1), ...COMPILE.slice(1)], { cwd });
    expect(object === read(cwd, "a.o")).toBe(true);
  });

  test("keeps a header beside the source from shadowing one that another header includes", async () => {
    const cwd = scratchFolder({ ...SHADOWED, "a.c": `#include "t.h"\n${SHADOWED["a.c"]}` });
    expect(await cc(cwd, [...COMPILE, "-Ix", "-Iy"])).toEqual(QUIET);
    expect([await usesThreads(cwd, "a.o"), read(cwd, "a.o").includes("right")]).toEqual([true, true]);
  });

  test("loads one small file for a source without loops", async () => {
    const cwd = scratchFolder({ "a.c": "int x;", "alone/main.js": readFileSync(COMMAND) });
    const { stderr } = await run(process.execPath, ["alone/main.js", "cc", "--verbose", ...COMPILE], { cwd });
    expect(stderr).toBe("loopwright: a.c: passed through: it has no loops\n");
    expect(readFileSync(COMMAND).length).toBeLessThan(50_000);
  });

  test("passes a source through whose name holds a line break", async () => {
    const cwd = scratchFolder({ "a\n.c": SCALE });
    expect((await cc(cwd, ["--verbose", "gcc", "-c", "a\n.c"])).stderr).toContain("holds a line break");
  });

  test.skipIf(!hasTool("make"))("has make rebuild when the settings change or go, and only then", async () => {
    const cwd = scratchFolder({
      "a.c": SCALE,
      "a.c.tuning.json": "broken",
      "loopwright.json": '{ "version": 1 }',
      Makefile: "a.o:\n\ttrue\n-include a.d\n",
    });
    expect((await cc(cwd, [...COMPILE, "-MMD"])).stderr).toContain("a.c.tuning.json:1:1");
    const ask = async (...flags: string[]) => (await run("make", ["-q", ...flags], { cwd })).status;
    for (const name of ["a.c", "a.c.tuning.json", "loopwright.json"]) utimesSync(join(cwd, name), 1e9, 1e9);
    expect([await ask(), await ask("-W", "loopwright.json"), await ask("-W", "a.c.tuning.json")]).toEqual([0, 1, 1]);
    rmSync(join(cwd, "a.c.tuning.json"));
    expect(await ask()).toBe(1);
  });
});

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findGcc, scratchFolder } from "../../support/c.js";
import { loopwright } from "../../support/command.js";
import { ENVIRONMENT, SCALE } from "../../support/launcher.js";

/** Frozen: every later version must read it. It was written for SCALE in `src/a é.c`. */
const BASELINE_V1 = readFileSync(new URL("baseline-v1.json", import.meta.url), "utf8");
const FILE = "src/a é.c";
const BROKEN = SCALE.replace("a[i][j] *= 2;", "/* é😀 */ a[i][j] *= report(i);");
const check = (cwd: string, ...args: string[]) => loopwright(["check", ...args], { cwd, env: ENVIRONMENT });

test("an edit that only moves lines passes, and leaves the baseline as it was", async () => {
  const moved = `/* new */\r\n\r\nint x;\r\n${SCALE.replaceAll("\n", " // c\r\n\t")}`;
  const cwd = scratchFolder({ [FILE]: moved, "b.json": BASELINE_V1 });
  const result = await check(join(cwd, "src"), "a é.c", "--baseline", "../b.json");
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("against the baseline: 0 regressions\n") });
  expect((await check(cwd, FILE, "--baseline", "new.json", "--update-baseline")).status).toBe(0);
  expect(JSON.parse(readFileSync(join(cwd, "new.json"), "utf8"))).toEqual(JSON.parse(BASELINE_V1));
});

test("a nest that loses its threads fails against the configuration's baseline", async () => {
  const configuration = '{ "version": 1, "baseline": "b.json", "options": { "runtime": "none" } }';
  const cwd = scratchFolder({ [FILE]: SCALE, "b.json": BASELINE_V1, "loopwright.json": configuration });
  const { status, stdout } = await check(cwd, FILE, "--format", "json");
  expect([status, JSON.parse(stdout)]).toMatchObject([
    1,
    { regions: [{ status: "optimized" }], regressions: [{ file: FILE, function: "scale", line: 2, lost: "parallel" }] },
  ]);
});

test("SARIF has the regression and its cause, at columns that count UTF-16 units", async () => {
  const cwd = scratchFolder({ [FILE]: `int report(int);\n${BROKEN}`, "b.json": BASELINE_V1 });
  const { status, stderr } = await check(cwd, FILE, "--baseline", "b.json", "--format", "sarif", "-o", "out.sarif");
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining(`${FILE}:3:3: error: the loop nest in scale is no longer`),
  ]);
  const { version, runs } = JSON.parse(readFileSync(join(cwd, "out.sarif"), "utf8"));
  const column = BROKEN.split("\n")[2]!.indexOf("report") + 1;
  const physicalLocation = {
    artifactLocation: { uri: "src/a%20%C3%A9.c" },
    region: { startLine: 4, startColumn: column, endLine: 4, endColumn: column + "report(i)".length },
  };
  expect([version, ...runs[0].results.slice(0, 2)]).toMatchObject([
    "2.1.0",
    { ruleId: "no-longer-optimized", level: "error" },
    { ruleId: "call-with-effects", level: "note", locations: [{ physicalLocation }] },
  ]);
  for (const { ruleId, ruleIndex } of runs[0].results) expect(runs[0].tool.driver.rules[ruleIndex].id).toBe(ruleId);
});

test.skipIf(!findGcc())("a database gives each file its flags, with its compiler or without", async () => {
  const source = `#include "t.h"\n#ifdef ON\n${SCALE.replace("double", "T")}#endif\n`;
  const database = [
    {
      directory: ".",
      file: "../a.c",
      command: `gcc -fopenmp "-I../my inc" -DON -include "../my inc/f.h" -MD -c ../a.c`,
    },
    { directory: ".", file: "../b.c", arguments: ["/absent/cc", "-I", "../my inc", "-DON", "-c", "../b.c"] },
    { directory: ".", file: "../c.cpp", command: "c++ -c ../c.cpp" },
    { directory: ".", file: "../vendor/d.c", command: "gcc -c ../vendor/d.c" },
  ];
  const cwd = scratchFolder({
    "a.c": source,
    "b.c": source,
    "my inc/t.h": "typedef double T;",
    "my inc/f.h": "static inline void spin(void) { for (;;); }",
    "loopwright.json": '{ "version": 1, "exclude": ["vendor"] }',
    "build/compile_commands.json": JSON.stringify(database),
  });
  const { status, stdout } = await check(cwd, "build", "--format", "json");
  expect([status, existsSync(join(cwd, "build/a.d"))]).toEqual([0, false]);
  expect(JSON.parse(stdout)).toMatchObject({
    regions: [
      { file: "a.c", line: 4, start: source.indexOf("for"), status: "optimized", parallel: true },
      { file: "b.c", line: 4, status: "optimized", parallel: false },
    ],
    notes: ["header-loops", "no-compiler", "not-c", "excluded"].map((code) => ({ code })),
  });
});

test.skipIf(!findGcc())("a database takes in headers and linked functions as the launcher does", async () => {
  const source = `#include "scale.h"
    double twice(double);
    void f(int n, double a[n][n]) { scale(n, a); }
    void g(int n, double a[n][n]) { for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = twice(a[i][j]); }\n`;
  const cwd = scratchFolder({
    "a.c": source,
    "scale.h": `static ${SCALE}`,
    "twice.c": "double twice(double x) { return 2 * x; }\n",
    "loopwright.json": '{ "version": 1, "linked": [["*.c"]], "baseline": "b.json" }',
    "build/compile_commands.json": '[{ "directory": ".", "file": "../a.c", "command": "gcc -O2 -c ../a.c" }]',
  });
  const { regions, notes } = JSON.parse((await check(cwd, "build", "--format", "json", "--update-baseline")).stdout);
  expect([notes, ...regions]).toMatchObject([
    [],
    { file: "scale.h", function: "scale", status: "optimized" },
    { file: "a.c", function: "g", status: "optimized" },
  ]);
  const [{ digest }] = JSON.parse(BASELINE_V1).nests;
  expect(JSON.parse(readFileSync(join(cwd, "b.json"), "utf8")).nests[1]).toMatchObject({ file: "a.c", digest });

  writeFileSync(join(cwd, "scale.h"), `int report(int);\nstatic ${BROKEN}`);
  expect(await check(cwd, "build")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("scale.h:3:3: error: the loop nest in scale is no longer optimized"),
  });
});

test.each([
  [["a.c", "bad.c", "--baseline", "b.json", "--update-baseline"], "bad.c:1:1: error: "],
  [["a.c", "--baseline", "absent.json"], "--update-baseline writes it"],
  [["a.c", "--baseline", "newer.json"], "newer.json:1:13: error: "],
  [["a.c", "--baseline", "b.json", "-o", "b.json"], "would overwrite b.json"],
  [["newer.json"], "newer.json:1:1: error: "],
])("check %j is refused, and keeps the baseline", async (args, message) => {
  const cwd = scratchFolder({ "a.c": "", "bad.c": "/*", "b.json": BASELINE_V1, "newer.json": '{"version": 2}' });
  expect(await check(cwd, ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(readFileSync(join(cwd, "b.json"), "utf8")).toBe(BASELINE_V1);
});

/** `explain` with a compile command or a database says what the launcher does. */
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { RegionReport } from "../../src/api/report.js";
import { findGcc, scratchFolder } from "../support/c.js";
import { loopwright } from "../support/command.js";
import { cc, SCALE } from "../support/launcher.js";

const gcc = findGcc();
const FILES = {
  "src/a.c": `#include "fill.h"\n${SCALE}void all(float *x) { fill(x); }\n`,
  "include/fill.h": "static inline void fill(float *x) {\n  for (int i = 0; i < SIZE; i++) x[i] = 1;\n}\n",
  "build/.keep": "",
};
const COMMAND = [gcc!, "-O2", "-DSIZE=9", "-I../include", "-c", "../src/a.c"];

test.skipIf(!gcc)("a database gives the launcher's verdicts, and nothing is compiled", async () => {
  const cwd = scratchFolder(FILES);
  const directory = join(cwd, "build");
  writeFileSync(
    join(directory, "compile_commands.json"),
    JSON.stringify([{ directory, file: "../src/a.c", arguments: COMMAND }]),
  );
  const { stdout, stderr } = await loopwright(["explain", "src/a.c", "-p", "build"], { cwd });
  expect([stderr, readdirSync(directory).sort()]).toEqual(["", [".keep", "compile_commands.json"]]);
  const { regions } = JSON.parse((await cc(directory, ["--report", "-", ...COMMAND])).stdout) as {
    regions: RegionReport[];
  };
  expect(regions.map(({ status, parallel }) => [status, parallel])).toEqual([
    ["unchanged", false],
    ["optimized", false],
  ]);
  expect(stdout.match(/^.*loop nest in .*/gm)).toEqual(
    regions.map(
      (one) => `${join("build", one.file)}:${one.line}:${one.column}: loop nest in ${one.function}: ${one.status}`,
    ),
  );
  expect(stdout).toContain("for (int i = 0; i < SIZE; i++)");
  expect(stdout).toMatch(/try: allow threads, by compiling with -fopenmp\n +expected then: [\d.]+x/);
});

test.skipIf(!gcc).each([
  [["--", gcc!, "-O0", "-c", "a.c"], 0, /^a\.c: the build passes it through: -O0 .*\[debug-build\]\n$/],
  [["a.c", "--", gcc!, "-O2", "--coverage"], 0, /^a\.c: the build passes it through: --coverage /],
  [["a.c", "-DN=1", "--", gcc!], 2, /belong in the compile command/],
  [["a.c", "-p", "."], 2, /\. has no command for a\.c/],
  [["a.c", "b.c"], 2, /explain takes one file/],
])("explain %j", async (args, status, text) => {
  const result = await loopwright(["explain", ...args], {
    cwd: scratchFolder({ "a.c": SCALE, "compile_commands.json": "[]" }),
  });
  expect(result.stdout + result.stderr).toMatch(text);
  expect(result.status).toBe(status);
});

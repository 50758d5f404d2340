import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run, scratchFolder } from "../support/c.js";
import { COMMAND, loopwright } from "../support/command.js";

const SCALE = `void scale(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}
`;
const MALFORMED = "int x;\n/* never closed\n";

describe("optimize", () => {
  test("writes the code and the report to files", async () => {
    const cwd = scratchFolder({ "a.c": SCALE });
    const result = await loopwright(["optimize", "a.c", "-o", "b.c", "--report", "r.json", "--force"], { cwd });
    expect(result).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(readFileSync(join(cwd, "b.c"), "utf8")).toContain("lw_thrd_run(");
    expect(JSON.parse(readFileSync(join(cwd, "r.json"), "utf8")).regions).toMatchObject([
      { function: "scale", file: "a.c", line: 2, status: "optimized", parallel: true },
    ]);
    expect(readdirSync(cwd).sort()).toEqual(["a.c", "b.c", "r.json"]);
  });

  test("pipes megabytes through, and keeps bytes that are no UTF-8", async () => {
    const comments = `/* caf\xE9 ${"x".repeat(100)} */\r\n`.repeat(20_000);
    const input = Buffer.from(SCALE + comments, "latin1");
    const { status, stdout } = await loopwright(["optimize", "-", "--force"], { input, encoding: "latin1" });
    expect([status, stdout.includes("lw_thrd_run("), stdout.endsWith(comments)]).toEqual([0, true, true]);
  });

  test("ends quietly when its reader leaves", async () => {
    const cwd = scratchFolder({ "a.c": "/* a comment */\n".repeat(50_000) });
    const script = '"$0" "$1" optimize a.c | head -c 1';
    const result = await run("bash", ["-o", "pipefail", "-c", script, process.execPath, COMMAND], { cwd });
    expect(result).toEqual({ status: 0, stdout: "/", stderr: "" });
  });

  test.skipIf(process.platform !== "linux")("keeps a true exit status where its output is closed or full", async () => {
    const cwd = scratchFolder({ "a.c": "int x;\n" });
    // The reader is gone before the command starts.
    const script = `exec 3> >(true); wait $!; "$0" "$1" optimize b.c 2>&3; echo $?; "$0" "$1" optimize a.c >/dev/full; echo $?`;
    expect(await run("bash", ["-c", script, process.execPath, COMMAND], { cwd })).toMatchObject({
      stdout: "2\n2\n",
      stderr: "loopwright: error: cannot write standard output: no space left on device\n",
    });
  });

  test("replaces its own input with C, and warns of a size that neither it nor its headers name", async () => {
    const cwd = scratchFolder({ "a.c": `#include "a.h"\n${SCALE}`, "a.h": "#define M 8\n" });
    const { stderr } = await loopwright(["optimize", "a.c", "-o", "a.c", "--force", "--size", "n=2000,M=8,N=9"], {
      cwd,
    });
    expect(stderr).toBe("loopwright: warning: --size: a.c has no N\n");
    expect(readFileSync(join(cwd, "a.c"), "utf8")).toContain("lw_thrd_run(");
  });

  test("takes -I and -D as a compiler does", async () => {
    const source = `#include <real.h>\n#ifdef ON\n${SCALE.replace("double", "real")}#endif\n`;
    const cwd = scratchFolder({ "ä.c": source, "ïnc/real.h": "typedef float real;\n" });
    const args = ["optimize", "ä.c", "-Iïnc", "-D", "ON", "-DN=3", "--force", "-o", "b.c", "--report", "-"];
    expect(JSON.parse((await loopwright(args, { cwd })).stdout).regions).toMatchObject([
      { file: "ä.c", status: "optimized" },
    ]);
  });

  test("leaves the output file alone where the input is malformed", async () => {
    const cwd = scratchFolder({ "a.c": MALFORMED, "b.c": "old" });
    const { status, stderr } = await loopwright(["optimize", "a.c", "-o", "b.c"], { cwd });
    expect([status, readFileSync(join(cwd, "b.c"), "utf8")]).toEqual([2, "old"]);
    expect(stderr).toMatch(/^a\.c:2:1: error: .*comment.*\n$/);
  });

  test("writes through a link, and keeps the file's permissions", async () => {
    const cwd = scratchFolder({ "a.c": "int x;\n", "real.c": "old" });
    chmodSync(join(cwd, "real.c"), 0o640);
    symlinkSync("real.c", join(cwd, "link.c"));
    await loopwright(["optimize", "a.c", "-o", "link.c"], { cwd });
    expect(lstatSync(join(cwd, "link.c")).isSymbolicLink()).toBe(true);
    expect(readFileSync(join(cwd, "real.c"), "utf8")).toBe("int x;\n");
    expect(statSync(join(cwd, "real.c")).mode & 0o777).toBe(0o640);
    symlinkSync("later.c", join(cwd, "early.c"));
    await loopwright(["optimize", "a.c", "-o", "early.c"], { cwd });
    expect(readFileSync(join(cwd, "later.c"), "utf8")).toBe("int x;\n");
  });

  test("writes into a named pipe without replacing it", async () => {
    const cwd = scratchFolder({ "a.c": "int x;\n" });
    await run("mkfifo", ["pipe"], { cwd });
    const [read] = await Promise.all([
      run("cat", ["pipe"], { cwd }),
      loopwright(["optimize", "a.c", "-o", "pipe"], { cwd }),
    ]);
    expect([read.stdout, statSync(join(cwd, "pipe")).isFIFO()]).toEqual(["int x;\n", true]);
  });

  test("refuses input past its limit", async () => {
    const { status, stderr } = await loopwright(["optimize", "-"], { input: Buffer.alloc(33 * 2 ** 20, " ") });
    expect([status, stderr]).toEqual([2, "loopwright: error: <stdin> is larger than the limit of 32 MiB\n"]);
  });
});

test.each([
  ["optimize missing.c", "cannot read missing.c: no such file or directory"],
  ["optimize .", "cannot read .:"],
  ["optimize a.c -o nowhere/b.c", "cannot write nowhere/b.c"],
  ["optimize a.c --report -", "different places"],
  ["optimize a.c --report ./a.c", "would overwrite a.c"],
  ["optimize a.c --tile-sizes 8,x", "such as 32,32,8"],
  ["optimize a.c --tile-sizes 0", "greater or equal to 1"],
  ["optimize a.c --size n", "such as n=2000"],
  ["optimize a.c --fp fast", "exact, reassociate"],
  ["serve --port 70000", "from 0 to 65535"],
  ["optimize a.c --emit llvm -o a.c", "would overwrite a.c"],
  ["explain --html other.c a.c", "would overwrite other.c"],
  ["explain --svg a.c", "put the source first"],
  ["check a.c/b.c -o other.c", "would overwrite other.c"],
  ["verify a.c -O2", "go after --"],
  ["optimise a.c", "Did you mean optimize?"],
])("loopwright %s exits with 2 and says why", async (line, message) => {
  const { status, stdout, stderr } = await loopwright(line.split(" "), {
    cwd: scratchFolder({ "a.c": SCALE, "other.c": "" }),
  });
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(message);
});

test("explain shows what was done, and each cause with a caret", async () => {
  const source = `${SCALE}void f(int n, double *restrict a) {
  for (int i = 1; i < n; i++) a[i] = a[i - 1] * 2;
}
void g(int n) {
  for (int i = 0; i < n; i++) log_it(i);
}
`;
  const { status, stdout } = await loopwright(["explain", "a.c", "--target", "x86-64-v3"], {
    cwd: scratchFolder({ "a.c": source }),
  });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^a\.c:2:3: loop nest in scale: optimized, parallel\n {3}- /);
  expect(stdout).toMatch(/a\.c:6:\d+: not parallel: .*a\[i - 1\].*\[carried-dependence\]\n {4}6 \| .*\n {6}\| .*\^/);
  expect(stdout).toMatch(/a\.c:9:31: not modelled: .*log_it.*\n {4}9 \| .*\n {6}\| {31}\^/);
  expect(stdout).toMatch(/\n3 loop nests: 1 optimized, 1 unchanged, 1 rejected\n$/);
});

import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Results } from "../../bench/results.js";
import { findGcc, run, scratchFolder } from "../support/c.js";

const MAIN = join(import.meta.dirname, "../../bench/main.ts");
const benchIn = (env: object, args: string[]) =>
  run(process.execPath, ["--import", "tsx", MAIN, "--repeats", "1", "--keep", scratchFolder(), ...args], { env });
const bench = (...args: string[]) => benchIn({}, args);
const saved = (path: string) => JSON.parse(readFileSync(path, "utf8")) as Results;

const PROGRAM = `#include <stdio.h>
#include "report.h"
int main(void) {
#ifdef SHOW
  fprintf(stderr, "%d\\n", RESULT);
#endif
  report();
}`;

function userProgram(result: string) {
  const folder = scratchFolder({
    "my program.c": PROGRAM.replace("RESULT", result),
    "include/report.h": "void report(void);",
    "report.c": '#include <stdio.h>\nvoid report(void) { printf("%g\\n", SECONDS); }',
  });
  const paths = [join(folder, "my program.c"), "-I", join(folder, "include"), "--link", join(folder, "report.c")];
  return [...paths, "-D", "SECONDS=0.25"];
}

describe.skipIf(!findGcc())("npm run bench", () => {
  it("times one of our kernels through the optimizer, and shows saved results again", async () => {
    const json = join(scratchFolder(), "results.json");
    const { status, stdout } = await bench("fir", "--tiny", "--variants", "gcc,ours-gcc", "--json", json);
    expect(status).toBe(0);
    const [row] = saved(json).rows;
    expect(row!.timings["ours-gcc"]).toMatchObject({ agrees: true, samples: [expect.any(Number)] });
    expect(row!.bound!.seconds).toBeGreaterThan(0);
    expect((await bench("--from", json)).stdout).toBe(stdout);
  });

  it("drives a user's program by arguments alone, and names a peer that is not installed", async () => {
    const variants = ["--variants", "gcc,clang", "--clang", "no-such-compiler"];
    const { status, stdout } = await bench(...userProgram("1"), "--check-define", "SHOW", ...variants);
    expect(status).toBe(0);
    expect(stdout).toMatch(/my program +\| 250 ms/);
    expect(stdout).toContain("Skipped clang: no-such-compiler is not on PATH");
  });

  it("builds again only what has changed, and does not time what the launcher leaves alone", async () => {
    const folder = scratchFolder({
      cc: `#!/bin/sh\ncase "$*" in *" -c "*" -o "*unit.o) echo >> "$0.log";; esac\nexec ${findGcc()} "$@"\n`,
      "my time.h": "#define SECONDS 0.25\n",
      "idle.c": '#include <stdio.h>\n#include "my time.h"\nint main(void) { printf("%g\\n", SECONDS); }\n',
    });
    chmodSync(join(folder, "cc"), 0o755);
    const args = [join(folder, "idle.c"), "--gcc", join(folder, "cc"), "--keep", join(folder, "kept"), "--no-check"];
    const compilations = () => readFileSync(join(folder, "cc.log"), "utf8").length;
    expect(await bench(...args, "--variants", "launcher-gcc", "--build-only")).toMatchObject({ status: 0, stdout: "" });
    const before = compilations();
    const { stdout } = await bench(...args, "--variants", "launcher-gcc", "--idle-and-busy");
    expect(stdout.match(/idle +\| 250 ms \| +1.00× \| +same/g)).toHaveLength(2);
    expect(compilations()).toBe(before);
    writeFileSync(join(folder, "my time.h"), "#define SECONDS 0.5\n");
    expect((await bench(...args, "--variants", "gcc")).stdout).toContain("500 ms");
  });

  it("times another version's launcher in the same turns, and the control of a long run only in doubt", async () => {
    const script = `const [cc, ...args] = process.argv.slice(3);
      require("node:child_process").execFileSync(cc, [...args, "-DSECONDS=" + process.env.EARLIER]);`;
    const source =
      '#include <stdio.h>\n#ifndef SECONDS\n#define SECONDS 2\n#endif\nint main(void) { printf("%d\\n", SECONDS); }';
    const folder = scratchFolder({ "main.cjs": script, "long.c": source });
    const args = [join(folder, "long.c"), "--no-check", "--earlier", join(folder, "main.cjs"), "--repeats", "2"];
    const outputAt = async (EARLIER: string) =>
      (await benchIn({ EARLIER }, [...args, "--variants", "earlier-gcc"])).stdout;
    expect(await outputAt("1")).toMatch(/long +\| 2.00 s \| +\| +2.00×/);
    expect(await outputAt("4")).toMatch(/long +\| 2.00 s ±0% \| +1.00× \| +0.50×/);
  });

  it("fails where our results differ", async () => {
    const onlyWithThreads = "\n#ifdef _OPENMP\n1 +\n#endif\n1";
    const { status, stdout } = await bench(...userProgram(onlyWithThreads), "-D", "SHOW", "--variants", "gcc,ours-gcc");
    expect(status).toBe(1);
    expect(stdout).toContain("differs");
  });

  it("takes Pluto's program from polycc, and fails nobody where only a peer differs", async () => {
    const script = '#!/bin/sh\nfor word; do out=$word; done\ncase "$*" in *--nounrolljam*) n=2;; *) n=1;; esac\n';
    const folder = scratchFolder({ polycc: `${script}sed "s/1 + 0/$n/; /#pragma/d" "$1" > "$out"\n` });
    chmodSync(join(folder, "polycc"), 0o755);
    const args = [...userProgram("\n#pragma scop\n1 + 0\n"), "-D", "SHOW", "--variants", "gcc,pluto,pluto-no-jam"];
    const { status, stdout } = await benchIn({ PATH: `${folder}:${process.env.PATH}` }, args);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/my program +\| 250 ms \| 1.00× \| +differs/)]);
  });

  it("does not take silence for agreement", async () => {
    expect((await bench(...userProgram("1"), "--variants", "gcc")).stderr).toContain("prints no results");
  });

  it.each([["no-such-kernel"], ["missing.c"], ["--variants=icc"]])("refuses %s", async (argument) => {
    const { status, stderr } = await bench(argument);
    expect(status).toBe(2);
    expect(stderr).toContain(argument.replace("--variants=", ""));
  });
});

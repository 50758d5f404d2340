/** What a program records. Time is spent only by `burn`, so a share is near a known fraction however busy the machine is. */
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { findRecords, readNotes, readRuns } from "../../../src/cli/profile/records.js";
import { regionsOf } from "../../../src/toolchain/profile/findings.js";
import { mergeRuns } from "../../../src/toolchain/profile/merge.js";
import { findClang, findGcc, run, scratchFolder } from "../../support/c.js";
import { cc } from "../../support/launcher.js";

const FILES = {
  "ways.c": readFileSync(new URL("ways.c", import.meta.url)),
  "burn.c": `#include <time.h>
    static long now(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1000000 + t.tv_nsec / 1000; }
    void burn(void) { for (long start = now(); now() < start + 30000;) {} }`,
  "catching.c": `#include <setjmp.h>
    extern jmp_buf landing;
    void burn(void), jumping(int n);
    void catching(void) { if (setjmp(landing) == 0) jumping(3); burn(); }\n`,
  "library/plugin.c": "void plugged(void (*call)(void)) { for (int i = 0; i < 1; i++) call(); }\n",
  "host.c": `#include <dlfcn.h>
    void burn(void);
    static void *open_and_run(const char *name) {
      void *library = dlopen(name, RTLD_NOW);
      ((void (*)(void (*)(void)))dlsym(library, "plugged"))(burn);
      return library;
    }
    int main(void) {
      dlclose(open_and_run("./plugin.so"));
      burn();
      return dlclose(open_and_run("./plugin.so"));
    }`,
};
const STRICT = ["-O2", "-Wall", "-Wextra", "-pedantic", "-Werror"];

describe.each([
  ["gcc", findGcc()],
  ["clang", findClang()],
])("under %s", (_, compiler) => {
  const cwd = scratchFolder(FILES);

  beforeAll(async () => {
    if (!compiler) return;
    await run(compiler, ["-c", "burn.c"], { cwd });
    const builds = [
      cc(cwd, ["--profile-generate", compiler, ...STRICT, "-fopenmp", "ways.c", "catching.c", "burn.o", "-o", "ways"]),
      cc(join(cwd, "library"), [
        "--profile-generate",
        compiler,
        ...STRICT,
        "-shared",
        "-fPIC",
        "plugin.c",
        "-o../plugin.so",
      ]),
      run(compiler, ["host.c", "burn.o", "-o", "host"], { cwd }),
    ];
    for (const { status, stderr } of await Promise.all(builds)) expect([status, stderr]).toEqual([0, ""]);
  }, 100_000);

  /** Runs the commands at once, and gives the first nest of each function. */
  async function profileOf(...commands: string[][]) {
    for (const path of findRecords(cwd).runs) rmSync(path);
    const env = { OMP_WAIT_POLICY: "passive" };
    const ended = await Promise.all(commands.map(([program, ...args]) => run(join(cwd, program!), args, { cwd, env })));
    expect(ended.map(({ status, stderr }) => [status, stderr])).toEqual(commands.map(() => [0, ""]));
    const { notes, runs } = findRecords(cwd);
    const merged = mergeRuns(notes.map(readNotes), readRuns(runs));
    const nests = Object.fromEntries(regionsOf(merged).map((region) => [region.function, region]));
    return { nests, runs: merged.runs, printed: ended[0]!.stdout };
  }

  const tested = test.skipIf(!compiler);

  tested(
    "a nest that is left by return, goto or longjmp gets no later time, and one that exits keeps its own",
    async () => {
      const { nests, printed } = await profileOf(["ways", "early"]);
      const line =
        FILES["ways.c"]
          .toString()
          .split("\n")
          .findIndex((text) => text.includes("__LINE__")) + 1;
      expect(printed).toBe(`77 ${line} ways.c\n`);
      for (const name of ["returning", "going", "jumping"]) {
        expect([name, nests[name]!.calls, nests[name]!.share < 0.1]).toEqual([name, 1, true]);
      }
      expect(nests.exiting!.share).toBeGreaterThan(0.1);
      expect(nests.exiting!.share).toBeLessThan(0.45);
      expect(nests.returning).toMatchObject({ status: "rejected", sizes: [{ values: { n: 9 } }] });
      expect(nests.forks).toMatchObject({ calls: 0, share: 0 });
    },
  );

  tested("a recursion counts its time once, and a nest that a case enters has no probe", async () => {
    const { nests } = await profileOf(["ways", "recursion"]);
    expect([nests.recursing!.calls, nests.hinted!.calls, nests.duff!.calls]).toEqual([15, 1, undefined]);
    expect(nests.recursing!.share).toBeGreaterThan(0.7);
    expect(nests.recursing!.share).toBeLessThanOrEqual(1);
  });

  tested("where no file can grow, the program runs and leaves no record", async () => {
    for (const path of findRecords(cwd).runs) rmSync(path);
    const { status } = await run("sh", ["-c", "ulimit -f 0; exec ./ways nothing"], { cwd });
    expect([status, findRecords(cwd).runs]).toEqual([0, []]);
  });

  tested("no call is lost among threads", async () => {
    const { nests } = await profileOf(["ways", "threads"]);
    expect([nests.leaf!.calls, nests.work!.calls, nests.team!.calls]).toEqual([1_201_001, 6, 1]);
  });

  tested("children add to their parent's run, also where they end by _exit or a signal", async () => {
    const { nests, runs } = await profileOf(["ways", "forks"]);
    expect([runs, nests.leaf!.calls, nests.forks!.calls, nests.burning!.calls]).toEqual([1, 400_001, 1, 1]);
    expect(nests.burning!.share).toBeGreaterThan(0.5);
  });

  tested("a library that is opened and closed takes its time from the nest that calls it", async () => {
    const { nests, runs } = await profileOf(["ways", "plugins"]);
    expect([runs, nests.plugged!.calls]).toEqual([1, 3]);
    expect(nests.plugged!.share).toBeGreaterThan(0.7);
    expect(nests.plugins!.share).toBeLessThan(0.3);
  });

  tested("a program without probes goes on after it has closed the library with the sampler", async () => {
    const { nests, runs } = await profileOf(["host"]);
    expect([runs, nests.plugged!.calls]).toEqual([2, 2]);
  });

  tested("runs at once add up, whatever their working folder, and the sampler keeps none alive", async () => {
    const { nests, runs } = await profileOf(["ways", "elsewhere"], ["ways", "elsewhere"], ["ways", "last thread"]);
    expect([runs, nests.leaf!.calls]).toEqual([3, 2_400_003]);
  });
});

import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile, findClang, findCompiler, run, scratchFolder } from "../../support/c.js";
import { gcc, HARNESS, QUIET_BUILD, runOn, teamSource } from "./threads.js";

const thrd = { runtime: "thrd" } as const;
const THREE = "aaaaabbbbbcccc";

/** The output of `main` on three threads. The first file defines `team`. */
async function outputOf(
  main: string,
  { files = [teamSource(thrd)], flags = [] as string[], compiler = gcc!, env = {} } = {},
) {
  const folder = scratchFolder(Object.fromEntries(files.map((text, at) => [`${at}.c`, text])));
  const paths = files.map((_, at) => join(folder, `${at}.c`));
  const { program } = await compile(compiler, HARNESS + main, [...QUIET_BUILD, ...paths, ...flags]);
  const { status, stdout, stderr } = await runOn(program, 3, env);
  expect([status, stderr]).toEqual([0, ""]);
  return stdout.trim().split("\n");
}

describe.skipIf(!gcc)("the thrd runtime", () => {
  test("has one pool for all files, whatever their prefixes, also in one translation unit", async () => {
    const files = [teamSource(thrd) + teamSource(thrd, "second", "int lw_taken;"), teamSource(thrd, "third")];
    const main = `int second(int, int *), third(int, int *);
      int main(void) { letters(42, team), letters(42, second), letters(42, third); printf("%d\\n", threads_seen); }`;
    expect(await outputOf(main, { files })).toEqual([THREE, THREE, THREE, "3"]);
  });

  test("takes LOOPWRIGHT_THREADS first, and passes over a value that is no number", async () => {
    const main = "int main(void) { letters(42, team); }";
    expect(await outputOf(main, { env: { LOOPWRIGHT_THREADS: "2" } })).toEqual(["aaaaaaabbbbbbb"]);
    expect(await outputOf(main, { env: { LOOPWRIGHT_THREADS: "-x" } })).toEqual([THREE]);
  });

  test("starts new workers in the child of a fork, and ends with the last of the user's threads", async () => {
    const main = `#include <sys/wait.h>
      #include <unistd.h>
      int main(void) {
        letters(42, team), fflush(stdout);
        if (fork() == 0) letters(42, team), exit(0);
        wait(0), letters(42, team);
        pthread_exit(0);
      }`;
    expect(await outputOf(main)).toEqual([THREE, THREE, THREE]);
  });

  test("works with the threads that it can get", async () => {
    const main = `static int allowed;
      int __real_pthread_create(pthread_t *, void *, void *(*)(void *), void *);
      int __wrap_pthread_create(pthread_t *id, void *how, void *(*work)(void *), void *data) {
        return allowed > 0 ? (allowed--, __real_pthread_create(id, how, work, data)) : 11;
      }
      int main(void) { letters(42, team), allowed = 1, letters(42, team), all_sizes(0), allowed = 9, letters(42, team); }`;
    const output = await outputOf(main, { flags: ["-Wl,--wrap=pthread_create"] });
    expect(output).toEqual(["aaaaaaaaaaaaaa", "aaaaaaabbbbbbb", THREE]);
  });

  const canMove = process.platform === "linux" && availableParallelism() > 1;
  test.skipIf(!canMove)("sends a new worker off the caller's processor, and leaves it unpinned", async () => {
    const main = `int sched_getaffinity(int, size_t, void *), __real_pthread_setaffinity_np(pthread_t, size_t, void *);
      static int calls, missing[2];
      int __wrap_pthread_setaffinity_np(pthread_t thread, size_t size, unsigned char *mask) {
        unsigned char own[128];
        sched_getaffinity(0, sizeof own, own);
        for (size_t at = 0; at < size && calls < 2; at++) missing[calls] += __builtin_popcount(own[at] ^ mask[at]);
        return calls++, __real_pthread_setaffinity_np(thread, size, mask);
      }
      int main(void) { letters(42, team); printf("%d %d %d\\n", calls % 2, missing[0], missing[1]); }`;
    const flags = ["-Wl,--wrap=pthread_setaffinity_np"];
    const outputUnder = (policy: string) =>
      outputOf(main, { flags, env: { LOOPWRIGHT_THREADS: "2", OMP_WAIT_POLICY: policy } });
    expect(await outputUnder("active")).toEqual(["aaaaaaabbbbbbb", "0 1 0"]);
    expect(await outputUnder("passive")).toEqual(["aaaaaaabbbbbbb", "0 0 0"]);
  });

  test("leaves no worker behind in a library that is unloaded", async () => {
    const folder = scratchFolder({ "library.c": teamSource(thrd, "loaded") });
    await run(gcc!, ["-shared", "-fPIC", "-pthread", "library.c", "-o", "library.so"], { cwd: folder });
    const main = `#include <dlfcn.h>
      int team(int n, int *owner) {
        void *library = dlopen("${folder}/library.so", RTLD_NOW);
        const int right = ((int (*)(int, int *))dlsym(library, "loaded"))(n, owner);
        return dlclose(library), right;
      }
      int main(void) { letters(42, team), letters(42, team); pthread_exit(0); }`;
    expect(await outputOf(main, { files: [], flags: ["-rdynamic", "-ldl"] })).toEqual([THREE, THREE]);
  });

  const clang = findClang();
  test.skipIf(!clang)("claims none of the user's names, and settles no feature macro", async () => {
    const prelude = "#define size 1\n#define next (\n#define count\nint time, clock_t, sched_param;";
    const late = "#define _GNU_SOURCE\n#include <string.h>\nvoid *(*gnu_only)(const void *, int, size_t) = memrchr;\n";
    const files = [teamSource(thrd, "team", prelude) + late];
    expect(await outputOf("int main(void) { letters(42, team); }", { files, compiler: clang, flags: ["-O2"] })).toEqual(
      [THREE],
    );
  });

  const watched = findCompiler(["clang-22", "clang", "gcc"], ["-fsanitize=thread"]);
  test.skipIf(!watched)("shows ThreadSanitizer no race", async () => {
    const main = "int main(void) { all_sizes(0), from_three_threads(), letters(42, team); }";
    expect(await outputOf(main, { compiler: watched, flags: ["-fsanitize=thread", "-O1"] })).toEqual([THREE]);
    const spinning = { LOOPWRIGHT_THREADS: "2", OMP_WAIT_POLICY: "active" };
    expect(await outputOf(main, { compiler: watched, flags: ["-fsanitize=thread"], env: spinning })).toEqual([
      "aaaaaaabbbbbbb",
    ]);
  });
});

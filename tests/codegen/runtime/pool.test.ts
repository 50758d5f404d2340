import { availableParallelism } from "node:os";
import { describe, expect, test } from "vitest";
import { findClang, findCompiler, run, scratchFolder } from "../../support/c.js";
import { gcc, linesOf, teamSource } from "../c/threads.js";

const thrd = { runtime: "thrd" } as const;
const outputOf = (main: string, options = {}) => linesOf(main, { files: [teamSource(thrd)], ...options });
const hasTwo = availableParallelism() > 1;

describe.skipIf(!gcc || process.platform !== "linux")("the pool", () => {
  test("serves all files, whatever their prefixes, also in one translation unit", async () => {
    const files = [teamSource(thrd) + teamSource(thrd, "second", "int lw_taken;"), teamSource(thrd, "third")];
    const main = `int second(int, int *), third(int, int *);
      int main(void) { meet(3, team), meet(3, second), meet(3, third); printf("%d\\n", threads_seen); }`;
    expect(await outputOf(main, { files })).toEqual(["3", "3", "3", "3"]);
  });

  const ALIVE = 'int main(void) { all_sizes(0), printf("%d\\n", threads_alive()); }';

  test("is switched on by -fopenmp where no runtime is named", async () => {
    const files = [teamSource({ runtime: "auto" })];
    expect(await outputOf(ALIVE, { files })).toEqual(["1"]);
    expect(await outputOf(ALIVE, { files, flags: ["-fopenmp"] })).toEqual(["3"]);
  });

  test("takes LOOPWRIGHT_THREADS first, and passes over a value that is no number", async () => {
    expect(await outputOf(ALIVE, { env: { LOOPWRIGHT_THREADS: "2" } })).toEqual(["2"]);
    expect(await outputOf(ALIVE, { env: { LOOPWRIGHT_THREADS: "-x" } })).toEqual(["3"]);
  });

  test("runs alone inside the program's parallel region, and follows omp_set_num_threads", async () => {
    const main = `#include <omp.h>
      int main(void) {
      #pragma omp parallel num_threads(2)
        all_sizes(0);
        printf("%d\\n", threads_alive());
        omp_set_num_threads(5), meet(5, team);
      }`;
    expect(await outputOf(main, { files: [teamSource({ runtime: "auto" })], flags: ["-fopenmp"] })).toEqual(["2", "5"]);
  });

  test("keeps to the affinity mask", async () => {
    const main = `int main(void) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(sched_getcpu(), &one);
        sched_setaffinity(0, sizeof one, &one);
        all_sizes(0), printf("%d\\n", threads_alive());
      }`;
    expect(await outputOf(main, { env: { OMP_NUM_THREADS: "" } })).toEqual(["1"]);
  });

  test.each([
    ["no quota", { "proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/a/cpu.max": "max 100000\n" }, "8"],
    ["a parent's quota", { "proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/cpu.max": "250000 100000\n" }, "3"],
    [
      "a quota of version 1",
      {
        "proc/self/cgroup": "5:memory:/x\n4:cpu,cpuacct:/host/path\n",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "100000\n",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "50000\n",
      },
      "2",
    ],
  ])("counts eight processors under %s", async (_, root, wanted) => {
    const main = `FILE *__real_fopen(const char *, const char *);
      FILE *__wrap_fopen(const char *path, const char *mode) {
        char moved[999];
        return snprintf(moved, sizeof moved, "${scratchFolder(root)}%s", path), __real_fopen(moved, mode);
      }
      int __wrap_sched_getaffinity(int thread, size_t size, char *mask) { return *mask = -1, 0 * thread * size; }
      ${ALIVE}`;
    const flags = ["-Wl,--wrap=fopen,--wrap=sched_getaffinity"];
    expect(await outputOf(main, { flags, env: { OMP_NUM_THREADS: "" } })).toEqual([wanted]);
  });

  test("has workers in the child of a fork, and ends with the last of the user's threads", async () => {
    const main = `int main(void) {
        meet(3, team);
        if (fork() == 0) meet(3, team), exit(0);
        wait(0), meet(3, team);
        pthread_exit(0);
      }`;
    expect(await outputOf(main)).toEqual(["3", "3", "3"]);
  });

  /** The caller takes a signal while both workers are in the middle of a slow task. */
  const interruptedBy = (handler: string, rest: string) => `#include <setjmp.h>
      #include <signal.h>
      static pthread_t caller;
      static int busy, finished, is_raised;
      sigjmp_buf back;
      static void handle(int signal) { (void)signal, ${handler}; }
      static void interrupt(void) {
        if (!pthread_equal(pthread_self(), caller)) {
          if (__atomic_add_fetch(&busy, 1, __ATOMIC_SEQ_CST) > 2) return;
          while (!__atomic_load_n(&is_raised, __ATOMIC_SEQ_CST)) usleep(1000);
          usleep(100000), __atomic_add_fetch(&finished, 1, __ATOMIC_SEQ_CST);
        } else if (!__atomic_exchange_n(&is_raised, 1, __ATOMIC_SEQ_CST)) raise(SIGUSR1);
      }
      void report(void) { printf("%d finished\\n", finished); }
      int main(void) { caller = pthread_self(), in_team = interrupt, signal(SIGUSR1, handle); ${rest} }`;

  test("lets the workers finish before a signal handler forks", async () => {
    const main = interruptedBy("fork()", "meet(3, team), wait(0), meet(3, team);");
    expect(await outputOf(main)).toEqual(["3", "3", "3", "3"]);
  });

  test("lets the workers leave before a signal handler's exit cleans up", async () => {
    expect(await outputOf(interruptedBy("exit(0)", "atexit(report), meet(3, team);"))).toEqual(["2 finished"]);
  });

  test("lets the workers leave before a signal handler jumps out, and serves the next call", async () => {
    const main = interruptedBy("siglongjmp(back, 1)", "if (sigsetjmp(back, 1)) report(); meet(3, team);");
    expect(await outputOf(main)).toEqual(["2 finished", "3"]);
  });

  test("hands a worker's errno to the caller", async () => {
    const main = `#include <errno.h>
      static pthread_t caller;
      static void fail(void) { if (!pthread_equal(pthread_self(), caller)) errno = EDOM; }
      int main(void) { caller = pthread_self(), in_team = fail, errno = 0, meet(3, team), printf("%d\\n", errno == EDOM); }`;
    expect(await outputOf(main)).toEqual(["3", "1"]);
  });

  test("is not held up by workers that never run", async () => {
    const main = `static void *never(void *data) { return pause(), data; }
      int __real_pthread_create(pthread_t *, void *, void *(*)(void *), void *);
      int __wrap_pthread_create(pthread_t *id, void *how, void *(*work)(void *), void *data) {
        return (void)work, __real_pthread_create(id, how, never, data);
      }
      int main(void) { all_sizes(0), printf("%d %d\\n", threads_alive(), threads_seen), fflush(stdout), _exit(0); }`;
    expect(await outputOf(main, { flags: ["-Wl,--wrap=pthread_create"] })).toEqual(["3 1"]);
  });

  test("works with the threads that it can get, and asks again later", async () => {
    const main = `static int allowed;
      int __real_pthread_create(pthread_t *, void *, void *(*)(void *), void *);
      int __wrap_pthread_create(pthread_t *id, void *how, void *(*work)(void *), void *data) {
        return allowed > 0 ? (allowed--, __real_pthread_create(id, how, work, data)) : 11;
      }
      int main(void) {
        meet(1, team);
        allowed = 1, usleep(20000), meet(2, team), all_sizes(0);
        allowed = 9, usleep(20000), meet(3, team);
      }`;
    expect(await outputOf(main, { flags: ["-Wl,--wrap=pthread_create"] })).toEqual(["1", "2", "3"]);
  });

  test.skipIf(!hasTwo)("sends a new worker off the caller's processor, and leaves it unpinned", async () => {
    const main = `int __real_pthread_setaffinity_np(pthread_t, size_t, cpu_set_t *);
      static int calls, missing[2];
      int __wrap_pthread_setaffinity_np(pthread_t thread, size_t size, cpu_set_t *mask) {
        cpu_set_t own;
        sched_getaffinity(0, sizeof own, &own);
        if (calls < 2) missing[calls++] = CPU_COUNT(&own) - CPU_COUNT(mask);
        return __real_pthread_setaffinity_np(thread, size, mask);
      }
      int main(void) { all_sizes(0), printf("%d %d\\n", missing[0], missing[1]); }`;
    const flags = ["-Wl,--wrap=pthread_setaffinity_np"];
    const outputUnder = (policy: string) =>
      outputOf(main, { flags, env: { LOOPWRIGHT_THREADS: "2", OMP_WAIT_POLICY: policy } });
    expect(await outputUnder("active")).toEqual(["1 0"]);
    expect(await outputUnder("passive")).toEqual(["0 0"]);
  });

  const clang = findClang();
  test.skipIf(!clang)("claims none of the user's names, and settles no feature macro", async () => {
    const prelude = "#define size 1\n#define next (\n#define count\nint time, clock_t, sched_param;";
    const late = "#define _GNU_SOURCE\n#include <string.h>\nvoid *(*gnu_only)(const void *, int, size_t) = memrchr;\n";
    const files = [teamSource(thrd, "team", prelude) + late];
    const main = "int main(void) { meet(3, team); }";
    expect(await outputOf(main, { files, compiler: clang, flags: ["-O2"] })).toEqual(["3"]);
  });

  /** Each round loads the library, calls it from two threads while a third forks, and unloads it. */
  async function afterRounds(rounds: number, compiler: string, flags: string[], env: Record<string, string>) {
    const folder = scratchFolder({ "library.c": teamSource(thrd, "loaded") });
    const build = [...flags, "-shared", "-fPIC", "-pthread", "library.c", "-o", "library.so"];
    expect((await run(compiler, build, { cwd: folder })).stderr).toBe("");
    const main = `#include <dlfcn.h>
      static int (*loaded)(int, int *), wrong;
      int team(int n, int *owner) { return loaded(n, owner); }
      static void *call(void *data) {
        int owner[200];
        return __atomic_add_fetch(&wrong, !team(42, owner), __ATOMIC_RELAXED), data;
      }
      int main(void) {
        for (int round = 0, status; round < ${rounds}; round++) {
          void *const library = dlopen("${folder}/library.so", RTLD_NOW);
          pthread_t callers[2];
          loaded = (int (*)(int, int *))dlsym(library, "loaded");
          if (round == ${rounds} - 1) meet(3, team);
          else if (round % 2) call(0);
          for (int at = 0; at < 2; at++) pthread_create(&callers[at], 0, call, 0);
          if (FORKS && fork() == 0) call(0), _exit(wrong);
          for (int at = 0; at < 2; at++) pthread_join(callers[at], 0);
          if (FORKS) wait(&status), wrong += status != 0;
          dlclose(library);
        }
        printf("%d wrong\\n", wrong);
        if (FORKS) pthread_exit(0);
      }`;
    return outputOf(main, { files: [], compiler, flags: [...flags, "-rdynamic", "-ldl"], env });
  }

  test("survives 1,000 rounds of fork, unload and concurrent callers", async () => {
    const output = await afterRounds(1000, gcc!, ["-O1", "-DFORKS=1"], { OMP_WAIT_POLICY: "active" });
    expect(output).toEqual(["3", "0 wrong"]);
  });

  const watched = findCompiler(["clang-22", "clang", "gcc"], ["-fsanitize=thread"]);
  test.skipIf(!watched).each(["passive", "active"])("shows ThreadSanitizer no race, waiting %s", async (policy) => {
    const [flags, env] = [["-fsanitize=thread", "-O1"], { OMP_WAIT_POLICY: policy }];
    const main = `int main(void) {
        meet(3, team), all_sizes(0), from_three_threads();
        if (fork() == 0) meet(3, team), _exit(0);
        wait(0), meet(3, team);
      }`;
    const options = { compiler: watched, flags, env: { ...env, TSAN_OPTIONS: "die_after_fork=0:atexit_sleep_ms=0" } };
    expect(await outputOf(main, options)).toEqual(["3", "3", "3"]);
    expect(await afterRounds(100, watched!, [...flags, "-DFORKS=0"], options.env)).toEqual(["3", "0 wrong"]);
  });
});

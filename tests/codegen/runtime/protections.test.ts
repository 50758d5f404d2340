/** What a program may do around its loops, under each runtime. */
import { describe, expect, test } from "vitest";
import { run, scratchFolder } from "../../support/c.js";
import { gcc, gccWithLibomp, LIBRARIES, linesOf, teamSource } from "../c/threads.js";

describe.each(["auto", "openmp", "gomp", "kmp"] as const)("under %s, a program", (runtime) => {
  const compiler = runtime === "kmp" ? gccWithLibomp : gcc;
  const check = test.skipIf(!compiler || process.platform !== "linux");
  const outputOf = (main: string) => linesOf(main, { files: [teamSource({ runtime })], flags: [LIBRARIES[runtime]] });

  check("forks, changes the floating-point mode and blocks signals after its first threads", async () => {
    const main = `#include <fenv.h>
      #include <signal.h>
      static int faults;
      static pthread_t caller;
      static void rounds_up(void) {
        volatile float zero = 0, tiny = 1e-38f;
        if (1 + tiny == 1) __atomic_add_fetch(&faults, 1, __ATOMIC_RELAXED);
        if (!pthread_equal(caller, pthread_self())) zero = 1 / zero;
      }
      int main(void) {
        sigset_t set;
        int signal = 0;
        meet(3, team);
        caller = pthread_self(), feclearexcept(FE_ALL_EXCEPT), fesetround(FE_UPWARD), in_team = rounds_up;
        meet(3, team), printf("%d faults, flag %d\\n", faults, fetestexcept(FE_DIVBYZERO) != 0);
        in_team = 0;
        sigemptyset(&set), sigaddset(&set, SIGUSR1), pthread_sigmask(SIG_BLOCK, &set, 0);
        kill(getpid(), SIGUSR1), usleep(20000), sigwait(&set, &signal);
        pthread_sigmask(SIG_BLOCK, 0, &set);
        printf("signal %d, blocked %d\\n", signal == SIGUSR1, sigismember(&set, SIGTERM)), fflush(stdout);
        if (fork() == 0) alarm(20), all_sizes(0), puts("child"), exit(0);
        /* A meeting is a stall, after which OpenMP's teams rest. */
        wait(0), usleep(450000), meet(3, team);
      }`;
    expect(await outputOf(main)).toEqual(["3", "3", "0 faults, flag 1", "signal 1, blocked 0", "child", "3"]);
  });

  check("keeps its exception flags across a team of one", async () => {
    const main = `#include <fenv.h>
      int main(void) {
        volatile float zero = 0;
        int owner[200];
        zero = 1 / zero, team(3, owner), printf("flag %d\\n", fetestexcept(FE_DIVBYZERO) != 0);
      }`;
    expect(await outputOf(main)).toEqual(["flag 1"]);
  });

  check("runs alone where it traps on floating-point errors, or can have no threads", async () => {
    const main = `#include <fenv.h>
      #include <sys/resource.h>
      int main(void) {
        if (feenableexcept(FE_INVALID) == 0) all_sizes(0), fedisableexcept(FE_INVALID);
        printf("%d\\n", threads_alive());
        free(malloc(100000)), setrlimit(RLIMIT_AS, &(struct rlimit){0, RLIM_INFINITY});
        all_sizes(0), printf("%d\\n", threads_seen);
      }`;
    expect(await outputOf(main)).toEqual(["1", "1"]);
  });

  check("unloads a library that has used threads", async () => {
    const folder = scratchFolder({ "library.c": teamSource({ runtime }, "loaded") });
    await run(compiler!, ["-shared", "-fPIC", "library.c", "-o", "library.so", LIBRARIES[runtime]], { cwd: folder });
    const main = `#include <dlfcn.h>
      int team(int n, int *owner) {
        void *const library = dlopen("${folder}/library.so", RTLD_NOW);
        const int right = ((int (*)(int, int *))dlsym(library, "loaded"))(n, owner);
        return dlclose(library), usleep(20000), right;
      }
      int main(void) { meet(3, team), meet(3, team); }`;
    const options = { files: [], flags: ["-rdynamic", "-ldl"], env: { OMP_WAIT_POLICY: "active" } };
    expect(await linesOf(main, options)).toEqual(["3", "3"]);
  });
});

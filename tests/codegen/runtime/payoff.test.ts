import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { compile, findGcc, run } from "../../support/c.js";
import { linesOf, teamSource } from "../c/threads.js";

const FOLDER = fileURLToPath(new URL("../../../src/codegen/runtime", import.meta.url));
const gcc = findGcc();

/** Its arguments are the threads, the rounds, and for each kind of phase: how many follow each other, trips, and times. */
const SIMULATION = `#include "payoff.h"
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  const int size = atoi(argv[1]);
  long long spent = 0, best = 0;
  for (int round = atoi(argv[2]); round > 0; round--)
    for (int at = 3; at < argc; at += 4)
      for (int left = atoi(argv[at]); left > 0; left--) {
        const int trips = atoi(argv[at + 1]), alone = atoi(argv[at + 2]), team = atoi(argv[at + 3]);
        team_record *const record = take_record(4096, trips, size);
        const int time = runs_alone(record) ? alone : team;
        note_phase(record, trips, time), give_back_record(record);
        spent += time, best += alone < team ? alone : team;
      }
  printf("%f", (double)spent / (double)best);
}`;

type Phases = readonly [count: number, trips: number, alone: number, shared: number];

describe.skipIf(!gcc)("the choice between threads and the caller alone", () => {
  let program: string;
  beforeAll(async () => {
    ({ program } = await compile(gcc!, SIMULATION, ["-I", FOLDER, "-fsanitize=undefined", "-fno-sanitize-recover"]));
  });

  /** The simulated time, over that of the best choice for each phase. */
  async function excessOf(threads: number, rounds: number, ...kinds: Phases[]) {
    const { stdout, stderr } = await run(program, [threads, rounds, ...kinds.flat()].map(String));
    expect(stderr).toBe("");
    return parseFloat(stdout);
  }

  test.each<[string, number, number, ...Phases[]]>([
    ["waking takes longer than the work", 2, 50_000, [1, 100, 2, 30]],
    ["the threads write to the same lines", 2, 2000, [1, 100, 90, 300]],
    ["threads halve a short phase", 2, 20_000, [1, 100, 20, 10]],
    ["many threads share a short phase", 32, 100_000, [1, 100, 640, 22]],
    ["one team has short and long loops", 2, 20_000, [1, 10, 2, 5], [1, 1000, 40, 21]],
    ["the other processors become busy", 2, 1, [1000, 100, 20, 10], [100_000, 100, 20, 40]],
    ["the other processors become free", 2, 1, [1000, 100, 20, 40], [100_000, 100, 20, 10]],
    ["a long phase hides among short ones with its trips", 2, 200, [99, 100, 3, 4], [1, 100, 100_000, 50_000]],
  ])("comes within 5%% of the best where %s", async (_, threads, rounds, ...kinds) => {
    expect(await excessOf(threads, rounds, ...kinds)).toBeLessThan(1.05);
  });

  test("never tries a long phase alone, nor one that runs only a few times", async () => {
    expect(await excessOf(4, 5000, [1, 100, 1600, 400])).toBe(1);
    expect(await excessOf(2, 30, [1, 100, 600, 300])).toBe(1);
  });

  test.skipIf(process.platform !== "linux")("lets a team do all its work once, whichever way it runs", async () => {
    // This clock goes on with each reading, and more where a worker is woken, so a shared phase takes longer.
    const main = `static long long clock_now, wakings;
      int __real_pthread_cond_broadcast(pthread_cond_t *);
      int __wrap_pthread_cond_broadcast(pthread_cond_t *event) {
        return __atomic_add_fetch(&clock_now, 40, __ATOMIC_RELAXED), __real_pthread_cond_broadcast(event);
      }
      int __real_clock_gettime(int, struct timespec *);
      int __wrap_clock_gettime(int clock, struct timespec *time) {
        static struct timespec start;
        if (!start.tv_sec) __real_clock_gettime(clock, &start);
        const long long now = __atomic_add_fetch(&clock_now, 5, __ATOMIC_RELAXED);
        return time->tv_sec = start.tv_sec + 60 + now / 1000000, time->tv_nsec = now % 1000000 * 1000, 0;
      }
      int main(void) {
        int owner[200];
        for (int call = 0; call < 2000; call++) {
          const long long before = clock_now;
          if (!team(42, owner)) printf("wrong\\n");
          wakings += clock_now - before > 11 * 2 * 5;
        }
        printf("%s\\n", wakings == 0 ? "never shared" : wakings < 1000 ? "mostly alone" : "mostly shared");
      }`;
    const flags = ["-Wl,--wrap=clock_gettime,--wrap=pthread_cond_broadcast"];
    expect(await linesOf(main, { files: [teamSource({ runtime: "thrd" })], flags })).toEqual(["mostly alone"]);
  });
});

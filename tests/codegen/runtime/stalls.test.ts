import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { compile, run } from "../../support/c.js";
import { optimize } from "../../../src/index.js";
import { gcc, linesOf, teamSource } from "../c/threads.js";

const FOLDER = fileURLToPath(new URL("../../../src/codegen/runtime", import.meta.url));

/** Its arguments are the threads, a phase's time alone and shared, a stall's length, and the time between two. */
const SIMULATION = `#include "stalls.h"
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  const int size = atoi(argv[1]), alone = atoi(argv[2]), team = atoi(argv[3]), stall = atoi(argv[4]), gap = atoi(argv[5]);
  team_record *const record = take_record(4096, 100, size);
  stall_account account = {0, 0, 0};
  long long now = 0, phases = 0;
  for (long long calm = 0; now < 10000000; phases++)
    if (rests(&account, record, now)) now += alone;
    else {
      const int lost = (calm += team) > gap ? (calm = 0, stall) : 0;
      note_stall(&account, record, lost, team * (size - 1ll), now += team + lost);
    }
  printf("%f", (double)(phases * alone) / (double)now);
}`;

describe.skipIf(!gcc)("a team of OpenMP", () => {
  let program: string;
  beforeAll(async () => {
    ({ program } = await compile(gcc!, SIMULATION, ["-I", FOLDER, "-fsanitize=undefined", "-fno-sanitize-recover"]));
  });

  test.each<[string, number, ...number[]]>([
    ["each phase waits for two time slices", 0.95, 2, 100, 50, 8000, 0],
    ["a member runs half of the time", 0.95, 2, 100, 80, 3000, 3000],
    ["stalls are rare", 1.9, 2, 100, 50, 20_000, 1_000_000],
    ["many threads gain more than they wait", 15, 64, 6400, 100, 3000, 1000],
    ["a phase gains more than a stall costs", 1.8, 2, 200_000, 100_000, 8000, 0],
  ])("where %s, has over %d times the speed of one thread", async (_, least, ...values) => {
    const { stdout, stderr } = await run(program, values.map(String));
    expect(stderr).toBe("");
    expect(parseFloat(stdout)).toBeGreaterThan(least);
  });

  test.skipIf(process.platform !== "linux")("runs alone after it has waited for members that did not run", async () => {
    const main = `static pthread_t caller;
      static int helped;
      static void stall(void) {
        if (!pthread_equal(caller, pthread_self())) __atomic_store_n(&helped, 1, __ATOMIC_RELAXED), usleep(2000);
      }
      int main(void) {
        int owner[200];
        caller = pthread_self(), in_team = stall;
        for (int call = 0; call < 5; call++) helped = 0, putchar(!team(42, owner) ? '!' : helped ? 's' : 'a');
      }`;
    const [ways] = await linesOf(main, { files: [teamSource({ runtime: "openmp" })], flags: ["-fopenmp"] });
    expect(ways).toMatch(/^ss+a[as]*$/);
  });
});

test("a file with OpenMP of its own gets a team for each phase, unless it asks for that runtime", async () => {
  const source = `void steps(int t, int n, double (*a)[n], double (*b)[n]) {
      for (int s = 0; s < t; s++) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i][j] = a[n - 1 - i][j] / 3;
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = b[i][n - 1 - j] / b[n - 1 - i][j];
      }
    }
    void own(void (*work)(void)) {
    #pragma omp parallel
      work();
    }`;
  const barriersUnder = async (runtime: "auto" | "openmp") => {
    const { code } = await optimize({ source, options: { target: "x86-64-v3", runtime } });
    expect(code).toContain('("omp parallel if');
    return code.includes('("omp barrier")');
  };
  expect([await barriersUnder("auto"), await barriersUnder("openmp")]).toEqual([false, true]);
});

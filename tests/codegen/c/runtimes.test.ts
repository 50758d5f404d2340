import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Threading } from "../../../src/ir/threading.js";
import { compile, scratchFolder } from "../../support/c.js";
import { gcc, gccWithLibomp, HARNESS, LIBRARIES, QUIET_BUILD, runOn, teamSource } from "./threads.js";

const MAIN = `${HARNESS}
int main(void) {
  if (getenv("MEETING")) meet(atoi(getenv("MEETING")), team);
  else letters(42, team);
  all_sizes(0);
  from_three_threads();
#pragma omp parallel num_threads(2)
  all_sizes(0);
  return 0;
}`;
const main = join(scratchFolder({ "main.c": MAIN }), "main.c");

/** Who runs 14 iterations on 1, 2, 3 and 7 threads, with a block for each. */
const BLOCKS = { 1: "aaaaaaaaaaaaaa", 2: "aaaaaaabbbbbbb", 3: "aaaaabbbbbcccc", 7: "aabbccddeeffgg" };

describe.each(["openmp", "gomp", "kmp", "thrd"] as const)("%s", (runtime) => {
  const compiler = runtime === "kmp" ? gccWithLibomp : gcc;
  async function build(options: Omit<Threading, "runtime">) {
    const flags = [...QUIET_BUILD, "-fopenmp", main, LIBRARIES[runtime]];
    const { program } = await compile(compiler!, teamSource({ runtime, ...options }), flags);
    return async (threads: number, env = {}) => {
      const { status, stdout, stderr } = await runOn(program, threads, env);
      expect(status, stderr).toBe(0);
      return stdout.trim();
    };
  }

  test.skipIf(!compiler)("runs each iteration once: any trip count, nested, and from several threads", async () => {
    const output = await build({});
    for (const [threads, owners] of Object.entries(BLOCKS)) {
      expect(await output(Number(threads), { MEETING: threads })).toBe(threads);
      if (runtime !== "thrd") expect(await output(Number(threads))).toBe(owners);
    }
  });

  test.skipIf(!compiler)("takes a fixed number of threads over the environment's", async () => {
    expect(await (await build({ threads: 7, schedule: "static" }))(2, runtime === "thrd" ? { MEETING: "7" } : {})).toBe(
      runtime === "thrd" ? "7" : BLOCKS[7],
    );
  });

  if (runtime === "thrd") return;

  test.skipIf(!compiler)("deals out static chunks in turn", async () => {
    const output = await build({ schedule: "static-chunked", chunkSize: 4 });
    expect([await output(1), await output(3), await output(7)]).toEqual([
      BLOCKS[1],
      "aaaabbbbccccaa",
      "aaaabbbbccccdd",
    ]);
  });

  test.skipIf(!compiler)("keeps dynamic and guided chunks together", async () => {
    expect(await (await build({ schedule: "dynamic", chunkSize: 5 }))(3)).toMatch(/^a{5}(.)\1{4}(.)\2{3}$/);
    expect(await (await build({ schedule: "guided", chunkSize: 7 }))(3)).toMatch(/^a{7}(.)\1{6}$/);
  });

  test.skipIf(!compiler)("leaves the schedule to OMP_SCHEDULE", async () => {
    const output = await build({ schedule: "runtime" });
    expect(await output(3, { OMP_SCHEDULE: "static,2" })).toBe("aabbccaabbccaa");
    expect(await output(2, { OMP_SCHEDULE: "guided" })).toMatch(/^[ab]{14}$/);
  });
});

test.skipIf(!gccWithLibomp)("kmp is right in a program where libgomp answers the omp_ functions", async () => {
  const flags = [...QUIET_BUILD, "-fopenmp", main, "-Wl,--no-as-needed", "-lgomp", "-lomp"];
  const { program } = await compile(gccWithLibomp!, teamSource({ runtime: "kmp" }), flags);
  expect((await runOn(program, 3)).stdout.trim()).toBe(BLOCKS[3]);
});

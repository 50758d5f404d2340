import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import type { Options } from "../../../src/index.js";
import { compile, compileAndRun, run } from "../../support/c.js";
import { clang, compileIr, emitIr, gcc, hasTools } from "./build.js";

const SOURCE = readFileSync(new URL("teams.c", import.meta.url), "utf8");
const ENVIRONMENT = {
  OMP_WAIT_POLICY: "passive",
  OMP_SCHEDULE: "dynamic,2",
  OMP_MAX_ACTIVE_LEVELS: "2",
  OMP_DISPLAY_AFFINITY: "true",
  OMP_AFFINITY_FORMAT: "team of %N",
};

describe.skipIf(!hasTools)("teams in IR", () => {
  let expected: string;
  beforeAll(async () => void (expected = await compileAndRun(gcc!, SOURCE, ["-O1"])));

  test.each<[Options, string]>([
    [{ runtime: "gomp" }, "GOMP_loop_static_start"],
    [{ runtime: "gomp", schedule: "static-chunked", chunkSize: 2 }, "GOMP_loop_static_next"],
    [{ runtime: "gomp", schedule: "guided", threads: 5 }, "GOMP_loop_guided_start"],
    [{ runtime: "gomp", schedule: "runtime" }, "GOMP_loop_runtime_start"],
    [{ runtime: "kmp" }, "__kmpc_for_static_init_8"],
    [{ runtime: "kmp", schedule: "static-chunked", chunkSize: 2, threads: 5 }, "__kmpc_for_static_fini"],
    [{ runtime: "kmp", schedule: "guided", chunkSize: 3 }, "__kmpc_dispatch_init_8"],
    [{ runtime: "thrd" }, "lw_thrd_run_v2"],
  ])("%j gives the serial result on 1, 2, 3 and 7 threads", async (options, callee) => {
    const { code, host, report } = await emitIr(SOURCE, options);
    expect(report.regions.filter(({ parallel }) => !parallel)).toEqual([]);
    expect(code).toContain(`@${callee}(`);
    const object = await compileIr(code, ["-O0"]);
    const { program } = await compile(options.runtime === "kmp" ? clang! : gcc!, host, [object, "-fopenmp"]);
    for (const threads of ["1", "2", "3", "7"]) {
      const env = { ...ENVIRONMENT, OMP_NUM_THREADS: threads, LOOPWRIGHT_THREADS: threads };
      const { status, stdout, stderr } = await run(program, [], { env });
      expect([status, stdout.replace(/^team of.*\n/gm, "")], threads).toEqual([0, expected]);
      if (options.runtime !== "thrd" && threads === "7")
        expect(stdout + stderr).toContain(`team of ${options.threads ?? threads}`);
    }
  });

  test("the runtime none needs no library", async () => {
    const { code, host } = await emitIr(SOURCE, { runtime: "none" });
    expect(await compileAndRun(gcc!, host, [await compileIr(code, ["-O0"])])).toBe(expected);
  });
});

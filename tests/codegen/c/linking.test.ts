import { describe, expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { findGcc, run, scratchFolder } from "../../support/c.js";
import { hasTool } from "../../support/tools.js";

const gcc = findGcc();
const isX86 = process.arch === "x64";
const scale = (head: string, name: string) => `${head} void ${name}(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 2;
}
`;

async function succeed(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(program, args, { cwd });
  expect([status, stderr]).toEqual([0, ""]);
  return stdout;
}

describe.skipIf(!gcc || !isX86)("a file that is built for two processors", () => {
  test("shares no function between the builds but the thrd runtime, which has the instructions of both", async () => {
    const source = `#define LOCAL_INLINE static inline
${scale("inline", "shared")}${scale("__attribute__((noinline))", "apart")}${scale("LOCAL_INLINE", "local")}
void use(int n, double a[n][n]) { local(n, a); }`;
    const { code } = await optimize({ source, options: { runtime: "thrd" } });
    const cwd = scratchFolder({ "a.c": code });
    const weakTeams = [];
    for (const level of ["x86-64", "x86-64-v4"]) {
      await succeed(cwd, gcc!, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-O1", `-march=${level}`, "-c", "a.c");
      weakTeams.push((await succeed(cwd, "nm", "a.o")).match(/(?<= W )\w+_team_\w+/g));
    }
    const own = [expect.stringMatching(/^lw_shared_/)];
    expect(weakTeams).toEqual([own, own]);
    expect(weakTeams[0]).not.toEqual(weakTeams[1]);
    const functions = (await succeed(cwd, "objdump", "-d", "--no-show-raw-insn", "a.o")).split("\n\n");
    const runtime = functions
      .filter((text) => /^\w+ <lw_/.test(text) && !/^.*_(team|loops|guarded|fuses)_/.test(text))
      .join();
    expect(runtime).toContain("lw_thrd_run");
    expect(runtime).not.toMatch(/\t(v\w+|popcnt|shlx|andn)\s/);
  });
});

test.skipIf(!hasTool("arm-linux-gnueabihf-gcc")).each([
  ['a"\n.err\n.c', false],
  ['a" ; .err /* \\ ??/.c', true],
])("the assembler reads nothing of the path %j as code", async (path, isNamed) => {
  const source =
    "int dot(int n, short *a, short *b) { int s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }";
  const { code } = await optimize({ source, path, options: { target: "armv7" } });
  expect(/^#line \d+ "/m.test(code)).toBe(isNamed);
  const cwd = scratchFolder({ "a.c": code });
  await succeed(cwd, "arm-linux-gnueabihf-gcc", "-g", "-mfpu=neon", "-c", "a.c");
  expect(await succeed(cwd, "arm-linux-gnueabihf-objdump", "-d", "a.o")).toContain("vmlal.s16");
});

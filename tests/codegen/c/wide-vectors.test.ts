import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { binary } from "../../../src/ir/expression.js";
import type { Node } from "../../../src/ir/loop-ast.js";
import type { Layout } from "../../../src/ir/scop.js";
import { DOUBLE } from "../../../src/ir/types.js";
import { compile, outputOf, run } from "../../support/c.js";
import { array, assign, cell, loop, parameter, program, splice } from "./fixture.js";
import { gcc, QUIET_BUILD } from "./threads.js";

const hasAvx2 =
  process.platform === "linux" && process.arch === "x64" && /\bavx2\b/.test(readFileSync("/proc/cpuinfo", "latin1"));

const SOURCE = `int printf(const char *, ...);
struct holder { double v[8]; };
static void twice(int n, double *a, struct holder *p) {
  /*@<*/(void)n, (void)p, a[7] = -1;/*@>*/
}
int main(void) {
  struct holder p = {{0, 1, 2, 3, 4, 5, 6, 7}};
  twice(8, p.v, &p);
  return printf("%g", p.v[7]) < 0;
}`;

async function built(runtime: "openmp" | "thrd", layout: Layout | undefined, flags: string[] = []) {
  const wide = cell("a", layout ? ["0", "i"] : ["i"], { ...DOUBLE, lanes: 4 });
  const body: Node[] = [
    { kind: "team", body: [loop("i", "n - 1", [assign(wide, binary("+", wide, wide))], { step: 4, shared: "even" })] },
  ];
  const scop = { parameters: [parameter("n")], arrays: [array("a", layout ? 2 : 1, layout)] };
  const { code } = splice(SOURCE, [program(scop, body)], { threading: { runtime }, vectorBytes: 32 });
  const { program: path } = await compile(gcc!, code, [...QUIET_BUILD, "-O2", "-fopenmp", ...flags]);
  return { output: await outputOf(path), isWide: /vaddpd.*ymm/.test((await run("objdump", ["-d", path])).stdout) };
}

describe.skipIf(!gcc || !hasAvx2)("wide vectors, built by gcc without -march,", () => {
  test.each(["openmp", "thrd"] as const)("get their instructions in our own function under %s", async (runtime) => {
    expect(await built(runtime, undefined)).toEqual({ output: "14", isWide: true });
  });

  test("leave the work to the original where they stay in the user's function", async () => {
    const layout: Layout = { kind: "nested", base: "p", suffixes: [".v", ""] };
    expect(await built("openmp", layout)).toEqual({ output: "-1", isWide: false });
    expect(await built("openmp", layout, ["-mavx2"])).toEqual({ output: "14", isWide: true });
  });
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LLVM } from "../../../src/codegen/llvm/index.js";
import { optimize } from "../../../src/index.js";
import type { Expression } from "../../../src/ir/expression.js";
import { INT } from "../../../src/ir/types.js";
import { PRESETS, targetOf } from "../../../src/machine/targets.js";
import { verify } from "../../../src/toolchain/verify.js";
import { compile, compileAndRun, outputOf, scratchFolder } from "../../support/c.js";
import { array, assign, cell, loop, parameter, program, statement } from "../c/fixture.js";
import { compileIr, emitIr, gcc, hasTools } from "./build.js";

const BLEND = `static void kernel(int n, float out[][64], float a[][64], float b[][64]) {
  for (int j = 0; j < 64; j++)
    for (int i = 0; i < n; i++)
      out[i][j] = a[i][j] + b[i][j];
}`;
const SERIAL = { runtime: "none", target: "x86-64-v3" } as const;
const OPTIONS = { path: "a.c", threading: { runtime: "none" }, target: targetOf(PRESETS["x86-64-v3"]) } as const;

function metadata(ir: string, reference: string): string {
  return new RegExp(`^${reference} = (.*)`, "m").exec(ir)![1]!;
}

test("an access is apart from another array only where one of the two is written", async () => {
  const { code } = await emitIr(BLEND, SERIAL);
  const labels = (list: string) =>
    metadata(code, list)
      .match(/!\d+/g)!
      .map((scope) => /"(.*)"/.exec(metadata(code, scope))![1]);
  const claims = [...code.matchAll(/!alias.scope (!\d+), !noalias (!\d+)/g)].map(
    ([, own, others]) => `${labels(own!).join()}: ${labels(others!).sort().join()}`,
  );
  expect(new Set(claims)).toEqual(new Set(["out: a,b", "a: out", "b: out"]));
});

test("a vector loop is marked as parallel over its own accesses, which lead to the statement's line", async () => {
  const { code } = await emitIr(BLEND, SERIAL);
  const [, group, location] = /store float .*!llvm.access.group (!\d+), !dbg (!\d+)/.exec(code)!;
  expect(code).toContain(`!{!"llvm.loop.parallel_accesses", ${group}}`);
  expect(code).toContain('!{!"llvm.loop.vectorize.enable", i1 true}');
  expect(metadata(code, location!)).toContain("line: 4, column: 7");
});

test("a register tile has vector types, and its remainder loops are not vectorized", async () => {
  const { code } = await emitIr(
    `void f(int n, double c[n][n], double a[n][n], double b[n][n]) {
       for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
     }`,
    SERIAL,
  );
  expect(code).toContain("fmul <4 x double>");
  expect(code).toContain("@llvm.fmuladd.v4f64");
  expect(code).toContain('!{!"llvm.loop.vectorize.enable", i1 false}');
});

test("the source map covers the instructions of a statement", () => {
  const span = { file: "a.c", start: 0, end: 1, line: 1, column: 1 };
  const region = { function: "f", functionStart: 0, span, remarks: [] };
  const model = {
    regions: [region],
    takenNames: new Set<string>(),
    mayBeMacro: () => false,
    presumedPlace: () => span,
  };
  const scop = { arrays: [array("a", 1)], statements: [statement(["i"], "0 <= i < 9", ["a", "i"])] };
  const copy = assign(cell("a", ["@i"]), cell("a", ["@i + 9"]));
  const body = [loop("@i", "8", [{ kind: "instance", statement: "S0", body: [copy] }])];
  const { code, sourceMap } = LLVM.splice(";", model, new Map([[region, program(scop, body)]]), OPTIONS);
  const mapped = sourceMap.flatMap(({ firstLine, lastLine }) => code.split("\n").slice(firstLine - 1, lastLine));
  const operations = mapped.map((line) => /^ +(?:\S+ = )?(\w+)/.exec(line)![1]);
  expect(operations).toEqual(["add", "getelementptr", "load", "getelementptr", "store"]);
});

describe.skipIf(!hasTools)("linked", () => {
  test("files with the same names link into one program, whatever their paths hold", async () => {
    const path = 'd\\ir/"é"\n; x.c';
    const outputs = [];
    for (const [name, operator] of Object.entries({ one: "+", two: "*", three: "+" })) {
      const source = `${BLEND.replace("] + b", `] ${operator} b`)}
float ${name}(void) { float out[1][64], a[1][64] = {{3}}, b[1][64] = {{5}}; kernel(1, out, a, b); return out[0][0]; }`;
      outputs.push(await emitIr(source, { runtime: "none" }, path));
    }
    const folder = scratchFolder(Object.fromEntries(outputs.map(({ host }, at) => [`${at}.c`, host])));
    const files = await Promise.all(
      outputs.map(async ({ code }, at) => [join(folder, `${at}.c`), await compileIr(code)]),
    );
    const main = `#include <stdio.h>
float one(void), two(void), three(void);
int main(void) { printf("%g %g %g", one(), two(), three()); }`;
    expect(await compileAndRun(gcc!, main, files.flat())).toBe("8 15 8");
  });

  test("a SCoP without source text gets a C function, which is right for overlapping arrays too", async () => {
    const source = "void shift(int n, double *from, double *to) { for (int i = 0; i < n; i++) to[i] = from[i] + 1; }";
    const scop = (await optimize({ source, options: { emit: "scop" } })).code;
    const name = /"name": "(\w+)"/.exec(scop)![1];
    for (const force of [false, true]) {
      const { code, host } = await optimize({ source: scop, options: { emit: "llvm", runtime: "none", force } });
      expect(code).toContain("fadd double");
      const main = `#include <stdio.h>
int main(void) {
  double a[41] = {0}, b[40];
  ${name}(40, a, a + 1), ${name}(40, a, b);
  printf("%g %g", a[40], b[39]);
}`;
      expect(await compileAndRun(gcc!, host + main, [await compileIr(code)])).toBe("40 40");
    }
  });

  test("the classifications of floating-point numbers need no library", async () => {
    const body = ["isnan", "isinf", "isfinite", "signbit"].map((callee, at) => {
      const call: Expression = { kind: "call", type: INT, callee, operands: [cell("x", ["@i"])] };
      return assign(cell("r", [`4 * @i + ${at}`], INT), call);
    });
    const flat = (base: string) => ({ kind: "nested", base, suffixes: [""] }) as const;
    const scop = { parameters: [parameter("n")], arrays: [array("x", 1, flat("x")), array("r", 1, flat("r"), INT)] };
    const { code, host } = LLVM.printFunctions([program(scop, [loop("@i", "n - 1", body)])], OPTIONS);
    const main = `#include <stdio.h>
int main(void) {
  double x[] = {__builtin_nan(""), -__builtin_inf(), -0.0, 2};
  int r[16];
  kernel(4, x, r);
  for (int i = 0; i < 16; i++) printf("%d%c", r[i], i % 4 < 3 ? ',' : ' ');
}`;
    const { program: built } = await compile(gcc!, host + main, [await compileIr(code, ["-O1", "-w"])]);
    expect(await outputOf(built)).toBe("1,0,0,0 0,-1,0,1 0,0,1,1 0,0,1,0 ");
  });

  test("verify runs the IR, and so finds a fault in it", async () => {
    const source = Buffer.from(`#include <stdio.h>\n${BLEND}
int main(void) { float out[2][64], a[2][64] = {{3}}, b[2][64] = {{5}}; kernel(2, out, a, b); printf("%g", out[0][0]); }`);
    const request = { source, path: "a.c", options: { emit: "llvm", force: true, runtime: "thrd" } } as const;
    const output = await optimize(request);
    const settings = { cc: gcc!, compilerArguments: ["-O0"], programArguments: [], driver: false, timeoutSeconds: 60 };
    const outcomes = [];
    for (const code of [output.code, Buffer.from(output.code.toString().replaceAll("= fadd", "= fsub"))])
      for await (const { outcome } of verify(request, { ...output, code }, settings)) outcomes.push(outcome);
    expect(outcomes).toEqual(["same", "different"]);
  });
});

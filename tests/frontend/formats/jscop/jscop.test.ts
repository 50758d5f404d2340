import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { optimize } from "../../../../src/index.js";
import { findCompiler, outputOf, run, scratchFolder } from "../../../support/c.js";
import { askIsl, FORCED, islCompiler, refusalOf, savedOnWindows } from "../isl/tools.js";

const OPTIONS = { ...FORCED, emit: "jscop" };
const LONG = "-9223372036854775808 <= n <= 9223372036854775807";

/** `A[j][i] = A[j][i] + 1` in the wrong loop order, over rows of 100 that LLVM has flattened. */
function columns(changes: object = {}, statement: object = {}): string {
  const relation = "[n] -> { Stmt[i0, i1] -> MemRef_A[i0 + 100i1] }";
  const statements = [
    {
      accesses: ["read", "write"].map((kind) => ({ kind, relation })),
      domain: "[n] -> { Stmt[i0, i1] : 0 <= i0 < n and 0 <= i1 < n }",
      name: "Stmt",
      schedule: "[n] -> { Stmt[i0, i1] -> [i0, i1] }",
      ...statement,
    },
  ];
  const arrays = [{ name: "MemRef_A", sizes: ["*"], type: "double" }];
  return JSON.stringify(
    { arrays, context: `[n] -> {  : ${LONG} }`, location: "café.c:3-5", name: "%a---%b", statements, ...changes },
    undefined,
    3,
  );
}

test("only the schedule changes, and the old one stays for sizes at which rows overlap", async () => {
  const source = savedOnWindows(columns());
  const { code, report } = await optimize({ source, options: { emit: "jscop", force: true, tiling: false } });
  expect(report.regions).toMatchObject([
    { function: "%a---%b", status: "optimized", guards: ["subscripts stay in their rows: n <= 100"] },
  ]);
  const schedule = "[n] -> { Stmt[i0, i1] -> [0, i1, i0] : n <= 100; Stmt[i0, i1] -> [1, i0, i1] : n >= 101 }";
  expect(code).toBe(source.replace("[n] -> { Stmt[i0, i1] -> [i0, i1] }", schedule));
});

test("a nest of four loops gets skewed tiles, which stall Polly, only where tile sizes ask for them", async () => {
  const source = `void f(double a[200][200][200]) { for (int t = 0; t < 100; t++)
    for (int i = 1; i < 199; i++) for (int j = 1; j < 199; j++) for (int k = 0; k < 200; k++)
      a[i][j][k] = a[i - 1][j][k] + a[i + 1][j][k] + a[i][j - 1][k] + a[i][j + 1][k]; }`;
  const { code: model } = await optimize({ source, options: { emit: "jscop", reschedule: false } });
  const isSkewed = async (options: object) =>
    /floor\(\(\w+ \+ [a-z]/.test((await optimize({ source: model, options })).code);
  expect(await isSkewed({ emit: "isl" })).toBe(true);
  expect([await isSkewed({ emit: "jscop" }), await isSkewed(OPTIONS)]).toEqual([false, true]);
});

test("its own output reads back", async () => {
  const { code } = await optimize({ source: columns(), options: OPTIONS });
  const again = await optimize({ source: code, options: { emit: "isl", reschedule: false, postOptimizations: false } });
  expect(again.code).toContain("floor(");
});

test.each([
  [{ domain: "[n] -> { Stmt[i0, i1] : 0 <= i0, i1 <= 9223372036854775807 }" }, "a number must be below 2^53"],
  [{ domain: "[n] -> { Stmt[i0, i1] : 0 <= i0 < n and i1 >= 0 }" }, "in Stmt, i1 has no upper bound"],
  [{ schedule: "" }, "Stmt has no schedule of its own"],
])("a SCoP that cannot be modelled is written unchanged, since Polly needs a file: %#", async (statement, message) => {
  const source = columns({}, statement);
  const { code, report } = await optimize({ source, options: OPTIONS });
  expect(code).toBe(source);
  expect(report.regions).toMatchObject([{ status: "rejected", reasons: [{ code: "unsupported-scop", message }] }]);
});

test.each([
  [columns(), {}, /^1:1: JSCoP has no statement bodies.*--emit jscop/],
  [columns({ context: undefined }), OPTIONS, /^1:1: context: this field is required/],
  [columns({ context: "René" }), OPTIONS, /context: expected "{", found "Ren\?"/],
  [columns({ context: "[n] -> { S[i] }" }), OPTIONS, /^11:15: context: expected a condition on the parameters/],
  [columns({}, { schedule: "[n] -> { Stmt[i0] -> [i0] }" }), OPTIONS, /schedule: Stmt has 2 iterators, not 1/],
  [
    columns({}, { schedule: "[n] -> { Stmt[i0, i1] -> [i2 + 1] }" }),
    OPTIONS,
    /^\d+:\d+: statements\[0\].schedule: "i2" is not declared/,
  ],
])("bad input is refused with its place: %#", async (source, options, message) => {
  expect(await refusalOf(source, options)).toMatch(message);
});

test.skipIf(!islCompiler)("isl reads each set and map that is written for C, as JSCoP and as JSON", async () => {
  const source = `void f(int max, int ld, float *a, int *at) {
    for (int not = max - 1; not >= 0; not -= 2) for (int j = 0; j < max; j++) if (j != not) a[not * ld + j] = j;
  }
  void g(int n, int at[restrict], float x[restrict]) { for (int i = 0; i < n; i++) x[at[i]] += 1; }`;
  const outputs = await Promise.all(["jscop", "scop"].map((emit) => optimize({ source, options: { emit } })));
  const fields = outputs.flatMap(({ code }) => [...code.matchAll(/"(domain|context|schedule|relation)": "([^"]*)"/g)]);
  expect(fields.length).toBeGreaterThan(14);
  const answers = await askIsl(fields.map(([, key, text]) => `${/domain|context/.test(key!) ? "set" : "map"} ${text}`));
  expect(fields.filter((_, at) => answers[at] === "error").map(([field]) => field)).toEqual([]);
  const again = await optimize({ source: outputs[0]!.code, options: OPTIONS });
  expect(again.report.regions.map((region) => region.function)).toEqual(["f", "g"]);
});

const PROGRAM = `int printf(const char *, ...);
static double a[60][20], b[60][20], c[60][20];
void kernel_product(long n) {
  for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) for (long k = 0; k < n; k++)
    ((double *)c)[20 * i + j] += ((double *)a)[20 * i + k] * ((double *)b)[20 * k + j];
}
void kernel_sweeps(int n, double *restrict x) {
  for (int t = 0; t < n; t++) for (int i = 1; i < n; i++) x[i] = (x[i - 1] + x[i] + x[i + 1]) / 3;
}
void kernel_rows(long n, double x[n][n]) {
  for (long j = 0; j < n; j++) for (long i = 1; i < n; i++) x[i][j] += x[i - 1][j];
}
int main(void) {
  for (int i = 0; i < 60; i++) for (int j = 0; j < 20; j++) a[i][j] = i / (j + 3.0), b[i][j] = 1.0 / (i + 2 * j + 1);
  kernel_product(19), kernel_product(27), kernel_sweeps(19, a[7]), kernel_rows(20, a + 30);
  for (int i = 0; i < 60; i++) for (int j = 0; j < 20; j++) printf("%a %a\\n", a[i][j], c[i][j]);
  return 0;
}`;
const clang = findCompiler(["clang-22"]);
const hasPolly =
  clang && spawnSync("opt-22", ["-passes=polly-custom<prepare>", "-disable-output"], { input: "" }).status === 0;
if (!hasPolly && process.env.LOOPWRIGHT_REQUIRE_TOOLS) throw new Error("needs opt-22 with Polly");

describe.skipIf(!hasPolly)("Polly", () => {
  test("imports our schedules for what it exported, and the results stay, also where rows overlap or vary", async () => {
    const cwd = scratchFolder({ "program.c": PROGRAM });
    const call = async (command: string) => {
      const [name, ...args] = command.split(" ");
      const { status, stderr } = await run(name!, args, { cwd });
      expect(status, stderr).toBe(0);
    };
    const polly = "-polly-process-unprofitable -polly-only-func=^kernel_ -polly-dependences-computeout=0";
    await call("clang-22 -O1 -Xclang -disable-llvm-passes -ffp-contract=off -S -emit-llvm program.c -o raw.ll");
    await call("opt-22 -S -passes=mem2reg,instcombine,simplifycfg,loop(loop-rotate,indvars) raw.ll -o in.ll");
    await call(`opt-22 -passes=polly-custom<prepare;export-jscop> ${polly} -disable-output in.ll`);
    const files = readdirSync(cwd).filter((name) => name.endsWith(".jscop"));
    expect(files).toHaveLength(3);
    for (const file of files) {
      const { code, report } = await optimize({ source: readFileSync(join(cwd, file)), options: OPTIONS });
      expect(report.regions[0]!.tileSizes).toContain(3);
      writeFileSync(join(cwd, file), code);
    }
    await call(`opt-22 -S -passes=polly-custom<prepare;import-jscop;ast;codegen> ${polly} in.ll -o out.ll`);
    // The old loops become unreachable, so equal results are those of the new ones.
    const branches = /br i1 \S+, label (%polly\.start\d*), label (\S+)/g;
    const code = readFileSync(join(cwd, "out.ll"), "utf8");
    expect(code.match(branches)).toHaveLength(3);
    writeFileSync(join(cwd, "out.ll"), code.replace(branches, "br i1 true, label $1, label $2"));
    await Promise.all([call("clang-22 -w in.ll -o old"), call("clang-22 -w out.ll -o new")]);
    expect(await outputOf(join(cwd, "new"))).toBe(await outputOf(join(cwd, "old")));
  });
});

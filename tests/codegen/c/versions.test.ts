/** One program on several processors: each runs the version that fits it, and all give the plain build's bits. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../../src/index.js";
import { optimizeKeepingStages } from "../../../src/pipeline/inspect.js";
import { interpretRegion } from "../../../src/pipeline/interpretation.js";
import { compile, findClang, findGcc, outputOf, run, scratchFolder } from "../../support/c.js";
import { cc } from "../../support/launcher.js";
import { hasTool } from "../../support/tools.js";

const [gcc, clang] = [findGcc(), findClang()];
const isX86 = process.platform === "linux" && process.arch === "x64";
const canEmulate = isX86 && hasTool("qemu-x86_64");
const features = isX86 ? readFileSync("/proc/cpuinfo", "latin1") : "";
const HOST = / avx512bw /.test(features) ? "avx512" : / avx2 /.test(features) ? "avx2" : "vectorizing";

/** Its sums would show a fused product, and its maximum takes an instruction that depends on the level. */
const KERNEL = `void rows(int n, const float *a, const float *b, float *out) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      const float sum = out[j] + a[i * n + j] * b[i];
      out[j] = sum > b[j] ? sum : b[j];
    }
}
`;

/** The call comes before any other constructor, such as the one that `__builtin_cpu_supports` needs. */
const MAIN = `int printf(const char *, ...);
void rows(int, const float *, const float *, float *);
static float a[301 * 301], b[301], out[301];
static void early(void) {
  for (int at = 0; at < 301 * 301; at++) a[at] = 1.0f / (float)(at % 17 + 1) - 0.2f, b[at % 301] = 1.0f / (float)(at % 13 + 3);
  rows(301, a, b, out);
}
__attribute__((used, section(".preinit_array"))) static void (*first)(void) = early;
int main(void) {
  for (int at = 0; at < 301; at++) printf("%a\\n", out[at]);
  return 0;
}
`;
const main = `${scratchFolder({ "main.c": MAIN })}/main.c`;

/** Each call of new loops first prints the attribute of their function. */
function announcingVersions(code: string): string {
  const functions = [...code.matchAll(/^lw_outlined lw_(\w+) .*void (lw_\w+_loops_\w+)\(/gm)];
  return functions.reduce(
    (text, [, level, name]) => text.replace(new RegExp(`^ +${name}\\(`, "m"), `__builtin_printf("@${level}\\n");\n$&`),
    code,
  );
}

async function outputOn(processor: string, program: string): Promise<string> {
  if (processor === "host") return outputOf(program);
  const { status, stdout } = await run("qemu-x86_64", ["-cpu", processor, program]);
  expect(status).toBe(0);
  return stdout;
}

const PORTABLE: Options = { target: "x86-64-v2", dispatch: "avx512" };
const portable = optimizeKeepingStages({ source: KERNEL, options: PORTABLE });

test("the report names the versions, and the interpreter agrees with each", async () => {
  const { result, answer, job } = await portable;
  expect(result.report.regions[0]!.transformations.join("\n")).toMatch(
    /planned for AVX2\nwith SSE2 .*\n.* has AVX-512, /,
  );
  const outcome = answer.outcomes[0]!;
  expect(await interpretRegion(outcome, job, 0.25)).toMatchObject({ outcome: "same" });
  const last = outcome.byLevel!.at(-1)!;
  const empty = {
    job: last.job,
    result: { ...last.result, recipe: undefined, program: { ...last.result.program!, body: [] } },
  };
  const broken = { ...outcome, byLevel: [outcome.byLevel![0]!, empty] };
  expect(await interpretRegion(broken, job, 0.25)).toMatchObject({ outcome: "different" });
});

describe.skipIf(!gcc || !clang || !canEmulate)("the processor chooses", () => {
  async function versionsRun(compiler: string, code: string, flags: string[], processors: string[]) {
    const all = ["-O2", "-Wall", "-Wextra", "-Werror", ...flags, main];
    const expected = await outputOf((await compile(compiler, KERNEL, all)).program);
    const { program } = await compile(compiler, announcingVersions(code), all);
    const outputs = await Promise.all(processors.map((processor) => outputOn(processor, program)));
    for (const output of outputs) expect(output.replace(/^@.*\n/, "")).toBe(expected);
    return outputs.map((output) => /^@(.*)/.exec(output)?.[1] ?? "original");
  }

  test.each([
    ["gcc", gcc, ["-ffp-contract=fast", "-static"]],
    ["clang", clang, ["-ffp-contract=on"]],
  ])("between three versions under %s", async (_, compiler, flags) => {
    const processors = ["qemu64", "SandyBridge", "Haswell,-xsave", "Haswell", "host"];
    const ran = await versionsRun(compiler!, (await portable).result.code, flags, processors);
    expect(ran).toEqual(["vectorizing", "vectorizing", "vectorizing", "avx2", HOST]);
  });

  test.skipIf(HOST !== "avx512")("AVX2 where clang would fuse with AVX-512", async () => {
    expect(await versionsRun(clang!, (await portable).result.code, ["-ffp-contract=fast"], ["host"])).toEqual(["avx2"]);
  });

  test("AVX2 in output for AVX-512, with directives under clang too", async () => {
    const { code } = await optimize({ source: KERNEL, options: { target: "x86-64-v4", runtime: "openmp" } });
    expect(await versionsRun(gcc!, code, [], ["qemu64", "Haswell"])).toEqual(["original", "avx2"]);
    expect(await versionsRun(clang!, code, [], ["Haswell"])).toEqual(["avx2"]);
    const { stdout } = await run(clang!, ["-O2", "-fopenmp", "-S", "-o-", "a.c"], {
      cwd: scratchFolder({ "a.c": code }),
    });
    expect(stdout).toMatch(/vmaxps.*zmm/);
  });

  test("in a shared library from the launcher, which exports and imports nothing new", async () => {
    const cwd = scratchFolder({ "a.c": KERNEL });
    expect(await cc(cwd, [gcc!, "-O2", "-fPIC", "-shared", "a.c", "-o", "a.so"])).toMatchObject({
      status: 0,
      stderr: "",
    });
    expect((await run("nm", ["-D", "a.so"], { cwd })).stdout).not.toMatch(/lw_|cpu/);
    expect((await run("objdump", ["-d", "a.so"], { cwd })).stdout).toMatch(/vmaxps.*zmm/);
    const expected = await outputOf((await compile(gcc!, KERNEL, ["-O2", main])).program);
    const { program } = await compile(gcc!, MAIN, [`${cwd}/a.so`]);
    for (const processor of ["qemu64", "Haswell", "host"]) expect(await outputOn(processor, program)).toBe(expected);
  });
});

test("a nest that is always small gets no version behind a call", async () => {
  const source = KERNEL.replace("int n, ", "").replace(/\bn\b/g, "16");
  expect((await optimize({ source, options: PORTABLE })).code).not.toContain("lw_avx2");
});

test("nor does one that gains by threads alone", async () => {
  const source = "#include <math.h>\nvoid f(int n, float *a) { for (int i = 0; i < n; i++) a[i] = powf(a[i], 0.3f); }";
  const { code, report } = await optimize({ source, options: PORTABLE });
  expect(report.regions[0]!.parallel).toBe(true);
  expect(code).not.toContain("lw_avx2");
});

test.skipIf(!gcc)("our attributes keep -fno-builtin in force", async () => {
  const source = "void clear(int n, float *a) { for (int i = 0; i < n; i++) a[i] = 0; }";
  const { code } = await optimize({ source, options: { force: true } });
  const cwd = scratchFolder({ "a.c": code });
  const callsMemset = async (...flags: string[]) => {
    const { stdout } = await run(gcc!, ["-O2", ...flags, "-S", "-o-", "a.c"], { cwd });
    return /^lw_clear_team_[\w.]+:[^]*?\.size/m.exec(stdout)![0].includes("memset");
  };
  expect([await callsMemset(), await callsMemset("-fno-builtin")]).toEqual([true, false]);
});

const SMALL_CALLS = `static void product(int n, int m, int p, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}
double a[36], b[36], c[36];
void six(void) { product(6, 6, 6, a, b, c); }
void any(int n, int m, int p, double *x, double *y, double *z) { product(n, m, p, x, y, z); }
`;

test.skipIf(!gcc || !clang || !isX86)("a call with small constant sizes compiles as it did", async () => {
  const { code } = await optimize({ source: SMALL_CALLS, options: { runtime: "none" } });
  expect(code).toContain("lw_product_guarded_");
  for (const compiler of [gcc!, clang!]) {
    const mnemonicsOf = async (text: string) => {
      const cwd = scratchFolder({ "a.c": text });
      await run(compiler, ["-O3", "-march=haswell", "-c", "a.c"], { cwd });
      const { stdout } = await run("objdump", ["--disassemble=six", "--no-show-raw-insn", "a.o"], { cwd });
      return stdout.match(/(?<=:\t)(?:v\w+|call|jmp)/g)!.sort();
    };
    expect(await mnemonicsOf(code), compiler).toEqual(await mnemonicsOf(SMALL_CALLS));
  }
});

/** Files that steer their compiler: the output must build, link and run wherever the original does. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../../src/index.js";
import { compile, findClang, findGcc, outputOf, run, scratchFolder } from "../../support/c.js";
import { announcingNests, splitAnnouncements } from "../../support/fallback.js";

const [gcc, clang] = [findGcc(), findClang()];
const isX86 = process.platform === "linux" && process.arch === "x64";
const has = (feature: string) => isX86 && readFileSync("/proc/cpuinfo", "latin1").includes(` ${feature} `);

/** A product with a transposed factor, and a clipped one. */
const product = (head: string, name: string, step = "c[i][j] += a[k][i] * b[k][j];") => `${head}
void ${name}(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) ${step}
}
`;
const LONGEST_PATH = "{ float t = a[i][k] + b[k][j]; c[i][j] = t > c[i][j] ? t : c[i][j]; }";

const mainCalling = (...names: string[]) => `int printf(const char *, ...);
${names.map((name) => `void ${name}(int n, float c[n][n], float a[n][n], float b[n][n]);`).join("\n")}
static float a[210][210], b[210][210], c[210][210];
static unsigned long long fill(int at, unsigned long long sum) {
again:
  a[at / 210][at % 210] = 1.0f / (float)(at % 17 + 1), b[at / 210][at % 210] = 1.0f / (float)(at % 13 + 1);
  sum += (unsigned long long)((double)c[at / 210][at % 210] * 0x1p28);
  if (++at < 210 * 210) goto again;
  return sum;
}
int main(void) {
  fill(0, 0);
  ${names.map((name) => `${name}(210, c, a, b);`).join(" ")}
  return printf("%llu\\n", fill(0, 0)) < 0;
}
`;

async function rewritten(source: string, options: Options = {}) {
  const { code, report } = await optimize({ source, options: { target: "x86-64-v4", threads: 2, ...options } });
  const nests = report.regions.filter(({ status }) => status === "optimized");
  expect(nests).not.toEqual([]);
  return { code, announcing: announcingNests(code, source, nests) };
}

/** Both builds print the same, the output draws no warning, and `fallbacks` of its nests ran as they were written. */
async function expectSame(
  compiler: string,
  source: string,
  calls: string[],
  flags: string[],
  { fallbacks = 0, options = {} as Options } = {},
) {
  const main = `${scratchFolder({ "main.c": mainCalling(...calls) })}/main.c`;
  const build = (text: string) => compile(compiler, text, ["-O2", "-Wall", "-Wextra", ...flags, main]);
  const [original, ours] = await Promise.all([build(source), build((await rewritten(source, options)).announcing)]);
  expect([original.warnings, ours.warnings]).toEqual(["", ""]);
  const { printed, runs } = splitAnnouncements(await outputOf(ours.program));
  expect(printed).toBe(await outputOf(original.program));
  expect(runs).toHaveLength(fallbacks);
  return ours.program;
}

async function disassembled(program: string): Promise<string[]> {
  return (await run("objdump", ["-d", "--no-show-raw-insn", program])).stdout.split("\n\n");
}

const V2: Options = { target: "x86-64-v2" };

describe.skipIf(!gcc || !isX86)("under gcc", () => {
  test.each(["auto", "openmp"] as const)(
    "hidden visibility and packed structs leave the %s runtime alone",
    async (runtime) => {
      const source = `#pragma GCC visibility push(hidden)\n#pragma pack(1)\n${product("", "f")}`;
      await expectSame(gcc!, source, ["f"], ["-fopenmp"], { options: { ...V2, runtime } });
    },
  );

  test("no helper that a plain function calls is built for an earlier region's instructions", async () => {
    const source = `#define WIDE _Pragma("GCC push_options") _Pragma("GCC target(\\"avx512f,bmi2\\")")
WIDE
${product("", "wide", LONGEST_PATH)}
#pragma GCC pop_options
${product("", "plain", LONGEST_PATH)}`;
    const program = await expectSame(gcc!, source, ["plain"], ["-O0", "-fopenmp"], { options: V2 });
    const functions = (await disassembled(program)).filter((text) => /^\w+ <(lw_(?!wide)|plain)/.test(text));
    expect(functions.join()).toMatch(/<lw_m(in|ax)>:/);
    expect(functions.join()).not.toMatch(/\t(v\w+|shlx|sarx)\s/);
  });

  test.skipIf(!has("avx2"))("each region gets the instructions that it allows", async () => {
    const region = (target: string, name: string) =>
      `#pragma GCC push_options\n#pragma GCC target("${target}")\n${product("", name, LONGEST_PATH)}#pragma GCC pop_options\n`;
    const source = region("avx2", "first") + product("", "second", LONGEST_PATH) + region("arch=haswell", "third");
    const program = await expectSame(gcc!, source, ["first", "second", "third"], [], {
      options: { target: "x86-64-v3" },
    });
    const third = (await disassembled(program)).filter((text) => /^\w+ <lw_third/.test(text));
    expect(third.join()).toMatch(/vmaxps.*ymm/);
  });

  test.skipIf(!has("avx512f"))("a build without fused multiply-adds gains none from our AVX-512", async () => {
    const program = await expectSame(gcc!, product("", "f"), ["f"], ["-ffp-contract=fast", "-fopenmp"]);
    expect((await disassembled(program)).join()).toMatch(/vmulps.*zmm/);
  });

  test.skipIf(!has("avx512f"))("a build that fuses does not let the processor choose other loops", async () => {
    const fusing = ["-march=haswell", "-ffp-contract=fast"];
    await expectSame(gcc!, product("", "f"), ["f"], fusing, { fallbacks: 1, options: { dispatch: "none" } });
    await expectSame(gcc!, product("", "f"), ["f"], ["-march=haswell"]);
  });
});

describe.skipIf(!has("avx2")).each([
  ["gcc", gcc],
  ["clang", clang],
])("under %s", (_, compiler) => {
  test.skipIf(!compiler)("an inline function may have a target, and so may its neighbour", async () => {
    const source = `${product('__attribute__((target("arch=haswell"))) inline', "f")}
extern void f(int n, float c[n][n], float a[n][n], float b[n][n]);
${product('__attribute__((target("tune=znver1")))', "g")}`;
    await expectSame(compiler!, source, ["f", "g"], ["-fopenmp"], { options: V2 });
  });

  test.skipIf(!compiler).each(["x86-64-v2", "x86-64-v4"] as const)(
    "a function with a target runs loops for its own vectors, also where %s is planned for",
    async (target) => {
      const source = product('__attribute__((target("avx2")))', "f");
      const program = await expectSame(compiler!, source, ["f"], [], { options: { target, runtime: "none" } });
      const own = (await disassembled(program)).filter((text) => /^\w+ <f>/.test(text));
      expect(own.join().match(/vmulps.*ymm/g)!.length).toBeGreaterThanOrEqual(12);
    },
  );

  test.skipIf(!compiler)("the loops of a cloned function get wide instructions", async () => {
    const source = `${product('__attribute__((target_clones("avx2", "default"))) static', "cloned")}
void f(int n, float c[n][n], float a[n][n], float b[n][n]) { cloned(n, c, a, b); }`;
    const program = await expectSame(compiler!, source, ["f"], ["-fopenmp"], { options: V2 });
    const ours = (await disassembled(program)).filter((text) => /^\w+ <lw_cloned_/.test(text));
    expect(ours.join()).toMatch(/vmulps.*ymm/);
  });
});

test.skipIf(!clang || !has("fma"))("a clone that fuses under clang keeps its bits", async () => {
  const source = `${product('__attribute__((target_clones("fma", "default"))) static', "cloned")}
void f(int n, float c[n][n], float a[n][n], float b[n][n]) { cloned(n, c, a, b); }`;
  await expectSame(clang!, source, ["f"], ["-ffp-contract=on"], { fallbacks: 1, options: V2 });
});

test.skipIf(!clang || !has("avx2"))("a function with a target fuses under clang also with -fopenmp", async () => {
  const source = product('__attribute__((target("avx2,fma")))', "f");
  await expectSame(clang!, source, ["f"], ["-ffp-contract=on", "-fopenmp"], { options: V2 });
});

test.skipIf(!clang || !isX86).each([
  ["our function", ""],
  ["the user's", "__attribute__((no_stack_protector))"],
])("clang keeps a register tile in whole vectors for an Intel processor, in %s", async (_, head) => {
  const { code } = await rewritten(product(head, "f"), { dispatch: "none" });
  const flags = ["-O2", "-fopenmp", "-march=skylake-avx512", "-S", "-o-", "a.c"];
  const { stdout } = await run(clang!, flags, { cwd: scratchFolder({ "a.c": code }) });
  expect(stdout).not.toMatch(/vfmadd\w+ps.*ymm/);
  expect(new Set(stdout.match(/(?<=vfmadd.*, )%zmm\d+(?! *,)\b/g)).size).toBeGreaterThanOrEqual(24);
});

const STRICT = `-Wframe-larger-than=4096 -Wstack-usage=4096 -Wlarger-than=4000
  -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wcast-align=strict -Wconversion -Wsign-conversion -Wundef
  -Wdeclaration-after-statement -Wmissing-prototypes -Wmissing-declarations -Wredundant-decls -Wunused-macros -Wpadded
  -Wfloat-equal -Wdouble-promotion -Wstrict-overflow=5 -Wc++-compat -Wbad-function-cast -Wnull-dereference -Wlogical-op
  -Wduplicated-branches -Waggregate-return -Winline -Wlong-long -Wsuggest-attribute=const -Wstrict-prototypes`.split(
  /\s+/,
);

/** It draws no warning of any kind. `step` and `row` are read after their loops. */
const TIDY = `int relax(int n, int steps, float *now, float *next, const float *heat, const short *x, const short *h, int *y);
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunsafe-buffer-usage"
#else
#pragma GCC diagnostic ignored "-Wstrict-overflow"
#endif
int relax(int n, int steps, float *now, float *next, const float *heat, const short *x, const short *h, int *y) {
  int step, row;
  for (step = 0; step < steps; step++) {
    float *const old = now;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) next[i * n + j] = now[(i - 1) * n + j] + now[i * n + j + 1] + heat[i * n + j];
    now = next;
    next = old;
  }
  __asm__ __volatile__("" ::: "memory");
  for (row = 0; row < n; row += 1) {
    int sum = 0;
    for (int k = 0; k < steps; k++) sum += x[row + k] * h[k];
    y[row] = sum;
  }
  return step + row;
}
`;

test.for([
  ["gcc", gcc, STRICT],
  ["clang", clang, ["-Weverything"]],
] as const)("a file that %s finds nothing in stays so", async ([, compiler, warnings], { skip }) => {
  if (!compiler) skip();
  const outputs = await Promise.all((["auto", "openmp"] as const).map((runtime) => rewritten(TIDY, { runtime })));
  for (const code of [TIDY, ...outputs.map((output) => output.code)]) {
    const flags = ["-O2", "-fopenmp", "-Werror", ...warnings, "-c", "a.c"];
    expect(await run(compiler!, flags, { cwd: scratchFolder({ "a.c": code }) })).toMatchObject({
      status: 0,
      stderr: "",
    });
  }
});

/** Signed sums that stay in range, of negative terms. Ours add them in another order, as unsigned numbers. */
const SUMS = `int printf(const char *, ...);
static short x[3000], h[3000];
static int grid[700][700], rows[700];
static long long filter(int n, int taps) {
  long long sum = 0;
  for (int i = 1; i < n; i++)
    for (int k = 0; k < taps; k++) sum += x[i + k] * h[k];
  return sum;
}
static int total(int n) {
  int sum = 0;
  for (int j = 1; j < n; j++)
    for (int i = 2; i < n; i++) sum -= grid[i][j] * 3;
  return sum;
}
static void clip(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 3; i < n; i++)
      if (grid[i][j] < 0) rows[j] = rows[j] + grid[i][j] * grid[i][j];
}
int main(void) {
  int at = 0;
again:
  x[at % 3000] = (short)(at % 7 - 5), h[at % 3000] = (short)(at % 5 + 1), grid[at / 700][at % 700] = at % 9 - 6;
  if (++at < 700 * 700) goto again;
  clip(700);
  return printf("%lld %d %d\\n", filter(2000, 301), total(700), rows[77]) < 0;
}
`;

const INTEGER = ["-fsanitize=integer,undefined", "-fno-sanitize-recover=all"];
const sanitizing = findClang(INTEGER);

test.skipIf(!sanitizing).each(["auto", "openmp"] as const)(
  "-fsanitize=integer finds nothing new under %s",
  async (runtime) => {
    const { code, announcing } = await rewritten(SUMS, { runtime, force: true });
    expect(code).toContain("lw_wrapping_add(");
    const outputs = [SUMS, announcing].map(async (text) =>
      outputOf((await compile(sanitizing!, text, ["-O0", "-fopenmp", ...INTEGER])).program),
    );
    const [expected, actual] = await Promise.all(outputs);
    expect(actual).toBe(expected);
  },
);

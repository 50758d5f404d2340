import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { optimize, type Options } from "../../../../src/index.js";
import { PRESETS } from "../../../../src/machine/targets.js";
import { compile, findCompiler, outputOf, run, SANITIZERS, scratchFolder } from "../../../support/c.js";
import { compileIr, findTool } from "../../llvm/build.js";

const [source, driver] = ["sums.c", "driver.c"].map((name) => readFileSync(join(import.meta.dirname, name), "utf8"));
const WARNINGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra"];
const isX86 = process.arch === "x64";
const gcc = findCompiler(["gcc"]);
const clang = findTool("opt-22") && findCompiler(["clang-22"]);
const arm = findTool("qemu-arm") && findTool("arm-linux-gnueabihf-gcc");
const aarch64 = findTool("qemu-aarch64") && findTool("aarch64-linux-gnu-gcc");

function remembered<Key, Value>(compute: (key: Key) => Value) {
  const known = new Map<string, Value>();
  return (key: Key) =>
    known.get(JSON.stringify(key)) ?? known.set(JSON.stringify(key), compute(key)).get(JSON.stringify(key))!;
}

/** The original text of each paired region traps, so its results can only come from the new code. */
const optimized = remembered(async (options: Options) => {
  const { code, host, report } = await optimize({
    source: source!,
    options: { force: true, runtime: "none", ...options },
  });
  const paired = report.regions.filter(({ passes }) => passes.pairs > 0);
  let [c, from] = [host ?? code, 0];
  for (const { start, end } of paired) {
    const at = c.indexOf(source!.slice(start, end), c.indexOf("#line", c.indexOf("loopwright:", from)));
    expect(at).toBeGreaterThan(0);
    c = `${c.slice(0, at)}__builtin_trap(); ${c.slice(at)}`;
    from = at + end - start;
  }
  const unpaired = report.regions.filter((region) => !paired.includes(region)).map((region) => region.function);
  return { c, ir: code, unpaired };
});

const expected = remembered(async (flag: string) => outputOf((await compile(gcc!, source! + driver!, [flag])).program));

const PROTOTYPES = source!.replace(/^(KERNEL\(.*\)) \{$[^]*?^\}$/gm, "$1;");
const driverObject = remembered(([compiler, mode]: string[]) => objectOf(compiler!, PROTOTYPES + driver!, [mode!]));

/** Gives the object of the sums. `flags` may name one more object to link. */
async function expectSameSums(compiler: string, c: string, flags: string[], emulator?: string) {
  const mode = flags.includes("-DSMALL") ? "-DSMALL" : "-fwrapv";
  const object = await objectOf(compiler, c, [mode, ...flags.filter((flag) => !flag.endsWith(".o"))]);
  const program = `${object}.program`;
  const linked = await run(compiler, [
    object,
    await driverObject([emulator ? compiler : gcc!, mode]),
    ...flags,
    "-o",
    program,
  ]);
  expect(linked).toMatchObject({ status: 0, stderr: "" });
  expect(emulator ? (await run(emulator, [program])).stdout : await outputOf(program)).toBe(await expected(mode));
  return object;
}

/** For each function, the text of its instructions and of those of the functions made from it. */
async function disassembly(objdump: string, file: string) {
  const functions = (await run(objdump, ["-d", "--no-show-raw-insn", file])).stdout.split("\n\n");
  return (name: string) =>
    functions
      .filter((text) => new RegExp(`^\\w+ <(lw_)?${name}(_(loops|team)\\w*|_\\d\\w*|\\.\\w+)*>:`).test(text))
      .join();
}

async function objectOf(compiler: string, c: string, flags: string[]) {
  const cwd = scratchFolder({ "sums.c": c });
  expect(await run(compiler, [...WARNINGS, ...flags, "-c", "sums.c"], { cwd })).toMatchObject({
    status: 0,
    stderr: "",
  });
  return join(cwd, "sums.o");
}

const NEVER = [...source!.matchAll(/KERNEL\((never_\w+)/g)].map((match) => match[1]);
const SCALAR_ONLY = ["narrow_inner_sum", "with_another_statement"];

function expectDualInstructions(code: (name: string) => string) {
  for (const name of ["dot", "unrolled_statements", "fir_taps_outside"]) expect(code(name)).toMatch(/\bsmlad\s/);
  for (const name of ["backwards", "fir_saturated", "fir_written_out"]) expect(code(name)).toMatch(/\bsmladx\s/);
  for (const name of ["dot_wide", "fir_wide", "fir_in_statements"]) expect(code(name)).toMatch(/\bsmlald\s/);
  for (const name of ["backwards_wide", "unrolled_pointers"]) expect(code(name)).toMatch(/\bsmlaldx\s/);
  expect(code("bytes")).toMatch(/\bsxtb16\s[^]*\bsmlad\s/);
}

describe("pairing on x86", () => {
  const options: Options = { target: "x86-64-v3", runtime: "openmp" };

  it("pairs each sum that has neighbours, and none across a store or of volatile data", async () => {
    expect((await optimized(options)).unpaired).toEqual([...SCALAR_ONLY, ...NEVER]);
  });

  it.skipIf(!gcc || !isX86)("gives the same sums with pmaddwd on threads, also for INT16_MIN twice", async () => {
    const sums = await expectSameSums(gcc!, (await optimized(options)).c, ["-Og", "-march=native", "-fopenmp"]);
    const code = await disassembly("objdump", sums);
    for (const name of ["dot_wide", "fir_saturated", "fir_written_out", "bytes"])
      expect(code(name)).toContain("pmaddwd");
  });

  it.skipIf(!gcc || !isX86)("adds no signed overflow and reads no other cell, also without AVX2", async () => {
    await expectSameSums(gcc!, (await optimized(options)).c, ["-DSMALL", ...SANITIZERS]);
  });

  it.skipIf(!gcc || !clang || !isX86)("builds with clang", async () => {
    await expectSameSums(clang!, (await optimized(options)).c, ["-march=native"]);
  });

  it.skipIf(!gcc || !clang || !isX86)("names the 512-bit instruction, and computes the same without it", async () => {
    const { c } = await optimized({ target: "x86-64-v4" });
    for (const compiler of [gcc!, clang!])
      expect((await disassembly("objdump", await objectOf(compiler, c, ["-march=x86-64-v4"])))("dot")).toMatch(
        /vpmaddwd.*zmm/,
      );
    await expectSameSums(clang!, c.replaceAll("if (lw_has_avx512bw)", "if (1)"), []);
  });

  it.skipIf(!gcc || !clang || !isX86)("gives the same sums through LLVM IR", async () => {
    const { c, ir } = await optimized({ target: "x86-64-v3", emit: "llvm" });
    const object = await compileIr(ir, ["-O1", "-march=native"]);
    await expectSameSums(gcc!, c, [object]);
    expect((await run("objdump", ["-d", object])).stdout).toContain("pmaddwd");
  });
});

describe("pairing on ARM", () => {
  const objdump = "arm-linux-gnueabihf-objdump";

  it("pairs sums of loads for a Cortex-M4, without threads, heap or wide vectors", async () => {
    const { c, unpaired } = await optimized({ target: "cortex-m4", runtime: "openmp" });
    expect(unpaired).toEqual(["squared_differences", ...NEVER]);
    expect(c.match(/lw_omp|_malloc|lw_short8/g)).toBeNull();
  });

  it.skipIf(!gcc || !arm)("gives the same sums with smlad and its kin", async () => {
    const { c } = await optimized({ target: "cortex-m4", runtime: "openmp" });
    await expectSameSums(arm!, c, ["-O1", "-static"], "qemu-arm");
    const object = await objectOf(arm!, c, ["-Os", "-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16"]);
    expectDualInstructions(await disassembly(objdump, object));
  });

  it.skipIf(!gcc || !arm)("gives the same sums in portable C where unaligned loads are off", async () => {
    const { c } = await optimized({ target: "cortex-m4", runtime: "openmp" });
    const sums = await expectSameSums(arm!, c, ["-static", "-mno-unaligned-access"], "qemu-arm");
    expect((await disassembly(objdump, sums))("dot")).toMatch(/^(?![^]*smlad)[^]*mul/);
  });

  it.skipIf(!gcc || !arm)("uses NEON on ARMv7 where the flags allow it, and else smlad", async () => {
    const { c } = await optimized({ target: "armv7" });
    const sums = await expectSameSums(arm!, c, ["-static", "-mfpu=neon"], "qemu-arm");
    expect((await disassembly(objdump, sums))("dot")).toContain("vmlal.s16");
    expectDualInstructions(await disassembly(objdump, await objectOf(arm!, c, ["-mfpu=vfpv3-d16"])));
  });

  it.skipIf(!gcc || !arm || !clang)("calls llvm.arm.smlad and its kin in IR", async () => {
    const { c, ir } = await optimized({ target: "armv7", emit: "llvm" });
    for (const name of ["smlad", "smladx", "smlald", "smlaldx"]) expect(ir).toContain(`@llvm.arm.${name}(`);
    const object = await compileIr(ir, ["--target=armv7-linux-gnueabihf"]);
    await expectSameSums(arm!, c, ["-static", object], "qemu-arm");
  });

  it.skipIf(!gcc || !aarch64 || !clang)("gets NEON's instructions from IR", async () => {
    const { c, ir } = await optimized({ target: "aarch64", emit: "llvm" });
    const object = await compileIr(ir, ["--target=aarch64-linux-gnu", "-march=armv8.2-a+dotprod", "-O1"]);
    await expectSameSums(aarch64!, c, ["-static", object], "qemu-aarch64");
    expect((await run("aarch64-linux-gnu-objdump", ["-d", object])).stdout).toMatch(/\bsmlal2?\s[^]*\bsdot\s/);
  });

  it.skipIf(!gcc || !aarch64).each([
    ["armv8-a", "sadalp"],
    ["armv8.2-a+dotprod", "sdot"],
  ])("gives the same sums on %s, with %s for bytes", async (architecture, instruction) => {
    const { c } = await optimized({ target: "aarch64" });
    const sums = await expectSameSums(aarch64!, c, ["-static", `-march=${architecture}`], "qemu-aarch64");
    const code = await disassembly("aarch64-linux-gnu-objdump", sums);
    expect(code("fir_saturated")).toContain("smlal2");
    expect(code("bytes")).toContain(instruction);
  });
});

describe("the choice to pair", () => {
  const dot =
    "int dot(int n, short *a, short *b) { int s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }";
  const pairsOf = async (request: object) =>
    (await optimize({ source: dot, ...request })).report.regions[0]!.passes.pairs;

  it("needs no --force", async () => {
    expect(await pairsOf({ options: { target: "cortex-m4" } })).toBe(2);
  });

  const product = `void f(int n, int m, int p, short a[n][p], short b[m][p], int c[n][m]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[j][k];
}`;

  it.each([
    [2000, "a register tile"],
    [64, "products are paired"],
  ])("is by price: a matrix product of size %i starts with '%s'", async (n, note) => {
    const options: Options = { target: "x86-64-v3", threads: 1, size: { n, m: n, p: n } };
    const { transformations } = (await optimize({ source: product, options })).report.regions[0]!;
    expect(transformations.find((text) => /^(a register tile|products are paired)/.test(text))).toContain(note);
  });

  it("follows the flag and the target", async () => {
    const preset = PRESETS["x86-64-v2"];
    expect(await pairsOf({ machine: preset })).toBe(1);
    expect(await pairsOf({ machine: preset, options: { pairing: false } })).toBe(0);
    expect(await pairsOf({ machine: { ...preset, unalignedLoads: false } })).toBe(0);
    expect(await pairsOf({ machine: { ...preset, pairedInstructions: undefined } })).toBe(0);
  });
});

it("takes the rows of a block from distant parts of a matrix only where their order is free", async () => {
  const loopsOf = async (name: string): Promise<string> => {
    const kernel = new RegExp(`^KERNEL\\(${name},[^]*?^}`, "m").exec(source!)![0];
    const options: Options = { target: "x86-64-v3", force: true, runtime: "none" };
    return (await optimize({ source: source!.slice(0, source!.indexOf("\nKERNEL(") + 1) + kernel, options })).code;
  };
  expect(await loopsOf("matrix_vector")).toContain("i_distance");
  const ordered = await loopsOf("rows_in_order");
  expect(ordered).toContain("i_block");
  expect(ordered).not.toContain("i_distance");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { optimize, type Options } from "../../../src/index.js";
import { compile, run } from "../../support/c.js";
import { MACHINE } from "../../support/machine.js";
import { clang, compileIr, findTool, gcc, hasTools, NATIVE } from "../llvm/build.js";
import { findOpenCl, LIBRARY, markingOriginals, requiringDevice } from "../opencl/device.js";

const pathOf = (name: string) => join(import.meta.dirname, name);
const [SPECULATION, CONTRACTION] = ["speculation.c", "contraction.c"].map((name) => readFileSync(pathOf(name), "utf8"));

/** The program's results in a mode, and how many nests ran as they were written. */
async function build(compiler: string, source: string, flags: string[], runner?: string) {
  const { program } = await compile(compiler, `void on_cpu(void);\n${source}`, [pathOf("driver.c"), "-w", ...flags]);
  return async (mode = "default", env = {}) => {
    const { status, stdout, stderr } = await run(runner ?? program, runner ? [program, mode] : [mode], { env });
    expect(status, stderr).toBe(0);
    return { results: stdout, originals: Number(stderr) };
  };
}

async function rewritten(source: string, options: Options = {}) {
  const machine = options.target ? undefined : MACHINE;
  const result = await optimize({ source, machine, options: { force: true, ...options } });
  const { regions } = result.report;
  expect(regions.filter(({ status }) => status !== "optimized")).toEqual([]);
  const text = markingOriginals(source, { ...result, code: result.host ?? result.code });
  return { text, objects: result.host ? [await compileIr(result.code)] : [], nests: regions.length };
}

describe.skipIf(!hasTools)("exceptions", () => {
  const flags = ["-O1", ...NATIVE];

  test.for(["c", "llvm"] as const)("%s output traps as the source does, and keeps each rounding mode", async (emit) => {
    const { text, objects, nests } = await rewritten(SPECULATION, { emit, runtime: "none" });
    const [original, ours] = [await build(gcc!, SPECULATION, flags), await build(gcc!, text, [...flags, ...objects])];
    const { results } = await original("traps");
    if (process.arch === "x64") {
      expect(results.match(/trapped.*:/g)).toEqual(["trapped kernel 6:"]);
      expect(await ours("traps")).toEqual({ results, originals: nests });
    }
    for (const mode of ["default", "downward", "upward"]) expect(await ours(mode), mode).toEqual(await original(mode));
  });

  test.for([
    ["gcc", "int fetestexcept(int);"],
    ["clang", "#pragma STDC FENV_ACCESS ON"],
  ])("the new loops set the source's flags under %s, where the file has %s", async ([name, line]) => {
    const [compiler, source] = [name === "gcc" ? gcc! : clang!, `${line}\n${SPECULATION}`];
    const [original, ours] = [
      await build(compiler, source, flags),
      await build(compiler, (await rewritten(source)).text, flags),
    ];
    expect(await ours("flags")).toEqual(await original("flags"));
  });

  test("the flags are the source's under -ffp-model=strict", async () => {
    const strict = [...flags, "-ffp-model=strict"];
    const { text, nests } = await rewritten(SPECULATION);
    const { results } = await (await build(clang!, SPECULATION, strict))("flags");
    expect(await (await build(clang!, text, strict))("flags")).toEqual({ results, originals: nests });
  });

  test.for([
    ["aarch64", "aarch64-linux-gnu-gcc", "qemu-aarch64"],
    ["armv7", "arm-linux-gnueabihf-gcc", "qemu-arm"],
  ] as const)("the new loops run on %s in each rounding mode", async ([target, ...tools], { skip }) => {
    const [compiler, qemu] = tools.map((name) => findTool(name));
    if (!compiler || !qemu) skip();
    const { text } = await rewritten(SPECULATION, { target, runtime: "none" });
    const [original, ours] = await Promise.all(
      [SPECULATION, text].map((source) => build(compiler!, source, ["-O0", "-static"], qemu)),
    );
    for (const mode of ["default", "downward"]) expect(await ours(mode), mode).toEqual(await original(mode));
  });

  test("integer nests ask nothing of the environment", async () => {
    const source = "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] *= 3; }";
    expect((await rewritten(source, { runtime: "none" })).text).not.toContain("fp_control");
    expect((await rewritten(source.replace("int *a", "float *a"), { runtime: "none" })).text).toContain("fp_control");
  });
});

describe.skipIf(!hasTools)("contraction", () => {
  const fusing = ["-O1", ...NATIVE, "-ffp-contract=on"];

  test.for([
    ["C", { runtime: "none" }],
    ["C with outlined teams", {}],
    ["LLVM IR", { emit: "llvm", runtime: "none" }],
  ] as [string, Options][])("%s keeps the bits of clang's default", async ([, options]) => {
    const { text, objects } = await rewritten(CONTRACTION, options);
    const ours = await build(clang!, text, [...fusing, ...objects]);
    expect(await ours()).toEqual(await (await build(clang!, CONTRACTION, fusing))());
  });

  test("gcc fuses no complex product with contraction off", async () => {
    const ours = await build(gcc!, (await rewritten(CONTRACTION)).text, ["-O3", ...NATIVE]);
    expect(await ours()).toEqual(await (await build(gcc!, CONTRACTION, ["-O0"]))());
  });

  test.skipIf(!findOpenCl())(
    "a device fuses where the host's compiler does, and only in the default mode",
    async () => {
      const source = `void f(int n, const float *a, const float *b, float *c) {
      for (int i = 0; i < n * n; i++) { const float t = a[i] * a[i]; c[i] = (c[i] - a[i] * b[i]) * (t + b[i]); }
    }
    void (*const kernels[])(int, const float *, const float *, float *) = {f, 0};`;
      const { text } = await rewritten(source, { emit: "opencl" });
      for (const flags of [fusing, ["-O1"]]) {
        const [original, ours] = [
          await build(clang!, source, flags),
          await build(clang!, text, [...flags, ...LIBRARY]),
        ];
        expect(await ours("default", requiringDevice())).toEqual(await original());
        expect(await ours("upward")).toEqual({ ...(await original("upward")), originals: 1 });
      }
    },
  );
});

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compile, compileAndRun, outputOf, run } from "../../support/c.js";
import { buildWithIr, clang, compileIr, emitIr, findTool, gcc, hasTools, NATIVE } from "./build.js";

const SOURCE = readFileSync(new URL("semantics.c", import.meta.url), "utf8");

describe.skipIf(!hasTools)("IR", () => {
  test("computes the bits of the C source", async () => {
    const expected = await compileAndRun(gcc!, SOURCE, ["-O0"]);
    const { code, host } = await emitIr(SOURCE);
    const object = await compileIr(code, ["-O3", ...NATIVE]);
    expect(await compileAndRun(gcc!, host, ["-O0", object, "-fopenmp"])).toBe(expected);
  });

  describe.each([
    ["aarch64", "aarch64-linux-gnu", "qemu-aarch64"],
    ["armv7", "arm-linux-gnueabihf", "qemu-arm"],
  ] as const)("for %s", (target, triple, qemu) => {
    const [compiler, emulator] = [findTool(`${triple}-gcc`), findTool(qemu)];
    test.skipIf(!compiler || !emulator)("follows that data model", async () => {
      const printed = async (source: string, files: string[]) => {
        const { program } = await compile(compiler!, source, ["-O0", ...files, "-fopenmp"]);
        return run(emulator!, ["-L", `/usr/${triple}`, program], { env: { OMP_NUM_THREADS: "3" } });
      };
      const { code, host } = await emitIr(SOURCE, { target });
      const expected = await printed(SOURCE, []);
      expect(expected.status).toBe(0);
      expect(await printed(host, [await compileIr(code, ["-O1", `--target=${triple}`])])).toEqual(expected);
    });
  });

  test("for cortex-m4 builds without threads", async () => {
    const source = "void f(int n, float *a, short *b) { for (int i = 0; i < n; i++) a[i] += b[i] * 0.5f; }";
    const { code } = await emitIr(source, { target: "cortex-m4" });
    expect(code).not.toContain("GOMP");
    await compileIr(code, ["-O2", "--target=arm-none-eabi", "-mcpu=cortex-m4"]);
  });

  test("fuses products and sums exactly where the host's flags would", async () => {
    const source = `#include <stdio.h>
void f(int n, double *restrict r, const double *a, const double *b) {
#pragma scop
  for (int i = 0; i < n; i++) r[i] = b[i] - a[i] * a[i];
#pragma endscop
}
int main(int count, char **words) {
  double a[] = {count + 0x1p-30}, b[] = {count + 0x1p-29}, r[1];
  f(count, r, a, b);
  printf("%a\\n", r[0]);
  return !words;
}`;
    const output = await emitIr(source, { runtime: "none" });
    for (const compiler of [gcc!, clang!]) {
      for (const contraction of ["off", "fast"]) {
        const flags = ["-O2", ...NATIVE, `-ffp-contract=${contraction}`, "-Wno-unknown-pragmas"];
        const expected = await compileAndRun(compiler, source, flags);
        if (contraction === "off") expect(expected).toBe("0x0p+0\n");
        expect(await outputOf(await buildWithIr(output, compiler, flags)), contraction).toBe(expected);
      }
    }
  });
});

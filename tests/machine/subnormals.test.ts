import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { optimize } from "../../src/index.js";
import { findTool } from "../codegen/llvm/build.js";
import { compile, run, scratchFolder } from "../support/c.js";

const [clang, gcc, qemu] = ["clang-22", "arm-linux-gnueabihf-gcc", "qemu-arm"].map((name) => findTool(name));

const KERNELS = `
void product(int n, const float a[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] + a[k][j];
}
void sweep(int n, const float *a, float *b) {
  for (int i = 0; i < n; i++) b[i] = a[i] * 2;
}
void directed(int n, const float *a, float *b) {
#pragma loopwright vectorize
  for (int i = 0; i < n; i++) b[i] = a[i] * 4;
}`;

/** The least subnormal number has the bits of the integer 1, and its multiples those of theirs. */
const MAIN = `
int printf(const char *, ...);
void product(int n, const float a[n][n], float c[n][n]);
void sweep(int, const float *, float *), directed(int, const float *, float *);
int main(void) {
  static union { float flat[1024], rows[32][32]; int bits[1024]; } a, b, c, d;
  for (int at = 0; at < 1024; at++) a.bits[at] = 1;
  product(32, a.rows, b.rows), sweep(1024, a.flat, c.flat), directed(1024, a.flat, d.flat);
  return printf("%d %d %d", b.bits[100], c.bits[100], d.bits[100]) < 0;
}`;

describe("float on 32-bit ARM with NEON", () => {
  test.skipIf(!clang || !gcc || !qemu).for(["c", "llvm"] as const)("keeps subnormal numbers in %s", async (emit) => {
    const options = { emit, target: "armv7", runtime: "none", force: true } as const;
    const { code, host, report } = await optimize({ source: KERNELS, options });
    expect(report.regions.map(({ status }) => status)).toEqual(Array(3).fill("optimized"));
    const file = host ? "loops.ll" : "loops.c";
    const cwd = scratchFolder({ [file]: code });
    const flags = ["--target=arm-linux-gnueabihf", "-mfpu=neon", "-O2", "-c", file];
    expect(await run(clang!, flags, { cwd })).toMatchObject({ status: 0 });
    const { program } = await compile(gcc!, (host ?? "") + MAIN, [join(cwd, "loops.o"), "-static"]);
    expect((await run(qemu!, [program])).stdout).toBe("64 2 4");
  });

  test("does not cost integers their vectors", async () => {
    const source = KERNELS.replaceAll("float", "int");
    expect((await optimize({ source, options: { target: "armv7", force: true } })).code).toContain("__vector_size__");
  });
});

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { optimize } from "../../../src/index.js";
import { compile, findClang, findGcc, run } from "../../support/c.js";
import { findOpenCl, forDevice, LIBRARY, markingOriginals, requiringDevice } from "./device.js";

const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");
const [NESTS, MAIN] = [read("nests.c"), read("nests-main.c")];
const compiler = findOpenCl();
const result = await forDevice(NESTS);
const stepsOf = (name) => result.report.regions.find((region) => region.function === name)!.transformations.join("; ");

async function outputOn(source: string, flags: string[] = []) {
  const { program } = await compile(compiler!, source, ["-O1", ...flags, ...LIBRARY]);
  const { status, stdout, stderr } = await run(program, [], { env: requiringDevice() });
  expect(status, stderr).toBe(0);
  return stdout;
}

describe("nests on a device", () => {
  test("all are mapped, and all but the recurrence in parallel", () => {
    const { regions } = result.report;
    expect(regions.map(({ status }) => status)).toEqual(Array(8).fill("optimized"));
    expect(regions.filter(({ parallel }) => !parallel).map((region) => region.function)).toEqual(["serial"]);
  });

  test("tiles with reuse go through local memory, and no others", () => {
    expect(stepsOf("product")).toContain("tiles of a and b go through local memory");
    expect(stepsOf("stencil")).toContain("tiles of now go through local memory");
    expect(stepsOf("stencil")).not.toContain("tiles of next");
    expect(stepsOf("fields")).not.toContain("local memory");
  });

  test("loops that carry dependences stay on the host", () => {
    expect(stepsOf("stencil")).toContain("loop t runs on the host");
    expect(stepsOf("wavefront")).toContain("the host walks loops i and j in wavefronts");
  });

  test.skipIf(!compiler)("they give the original's bits, and its loops never run", async () => {
    const marked = `#define on_cpu() __builtin_abort()\n${markingOriginals(NESTS, result)}`;
    expect(await outputOn(marked + MAIN)).toBe(await outputOn(NESTS + MAIN));
  });

  test.for([
    ["gcc", findGcc()],
    ["clang", findClang()],
  ])("the host code gains no warning from %s", async ([, name], { skip }) => {
    if (!name) skip();
    const args = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-O1", "-c", "-xc", "-", "-o", "/dev/null"];
    expect(await run(name!, args, { input: result.code })).toMatchObject({ status: 0, stderr: "" });
  });

  test.skipIf(!compiler)("a plain char stays unsigned where the target's is", async () => {
    const source =
      "void widen(int n, const char *a, int *b) { for (int i = 0; i < n; i++) b[i] = a[i] + (char)(i + 200); }\n";
    const main = `int printf(const char *, ...);
      int main(void) { int b[2]; widen(2, "\\xf0\\x01", b); return printf("%d %d", b[0], b[1]) < 0; }`;
    const unsigned = await forDevice(source, { target: "aarch64" });
    const marked = `#define on_cpu() __builtin_abort()\n${markingOriginals(source, unsigned)}`;
    expect(await outputOn(marked + main, ["-funsigned-char"])).toBe("440 202");
  });

  test.skipIf(!compiler)("a SCoP becomes a function that runs on the device", async () => {
    const source = "void twice(int n, const int *a, int *b) { for (int i = 0; i < n; i++) b[i] = 2 * a[i]; }";
    const scop = JSON.parse((await optimize({ source, options: { emit: "scop" } })).code);
    const { code } = await optimize({ scop, options: { emit: "opencl", force: true } });
    const name = /^void ((?!lw_)\w+)\(/m.exec(code)![1];
    const main = `int printf(const char *, ...);
      int main(void) { int a[2] = {3, 4}, b[2] = {3, 4}; ${name}(2, a, b); return printf("%d", a[0] + b[0] + a[1] + b[1]) < 0; }`;
    expect(code).toContain("__kernel");
    expect(await outputOn(code + main)).toBe("21");
  });
});

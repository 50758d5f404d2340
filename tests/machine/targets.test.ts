import { describe, expect, test } from "vitest";
import { optimize, type Machine, type Options } from "../../src/index.js";
import { PRESETS, recognize, TARGET_NAMES, TARGETS, targetOf } from "../../src/machine/targets.js";
import { nearestPreset } from "../../src/toolchain/host.js";
import { findClang, run, scratchFolder } from "../support/c.js";

const clang = findClang();

async function compiled(triple: string, flags: string[], name: string, text: string): Promise<string> {
  const cwd = scratchFolder({ [name]: text });
  const { stdout, stderr } = await run(clang!, [`--target=${triple}`, "-ffreestanding", ...flags, name], { cwd });
  expect(stderr).toBe("");
  return stdout;
}

/** Each nest depends on a type that differs between targets. */
const TYPES = ["char", "long", "long double", "int64_t", "size_t"];
const SOURCE = `#include <stddef.h>\n#include <stdint.h>\n${TYPES.map(
  (type, at) => `
void nest${at}(int n, ${type} a[n][n], ${type} b[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += (${type})(b[i][j] / 3);
}`,
).join("")}\n`;

/** The types whose nest still calls its new loops in the machine code. A guard that folds to false takes the call away. */
async function typesWithFastPath(target: Options["target"], triple: string, flags: string[] = []): Promise<string[]> {
  const { code } = await optimize({ source: SOURCE, options: { target, force: true } });
  const object = await compiled(triple, ["-O2", "-Wall", "-Wextra", ...flags, "-c", "-o-"], "a.c", code);
  return TYPES.filter((_, at) => new RegExp(`lw\\w*_nest${at}`).test(object));
}

describe.skipIf(!clang)("with clang for the target's triple", () => {
  const FLAGS: Partial<Record<string, string[]>> = {
    "x86-64-v3": ["-march=x86-64-v3"],
    "x86-64-v4": ["-march=x86-64-v4"],
  };

  test.each(TARGET_NAMES)("%s is recognized, and has the compiler's types", async (name) => {
    const { triple, machine } = TARGETS[name];
    const text = await compiled(triple, [...(FLAGS[name] ?? []), "-dM", "-E"], "a.c", "");
    expect(recognize((macro) => new RegExp(`^#define ${macro.replace("=", " ")}( |$)`, "m").test(text))).toBe(name);
    const bits = (type: string) => 8 * Number(new RegExp(`__SIZEOF_${type}__ (\\d+)`).exec(text)![1]);
    expect(machine.dataModel).toMatchObject({
      longBits: bits("LONG"),
      pointerBits: bits("POINTER"),
      longDoubleBits: bits("LONG_DOUBLE"),
      charIsSigned: !text.includes("__CHAR_UNSIGNED__"),
    });
  });

  describe.each([
    ["apple-arm64", "aarch64", ["char", "long double", "int64_t"]],
    ["windows-x64", "x86-64-v2", ["long", "long double"]],
  ] as const)("%s", (target, relative, differing) => {
    const { triple } = TARGETS[target];

    test("keeps every fast path, with and without threads", async () => {
      expect(await typesWithFastPath(target, triple)).toEqual(TYPES);
      expect(await typesWithFastPath(target, triple, ["-fopenmp"])).toEqual(TYPES);
    });

    test(`loses some in the output for ${relative}`, async () => {
      const kept = await typesWithFastPath(relative, triple);
      for (const type of differing) expect(kept).not.toContain(type);
    });

    test("gets IR that compiles, and a host that calls all of it", async () => {
      const { code, host } = await optimize({ source: SOURCE, options: { target, force: true, emit: "llvm" } });
      expect(code).toContain(`target triple = "${triple}"`);
      expect(code).not.toMatch(/fp128|x86_fp80/);
      const names = (text: string) => new Set(text.match(/loopwright_nest\d_[0-9a-f]{12}/g));
      const defined = names(await compiled(triple, ["-O2", "-Wno-override-module", "-S", "-o-"], "a.ll", code));
      expect(defined.size).toBe(TYPES.length);
      expect(names(await compiled(triple, ["-O2", "-S", "-o-"], "a.c", host!))).toEqual(defined);
    });
  });
});

// Other targets may share a data model with one of these, and then need the family.
test.each([
  "x86-64-v2",
  "x86-64-v3",
  "x86-64-v4",
  "armv7",
  "aarch64",
  "cortex-m4",
  "apple-arm64",
  "windows-x64",
] as const)("a description of %s that names no family gets the same system", (name) => {
  const machine: Machine = { ...PRESETS[name], name: "mine", family: undefined };
  expect(targetOf(machine).triple).toBe(TARGETS[name].triple);
});

test("the family decides the instruction set, whatever the sign of char", () => {
  const { dataModel } = PRESETS.aarch64;
  expect(targetOf({ ...PRESETS["x86-64-v3"], dataModel }).instructionSet.name).toBe("x86-64");
});

test.each([
  ["arm64", "darwin", undefined, "apple-arm64"],
  ["arm64", "linux", undefined, "aarch64"],
  ["arm", "linux", undefined, "armv7"],
  ["x64", "win32", undefined, "windows-x64"],
  ["x64", "darwin", undefined, "x86-64-v3"],
  ["x64", "linux", " sse4_2 avx", "x86-64-v2"],
  ["x64", "linux", " avx2 fma avx512f", "x86-64-v3"],
  ["x64", "linux", " avx2 avx512f avx512bw avx512dq avx512vl", "x86-64-v4"],
  ["unheard-of", "linux", undefined, "x86-64-v3"],
])("a host of %s and %s with the flags %j is nearest to %s", (architecture, platform, flags, name) => {
  expect(nearestPreset(architecture, platform, flags).name).toBe(name);
});

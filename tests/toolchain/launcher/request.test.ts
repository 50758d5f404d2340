import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Options } from "../../../src/api/options.js";
import { keyOf } from "../../../src/toolchain/launcher/cache.js";
import { readCommandLine, sourcesOf } from "../../../src/toolchain/launcher/command-line.js";
import { prepare } from "../../../src/toolchain/launcher/request.js";
import { preprocess } from "../../../src/toolchain/launcher/unit.js";
import { findClang, findGcc, scratchFolder } from "../../support/c.js";

const [gcc, clang] = [findGcc(), findClang()];
const folder = scratchFolder({
  "a.c": '#include <stdio.h>\n#include "é.h"\nenum { V = __STDC_VERSION__ };\n#if 0\n#include "unread.h"\n#endif\n',
  "inc/é.h": "",
  "unread.h": "",
  "precise.c": '#pragma GCC optimize("no-fast-math")\n#pragma clang fp reassociate(off)\n',
  "both.c": '#include "h.h"\n#include <h.h>\n',
  "q/h.h": "",
  "inc/h.h": "",
  "pch.h": '#pragma GCC system_header\n#include <stdio.h>\n#include "inc/é.h"\n',
  "scanner.c": '#line 2 "<stdout>"\n#define OWN 1\nvoid f(void) { for (;;); }\n',
  "far/below/up.h": '#include "../t.h"\n',
  "far/t.h": "typedef float far;",
  "t.h": "typedef int near;",
  "linked.c": '#include "link/up.h"\n',
  "twice.c": '#include "link/up.h"\n#include "t.h"\n',
});
symlinkSync("far/below", join(folder, "link"));

async function prepared(command: string, options: Options = {}) {
  const line = readCommandLine(`${command} -Iinc`.split(" "), folder);
  const source = sourcesOf(line)[0]!;
  return prepare(line, source.words[0]!, await preprocess(line, source), options);
}

describe.skipIf(!gcc)("a request", () => {
  test("holds the project's headers that the compiler read, and the macros that can matter", async () => {
    const { request } = await prepared("gcc a.c -std=c99 -DA -Wp,-DB=2 -DC -UC -DF(x)=x", { defines: ["IGNORED"] });
    expect(Object.keys(request.files)).toEqual(["/usr/include/stdio.h", "inc/é.h"]);
    expect(request.options.includeDirectories).toEqual(["inc", "/usr/include"]);
    expect(request.options.defines!.sort()).toEqual(["A=1", "B=2", "F(x)=x", "__STDC_VERSION__=199901L"]);
  });

  test("holds the project's headers behind a precompiled one, and of the C library's only what they use", async () => {
    const { request } = await prepared("gcc a.c -include pch.h -I/usr/include");
    expect(Object.keys(request.files).sort()).toEqual(["/usr/include/stdio.h", "inc/é.h", "pch.h"]);
    expect(String(request.files["/usr/include/stdio.h"])).not.toContain("printf");
  });

  test("holds the header that the compiler found above a linked folder", async () => {
    const { request, cause } = await prepared("gcc linked.c");
    expect([String(request.files["t.h"]), cause]).toEqual(["typedef float far;", undefined]);
  });

  test("takes no macro of a generated scanner for one of the command's", async () => {
    expect((await prepared("gcc scanner.c")).request.options.defines).toEqual([]);
  });

  test("has a key that follows what bears on the result, and nothing else", async () => {
    const key = async (flags: string, compiler = "") => keyOf((await prepared(`gcc a.c ${flags}`)).request, compiler);
    const flags = ["-O2", "-DN=1", "-std=c99", "-fopenmp", "-fsigned-char -DM", "-funsigned-char -DM"];
    const keys = [...(await Promise.all(flags.map((flag) => key(flag)))), await key("-O2", "13.1")];
    expect(new Set(keys).size).toBe(keys.length);
    expect(await key("-O2 -Wall -g -o b.o")).toBe(keys[0]);
  });

  test.each(["a.c -std=c89", "both.c -iquote q", "twice.c"])("is not used for %s", async (flags) => {
    expect((await prepared(`gcc ${flags}`)).cause?.code).toBe("dialect");
  });
});

test.skipIf(!clang).each([
  ["x86_64-linux-gnu", "", { name: "x86-64-v2" }],
  [
    "x86_64-linux-gnu -march=haswell -funsigned-char",
    "x86-64-v4",
    { name: "x86-64-v3", dataModel: { charIsSigned: false } },
  ],
  ["x86_64-linux-gnu", "x86-64-v4", { name: "x86-64-v4" }],
  ["x86_64-linux-gnu -m32 -msse2", "", { dataModel: { longBits: 32, pointerBits: 32 } }],
  ["aarch64-linux-gnu", "x86-64-v4", { name: "aarch64" }],
  ["arm-none-eabi -mcpu=cortex-m4", "", { name: "cortex-m4" }],
  ["arm-none-eabi -mcpu=cortex-a9 -mno-unaligned-access", "", { name: "armv7", unalignedLoads: false, heap: false }],
  ["arm64-apple-macosx11", "", { name: "apple-arm64", dataModel: { charIsSigned: true, longDoubleBits: 64 } }],
  ["aarch64-linux-gnu -fsigned-char", "", { family: "aarch64", dataModel: { charIsSigned: true } }],
  ["x86_64-w64-windows-gnu", "", { name: "windows-x64", dataModel: { longBits: 32, longDoubleBits: 128 } }],
  ["x86_64-w64-windows-gnu", "x86-64-v3", { vectorBytes: 32, dataModel: { longBits: 32, pointerBits: 64 } }],
  ["riscv64-linux-gnu", "", { name: "generic", pairedInstructions: [] }],
])("the machine for --target=%s, with %j configured, is the compiler's", async (flags, target, machine) => {
  const { request, cause } = await prepared(`${clang} both.c --target=${flags}`, target ? ({ target } as Options) : {});
  expect([request.machine, cause]).toMatchObject([machine, undefined]);
});

test.skipIf(!clang).each([
  ["", "avx512"],
  ["-march=nocona", "avx512"],
  ["-mno-avx512f", "avx2"],
  ["-mno-avx", "none"],
  ["-mno-avx -mavx", "avx512"],
  ["-march=haswell", "none"],
])("a build with %j has versions up to %s", async (flags, dispatch) => {
  const { request } = await prepared(`${clang} both.c --target=x86_64-linux-gnu ${flags}`.trim());
  expect(request.options.dispatch).toBe(dispatch);
});

test.skipIf(!clang).each(["i386-linux-gnu -march=i386", "msp430"])("--target=%s is passed through", async (flags) => {
  expect((await prepared(`${clang} both.c --target=${flags}`)).cause?.code).toBe("dialect");
});

describe.each([
  ["gcc", gcc],
  ["clang", clang],
])("the freedoms of %s in floating point", (_, compiler) => {
  const COMPANIONS = "-fno-signed-zeros -fno-trapping-math";
  test.skipIf(!compiler).each([
    ["a.c -ffast-math", "reassociate"],
    ["a.c -Ofast", "reassociate"],
    ["a.c -funsafe-math-optimizations", "reassociate"],
    [`a.c -fassociative-math ${COMPANIONS}`, "reassociate"],
    ["a.c -fassociative-math", undefined],
    ["a.c -ffast-math -fno-associative-math", undefined],
    ["a.c -ffast-math -fsigned-zeros", undefined],
    ["a.c -ffast-math -fno-fast-math", undefined],
    ["a.c -Ofast -O2", undefined],
    ["a.c -D__FAST_MATH__ -D__ASSOCIATIVE_MATH__", undefined],
    ["precise.c -ffast-math", undefined],
  ])("%s gives %s", async (flags, fp) => {
    expect((await prepared(`${compiler} ${flags}`)).request.options.fp).toBe(fp);
  });

  test.skipIf(!compiler)("set the price of the source, and yield to the user's option", async () => {
    const { options } = (await prepared(`${compiler} a.c -Ofast`, { fp: "exact" })).request;
    expect(options).toMatchObject({ fp: "exact", compilerFlags: expect.arrayContaining(["-ffast-math"]) });
  });
});

test.skipIf(!gcc || !clang)(
  "clang makes vectors of guarded floating-point work by default, and gcc does not",
  async () => {
    const ignoresTraps = async (line: string): Promise<boolean> =>
      (await prepared(line)).request.options.compilerFlags!.includes("-fno-trapping-math");
    const lines = [`${gcc} a.c`, `${clang} a.c`, `${clang} a.c -ftrapping-math`];
    expect(await Promise.all(lines.map(ignoresTraps))).toEqual([false, true, false]);
  },
);

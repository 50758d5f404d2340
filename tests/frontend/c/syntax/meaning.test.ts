import { describe, expect, test } from "vitest";
import { readC } from "../../../../src/frontend/c/index.js";
import { inputOf } from "../preprocess/input.js";

const LOOP = "for (int i = 0; i < n; i++) a[i] = g(a[i]);";
const host = (head = "", body = LOOP) => `\n${head} void f(int n, double *a) {\n${body}\n}\n`;
const callee = (head = "static") => `\n${head} double g(double x) { return x * x + 1; }\n`;
const storing = (statement: string) => host("", `for (int i = 0; i < n; i++) a[i] = ${statement};`);
const attribute = (text: string) => `__attribute__((${text}))`;

async function regionOf(text: string, flags = "") {
  const { regions } = await readC(inputOf(text, {}, { compilerFlags: flags.split(" ").filter(Boolean) }));
  return regions.find((region) => region.function === "f")!;
}

describe("a nest stays", () => {
  test.each<[string, RegExp, string?]>([
    // Its function.
    [callee() + host(attribute("novel")), /f is under the attribute novel/],
    [`void f(int, double *) ${attribute("interrupt")};${callee()}${host()}`, /attribute interrupt/],
    [`${callee()}${host()}[[gnu::optimize("wrapv")]] void f(int, double *);`, /optimize\("wrapv"\)/],
    [callee() + host(attribute("optimize(0)")), /optimize\(0\)/],
    [callee() + host("", `[[omp::directive(parallel)]] { ${LOOP} }`), /omp::directive/],
    [`${callee()}#pragma novel on${host()}`, /#pragma novel on/],
    [`${callee()}#pragma GCC optimize ("trapv")${host()}`, /trapv/],
    [`${callee()}#pragma clang optimize off${host()}`, /clang optimize off/],
    [callee() + host("", `#pragma STDC FENV_ROUND FE_UPWARD\n${LOOP}`), /FENV_ROUND/],
    [`${callee()}#pragma clang fp eval_method(extended)${host()}`, /eval_method/],
    [`#pragma clang attribute push (${attribute("optnone")}, apply_to = function)${callee()}${host()}`, /optnone/],
    [callee() + host(), /the flag -ftrapv/, "-ftrapv"],
    // Its callee.
    [callee(attribute("__weak__")) + host(), /g cannot be inlined: it has the attribute weak/],
    [`${callee("")}${host()}double g(double) ${attribute("weak")};`, /attribute weak/],
    [`void h(void) { extern double g(double) ${attribute("weak")}; }${callee("")}${host()}`, /attribute weak/],
    [`${callee("")}${host()}#pragma weak g`, /#pragma weak g/],
    [`#ifdef W\n#pragma weak g\n#endif${callee("")}${host()}`, /#pragma weak g/],
    [`#include <port.h>\ndouble g(double) PORT_WEAK;${callee("")}${host()}`, /declaration that is not understood/],
    [`#pragma omp declare variant(h) match(device={kind(cpu)})\ndouble g(double);${callee()}${host()}`, /variant/],
    [
      `#pragma omp begin declare variant match(device={kind(gpu)})${callee()}#pragma omp end declare variant${host()}`,
      /variant/,
    ],
    [callee(`static ${attribute('target("fma")')}`) + host(), /target\("fma"\) applies to only one/],
    [callee(`static ${attribute('no_sanitize("address")')}`) + host(), /no_sanitize/],
    [`${callee()}#pragma STDC FP_CONTRACT OFF${host()}`, /FP_CONTRACT OFF applies to only one/],
    [callee() + host("", `#pragma clang fp contract(fast)\n${LOOP}`), /contract\(fast\)/],
    [`#pragma float_control(precise, off, push)${callee()}#pragma float_control(pop)${host()}`, /float_control/],
    [callee() + host(attribute('optimize("fp-contract=off")')), /fp-contract=off/],
    [callee("") + host("inline"), /under -fPIC/, "-fPIC"],
    [`#ifndef OTHER${callee("")}#endif${host()}`, /under -fPIC/, "-fPIC"],
    [callee(attribute('visibility("default")')) + host("inline"), /under -fPIC/, "-fPIC -fvisibility=hidden"],
    [`#include <math.h>${storing("sqrt(a[i])")}`, /call of sqrt/, "-fno-builtin-sqrt"],
    [`double sqrt(double) __asm__("own_root");${storing("sqrt(a[i])")}`, /call of sqrt/],
    // Its variables and types.
    [`extern double w[9];${storing("w[i]")}extern double w[9] ${attribute("weak")};`, /attribute weak/],
    [`double v[9]; extern double w[9];\n#pragma weak w = v${storing("w[i]")}`, /#pragma weak w = v/],
    [`[[gnu::novel]] double w[9];${storing("w[i]")}`, /attribute novel/],
    [`double u, ${attribute('alias("u")')} w;${storing("w")}`, /attribute alias/],
    [`typedef int ${attribute("hardbool")} flag; flag w[9];${storing("w[i]")}`, /attribute hardbool/],
    [`typedef double loose ${attribute("aligned(sizeof(int))")}; loose *w;${storing("w[i]")}`, /aligned/],
    [`#pragma scalar_storage_order big-endian\nstruct { int v[9]; } w;${storing("w.v[i]")}`, /big-endian/],
    [`struct { int v[9]; } w;${storing("w.v[i]")}`, /-fsso-struct/, "-fsso-struct=big-endian"],
    [`enum { A, B } w[9];${storing("w[i]")}`, /-fshort-enums/, "-fshort-enums"],
  ])("in %j", async (text, reason, flags) => {
    const { scop, remarks } = await regionOf(text, flags);
    expect(scop).toBeUndefined();
    expect(remarks[0]!.message).toMatch(reason);
  });
});

test("a definition of memset keeps its loop", async () => {
  const { regions } = await readC(inputOf(storing("0").replace(" f(", " memset("), {}));
  expect(regions.map(({ scop, remarks }) => scop ?? remarks[0]!.message)).toEqual([
    expect.stringMatching(/call itself/),
  ]);
});

describe("a nest is modelled", () => {
  const pushed = (pragma: string) =>
    `#pragma GCC push_options\n#pragma GCC ${pragma}\nvoid h(void) {}\n#pragma GCC pop_options`;
  test.each<[string, string?]>([
    [
      callee(`static inline ${attribute("always_inline, const, unused")}`) +
        host(attribute("hot, nonnull(2), noinline")),
    ],
    [callee("[[maybe_unused]] static") + host(`__declspec(dllexport) ${attribute("weak")}`)],
    [`#pragma GCC diagnostic ignored "-Wall"\n#pragma pack(8)\n#pragma comment(lib, "m")${callee()}${host()}`],
    [`#pragma GCC optimize("O3,unroll-loops")\n#pragma GCC target("avx2")${callee()}${host()}`],
    [pushed('optimize("O0")') + callee() + host()],
    [`void h(void) {\n#pragma novel\n#pragma STDC FP_CONTRACT ON\n}${callee()}${host()}#pragma novel`],
    [`#pragma STDC FP_CONTRACT ON\n#pragma STDC FP_CONTRACT OFF${callee()}#pragma STDC FP_CONTRACT OFF${host()}`],
    [`#ifdef __clang__\n#pragma STDC FP_CONTRACT OFF\n#endif${callee()}${host()}`],
    [`static int g(int x) { return -x; }\n#pragma STDC FP_CONTRACT OFF${storing("g(i)")}`],
    [`#pragma omp declare simd${callee()}${host()}`],
    [
      `#pragma scalar_storage_order big-endian\n#pragma scalar_storage_order default\nstruct { int v[9]; } w;${storing("w.v[i]")}`,
    ],
    [`double w[9] ${attribute('aligned((64)), section(".fast")')};${storing("w[i]")}`],
    [`static double g(double);${callee("")}${host()}`, "-fPIC"],
    [callee("inline") + host(), "-fPIC"],
    [callee("") + host(), "-fPIC -fvisibility=hidden"],
    [callee("") + host(), "-fPIC -fno-semantic-interposition"],
    [
      `#pragma GCC visibility push(hidden)\ndouble g(double);\n#pragma GCC visibility pop${callee("")}${host()}`,
      "-fPIC",
    ],
    [`#include <math.h>\nenum { K = 2 };${storing("sqrt(a[i]) * K")}`, "-fno-builtin-malloc -fshort-enums"],
  ])("in %j", async (text, flags) => {
    const { remarks, scop, hasOwnOptions, configuration } = await regionOf(text, flags);
    expect([remarks, scop !== undefined, hasOwnOptions, configuration]).toEqual([[], true, undefined, undefined]);
  });

  test.each([
    `void f(int, double *) ${attribute('target("avx2")')};${callee()}${host()}`,
    callee() + host(attribute('section(".ram")')),
    callee() + host(attribute('no_sanitize("undefined")')),
    host("", "#pragma clang fp contract(off)\nfor (int i = 0; i < n; i++) a[i] = a[i] * a[i] + 1;"),
  ])("and must stay inside its function in %j", async (text) => {
    expect((await regionOf(text)).hasOwnOptions).toBe(true);
  });
});

import { expect, test } from "vitest";
import { inEffect, isUnderstood } from "../../../src/frontend/c/flags.js";

const BUILDS = {
  Debian: `-g -O2 -ffile-prefix-map=/b=. -fstack-protector-strong -fstack-clash-protection -Wformat -fcf-protection
    -mbranch-protection=standard -flto=auto -ffat-lto-objects -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer`,
  Fedora: `-fexceptions -grecord-gcc-switches -pipe -specs=redhat-hardened-cc1 -m64 -march=x86-64 -mtune=generic
    -fasynchronous-unwind-tables -mtls-dialect=gnu2 -fplugin=annobin`,
  "Arch and Alpine": "-fno-plt -fomit-frame-pointer -Os -ftrivial-auto-var-init=zero -fzero-call-used-regs=used-gpr",
  conda: "-march=nocona -ftree-vectorize -fPIC -ffunction-sections -fdebug-prefix-map=a=b -fmessage-length=0",
  Android: `-fdata-sections -funwind-tables -fno-limit-debug-info -mthumb -mfloat-abi=softfp -mfpu=neon -fno-addrsig
    -mstackrealign -fno-rtti -faddrsig -fsanitize=address`,
  macOS: "-mmacosx-version-min=11 -fcolor-diagnostics -fpascal-strings -fno-common -fvisibility=hidden -fmodules",
  "Meson and CMake":
    "-fdiagnostics-color=always -fpch-preprocess -fpch-instantiate-templates -pthread -fPIE -std=gnu11",
  firmware:
    "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mno-unaligned-access -fno-builtin -fshort-enums -fstack-usage -mlong-calls",
  numerics: `-ffast-math -fno-math-errno -fno-trapping-math -ffp-contract=off -funroll-loops -mavx512vl -mfma -mf16c -msse4.2
    -mprefer-vector-width=512 -fno-tree-slp-vectorize -fexcess-precision=standard -fopenmp-simd -fno-strict-aliasing
    -fno-semantic-interposition -fstrict-overflow -fno-wrapv -fwrapv -fno-strict-overflow -fno-delete-null-pointer-checks -mno-avx -finline-limit=99`,
};

test.each(Object.entries(BUILDS))("understands the flags of %s", (_, flags) => {
  expect(flags.split(/\s+/).filter((flag) => !isUnderstood([flag]))).toEqual([]);
});

test("understands a precompiled header as CMake gives it to clang", () => {
  for (const word of ["-include-pch", "a.pch", "-fno-pch-timestamp"])
    expect(isUnderstood(["-Xclang", word])).toBe(true);
});

test.each([
  ...["-ftrapv", "-fpack-struct=2", "-fnon-call-exceptions", "-ffp-eval-method=double"],
  ...["-fno-strict-float-cast-overflow", "-fveclib=SVML", "-mveclibabi=svml", "-mgeneral-regs-only", "-mno-sse"],
  ...["-fplugin=x.so", "-fpass-plugin=x.so", "-fsplit-stack", "-fgnu-tm", "-fnew-in-gcc-99", "-mnew-in-gcc-99"],
  ...["-Xclang -ftrapv", "-Xclang -load", "-mllvm -enable-unsafe-fp-math"],
])("does not understand %s", (flag) => {
  expect(isUnderstood(flag.split(" "))).toBe(false);
});

test("the last word on a flag counts", () => {
  const flags = "-fwrapv -fvisibility=hidden -fno-builtin-sin -fno-wrapv -fvisibility=default".split(" ");
  expect(inEffect(flags.map((flag) => [flag])).join(" ")).toBe("-fno-builtin-sin -fno-wrapv -fvisibility=default");
});

/** The typedefs and functions of the C library that loops use. They stand in for the system's headers. */
import type { DataModel, ScalarType } from "../../ir/types.js";
import { integerOfWidth, scalarNamed } from "./scalars.js";

/** `real` is each floating type in turn, with the suffixes `f`, none and `l` on the names. */
const MATH: Readonly<Record<string, string>> = {
  "real,real":
    "acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 exp10 expm1 log log10 log1p log2 logb cbrt fabs " +
    "sqrt erf erfc lgamma tgamma ceil floor nearbyint rint round trunc",
  "real,real,real": "atan2 hypot pow fmod remainder copysign nextafter fdim fmax fmin",
  "real,real,real,real": "fma",
  "real,real,int": "ldexp scalbn",
  "real,real,long": "scalbln",
  "real,real,int*": "frexp",
  "real,real,real*": "modf",
  "int,real": "ilogb",
  "long,real": "lrint lround",
  "long long,real": "llrint llround",
};

const OTHERS: Readonly<Record<string, string>> = {
  "int,int": "abs",
  "long,long": "labs",
  "long long,long long": "llabs",
  int: "rand",
  "void*,size_t": "malloc",
  "void*,size_t,size_t": "calloc aligned_alloc",
  "void*,void*,size_t": "realloc",
  "void,void*": "free",
  "void*,void*,int,size_t": "memset",
  "void*,void*,const void*,size_t": "memcpy memmove",
  "int,const void*,const void*,size_t": "memcmp",
  "size_t,const char*": "strlen",
  "int,const char*,const char*": "strcmp",
};

/** `word` is `int`, `long` and `long long` in turn, with the suffixes none, `l` and `ll` on the names. */
const BITS: Readonly<Record<string, string>> = {
  "int,unsigned word": "popcount parity clz ctz",
  "int,word": "clrsb ffs",
};

const NAMED: ReadonlyMap<string, string> = new Map([
  ...Object.entries(OTHERS).flatMap(([signature, names]) => names.split(" ").map((name) => [name, signature] as const)),
  ...Object.entries({ "": "int", l: "long", ll: "long long" }).flatMap(([suffix, word]) =>
    Object.entries(BITS).flatMap(([signature, names]) =>
      names.split(" ").map((name) => [`__builtin_${name}${suffix}`, signature.replace("word", word)] as const),
    ),
  ),
  ...[16, 32, 64].map((bits) => [`__builtin_bswap${bits}`, `uint${bits}_t,uint${bits}_t`] as const),
  ...Object.entries({ f: "float", "": "double", l: "long double" }).flatMap(([suffix, real]) =>
    Object.entries(MATH).flatMap(([signature, names]) =>
      names.split(" ").map((name) => [name + suffix, signature.replaceAll("real", real)] as const),
    ),
  ),
]);

/** Code that includes no header calls these as builtins. */
const AS_BUILTIN = /^(?:l{0,2}abs|(?:fabs|sqrt|floor|ceil|trunc|rint|round)f?)$/;

const SIGNATURES: ReadonlyMap<string, string> = new Map([
  ...NAMED,
  ...[...NAMED].flatMap(([name, signature]) =>
    AS_BUILTIN.test(name) ? [[`__builtin_${name}`, signature] as const] : [],
  ),
]);

export function libraryTypedef(name: string, model: DataModel): ScalarType | undefined {
  if (name === "bool") return scalarNamed("_Bool", model);
  if (model.int64IsLongLong && /^u?int(?:_least)?64_t$/.test(name))
    return scalarNamed(name.startsWith("u") ? "unsigned long long" : "long long", model);
  const width = /^u?int(?:_least)?(8|16|32|64)_t$/.exec(name)?.[1] ?? (/^u?intmax_t$/.test(name) ? 64 : undefined);
  const bits = /^(?:s?size|ptrdiff|u?intptr)_t$/.test(name) ? model.pointerBits : width;
  return bits === undefined ? undefined : integerOfWidth(Number(bits), !/^(?:u|size)/.test(name), model);
}

export function scalarOrTypedef(name: string, model: DataModel): ScalarType | undefined {
  return scalarNamed(name, model) ?? libraryTypedef(name, model);
}

/** The spellings of the result's type and then the parameters' types, or none for an unknown function. */
export function librarySignature(name: string): string[] {
  return SIGNATURES.get(name)?.split(",") ?? [];
}

export function isLibraryFunction(name: string): boolean {
  return SIGNATURES.has(name);
}

export function isMathFunction(name: string): boolean {
  return isLibraryFunction(name) && headerOf(name) === "math.h";
}

/** Of a library function. A builtin needs none. */
export function headerOf(name: string): string {
  if (name.startsWith("__builtin_")) return "";
  if (/^(?:mem|str)/.test(name)) return "string.h";
  return Object.values(OTHERS).some((names) => names.split(" ").includes(name)) ? "stdlib.h" : "math.h";
}

/** The macros of `math.h` that take any floating type. */
export function isClassification(name: string): boolean {
  return /^(?:__builtin_)?(?:isnan|isinf|isfinite|signbit)$/.test(name);
}

/** Under `<tgmath.h>` such a name picks its function by the arguments' types. */
export function isTypeGeneric(name: string): boolean {
  return name !== "modf" && SIGNATURES.has(name) && SIGNATURES.has(`${name}f`) && SIGNATURES.has(`${name}l`);
}

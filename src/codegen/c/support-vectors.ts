/** Definitions for GNU vectors. They are macros: passing a wide vector to a function draws an ABI warning. */
import type { ValueType } from "../../ir/types.js";
import type { Definition } from "./support.js";

/** It can be loaded from any array of its scalar. */
export function vectorType({ name: scalar, lanes }: ValueType): Definition {
  const name = `${scalar.replace("unsigned ", "u").replace("signed ", "s").replace("long long", "llong").replace(/\W/g, "")}${lanes}`;
  const attributes = `__vector_size__(${lanes} * sizeof(${scalar})), __aligned__(1), __may_alias__`;
  return { name, text: `typedef ${scalar} $${name} __attribute__((${attributes}));` };
}

/** Floating-point values are copied. Subtracting zero would flush a subnormal one, and make -0.0 of 0.0 when rounding down. */
export function splat(type: ValueType): Definition {
  const vector = vectorType(type);
  const name = `splat_${vector.name}`;
  const lanes = Array.from({ length: type.lanes! }, () => "$s").join(", ");
  const value =
    type.kind === "float"
      ? `__extension__({ const ${type.name} $s = ($x); ($${vector.name}){${lanes}}; })`
      : `(($x) - ($${vector.name}){0})`;
  return { name, repeatable: true, needs: [vector], text: `#define $${name}($x) ${value}` };
}

export const SELECT: Definition = {
  name: "select",
  repeatable: true,
  text: `
#define $select($type, $mask_type, $mask, $a, $b) __extension__({ \\
  const $mask_type $m = ($mask_type)($mask); \\
  ($type)(($m & ($mask_type)($a)) | (~$m & ($mask_type)($b))); \\
})`,
};

/** By scalar: the instructions' names around `min` or `max`, and the features for 128, 256 and 512 bits. */
const X86: Readonly<Record<string, readonly [string, string, readonly string[]]>> = {
  double: ["", "pd", ["SSE2", "AVX", "AVX512F"]],
  float: ["", "ps", ["SSE", "AVX", "AVX512F"]],
  int: ["p", "sd", ["SSE4_1", "AVX2", "AVX512F"]],
  short: ["p", "sw", ["SSE2", "AVX2", "AVX512BW"]],
};

/**
 * `a < b ? a : b` in each lane, or the same with `>`. That is what x86's instructions compute, also for NaNs and zeros.
 * Clang finds them in a selection by masks; gcc emits a comparison and a blend unless they are named.
 */
export function vectorExtremum(operator: "min" | "max", type: ValueType, maskType: ValueType): Definition {
  const [vector, mask] = [vectorType(type), vectorType(maskType)];
  const name = `${operator}_${vector.name}`;
  const portable = `#define $${name}($a, $b) __extension__({ \\
  const $${vector.name} $x = ($a), $y = ($b); \\
  $select($${vector.name}, $${mask.name}, $x ${operator === "min" ? "<" : ">"} $y, $x, $y); \\
})`;
  const definition = { name, repeatable: true, needs: [vector, mask, SELECT], text: portable };
  const bits = type.bits * type.lanes!;
  const [before, after, features] = X86[type.name] ?? [];
  const feature = features?.[Math.log2(bits / 128)];
  if (!feature) return definition;
  const isFloat = type.kind === "float";
  const builtin = `__builtin_ia32_${before}${operator}${after}${isFloat && bits === 128 ? "" : bits}`;
  const native =
    bits < 512 ? `${builtin}($a, $b)` : `${builtin}_mask($a, $b, ($${vector.name}){0}, -1${isFloat ? ", 4" : ""})`;
  const text = `#if defined __${feature}__ && !defined __clang__\n#define $${name}($a, $b) ${native}\n#else\n${portable}\n#endif`;
  return { ...definition, text };
}

/** The instruction itself where the compiler can name it. A call for each lane would have to set `errno`. */
export function vectorSquareRoot(type: ValueType): Definition {
  const vector = vectorType(type);
  const name = `sqrt_${vector.name}`;
  const bits = type.bits * type.lanes!;
  const [, suffix, features] = X86[type.name]!;
  const feature = features[Math.log2(bits / 128)];
  const builtin = `__builtin_ia32_sqrt${suffix}${bits === 128 ? "" : bits}`;
  const native = bits < 512 ? `${builtin}($a)` : `${builtin}_mask($a, ($${vector.name}){0}, -1, 4)`;
  const scalar = type.name === "float" ? "__builtin_sqrtf" : "__builtin_sqrt";
  const lanes = Array.from({ length: type.lanes! }, (_, lane) => `${scalar}($x[${lane}])`);
  const lines = [
    "#if defined __clang__ && __clang_major__ >= 18",
    `#define $${name}($a) __builtin_elementwise_sqrt($a)`,
    ...(feature ? [`#elif defined __${feature}__ && !defined __clang__`, `#define $${name}($a) ${native}`] : []),
    "#else",
    `#define $${name}($a) __extension__({ const $${vector.name} $x = ($a); ($${vector.name}){${lanes.join(", ")}}; })`,
    "#endif",
  ];
  return { name, repeatable: true, needs: [vector], text: lines.join("\n") };
}

/** Clears the sign bits, which are all that -0.0 has. */
export function vectorMagnitude(type: ValueType, maskType: ValueType): Definition {
  const [vector, mask] = [vectorType(type), vectorType(maskType)];
  const name = `fabs_${vector.name}`;
  const text = `#define $${name}($a) (($${vector.name})(($${mask.name})($a) & ~($${mask.name})-($${vector.name}){0}))`;
  return { name, repeatable: true, needs: [vector, mask], text };
}

/** The macros of the compiler and of the standard headers, as far as loops need them. Each line is a `#define`. */
import type { DataModel } from "../../../ir/types.js";

export interface BuiltinMacros {
  /** These mean the same with every compiler. */
  readonly exact: readonly string[];
  /** The value or the presence of these depends on the compiler and the target. */
  readonly guessed: readonly string[];
}

function signedMaximum(bits: number): bigint {
  return (1n << BigInt(bits - 1)) - 1n;
}

/** The suffix that gives a constant the promoted type of the integer type with that width. */
function suffix(bits: number, unsigned: boolean, model: DataModel): string {
  return (unsigned && bits >= 32 ? "U" : "") + (bits < 64 ? "" : model.longBits === 64 ? "L" : "LL");
}

function range(signed: string, unsigned: string, bits: number, ending: string): string[] {
  const maximum = signedMaximum(bits);
  return [
    `${signed}_MAX ${maximum}${ending}`,
    `${signed}_MIN (-${maximum}${ending} - 1)`,
    `${unsigned}_MAX ${2n * maximum + 1n}${bits >= 32 ? "U" : ""}${ending}`,
  ];
}

export function predefinedMacros(model: DataModel): BuiltinMacros {
  return {
    exact: ["__STDC__ 1", "__CHAR_BIT__ 8", "__LINE__", "__FILE__", "__COUNTER__", '__DATE__ ""', '__TIME__ ""'],
    guessed: [
      ...["__STDC_VERSION__ 201710L", "__STDC_HOSTED__ 1", "__GNUC__ 12", "__GNUC_MINOR__ 0", "__GNUC_PATCHLEVEL__ 0"],
      ...["__ORDER_LITTLE_ENDIAN__ 1234", "__ORDER_BIG_ENDIAN__ 4321", "__BYTE_ORDER__ 1234"],
      ...["__SIZEOF_INT__ 4", `__SIZEOF_LONG__ ${model.longBits / 8}`, `__SIZEOF_POINTER__ ${model.pointerBits / 8}`],
      ...(model.longBits === 64 ? ["__LP64__ 1", "_LP64 1"] : []),
      ...(model.charIsSigned ? [] : ["__CHAR_UNSIGNED__ 1"]),
    ],
  };
}

function limits(model: DataModel): BuiltinMacros {
  return {
    exact: [
      "CHAR_BIT 8",
      ...range("SCHAR", "UCHAR", 8, ""),
      ...range("SHRT", "USHRT", 16, ""),
      ...range("INT", "UINT", 32, ""),
      ...range("LLONG", "ULLONG", 64, "LL"),
    ],
    guessed: [
      ...range("LONG", "ULONG", model.longBits, "L"),
      ...(model.charIsSigned ? ["CHAR_MIN (-128)", "CHAR_MAX 127"] : ["CHAR_MIN 0", "CHAR_MAX 255"]),
    ],
  };
}

function stdint(model: DataModel): BuiltinMacros {
  const constant = (name: string, ending: string): string => `${name}_C(c) c${ending && ` ## ${ending}`}`;
  const fixed: DataModel = model.int64IsLongLong ? { ...model, longBits: 32 } : model;
  const pointerSuffix = suffix(model.pointerBits, false, model);
  return {
    exact: [8, 16, 32, 64].flatMap((bits) => [
      ...range(`INT${bits}`, `UINT${bits}`, bits, suffix(bits, false, fixed)),
      constant(`INT${bits}`, suffix(bits, false, fixed)),
      constant(`UINT${bits}`, suffix(bits, true, fixed)),
    ]),
    guessed: [
      ...range("INTPTR", "UINTPTR", model.pointerBits, pointerSuffix),
      ...range("PTRDIFF", "SIZE", model.pointerBits, pointerSuffix),
    ],
  };
}

const NULL = "NULL ((void *)0)";

const FLOAT_H = [
  ...["FLT_RADIX 2", "FLT_MANT_DIG 24", "FLT_DIG 6", "FLT_MIN_EXP (-125)", "FLT_MAX_EXP 128"],
  ...["FLT_MAX 0x1.fffffep+127F", "FLT_MIN 0x1p-126F", "FLT_EPSILON 0x1p-23F"],
  ...["DBL_MANT_DIG 53", "DBL_DIG 15", "DBL_MIN_EXP (-1021)", "DBL_MAX_EXP 1024"],
  ...["DBL_MAX 0x1.fffffffffffffp+1023", "DBL_MIN 0x1p-1022", "DBL_EPSILON 0x1p-52"],
];

const MATH_H: BuiltinMacros = {
  exact: [
    "INFINITY __builtin_inff()",
    "HUGE_VALF __builtin_inff()",
    "HUGE_VAL __builtin_inf()",
    'NAN __builtin_nanf("")',
  ],
  guessed: [
    ...["M_E 2.718281828459045", "M_LOG2E 1.4426950408889634", "M_LOG10E 0.4342944819032518"],
    ...["M_LN2 0.6931471805599453", "M_LN10 2.302585092994046", "M_PI 3.141592653589793"],
    ...["M_PI_2 1.5707963267948966", "M_PI_4 0.7853981633974483", "M_1_PI 0.3183098861837907"],
    ...["M_2_PI 0.6366197723675814", "M_2_SQRTPI 1.1283791670955126"],
    ...["M_SQRT2 1.4142135623730951", "M_SQRT1_2 0.7071067811865476"],
  ],
};

const ISO646_H = "and &&,and_eq &=,bitand &,bitor |,compl ~,not !,not_eq !=,or ||,or_eq |=,xor ^,xor_eq ^=".split(",");

/** Undefined for a header that we know nothing of. Types and functions are in frontend/model/library.ts. */
export function headerMacros(header: string, model: DataModel): BuiltinMacros | undefined {
  const exactly = (exact: readonly string[]): BuiltinMacros => ({ exact, guessed: [] });
  switch (header) {
    case "limits.h":
      return limits(model);
    case "stdint.h":
    case "inttypes.h":
      return stdint(model);
    case "math.h":
    case "tgmath.h":
      return MATH_H;
    case "float.h":
      return exactly(FLOAT_H);
    case "stddef.h":
    case "string.h":
    case "stdio.h":
    case "time.h":
      return exactly([NULL]);
    case "stdlib.h":
      return exactly([NULL, "EXIT_SUCCESS 0", "EXIT_FAILURE 1"]);
    case "stdbool.h":
      return exactly(["bool _Bool", "true 1", "false 0", "__bool_true_false_are_defined 1"]);
    case "assert.h":
      return exactly(["static_assert _Static_assert"]);
    case "complex.h":
      return exactly(["complex _Complex"]);
    case "stdalign.h":
      return exactly(["alignas _Alignas", "alignof _Alignof"]);
    case "stdnoreturn.h":
      return exactly(["noreturn _Noreturn"]);
    case "iso646.h":
      return exactly(ISO646_H);
    default:
      return undefined;
  }
}

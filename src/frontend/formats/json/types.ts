/** C's arithmetic types by their spellings, its usual conversions, and the library functions that a body may call. */
import { DOUBLE, FLOAT, INDEX, INT, unsignedOf, type DataModel, type ScalarType } from "../../../ir/types.js";

function integer(name: string, bits: number, signed: boolean = true): ScalarType {
  return { kind: "integer", name, bits, signed };
}

export const TYPE_WORD: RegExp =
  /^(signed|unsigned|char|short|int|long|float|double|_Bool|bool|size_t|ptrdiff_t|u?int(8|16|32|64)_t)$/;

/** Undefined for anything but an arithmetic type. */
export function typeNamed(spelling: string, model: DataModel): ScalarType | undefined {
  const [char, short, long] = [integer("signed char", 8), integer("short", 16), integer("long", model.longBits)];
  const ofWidth = (bits: number): ScalarType => [char, short, INT, long, INDEX].find((type) => type.bits === bits)!;
  const words = spelling.trim().split(/\s+/).sort();
  const fixed = /^(u?)int(8|16|32|64)_t$/.exec(words.join(" "));
  if (fixed) return fixed[1] ? unsignedOf(ofWidth(Number(fixed[2]))) : ofWidth(Number(fixed[2]));
  const bool: ScalarType = { kind: "bool", name: "_Bool", bits: 8, signed: false };
  const plain = new Map([
    ["float", FLOAT],
    ["double", DOUBLE],
    ["double long", { ...DOUBLE, name: "long double", bits: model.longDoubleBits }],
    ["char", integer("char", 8, model.charIsSigned)],
    ["bool", bool],
    ["_Bool", bool],
    ["ptrdiff_t", ofWidth(model.pointerBits)],
    ["size_t", unsignedOf(ofWidth(model.pointerBits))],
  ]).get(words.join(" "));
  if (plain) return plain;
  const sign = words.at(-1) === "signed" || words.at(-1) === "unsigned" ? words.pop() : undefined;
  const signed = new Map([
    ...(sign
      ? ([
          ["", INT],
          ["char", char],
        ] as const)
      : []),
    ["int", INT],
    ["short", short],
    ["int short", short],
    ["long", long],
    ["int long", long],
    ["long long", INDEX],
    ["int long long", INDEX],
  ]).get(words.join(" "));
  return signed && sign === "unsigned" ? unsignedOf(signed) : signed;
}

export function promote(type: ScalarType): ScalarType {
  return type.kind !== "float" && type.bits < INT.bits ? INT : type;
}

const RANKS = ["int", "long", "long long", "float", "double", "long double"];

export function usualConversion(first: ScalarType, second: ScalarType): ScalarType {
  const rank = ({ name }: ScalarType): number => RANKS.indexOf(name.replace("unsigned ", ""));
  const [lower, higher] = [promote(first), promote(second)].sort((a, b) => rank(a) - rank(b)) as [
    ScalarType,
    ScalarType,
  ];
  const holdsBoth = higher.kind === "float" || !higher.signed || lower.signed || higher.bits > lower.bits;
  return holdsBoth ? higher : unsignedOf(higher);
}

/** By the number of operands. */
const MATH = [
  "",
  "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor lgamma log log10 log1p log2 " +
    "logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc",
  "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
  "fma",
].map((names) => names.split(" "));

const ROUNDING = new Map([
  ["lround", "long"],
  ["lrint", "long"],
  ["llround", "long long"],
  ["llrint", "long long"],
  ["ilogb", "int"],
]);
const ABSOLUTE = new Map([
  ["abs", "int"],
  ["labs", "long"],
  ["llabs", "long long"],
]);

/** Macros, which take each floating type as it is. */
export const CLASSIFICATIONS: readonly string[] = ["isfinite", "isinf", "isnan", "signbit"];

/** The spellings of the result's type and then of the operands' types. */
export function signatureOf(callee: string): readonly string[] | undefined {
  const absolute = ABSOLUTE.get(callee);
  if (absolute) return [absolute, absolute];
  if (CLASSIFICATIONS.includes(callee)) return ["int", "double"];
  for (const [suffix, type] of [
    ["", "double"],
    ["f", "float"],
    ["l", "long double"],
  ] as const) {
    if (!callee.endsWith(suffix)) continue;
    const name = callee.slice(0, callee.length - suffix.length);
    const count = MATH.findIndex((names) => names.includes(name));
    if (count > 0) return new Array<string>(count + 1).fill(type);
    if (ROUNDING.has(name)) return [ROUNDING.get(name)!, type];
    if (name === "scalbln") return [type, type, "long"];
    if (name === "ldexp" || name === "scalbn") return [type, type, "int"];
  }
  return undefined;
}

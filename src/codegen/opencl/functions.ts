/**
 * The C library's functions in OpenCL C. Its built-in functions are overloaded, so each call goes through a function
 * with C's own prototype, which converts the arguments and the result as C does.
 */
import type { Expression } from "../../ir/expression.js";

type Call = Extract<Expression, { kind: "call" }>;

function builtIn(names: string): [string, undefined][] {
  return names.split(" ").map((name) => [name, undefined]);
}

/** The OpenCL specification gives these an error of 0 ulp. The value is the body, where that is no plain call. */
const EXACT: ReadonlyMap<string, string | undefined> = new Map([
  ...builtIn("fabs sqrt ceil floor rint round trunc fmod remainder copysign nextafter fdim fmax fmin fma ldexp logb"),
  ...builtIn("isnan isfinite signbit"),
  ["nearbyint", "rint(a)"],
  ["lrint", "rint(a)"],
  ["llrint", "rint(a)"],
  ["lround", "round(a)"],
  ["llround", "round(a)"],
  ["scalbn", "ldexp(a, b)"],
  ["scalbln", "ldexp(a, (int)(b < -65536 ? -65536 : b > 65536 ? 65536 : b))"],
  ["isinf", "!isinf(a) ? 0 : a < 0 ? -1 : 1"],
  ["abs", "a < 0 ? -a : a"],
  ["labs", "a < 0 ? -a : a"],
  ["llabs", "a < 0 ? -a : a"],
]);

/** A device may round these in its own way, or as `ilogb` does for 0, pick its own result. */
const OPEN: ReadonlySet<string> = new Set(
  `acos asin atan atan2 cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 exp10 expm1 log log10 log1p log2 cbrt
  hypot pow erf erfc tgamma ilogb`.split(/\s+/),
);

/** The name without the suffix of its type, or undefined for a function that OpenCL lacks. */
export function familyOf({ callee }: Call): string | undefined {
  const name = callee.replace(/^__builtin_/, "");
  return [name, name.replace(/[fl]$/, "")].find((family) => EXACT.has(family) || OPEN.has(family));
}

export function isExact(call: Call): boolean {
  return EXACT.has(familyOf(call) ?? "");
}

/** The function that stands for the callee, whose name starts with `prefix`. */
export function wrapperOf(call: Call, prefix: string): { name: string; definition: string } {
  const family = familyOf(call)!;
  const { type, operands } = call;
  const name = `${prefix}${family}_${operands[0]!.type.name.replaceAll(" ", "_")}`;
  const formals = operands.map((operand, at) => ({ type: operand.type.name, name: "abc"[at]! }));
  const body = EXACT.get(family) ?? `${family}(${formals.map((formal) => formal.name).join(", ")})`;
  const list = formals.map((formal) => `${formal.type} ${formal.name}`).join(", ");
  return { name, definition: `static inline ${type.name} ${name}(${list}) { return ${body}; }` };
}

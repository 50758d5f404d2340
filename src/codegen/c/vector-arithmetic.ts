/** The macros of runtime/arithmetic.h, for the types at hand. */
import { INDEX, INT, SHORT, unsignedOf, type ValueType } from "../../ir/types.js";
import { instance } from "./embedded.js";
import type { Definition } from "./support.js";
import { anyLane, maskTypeOf, vectorSquareRoot } from "./vector-operations.js";
import { vectorType } from "./vector-type.js";

const MODES: Readonly<Record<string, number>> = { rint: 4, floor: 9, ceil: 10, trunc: 11, nearbyint: 12 };

/** `floor`, `rint`, `round` and their kin. The callee's name may be that for any type, or for an integer result. */
export function vectorRounding(callee: string, type: ValueType): Definition {
  const verb = /floor|ceil|trunc|nearbyint|rint|round/.exec(callee)![0];
  const own = roundingByMode(verb, type);
  const builtin = `#define $${own.name}($a) __builtin_elementwise_${verb}($a)`;
  return {
    ...own,
    text: ["#if defined __clang__ && __clang_major__ >= 18", builtin, "#else", own.text, "#endif"].join("\n"),
  };
}

function roundingByMode(verb: string, type: ValueType): Definition {
  const vector = vectorType(type);
  const name = `${verb}_${vector.name}`;
  if (verb === "round")
    return instance(name, "nearest", vector, vectorType(maskTypeOf(type)), vectorRounding("trunc", type));
  const integral = instance(`integral_${vector.name}`, "integral", vector);
  const scalar = `__builtin_${verb}${type.bits === 32 ? "f" : ""}`;
  const text = `#define $${name}($a) $${integral.name}($a, ${MODES[verb]}, ${scalar})`;
  return { name, text, needs: [integral], repeatable: true };
}

/** `(result)lrint(a)` and its kin. */
export function vectorRoundingTo(result: ValueType, callee: string, type: ValueType): Definition {
  const plain = callee.replace("__builtin_", "");
  const types = [type, maskTypeOf(type), { ...INT, lanes: type.lanes }, result].map(vectorType);
  const rest = [result.name, anyLane(type), vectorRounding(callee, type), `__builtin_${plain}`];
  return instance(`${plain}_${types[0]!.name}_${types.at(-1)!.name}`, "to_integer", ...types, ...rest);
}

/** `apply(a, b, hypot)`, from these lanes of `double` to lanes of `float`. */
export function vectorHypot(type: ValueType, result: ValueType): Definition {
  const types = [type, result, maskTypeOf(result)].map(vectorType);
  return instance(`hypot_${types[1]!.name}`, "float_hypot", ...types, vectorSquareRoot(type), anyLane(result));
}

/** `divide(vector, scalar)` for 32-bit integers. */
export function vectorDivision(operator: "/" | "%", type: ValueType): Definition {
  const vector = vectorType(type);
  if (operator === "%")
    return instance(`remainder_${vector.name}`, "remainder_by", vector, type.name, vectorDivision("/", type));
  const [name, words] = [`quotient_${vector.name}`, { ...unsignedOf(INT), lanes: type.lanes }];
  if (type.signed) return instance(name, "signed_quotient", vector, vectorType(words), vectorDivision("/", words));
  const pairs = vectorType({ ...unsignedOf(INDEX), lanes: type.lanes! / 2 });
  return instance(
    name,
    "unsigned_quotient",
    vector,
    pairs,
    instance(`low_product_${pairs.name}`, "low_product", pairs),
  );
}

/** From bytes to 32-bit lanes of some sign, or back. */
export function vectorResizing(from: ValueType): Definition {
  const { lanes } = from;
  const verb = from.bits > 8 ? "low_bytes" : from.signed ? "sign_extend" : "zero_extend";
  const types = [SHORT, from.bits > 8 ? { ...INT, name: "char" } : INT].map((type) => vectorType({ ...type, lanes }));
  return instance(`${verb}${lanes}`, "resized", ...types);
}

/** From `float` to these lanes of `double`. */
export function vectorWidening(type: ValueType): Definition {
  return instance(`from_float${type.lanes}`, "converted", vectorType(type));
}

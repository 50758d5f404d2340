/**
 * Calls of the C library's pure functions. One whose result IEEE 754 defines becomes an intrinsic, which has a vector
 * form. All others stay calls, lane by lane, so their bits are the library's.
 */
import { bitFunctionOf, userFunctionOf, type BitFunction } from "../../ir/callees.js";
import type { Expression } from "../../ir/expression.js";
import { scalarOf } from "../../ir/types.js";
import type { Builder } from "./builder.js";
import { infinityOf } from "./constants.js";
import { emitLane, emitVector } from "./conversion.js";
import { typeOf } from "./machine.js";
import type { Setting } from "./setting.js";
import { integer, mangled, zeroOf, type Value } from "./value.js";

const EXACT = /^(sqrt|fabs|floor|ceil|trunc|rint|nearbyint|round|copysign|fma|fmin|fmax)[fl]?$/;
/** C leaves open which of two zeros they give. These are the ones that clang uses for the source. */
const RENAMED: Readonly<Record<string, string>> = { fmin: "minnum", fmax: "maxnum" };
const ABSOLUTE = /^l{0,2}abs$/;
const CLASSIFICATIONS: ReadonlySet<string> = new Set(["isnan", "isinf", "isfinite", "signbit"]);

/** An intrinsic that is named after the type of its first operand, which is also that of its result. */
export function emitIntrinsic(name: string, operands: readonly Value[], builder: Builder): Value {
  const { type } = operands[0]!;
  return builder.call(type, `llvm.${name}.${mangled(type)}`, operands);
}

export function emitCall(
  { callee, type }: Extract<Expression, { kind: "call" }>,
  operands: readonly Value[],
  { builder, machine }: Setting,
): Value {
  const name = callee.replace(/^__builtin_/, "");
  const exact = EXACT.exec(name)?.[1];
  if (exact) return emitIntrinsic(RENAMED[exact] ?? exact, operands, builder);
  if (ABSOLUTE.test(name)) return emitIntrinsic("abs", [operands[0]!, { type: "i1", text: "false" }], builder);
  const bits = bitFunctionOf(callee);
  const inOneLane = (scalars: readonly Value[]): Value => {
    if (bits) return emitBitFunction(bits, scalars[0]!, builder);
    if (CLASSIFICATIONS.has(name)) return emitClassification(callee, scalars[0]!, builder);
    return builder.call(typeOf(scalarOf(type), machine), userFunctionOf(callee) ?? name, scalars);
  };
  if (!type.lanes) return inOneLane(operands);
  const lanes = Array.from({ length: type.lanes }, (_, lane) =>
    inOneLane(operands.map((operand) => emitLane(operand, lane, builder))),
  );
  return emitVector(lanes, builder);
}

function emitBitFunction(name: BitFunction, operand: Value, builder: Builder): Value {
  const counted = (intrinsic: string, value: Value): Value => {
    const flags = intrinsic === "ctpop" ? [] : [{ type: "i1", text: "false" }];
    const count = emitIntrinsic(intrinsic, [value, ...flags], builder);
    return count.type === "i32" ? count : builder.cast("trunc", count, "i32");
  };
  const [zero, one] = [zeroOf(operand.type), integer(32, 1)];
  switch (name) {
    case "bswap":
      return emitIntrinsic("bswap", [operand], builder);
    case "popcount":
      return counted("ctpop", operand);
    case "parity":
      return builder.binary("and", counted("ctpop", operand), one);
    case "clz":
      return counted("ctlz", operand);
    case "ctz":
      return counted("cttz", operand);
    case "ffs": {
      const position = builder.binary("add", counted("cttz", operand), one);
      return builder.select(builder.compare("icmp eq", operand, zero), integer(32, 0), position);
    }
    case "clrsb": {
      const inverted = builder.binary("xor", operand, { ...operand, text: "-1" });
      const magnitude = builder.select(builder.compare("icmp slt", operand, zero), inverted, operand);
      return builder.binary("sub", counted("ctlz", magnitude), one);
    }
  }
}

function emitClassification(callee: string, operand: Value, builder: Builder): Value {
  const number = (test: Value): Value => builder.cast("zext", test, "i32");
  const isNegative = (): Value => {
    const bits = builder.cast("bitcast", operand, mangled(operand.type).replace("f", "i"));
    return builder.compare("icmp slt", bits, zeroOf(bits.type));
  };
  if (callee.endsWith("signbit")) return number(isNegative());
  if (callee.endsWith("isnan")) return number(builder.compare("fcmp uno", operand, operand));
  const predicate = callee.endsWith("isinf") ? "fcmp oeq" : "fcmp one";
  const test = builder.compare(predicate, emitIntrinsic("fabs", [operand], builder), infinityOf(operand.type));
  if (callee !== "isinf") return number(test);
  // The macro of glibc keeps the sign.
  return builder.select(test, builder.select(isNegative(), integer(32, -1), integer(32, 1)), integer(32, 0));
}

export function hasVectorIntrinsic(callee: string): boolean {
  const name = callee.replace(/^__builtin_/, "");
  return EXACT.test(name) || ABSOLUTE.test(name);
}

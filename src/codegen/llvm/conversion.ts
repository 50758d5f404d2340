/** C's conversions, on scalars and on vectors. A `_Bool` is a byte that holds 0 or 1, in registers too. */
import type { ValueType } from "../../ir/types.js";
import type { Builder } from "./builder.js";
import { typeOf } from "./machine.js";
import type { Setting } from "./setting.js";
import { integer, lanesOf, typed, vectorOf, zeroOf, type Value } from "./value.js";

/** A NaN is not zero. */
export function emitIsNonzero(value: Value, type: ValueType, builder: Builder): Value {
  return builder.compare(type.kind === "float" ? "fcmp une" : "icmp ne", value, zeroOf(value.type));
}

export function emitConversion(value: Value, from: ValueType, to: ValueType, { builder, machine }: Setting): Value {
  const type = typeOf({ ...to, lanes: lanesOf(value) }, machine);
  if (to.kind === "bool" && from.kind !== "bool")
    return builder.cast("zext", emitIsNonzero(value, from, builder), type);
  if (from.kind !== "float" && to.kind !== "float" && /^-?\d+$/.test(value.text)) {
    return integer(to.bits, from.signed ? BigInt(value.text) : BigInt.asUintN(from.bits, BigInt(value.text)));
  }
  return builder.cast(castBetween(from, to), value, type);
}

function castBetween(from: ValueType, to: ValueType): string {
  const widens = to.bits > from.bits;
  if (from.kind === "float") {
    if (to.kind === "float") return widens ? "fpext" : "fptrunc";
    return to.signed ? "fptosi" : "fptoui";
  }
  if (to.kind === "float") return from.signed ? "sitofp" : "uitofp";
  if (!widens) return "trunc";
  return from.signed ? "sext" : "zext";
}

export function emitSplat(scalar: Value, lanes: number, builder: Builder): Value {
  const type = vectorOf(scalar.type, lanes);
  const first = builder.compute("first", type, `insertelement ${type} poison, ${typed(scalar)}, i64 0`);
  const shuffle = `shufflevector ${typed(first)}, ${type} poison, <${lanes} x i32> zeroinitializer`;
  return builder.compute("splat", type, shuffle);
}

export function emitVector(scalars: readonly Value[], builder: Builder): Value {
  const type = vectorOf(scalars[0]!.type, scalars.length);
  return scalars.reduce(
    (vector, scalar, lane) =>
      builder.compute("lanes", type, `insertelement ${typed(vector)}, ${typed(scalar)}, i64 ${lane}`),
    { type, text: "poison" },
  );
}

export function emitLane(vector: Value, lane: number, builder: Builder): Value {
  const type = /(\w+)>$/.exec(vector.type)![1]!;
  return builder.compute("lane", type, `extractelement ${typed(vector)}, i64 ${lane}`);
}

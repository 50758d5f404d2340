/** The macros of runtime/vectors.h, for the types at hand. */
import type { ValueType } from "../../ir/types.js";
import { instance, operation } from "./embedded.js";
import type { Definition } from "./support.js";
import { shortNameOf, vectorType } from "./vector-type.js";

const MASK_SCALARS: Readonly<Record<number, string>> = { 8: "signed char", 16: "short", 32: "int", 64: "long long" };

export function maskTypeOf({ bits, lanes }: ValueType): ValueType {
  return { kind: "integer", name: MASK_SCALARS[bits]!, bits, signed: true, lanes };
}

const maskOf = (type: ValueType): Definition => vectorType(maskTypeOf(type));
const eachLane = ({ lanes }: ValueType): Definition => operation(`lanes${lanes}`);

function onVectors(type: ValueType, verb: string, portable: string, ...more: (Definition | string)[]): Definition {
  const vector = vectorType(type);
  return instance(`${verb}_${vector.name}`, portable, vector, ...more);
}

export function splat(type: ValueType): Definition {
  return type.kind === "float"
    ? onVectors(type, "splat", "splat_copies", type.name, eachLane(type))
    : onVectors(type, "splat", "splat_integer");
}

export function vectorExtremum(operator: "min" | "max", type: ValueType): Definition {
  return onVectors(type, operator, "extremum", maskOf(type), operator === "min" ? "<" : ">");
}

export function vectorSquareRoot(type: ValueType): Definition {
  const part = { ...type, lanes: 128 / type.bits };
  return type.lanes! > part.lanes
    ? onVectors(type, "sqrt", "in_parts", vectorType(part), vectorSquareRoot(part))
    : onVectors(type, "sqrt", "square_root", eachLane(type), operation(`${type.name}_root`));
}

/** For unsigned lanes of 32 or 64 bits. */
export function vectorBitCount(type: ValueType): Definition {
  return onVectors(type, "bits", "bit_count", type.name);
}

export function vectorMagnitude(type: ValueType): Definition {
  return onVectors(type, "fabs", "magnitude", maskOf(type));
}

/** `any(mask)`, for a choice between vectors of this type. */
export function anyLane(type: ValueType): Definition {
  return onVectors(maskTypeOf(type), "any", "any_set", eachLane(type));
}

/** For lanes of `int`. */
export function laneBits(type: ValueType): Definition {
  return onVectors(type, "lane_bits", "lane_bits", eachLane(type));
}

/** `apply(a, b, scalar function)` for `fmin` or `fmax`. */
export function vectorNumberExtremum(operator: "min" | "max", type: ValueType): Definition {
  const parts = [maskOf(type), anyLane(type), vectorExtremum(operator, type)];
  return onVectors(type, `f${operator}`, "number_extremum", ...parts);
}

/** `load(vector type, scalar type, mask, pointer)` */
export function maskedLoad(type: ValueType): Definition {
  return onVectors(maskTypeOf(type), "load_by", "masked_load", eachLane(type));
}

/** `pick(test, a, b)` for a scalar of 32 or 64 bits. */
export function pickOf(type: ValueType): Definition {
  const name = `pick_${shortNameOf(type.name)}`;
  return type.kind === "float"
    ? instance(name, "pick_bits", type.name, maskTypeOf(type).name)
    : instance(name, "pick_integer", type.name);
}

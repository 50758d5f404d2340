/** The arithmetic types of a target, and their conversions (C17 6.3.1). */
import { DOUBLE, FLOAT, INT, unsignedOf, type DataModel, type ScalarType } from "../../ir/types.js";
import type { IntegerLiteral } from "./literals.js";

const RANKS = ["_Bool", "char", "short", "int", "long", "long long", "float", "double", "long double"];

/** The type with a canonical spelling. */
export function scalarNamed(name: string, model: DataModel): ScalarType | undefined {
  const integer = (bits: number, signed: boolean = true): ScalarType => ({ kind: "integer", name, bits, signed });
  switch (name) {
    case "_Bool":
      return { kind: "bool", name, bits: 8, signed: false };
    case "char":
      return integer(8, model.charIsSigned);
    case "signed char":
      return integer(8);
    case "short":
      return integer(16);
    case "int":
      return INT;
    case "long":
      return integer(model.longBits);
    case "long long":
      return integer(64);
    case "float":
      return FLOAT;
    case "double":
      return DOUBLE;
    case "long double":
      return { kind: "float", name, bits: model.longDoubleBits, signed: true };
    default: {
      const signed = /^unsigned (char|short|int|long|long long)$/.exec(name)?.[1];
      return signed === undefined ? undefined : unsignedOf(scalarNamed(signed, model)!);
    }
  }
}

/** The type that the C library uses for integers of a width. */
export function integerOfWidth(bits: number, signed: boolean, model: DataModel): ScalarType {
  const name = { 8: "signed char", 16: "short", 32: "int" }[bits] ?? (model.longBits === 64 ? "long" : "long long");
  const scalar = scalarNamed(name, model)!;
  return signed ? scalar : unsignedOf(scalar);
}

/** The first type that the constant may have and that holds it. */
export function typeOfInteger(
  { value, unsigned, decimal, longs }: IntegerLiteral,
  model: DataModel,
): ScalarType | undefined {
  const signs = unsigned ? ["unsigned "] : decimal ? [""] : ["", "unsigned "];
  return ["int", "long", "long long"]
    .slice(longs)
    .flatMap((size) => signs.map((sign) => scalarNamed(sign + size, model)!))
    .find(({ bits, signed }) => value >> BigInt(signed ? bits - 1 : bits) === 0n);
}

function rank({ name }: ScalarType): number {
  return RANKS.indexOf(name.replace(/^(?:un)?signed /, ""));
}

export function promoted(scalar: ScalarType): ScalarType {
  return scalar.bits < INT.bits ? INT : scalar;
}

/** The usual arithmetic conversions. */
export function commonScalar(first: ScalarType, second: ScalarType): ScalarType {
  const [a, b] = [promoted(first), promoted(second)];
  if (a.name === b.name) return a;
  const [low, high] = rank(a) <= rank(b) ? [a, b] : [b, a];
  return high.kind === "float" || low.signed || high.bits > low.bits ? high : unsignedOf(high);
}

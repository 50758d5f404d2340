/** Quasi-affine expressions in 64 bits. The guard has bounded the parameters so that none overflows: hence `nsw`. */
import type { Affine, Floor } from "../../polyhedral/affine.js";
import type { Setting } from "./setting.js";
import { integer, type Value } from "./value.js";

export function emitAffine({ terms, constant }: Affine, setting: Setting): Value {
  const { builder, scope } = setting;
  let sum: Value | undefined;
  for (const { atom, coefficient } of terms) {
    const value = typeof atom === "string" ? scope.find("counter", atom).value : emitFloor(atom, setting);
    const factor = sum ? Math.abs(coefficient) : coefficient;
    const term = factor === 1 ? value : builder.binary("mul nsw", value, integer(64, factor));
    sum = sum ? builder.binary(coefficient > 0 ? "add nsw" : "sub nsw", sum, term) : term;
  }
  if (!sum) return integer(64, constant);
  return constant === 0 ? sum : builder.binary("add nsw", sum, integer(64, constant));
}

function emitFloor({ numerator, denominator }: Floor, setting: Setting): Value {
  const { builder } = setting;
  const dividend = emitAffine(numerator, setting);
  const exponent = Math.round(Math.log2(denominator));
  if (2 ** exponent === denominator) return builder.binary("ashr", dividend, integer(64, exponent), "floor");
  const divisor = integer(64, denominator);
  // The remainder's sign, as -1 or 0, turns rounding toward zero into rounding down.
  const correction = builder.binary("ashr", builder.binary("srem", dividend, divisor), integer(64, 63));
  return builder.binary("add nsw", builder.binary("sdiv", dividend, divisor), correction, "floor");
}

/** The C type that a parameter comes from. */
import type { Parameter } from "./scop.js";
import type { ScalarType } from "./types.js";

/** The type of the value before it was widened. */
export function sourceTypeOf({ value }: Parameter): ScalarType {
  const widens = value.kind === "convert" && value.type.bits === 64 && value.type.signed;
  return widens && value.operand.type.kind !== "float" ? value.operand.type : value.type;
}

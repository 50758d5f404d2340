/**
 * A target as LLVM names it. The IR names no processor: as for C, the flags that compile it choose the instructions,
 * and vectors that are wider than the registers are split.
 */
import type { ValueType } from "../../ir/types.js";
import type { Target } from "../../machine/target.js";
import { vectorOf } from "./value.js";

export type Machine = Pick<Target, "instructionSet" | "triple" | "dataModel">;

export function typeOf({ kind, bits, lanes }: ValueType, { instructionSet }: Machine): string {
  if (kind !== "float") return vectorOf(`i${bits}`, lanes);
  if (bits > 64) return instructionSet.longDouble ?? "fp128";
  return vectorOf(bits === 32 ? "float" : "double", lanes);
}

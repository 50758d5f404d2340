/**
 * A target as LLVM names it. The IR names no processor: as for C, the flags that compile it choose the instructions,
 * and vectors that are wider than the registers are split.
 */
import type { DataModel, ValueType } from "../../ir/types.js";
import type { Target } from "../../machine/target.js";
import { vectorOf } from "./value.js";

export interface Machine {
  readonly architecture: "x86-64" | "aarch64" | "arm";
  /** As clang spells its default, since it warns of any other spelling. */
  readonly triple: string;
  readonly dataModel: DataModel;
}

/** The name of a native target says nothing, but the data models of the three architectures differ. */
export function machineOf({ dataModel, heap }: Target): Machine {
  if (dataModel.pointerBits === 32) {
    const triple = heap === false ? "thumbv7em-unknown-none-eabi" : "armv7-unknown-linux-gnueabihf";
    return { architecture: "arm", triple, dataModel };
  }
  return dataModel.charIsSigned
    ? { architecture: "x86-64", triple: "x86_64-pc-linux-gnu", dataModel }
    : { architecture: "aarch64", triple: "aarch64-unknown-linux-gnu", dataModel };
}

export function typeOf({ kind, bits, lanes }: ValueType, { architecture }: Machine): string {
  if (kind !== "float") return vectorOf(`i${bits}`, lanes);
  if (bits > 64) return architecture === "x86-64" ? "x86_fp80" : "fp128";
  return vectorOf(bits === 32 ? "float" : "double", lanes);
}

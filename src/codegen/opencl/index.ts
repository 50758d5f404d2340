/** OpenCL output: C whose regions try a device first, with the kernels' source as strings. */
import type { Region, SourceModel } from "../../ir/region.js";
import type { BackEnd, PrintOptions } from "../c/back-end.js";
import { printFunction, spliceC, type PrintedC } from "../c/index.js";
import { writeAttempt } from "./host.js";
import type { DeviceProgram } from "./program.js";

/** After an attempt that has worked, nothing is left to do. A program that is not for a device runs as C. */
const backEnd: BackEnd = (program: DeviceProgram, _writer, writeLoops) => (program.offload ? undefined : writeLoops());

const OPTIONS: PrintOptions = { threading: { runtime: "none" }, guard: writeAttempt, backEnd };

export function spliceOpenCl(
  text: string,
  model: SourceModel,
  programs: ReadonlyMap<Region, DeviceProgram>,
  { path }: { readonly path?: string },
): PrintedC {
  return spliceC(text, model, programs, { ...OPTIONS, path });
}

export function printOpenClFunction(program: DeviceProgram, _options?: unknown): PrintedC {
  return printFunction(program, OPTIONS);
}

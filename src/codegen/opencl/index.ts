/** OpenCL output: C whose regions try a device first, with the kernels' source as strings. */
import type { BackEnd } from "../back-end.js";
import { printFunction } from "../c/function.js";
import type { PrintOptions } from "../c/options.js";
import { spliceC } from "../c/splice.js";
import { writeAttempt } from "./host.js";
import type { DeviceProgram } from "./program.js";

const OPTIONS: PrintOptions = {
  threading: { runtime: "none" },
  guard: writeAttempt,
  // After an attempt that has worked, nothing is left to do. A program that is not for a device runs as C.
  foreign: (program: DeviceProgram, _writer, writeLoops) => (program.offload ? undefined : writeLoops()),
};

export const OPENCL: BackEnd = {
  splice: (text, model, programs, { path }) => spliceC(text, model, programs, { ...OPTIONS, path }),
  printFunctions: (programs) => ({ code: programs.map((program) => printFunction(program, OPTIONS).code).join("\n") }),
};

/** C output: programs spliced into their source file, or printed as functions of their own. */
import type { BackEnd } from "../back-end.js";
import { printFunction } from "./function.js";
import { spliceC } from "./splice.js";

export const C: BackEnd = {
  splice: spliceC,
  printFunctions: (programs, options) => ({
    code: programs.map((program) => printFunction(program, options).code).join("\n"),
  }),
};

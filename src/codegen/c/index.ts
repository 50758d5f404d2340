/** C output: programs spliced into their source file, or printed as functions of their own. */
export type { BackEnd, PrintOptions } from "./back-end.js";
export { printFunction } from "./function.js";
export type { Mapping, PrintedC } from "./output.js";
export { spliceC, type SpliceOptions } from "./splice.js";

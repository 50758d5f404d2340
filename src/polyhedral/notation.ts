/** Reads and prints sets, maps and expressions in the notation of isl: `[n] -> { S[i] -> A[i + 1] : 0 <= i < n }`. */
export { parseAffine, parseConstraints, parseMap, parseMapList, parseSet } from "./notation/parse.js";
export { islName, islSpelling, printAffine, printConstraints, printSum, printUnion } from "./notation/print.js";
export { NotationError } from "./notation/tokens.js";

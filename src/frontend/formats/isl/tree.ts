/** Schedule trees in isl's notation, in and out. */
export { parseIslSchedule } from "./parse-tree.js";
export { printIslTree } from "./print-tree.js";

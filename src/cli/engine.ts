/** V8's defaults suit a server that runs for hours, and the command mostly runs for less than a second. */
import { setFlagsFromString } from "node:v8";

/** Each has its name and meaning in the V8 of Node 20. */
const FLAGS = [
  // Optimizing lukewarm functions costs more than they repay.
  "--interrupt-budget=1000000",
  // One function of the grammar takes longer to optimize than any file does to parse.
  "--wasm-tiering-budget=2000000000",
  "--wasm-lazy-validation",
  // Young objects get their room at once, and no helper threads spin over them.
  "--semi-space-growth-factor=16",
  "--no-parallel-scavenge",
];

export function tuneEngine(): void {
  if (process.versions.node.startsWith("20.")) for (const flag of FLAGS) setFlagsFromString(flag);
}

/** The constants of the cost model that are fitted. The others count things, such as ways or the compiler's limits. */
import type { Target } from "../../src/machine/target.js";

const LEVELS = [0, 1, 2];

/** As paths into a target. */
export const CONSTANTS: readonly string[] = [
  ...["operations", "loads", "instructions"].map((name) => `core.issues.${name}`),
  ...["store", "division", "scattered", "guarded", "conflict", "packed"].map((name) => `core.occupancy.${name}`),
  ...["float", "division", "call", "storeToLoad"].map((name) => `core.latency.${name}`),
  "core.window",
  ...LEVELS.flatMap((level) => [`memory.levels.${level}.bandwidth`, `memory.levels.${level}.latency`]),
  ...["start", "task", "row", "cell"].map((name) => `memory.sharing.${name}`),
  "compiler.loopSetup",
  "compiler.vectorLoopSetup",
];

type Tree = { [key: string]: Tree };

export function constantIn(target: Target, path: string): number {
  const value: unknown = path.split(".").reduce((node, key) => node[key] ?? {}, target as unknown as Tree);
  if (typeof value !== "number") throw new Error(`a target has no constant ${path}`);
  return value;
}

/** With each constant times e to the power of its exponent. */
export function scaled(target: Target, exponents: readonly number[]): Target {
  const copy = structuredClone(target);
  for (const [at, path] of CONSTANTS.entries()) {
    const keys = path.split(".");
    const owner = keys.slice(0, -1).reduce((node, key) => node[key]!, copy as unknown as Tree);
    Object.assign(owner, { [keys.at(-1)!]: constantIn(target, path) * Math.exp(exponents[at]!) });
  }
  return copy;
}

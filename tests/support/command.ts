/** The command as users get it, built afresh for each run of the tests. */
import { inject } from "vitest";
import { run, type RunOptions } from "./c.js";

export const COMMAND = `${inject("built")}/cli/main.js`;

export function loopwright(args: string[], options?: RunOptions) {
  return run(process.execPath, [COMMAND, ...args], options);
}

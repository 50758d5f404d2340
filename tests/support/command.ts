/** The command as users get it, built afresh for the test file that imports this. */
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll } from "vitest";
import { bundle } from "../../scripts/bundle.js";
import { run, type RunOptions } from "./c.js";

const folder = fileURLToPath(new URL(`../../build/command-${process.pid}`, import.meta.url));
beforeAll(() => bundle(folder));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export const COMMAND = `${folder}/cli/main.js`;

export function loopwright(args: string[], options?: RunOptions) {
  return run(process.execPath, [COMMAND, ...args], options);
}

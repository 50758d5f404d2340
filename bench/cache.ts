/** Files that are made once and kept. Each lies in a folder whose name is a digest of all that goes into it. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Ignored by git. */
export const BUILD_FOLDER = join(import.meta.dirname, "../build");

export function digestOf(inputs: unknown): string {
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 20);
}

/** The folder that `fill` has filled for these inputs, now or in an earlier run. */
export function madeOnce(cache: string, inputs: unknown, fill: (folder: string) => void): string {
  const folder = join(cache, digestOf(inputs));
  const mark = join(folder, "complete");
  if (existsSync(mark)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  fill(folder);
  writeFileSync(mark, "");
  return folder;
}

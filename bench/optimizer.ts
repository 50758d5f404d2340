/** The command that the benchmarks run. It is bundled, since loading it from its sources takes longer than most calls. */
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundle, digestOfSources } from "../scripts/bundle.js";
import { BUILD_FOLDER } from "./cache.js";

/** The script for today's sources. */
export async function bundledCommand(): Promise<string> {
  const folder = join(BUILD_FOLDER, `loopwright-${digestOfSources().slice(0, 16)}`);
  if (!existsSync(folder)) {
    mkdirSync(BUILD_FOLDER, { recursive: true });
    const partial = mkdtempSync(`${folder}-`);
    await bundle(partial);
    // Another run may have been faster.
    if (existsSync(folder)) rmSync(partial, { recursive: true });
    else renameSync(partial, folder);
  }
  return join(folder, "cli/main.js");
}

/** Once for a run of the tests: a folder for scratch files, and the command as users get it. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestProject } from "vitest/node";
import { bundle } from "../../scripts/bundle.js";

declare module "vitest" {
  export interface ProvidedContext {
    scratch: string;
    built: string;
  }
}

export default async function setup(project: TestProject) {
  const scratch = mkdtempSync(join(tmpdir(), "loopwright-test-"));
  const built = fileURLToPath(new URL(`../../build/command-${process.pid}`, import.meta.url));
  await bundle(built);
  project.provide("scratch", scratch);
  project.provide("built", built);
  return () => [scratch, built].forEach((folder) => rmSync(folder, { recursive: true, force: true }));
}

/** Bundles the library and the command: loading hundreds of small modules would take longer than most optimizations. */
import { build } from "esbuild";
import { readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Other dependencies are few files each, or find WebAssembly beside themselves. */
const BUNDLED = ["@sinclair/typebox"];

/** `folder` must lie inside the package, so that the bundle finds the other dependencies. */
export async function bundle(folder: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8")) as { dependencies: object };
  rmSync(folder, { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/index.ts", "src/cli/main.ts"],
    outdir: folder,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    logLevel: "warning",
  });
}

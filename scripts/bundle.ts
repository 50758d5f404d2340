/** Bundles the library and the command: loading hundreds of small modules would take longer than most optimizations. */
import { build } from "esbuild";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Other dependencies are few files each, or find WebAssembly beside themselves. */
const BUNDLED = ["@sinclair/typebox"];

/** Part of the launcher's cache key, since installs from git differ under one version number. */
function digestOfSources(): string {
  const hash = createHash("sha256");
  const names = readdirSync(`${ROOT}/src`, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts"),
  );
  for (const name of names.sort()) hash.update(readFileSync(`${ROOT}/src/${name}`));
  return hash.digest("hex");
}

/** `folder` must lie inside the package, so that the bundle finds the other dependencies. */
export async function bundle(folder: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8")) as { dependencies: object };
  rmSync(folder, { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/index.ts", "src/cli/main.ts", "src/server/thread.ts"],
    define: { LOOPWRIGHT_BUILD: JSON.stringify(digestOfSources()) },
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

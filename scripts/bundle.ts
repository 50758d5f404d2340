/** Bundles the library and the command: loading hundreds of small modules would take longer than most optimizations. */
import { build, type Plugin } from "esbuild";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { SOURCES } from "../src/codegen/runtime/sources.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Other dependencies are few files each, or find WebAssembly beside themselves. */
const BUNDLED = ["@sinclair/typebox"];

/** Part of the launcher's cache key, since installs from git differ under one version number. */
export function digestOfSources(): string {
  const hash = createHash("sha256");
  const names = readdirSync(`${ROOT}/src`, { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.(?:ts|c|h)$/.test(name),
  );
  for (const name of names.sort()) hash.update(readFileSync(`${ROOT}/src/${name}`));
  return hash.digest("hex");
}

/** What the command's first file loads only when it needs more than to pass a call on to the compiler. */
const LATER = ["start", "cc-optimizer"];

const leaveForLater: Plugin = {
  name: "leave-for-later",
  setup(builder) {
    const filter = new RegExp(`^\\./(?:${LATER.join("|")})\\.js$`);
    builder.onResolve({ filter }, ({ path }) => ({ path: `../chunks/${path.slice(2)}`, external: true }));
  },
};

const embedRuntime: Plugin = {
  name: "embed-runtime",
  setup(builder) {
    const contents = `export const SOURCES = ${JSON.stringify(SOURCES)};`;
    builder.onLoad({ filter: /runtime[\\/]sources\.ts$/ }, () => ({ contents }));
  },
};

/** `folder` must lie inside the package, so that the bundle finds the other dependencies. */
export async function bundle(folder: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8")) as { dependencies: object };
  rmSync(folder, { recursive: true, force: true });
  const common = {
    absWorkingDir: ROOT,
    bundle: true,
    platform: "node",
    target: "node20",
    logLevel: "warning",
  } as const;
  await build({
    ...common,
    entryPoints: {
      index: "src/index.ts",
      "server/thread": "src/server/thread.ts",
      ...Object.fromEntries(LATER.map((name) => [`chunks/${name}`, `src/cli/${name}.ts`])),
    },
    define: { LOOPWRIGHT_BUILD: JSON.stringify(digestOfSources()) },
    plugins: [embedRuntime],
    outdir: folder,
    chunkNames: "chunks/[name]-[hash]",
    splitting: true,
    format: "esm",
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  });
  // A build starts the command for every file. As one CommonJS file, it spares Node the loader of ES modules.
  const outfile = `${folder}/cli/main.js`;
  await build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    outfile,
    format: "cjs",
    minifyWhitespace: true,
    plugins: [leaveForLater],
  });
  writeFileSync(`${folder}/cli/package.json`, '{ "type": "commonjs" }\n');
}

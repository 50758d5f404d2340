/** Bundles the library and the command: loading hundreds of small modules would take longer than most optimizations. */
import { build, type Plugin } from "esbuild";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { bytecodePathOf, runScript, scriptOf } from "../src/cli/precompiled.js";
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

/** What a launcher loads for a source with loops, in its own process and in the optimizer's. */
const PRECOMPILED = ["cc-optimizer", "cc-worker"];

/** The command's first file loads the rest only when it needs more than to pass a call on to the compiler. */
const leaveForLater: Plugin = {
  name: "leave-for-later",
  setup(builder) {
    builder.onResolve({ filter: /^\.\/start\.js$/ }, () => ({ path: "../chunks/start.js", external: true }));
    const filter = new RegExp(`^\\./(?:${PRECOMPILED.join("|")})\\.js$`);
    builder.onResolve({ filter }, ({ path }) => ({ path, namespace: "precompiled" }));
    builder.onLoad({ filter, namespace: "precompiled" }, ({ path }) => ({
      contents: `module.exports = require("./precompiled.js").loadPrecompiled(__dirname + "${path.slice(1)}");`,
      resolveDir: `${ROOT}/src/cli`,
    }));
  },
};

/** glpk.js is an ES module that finds its WebAssembly beside itself. */
const importSolver: Plugin = {
  name: "import-solver",
  setup(builder) {
    builder.onResolve({ filter: /^glpk\.js/ }, ({ path }) => ({ path, namespace: "solver" }));
    builder.onLoad({ filter: /./, namespace: "solver" }, ({ path }) => ({
      contents: `export default async () => (await importModule("${path}")).default();`,
    }));
  },
};

/** V8 compiles a function at its first call. Loading the bytecode of all would take longer than compiling the rare ones. */
async function writeBytecode(path: string): Promise<void> {
  const script = scriptOf(path);
  const { computeHere } = runScript(script, path) as Partial<typeof import("../src/cli/cc-worker.js")>;
  await computeHere?.({
    source: readFileSync(`${ROOT}/scripts/warm-up.c`),
    path: "warm-up.c",
    files: { "warm-up.h": readFileSync(`${ROOT}/scripts/warm-up.h`) },
    options: { runtime: "none" },
  });
  writeFileSync(bytecodePathOf(path), script.createCachedData());
}

export const embedRuntime: Plugin = {
  name: "embed-runtime",
  setup(builder) {
    const contents = `export const SOURCES = ${JSON.stringify(SOURCES)};`;
    builder.onLoad({ filter: /runtime[\\/]sources\.ts$/ }, () => ({ contents }));
  },
};

/** `folder` must lie inside the package, so that the bundle finds the other dependencies. */
export async function bundle(folder: string): Promise<void> {
  const { dependencies, version } = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8")) as {
    dependencies: object;
    version: string;
  };
  rmSync(folder, { recursive: true, force: true });
  const define = { LOOPWRIGHT_BUILD: JSON.stringify(digestOfSources()), LOOPWRIGHT_VERSION: JSON.stringify(version) };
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
      "chunks/start": "src/cli/start.ts",
    },
    define,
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
    minify: true,
    plugins: [leaveForLater],
  });
  await build({
    ...common,
    entryPoints: PRECOMPILED.map((name) => `src/cli/${name}.ts`),
    define: { ...define, "import.meta.url": "__filename" },
    alias: { "web-tree-sitter": createRequire(import.meta.url).resolve("web-tree-sitter") },
    supported: { "dynamic-import": false },
    plugins: [embedRuntime, importSolver],
    outdir: `${folder}/cli`,
    format: "cjs",
    minifyWhitespace: true,
  });
  for (const name of PRECOMPILED) await writeBytecode(`${folder}/cli/${name}.js`);
  writeFileSync(`${folder}/cli/package.json`, '{ "type": "commonjs" }\n');
}

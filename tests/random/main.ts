/**
 * `npx tsx tests/random/main.ts FIRST COUNT`: runs `command.ts` as a bundle. tsx gives each closure a name as it is made,
 * which would take much of the time, and so would Node's small heap for young objects.
 */
import { build } from "esbuild";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { embedRuntime } from "../../scripts/bundle.js";

// Inside the package, so that the bundle finds the dependencies.
const outfile = join(import.meta.dirname, `../../build/random-${process.pid}.mjs`);
await build({
  entryPoints: [join(import.meta.dirname, "command.ts")],
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  define: { "import.meta.dirname": JSON.stringify(import.meta.dirname) },
  plugins: [embedRuntime],
});
try {
  const resourceLimits = { maxYoungGenerationSizeMb: 192 };
  const worker = new Worker(outfile, { argv: process.argv.slice(2), execArgv: [], resourceLimits });
  [process.exitCode] = (await once(worker, "exit")) as [number];
} finally {
  rmSync(outfile);
}

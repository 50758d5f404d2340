/**
 * `npx tsx tests/random/main.ts FIRST COUNT`: runs `command.ts` as a bundle. tsx gives each closure a name as it is made,
 * which costs time, and so does Node's small heap for young objects.
 */
import { build } from "esbuild";
import { fork } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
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
const child = fork(outfile, process.argv.slice(2), { execArgv: ["--max-semi-space-size=64", "--single-threaded-gc"] });
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
const [status] = (await once(child, "exit")) as [number | null];
rmSync(outfile);
process.exitCode = status ?? 1;

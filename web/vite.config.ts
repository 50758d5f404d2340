/** Builds the explorer into dist/web, with a compressed copy of each asset for the server to send as it is. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";
import { describeControls } from "./describe-controls.js";

const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir }, files) {
    for (const file of Object.values(files).filter(({ fileName }) => fileName.startsWith("assets/"))) {
      const [path, content] = [join(dir!, file.fileName), file.type === "chunk" ? file.code : file.source];
      writeFileSync(`${path}.gz`, gzipSync(content, { level: 9 }));
      writeFileSync(`${path}.br`, brotliCompressSync(content, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }));
    }
  },
};

export default defineConfig({
  // Relative, so that a proxy may put the service under a path.
  base: "./",
  logLevel: "warn",
  define: { OPTION_CONTROLS: JSON.stringify(describeControls()) },
  plugins: [precompress],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    target: "es2022",
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
  },
});

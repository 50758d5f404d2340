/** Builds the explorer into dist/web, with a compressed copy of each asset for the server to send as it is. */
import { readFileSync, writeFileSync } from "node:fs";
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

/** The licences of the bundled libraries ask that their texts go with the code. */
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const packageOf = (id: string): string[] =>
      /^(?!\0).*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id)?.slice(0, 1) ?? [];
    const texts = [...new Set([...this.getModuleIds()].flatMap(packageOf))]
      .sort()
      .map((folder) => `${folder.split("/node_modules/").at(-1)}\n\n${readFileSync(join(folder, "LICENSE"), "utf8")}`);
    this.emitFile({ type: "asset", fileName: "licences.txt", source: texts.join("\n\n") });
  },
};

export default defineConfig({
  // Relative, so that a proxy may put the service under a path.
  base: "./",
  logLevel: "warn",
  define: { OPTION_CONTROLS: JSON.stringify(describeControls()) },
  plugins: [precompress, licences],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    target: "es2022",
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
  },
});

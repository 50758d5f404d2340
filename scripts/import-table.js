/** Which folder of src may import which, and the ESLint rule that holds them to it. */
import { dirname, relative, resolve, sep } from "node:path";

/** A folder may also import what its imports may. A file belongs to the longest of these paths that it lies in. */
const MAY_IMPORT = {
  "bytes.ts": [],
  "version.ts": [],
  polyhedral: [],
  ir: ["polyhedral"],
  // The options name the targets, and a new target is one entry there.
  api: ["ir", "bytes.ts", "machine/targets.ts"],
  "frontend/model": ["ir"],
  "frontend/c": ["frontend/model"],
  "frontend/formats": ["frontend/model"],
  analysis: ["ir"],
  normalize: ["analysis"],
  schedule: ["analysis"],
  transform: ["analysis"],
  "machine/target.ts": ["ir"],
  "machine/targets.ts": ["machine/target.ts"],
  machine: ["machine/targets.ts"],
  plan: ["transform", "machine", "normalize", "schedule"],
  "codegen/lower": ["ir"],
  "codegen/passes": ["machine"],
  "codegen/guard": ["ir"],
  "codegen/runtime": [],
  // What the back ends share: their interface, and outlining.
  codegen: ["machine", "codegen/guard", "codegen/runtime"],
  "codegen/c": ["codegen"],
  // The host code of both is C, and a device's kernels are lowered apart.
  "codegen/llvm": ["codegen/c", "version.ts"],
  "codegen/opencl": ["codegen/c", "codegen/lower", "codegen/passes"],
  check: ["ir"],
  picture: ["api"],
  pipeline: ["frontend/c", "frontend/formats", "plan", "codegen/llvm", "codegen/opencl", "check", "picture"],
  "index.ts": ["pipeline"],
  toolchain: ["index.ts"],
  server: ["index.ts"],
  cli: ["toolchain", "server"],
};

const SRC = resolve(import.meta.dirname, "../src");

function reachOf(folder) {
  return [folder, ...MAY_IMPORT[folder].flatMap(reachOf)];
}

function folderOf(file) {
  const path = relative(SRC, file).replaceAll(sep, "/").replace(/\.js$/, ".ts");
  return Object.keys(MAY_IMPORT)
    .filter((folder) => path === folder || path.startsWith(`${folder}/`))
    .sort((a, b) => b.length - a.length)[0];
}

/** It sees static, dynamic and type imports, and exports from another file. */
export const importTable = {
  meta: {
    type: "problem",
    schema: [],
    messages: {
      against: "{{from}} may not import {{to}}; see scripts/import-table.js",
      unlisted: "this file's folder is not in scripts/import-table.js",
    },
  },
  create(context) {
    const from = folderOf(context.filename);
    if (from === undefined) return { Program: (node) => context.report({ node, messageId: "unlisted" }) };
    const allowed = new Set(reachOf(from));
    function check(node) {
      const path = (node.source ?? node.argument?.literal)?.value;
      if (typeof path !== "string" || !path.startsWith(".")) return;
      const to = folderOf(resolve(dirname(context.filename), path));
      if (!allowed.has(to)) context.report({ node, messageId: "against", data: { from, to: to ?? path } });
    }
    return { "ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType": check };
  },
};

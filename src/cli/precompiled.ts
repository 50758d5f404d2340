/**
 * Loads a CommonJS bundle with the bytecode that the build made for it. A build starts the optimizer for each file, and
 * parsing its text would take longer than most files do. Another version of V8 refuses the bytecode, and parses.
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";

export function bytecodePathOf(path: string): string {
  return `${path}.bytecode`;
}

/** Bytecode holds no way to `import`, so the bundle gets a function for that. */
export function scriptOf(path: string, cachedData?: Buffer): Script {
  const text = `(function (module, require, __filename, __dirname, importModule) {${readFileSync(path, "latin1")}\n})`;
  return new Script(text, { filename: path, cachedData });
}

/** Gives the bundle's exports. */
export function runScript(script: Script, path: string): unknown {
  const module = { exports: {} };
  const run = script.runInThisContext() as (...given: unknown[]) => void;
  run(module, createRequire(path), path, dirname(path), (name: string) => import(name));
  return module.exports;
}

export function loadPrecompiled(path: string): unknown {
  return runScript(scriptOf(path, readFileSync(bytecodePathOf(path))), path);
}

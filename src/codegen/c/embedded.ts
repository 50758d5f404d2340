/**
 * A C file of codegen/runtime as a definition. It will stand in the middle of the user's file, among the user's names
 * and macros, so it includes no header of the system, and each of its identifiers gets our prefix:
 *
 *     static inline int twice(int n) { return 2 * n; }   →   lw_inline int lw_twice(int lw_n) { return 2 * lw_n; }
 *
 * Keywords, the compiler's names and those of `FOREIGN` stay. A library's function is imported with `symbol`, from
 * symbol.h. `#include "file"` names another definition that is needed. Only the first comment is kept.
 */
import { isKeywordOfC } from "../../ir/c-names.js";
import { SOURCES } from "../runtime/sources.js";
import type { Definition } from "./support.js";

const FOREIGN = /^(?:_|LOOPWRIGHT_|GOMP_|omp_|defined$)/;
const INCLUDE = /^#include "(.+)"\n/gm;
const COMMENT = / *\/\*[^]*?\*\//g;
/** Identifiers, and all that may look like one: pragmas, directives, strings, characters and numbers. */
const TOKEN = /^#(?:pragma|include).*|^# *\w+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\d[\w.]*|([A-Za-z_]\w*)/gm;

function prefixed(code: string): string {
  return code.replace(TOKEN, (token, name?: string) =>
    name === undefined || isKeywordOfC(name) || FOREIGN.test(name) ? token : `$${name}`,
  );
}

const known = new Map<string, Definition>();

/** Its name is the file's, without the ending and with `_` for `-`. */
export function embedded(file: string): Definition {
  if (!known.has(file)) known.set(file, definitionOf(file));
  return known.get(file)!;
}

function definitionOf(file: string): Definition {
  const source = SOURCES[file];
  if (source === undefined) throw new Error(`the runtime has no file ${file}`);
  const title = /^\/\*[\s*]*(.*?)(?: \*\/)?$/m.exec(source)![1]!;
  const code = prefixed(source.replace("#pragma once\n", "").replace(INCLUDE, "").replace(COMMENT, ""));
  const lines = code.split("\n").filter((line) => line !== "");
  return {
    name: file.replace(/\.\w$/, "").replaceAll("-", "_"),
    text: [`/* ${title} */`, ...lines].join("\n").replace(/^static inline/gm, "FUNCTION"),
    needs: [...source.matchAll(INCLUDE)].map(([, name]) => embedded(name!)),
  };
}

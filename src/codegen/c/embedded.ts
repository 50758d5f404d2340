/**
 * The C files of codegen/runtime as definitions. They will stand in the middle of the user's file, among the user's
 * names and macros, so they include no header of the system, and each of their identifiers gets our prefix:
 *
 *     static inline int twice(int n) { return 2 * n; }   →   lw_inline int lw_twice(int lw_n) { return 2 * lw_n; }
 *
 * Keywords, the compiler's names and those of `FOREIGN` stay. A library's function is imported with `symbol`, from
 * symbol.h. A file is written whole, or, if it is one of the `COLLECTIONS`, one name at a time.
 */
import { isKeywordOfC } from "../../ir/c-names.js";
import { SOURCES } from "../runtime/sources.js";
import type { Definition } from "./support.js";
import { vectorTypeNamed } from "./vector-type.js";

/** They hold only macros and functions of one line, under any conditionals. */
export const COLLECTIONS: readonly string[] = [
  "quiet.h",
  "loops.h",
  "fusing.h",
  "widths.h",
  "vectors.h",
  "arithmetic.h",
  "dsp.h",
];

const FOREIGN = /^(?:_|LOOPWRIGHT_|GOMP_|omp_|(?:defined|GCC|diagnostic|ignored|ctanhl)$)/;
const INCLUDE = /^#include "(.+)"\n/gm;
const COMMENT = / *\/\*[^]*?\*\//g;
/** Identifiers, and all that may look like one: pragmas, directives, strings, characters and numbers. */
const TOKEN = /^#(?:pragma|include).*|^# *\w+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\d[\w.]*|([A-Za-z_]\w*)/gm;
const DEFINED = /^(?:#define |FUNCTION [\w ]+ )\$?(\w+)/;
const EMPTY_BRANCH = /^#el.*\n(?=#endif)|^#if.*\n#endif\n/m;

/** Without comments, empty lines and `#include`. A line that a backslash continues is one item. */
function linesOf(file: string): string[] {
  const source = SOURCES[file];
  if (source === undefined) throw new Error(`the runtime has no file ${file}`);
  return source
    .replace("#pragma once\n", "")
    .replace(INCLUDE, "")
    .replace(COMMENT, "")
    .replace(TOKEN, (token, name?: string) =>
      name === undefined || isKeywordOfC(name) || FOREIGN.test(name) ? token : `$${name}`,
    )
    .replace(/^static inline/gm, "FUNCTION")
    .split(/(?<!\\)\n/)
    .filter((line) => line !== "");
}

function remembered<T>(make: (key: string) => T): (key: string) => T {
  const made = new Map<string, T>();
  return (key) => (made.has(key) ? made : made.set(key, make(key))).get(key)!;
}

/** Its name is the file's, without the ending and with `_` for `-`. It needs the files that it includes. */
export const embedded: (file: string) => Definition = remembered((file) => {
  const lines = linesOf(file);
  const title = /^\/\*[\s*]*(.*?)(?: \*\/)?$/m.exec(SOURCES[file]!)![1]!;
  return {
    name: file.replace(/\.\w$/, "").replaceAll("-", "_"),
    text: [`/* ${title} */`, ...lines].join("\n"),
    needs: [...SOURCES[file]!.matchAll(INCLUDE)].map(([, name]) => embedded(name!)),
  };
});

/** For each name that a collection defines, the lines of that collection. */
let collected: ReadonlyMap<string, readonly string[]> | undefined;

/** What a collection defines under this name, inside its conditionals. It needs the names that it mentions. */
export const findOperation: (name: string) => Definition | undefined = remembered((name) => {
  const nameIn = (line: string): string | undefined => DEFINED.exec(line)?.[1];
  collected ??= new Map(
    COLLECTIONS.map(linesOf).flatMap((lines) => lines.flatMap((line) => nameIn(line) ?? []).map((one) => [one, lines])),
  );
  const lines = collected.get(name)?.filter((line) => (nameIn(line) ?? name) === name);
  if (!lines) return undefined;
  let text = `${lines.join("\n")}\n`;
  while (EMPTY_BRANCH.test(text)) text = text.replace(EMPTY_BRANCH, "");
  const mentioned = (text.match(/(?<=\$)\w+|LOOPWRIGHT_\w+/g) ?? []).filter((other) => other !== name);
  const needs = mentioned.flatMap((other) => findOperation(other) ?? vectorTypeNamed(other) ?? []);
  return { name, text: text.trim(), needs, repeatable: !text.includes("FUNCTION") };
});

export function operation(name: string): Definition {
  const definition = findOperation(name);
  if (!definition) throw new Error(`the runtime has no operation ${name}`);
  return definition;
}

/**
 * An operation on certain types: the instruction of that name where a collection has one and the build allows it, and
 * else the `portable` macro, whose first arguments are these.
 */
export function instance(name: string, portable: string, ...leading: readonly (Definition | string)[]): Definition {
  const native = findOperation(name);
  const texts = leading.map((argument) => (typeof argument === "string" ? argument : `$${argument.name}`));
  const text = `#define $${name}(...) $${portable}(${[...texts, "__VA_ARGS__"].join(", ")})`;
  return {
    name,
    repeatable: true,
    hasFallback: true,
    text: native ? [native.text, `#ifndef $${name}`, text, "#endif"].join("\n") : text,
    needs: [
      ...leading.filter((argument) => typeof argument !== "string"),
      ...(native?.needs ?? []),
      operation(portable),
    ],
  };
}

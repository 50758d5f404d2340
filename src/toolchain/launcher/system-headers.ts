/**
 * Abridges the system's headers, as the compiler has read them, to what the project's text can reach. Each header that
 * the project includes gets a stand-in with the declarations and macros of all that it brought in:
 *
 *     #include <stdint.h>         typedef long long int __int64_t;
 *     int64_t x = INT64_C(1);     typedef __int64_t int64_t;
 *                                 #define INT64_C(c) c ## LL
 *
 * So no type or constant of a C library is assumed. Only what the standard itself defines, such as `sqrt` and `INT_MAX`,
 * is left out for the front end to know by name: a library's own text for those is built from its internals.
 */
import { basename } from "node:path";
import { LIBRARY_PRAGMA } from "../../frontend/c/preprocess/input.js";
import { isKeyword } from "../../frontend/c/syntax/keywords.js";
import { isClassification, isLibraryFunction } from "../../frontend/model/library.js";
import { isImplicit, NOT_CODE, type Header, type Unit } from "./unit.js";

/** A declaration or a directive. */
interface Item {
  readonly text: string;
  /** It is needed if one of these is. Without any it always is. */
  readonly names: readonly string[];
}

/** What one `#include` of the project's brought in. */
interface Inclusion {
  readonly header: Header;
  readonly declarations: Item[];
  /** The last `#define` or `#undef` of each name. */
  readonly macros: Map<string, Item>;
  readonly standardHeaders: Set<string>;
}

const STANDARD_HEADER = /^(?:assert|limits|stdint|math|tgmath|string|stdlib)\.h$/;
/** They follow from the widths of the types. */
const INTEGER_LIMIT = /^(?:[SU]?CHAR|U?(?:SHRT|INT(?:8|16|32|64|PTR)?|L?LONG)|SIZE|PTRDIFF)_M(?:IN|AX)$/;
const TOKEN = new RegExp(`${NOT_CODE.source}|[(){};]`, "gm");
const DECLARED_NAME = /\b[A-Za-z_]\w*(?=\s*[([{;,=])/g;
const DECORATION = /\b__(?:attribute|asm)\w*\s*\(\)/g;
const IDLE_PRAGMA = /^#pragma (?:\w+ (?:diagnostic|system_header)|omp declare simd)/;
const IDLE_OPTIONS = /#pragma GCC push_options\n(?:#pragma GCC (?:target|optimize).*\n)*#pragma GCC pop_options\n/g;

function wordsIn(text: string): string[] {
  return text.match(/[A-Za-z_]\w*/g) ?? [];
}

function isStandard(name: string, header: string): boolean {
  if (header === "limits.h" || header === "stdint.h") return INTEGER_LIMIT.test(name);
  if (header === "assert.h") return name === "assert";
  return isLibraryFunction(name) || (header === "math.h" && isClassification(name));
}

/** Cuts preprocessed text into items, by its brackets alone. A declaration may run over several pieces of text. */
class Splitter {
  private text = "";
  /** The parts of it that can hold a declared name. */
  private outline = "";
  private depth = 0;
  /** What the last braces at the top hold. */
  private isFunction = false;
  private isEnum = false;

  constructor(private readonly inclusion: Inclusion) {}

  read(text: string, around: readonly string[]): void {
    const add = (item: Item): void => {
      const header = around.findLast((one) => item.names.some((name) => isStandard(name, one)));
      if (header) this.inclusion.standardHeaders.add(header);
      else if (/^#(?:define|undef) /.test(item.text)) this.inclusion.macros.set(item.names[0]!, item);
      else this.inclusion.declarations.push(item);
    };
    let from = 0;
    for (const { 0: token, index } of text.matchAll(TOKEN)) {
      this.append(text.slice(from, index));
      from = index + token.length;
      if (!token.startsWith("#")) this.take(token, this.depth === 0 ? text.slice(from, from + 80) : "", add);
      else if (/^#(?:define|undef) /.test(token)) add({ text: token, names: [/ ([^\s(]+)/.exec(token)![1]!] });
      else if (!token.startsWith("#pragma") || IDLE_PRAGMA.test(token)) continue;
      else if (this.depth > 0 || token.includes("declare variant(")) this.text += `\n${token}\n`;
      else add({ text: token, names: [] });
    }
    this.append(text.slice(from));
  }

  private append(text: string): void {
    this.text += text;
    if (this.depth === 0 || (this.depth === 1 && this.isEnum)) this.outline += text;
  }

  private take(token: string, following: string, add: (item: Item) => void): void {
    if (token === "{" && this.depth === 0) {
      this.isFunction = /\)\s*$/.test(this.outline.replace(DECORATION, ""));
      this.isEnum = !this.isFunction && /\benum\b/.test(this.outline);
    }
    if (token === ")" || token === "}") this.depth--;
    this.text += token;
    if (this.depth === 0) this.outline += token === "}" ? ",}" : token;
    if (token === "(" && this.depth === 0) this.outline += /^\s*\*[\s*]*\w+/.exec(following)?.[0].concat(",") ?? "";
    if (token === "(" || token === "{") this.depth++;
    if (this.depth !== 0 || !(token === ";" || (token === "}" && this.isFunction))) return;
    const names = (this.outline.replace(DECORATION, " ").match(DECLARED_NAME) ?? []).filter((name) => !isKeyword(name));
    if (names.length > 0) add({ text: this.text.trim().replace(/\s*\n\s*/g, "\n"), names });
    [this.text, this.outline, this.isFunction, this.isEnum] = ["", "", false, false];
  }
}

/** `own` are the project's headers. Also gives the words of the project's text after expansion. */
function inclusionsOf({ pieces }: Unit, own: ReadonlySet<Header>): { inclusions: Inclusion[]; words: string[] } {
  const inclusions: Inclusion[] = [];
  const words = new Set<string>();
  let [splitter, depth] = [undefined as Splitter | undefined, 0];
  for (const { open, text } of pieces) {
    const root = open.findIndex((header) => !own.has(header));
    if (root < 0) {
      const code = text.replace(NOT_CODE, "");
      for (const word of wordsIn(code)) words.add(word);
      depth += code.split("{").length - code.split("}").length;
      splitter = undefined;
      continue;
    }
    if (!splitter || inclusions.at(-1)!.header !== open[root]) {
      inclusions.push({ header: open[root]!, declarations: [], macros: new Map(), standardHeaders: new Set() });
      splitter = new Splitter(inclusions.at(-1)!);
    }
    const names = open.slice(root).map(({ path }) => basename(path));
    // Inside braces it may be statements, or a part of a list.
    if (depth > 0) inclusions.at(-1)!.declarations.push({ text, names: [] });
    else
      splitter.read(
        text,
        names.filter((name) => STANDARD_HEADER.test(name)),
      );
  }
  return { inclusions, words: [...words] };
}

function reachable(items: readonly Item[], roots: readonly string[]): Set<Item> {
  const byName = new Map<string, Item[]>();
  for (const item of items) for (const name of item.names) byName.set(name, [...(byName.get(name) ?? []), item]);
  const needed = new Set(items.filter(({ names }) => names.length === 0));
  const words = new Set(roots);
  for (const word of words) {
    for (const item of byName.get(word) ?? []) {
      if (!needed.has(item)) for (const inner of wordsIn(item.text)) words.add(inner);
      needed.add(item);
    }
  }
  return needed;
}

/** `#define DBL_MAX __DBL_MAX__` gets the number, which gcc writes as `((double)1.79e+308L)`. */
function withValue(line: string, { macros }: Unit): string {
  const [, head, name = ""] = /^(#define \w+ )(__\w+__)$/.exec(line) ?? [];
  const value = macros.get(name)?.definition.slice(name.length + 1);
  return value === undefined ? line : head + value.replace(/^\(\(double\)([\d.e+-]+)L\)$/, "$1");
}

export interface StandIns {
  /** By the compiler's path; one character per byte. */
  readonly texts: ReadonlyMap<string, string>;
  /** A header that gave something else when it was included again, which one text cannot do. */
  readonly changing?: string;
}

/** `text` is that of the source, the project's headers and the command's macros. */
export function abridgeSystemHeaders(unit: Unit, own: readonly Header[], text: string): StandIns {
  const { inclusions, words } = inclusionsOf(unit, new Set(own));
  const itemsOf = ({ declarations, macros }: Inclusion): Item[] => [...declarations, ...macros.values()];
  const needed = reachable(inclusions.flatMap(itemsOf), [...words, ...wordsIn(text)]);
  // One that another system header brought in first adds nothing, but must be found.
  const named = unit.headers.filter((header) => !own.includes(header) && text.includes(basename(header.path)));
  const texts = new Map(named.map(({ path }) => [path, ""]));
  let changing: string | undefined;
  for (const inclusion of inclusions.filter(({ header }) => !isImplicit(header))) {
    const { path } = inclusion.header;
    const lines = [
      ...[...inclusion.standardHeaders].map((name) => `#pragma ${LIBRARY_PRAGMA}("${name}")`),
      ...itemsOf(inclusion).flatMap((item) => (needed.has(item) ? withValue(item.text, unit) : [])),
    ];
    const earlier = texts.get(path);
    if (!earlier)
      texts.set(path, `#pragma once\n#pragma ${LIBRARY_PRAGMA}\n${lines.join("\n")}\n`.replace(IDLE_OPTIONS, ""));
    else if (!lines.every((line) => earlier.includes(`${line}\n`))) changing = path;
  }
  return { texts, changing };
}

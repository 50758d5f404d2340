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
import { isClassification, isLibraryFunction } from "../../frontend/model/library.js";
import { reachable, Splitter, wordsIn, type Item } from "./items.js";
import { isImplicit, NOT_CODE, type Header, type Unit } from "./unit.js";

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
const IDLE_OPTIONS = /#pragma GCC push_options\n(?:#pragma GCC (?:target|optimize).*\n)*#pragma GCC pop_options\n/g;

function isStandard(name: string, header: string): boolean {
  if (header === "limits.h" || header === "stdint.h") return INTEGER_LIMIT.test(name);
  if (header === "assert.h") return name === "assert";
  return isLibraryFunction(name) || (header === "math.h" && isClassification(name));
}

/** `around` are the standard headers that the item lies in. */
function addTo(inclusion: Inclusion, item: Item, around: readonly string[]): void {
  const header = around.findLast((one) => item.names.some((name) => isStandard(name, one)));
  if (header) inclusion.standardHeaders.add(header);
  else if (/^#(?:define|undef) /.test(item.text)) inclusion.macros.set(item.names[0]!, item);
  else inclusion.declarations.push(item);
}

/** `own` are the project's headers. Also gives the words of the project's text after expansion. */
function inclusionsOf({ pieces }: Unit, own: ReadonlySet<Header>): { inclusions: Inclusion[]; words: string[] } {
  const inclusions: Inclusion[] = [];
  const words = new Set<string>();
  let [splitter, depth] = [undefined as Splitter | undefined, 0];
  for (const piece of pieces) {
    const { open, text } = piece;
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
      splitter = new Splitter();
    }
    const around = open
      .slice(root)
      .map(({ path }) => basename(path))
      .filter((name) => STANDARD_HEADER.test(name));
    // Inside braces it may be statements, or a part of a list.
    if (depth > 0) inclusions.at(-1)!.declarations.push({ text, names: [] });
    else splitter.read(piece, (item) => addTo(inclusions.at(-1)!, item, around));
  }
  return { inclusions, words: [...words] };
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
  const needed = reachable(inclusions.flatMap(itemsOf), words.concat(wordsIn(text)));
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

/** The declarations and function definitions of preprocessed text, found by their brackets alone. */
import { isKeyword } from "../../frontend/c/syntax/keywords.js";
import { NOT_CODE, type Piece } from "./unit.js";

/** A declaration or a directive. */
export interface Item {
  readonly text: string;
  /** It is needed if one of these is. Without any it always is. */
  readonly names: readonly string[];
}

export interface Declaration extends Item {
  /** Its text without attributes, initializers and what stands in brackets, but with its enumerators. */
  readonly outline: string;
  /** It is a function with its body. */
  readonly isFunction: boolean;
  /** Offsets in the preprocessor's output. */
  readonly start: number;
  readonly end: number;
}

const PLAIN = `[^(){};"'#]`;
/** Parentheses with nothing of interest in them are one token. */
const GROUP = `\\(${PLAIN}*(?:\\(${PLAIN}*(?:\\(${PLAIN}*\\)${PLAIN}*)*\\)${PLAIN}*)*\\)`;
const TOKEN = new RegExp(`${NOT_CODE.source}|${GROUP}|[(){};]`, "gm");
const MACRO_NAME = /^#(?:define|undef) ([^\s(]+)/;
const DECLARED_NAME = /\b[A-Za-z_]\w*(?=\s*[([{;,=])/g;
const DECORATION = /\b__(?:attribute|asm)\w*\s*\(\)/g;
const INITIALIZER = /=(?:\{,\}|[^,;{}\]])*/g;
export const TAG_ALONE: RegExp = /^(?:__extension__\s+)?(?:struct|union|enum)\s*\w*\s*(?:\{[^}]*\})?\s*;$/;
const TYPE_BODY = /\b(?:struct|union)\s+(\w+)\s*\{|\benum\b\s*(\w*)[^{};]*\{([^{}]*)/g;
const ENUMERATOR = /(?<=(?:^|,)\s*)[A-Za-z_]\w*(?=\s*(?:[=,]|$))/g;
const IDLE_PRAGMA = /^#pragma (?:\w+ (?:diagnostic|system_header)|omp declare simd)/;

export function wordsIn(text: string): string[] {
  return text.match(/[A-Za-z_]\w*/g) ?? [];
}

/** The tags and enumerators that a declaration defines. Those inside a struct are the file's too. */
export function typeNamesIn(text: string): string[] {
  return [...text.matchAll(TYPE_BODY)].flatMap(([, record, enumeration, list]) =>
    [record, enumeration, ...(list?.match(ENUMERATOR) ?? [])].flatMap((name) => name || []),
  );
}

export function isDeclaration(item: Item): item is Declaration {
  return "outline" in item;
}

export function isStatic({ outline }: Declaration): boolean {
  return /\bstatic\b/.test(outline);
}

export function kindOf({ outline, isFunction }: Declaration): "type" | "function" | "data" {
  if (/\btypedef\b/.test(outline) || TAG_ALONE.test(outline)) return "type";
  return isFunction || /^(?:[^=(,]*\w\s*\(\)\s*[,;])+$/.test(outline) ? "function" : "data";
}

/** Of a function: its declaration says `const` or `pure`. */
export function isPure({ text }: Declaration): boolean {
  return /(?:__attribute|\[\[)[^]*\b(?:__)?(?:const|pure|reproducible|unsequenced)(?:__)?\s*[,)\]]/.test(text);
}

/** A declaration may run over several pieces of text. */
export class Splitter {
  private text = "";
  /** The parts of it that can hold a declared name. */
  private outline = "";
  private start: number | undefined;
  private depth = 0;
  /** What the last braces at the top hold. */
  private isFunction = false;
  private isEnum = false;

  read({ text, start }: Piece, add: (item: Item | Declaration) => void): void {
    let from = 0;
    for (const token of text.match(TOKEN) ?? []) {
      const index = text.indexOf(token, from);
      if (index > from) this.append(text.slice(from, index), start + from);
      from = index + token.length;
      const macro = token[0] === "#" ? MACRO_NAME.exec(token)?.[1] : undefined;
      if (token[0] !== "#")
        this.take(token, this.depth === 0 ? text.slice(index + 1, index + 81) : "", start + from, add);
      else if (macro !== undefined) add({ text: token, names: [macro] });
      else if (!token.startsWith("#pragma") || IDLE_PRAGMA.test(token)) continue;
      else if (this.depth > 0 || token.includes("declare variant(")) this.text += `\n${token}\n`;
      else add({ text: token, names: [] });
    }
    this.append(text.slice(from), start + from);
  }

  private append(text: string, offset: number): void {
    if (this.start === undefined && /\S/.test(text)) this.start = offset + text.search(/\S/);
    this.text += text;
    if (this.depth === 0 || (this.depth === 1 && this.isEnum)) this.outline += text;
  }

  private take(token: string, following: string, end: number, add: (item: Declaration) => void): void {
    if (token === "{" && this.depth === 0) {
      this.isFunction = /\)\s*$/.test(this.outline.replace(DECORATION, ""));
      this.isEnum = !this.isFunction && /\benum\b[^=]*$/.test(this.outline);
    }
    if (token === ")" || token === "}") this.depth--;
    this.text += token;
    if (this.depth === 0 && token[0] === "(")
      this.outline += `(${/^\s*\*[\s*]*\w+/.exec(following)?.[0].concat(",") ?? ""}${token === "(" ? "" : ")"}`;
    else if (this.depth === 0) this.outline += token === "}" ? ",}" : token;
    if (token === "(" || token === "{") this.depth++;
    if (this.depth !== 0 || !(token === ";" || (token === "}" && this.isFunction))) return;
    const outline = this.outline.replace(DECORATION, " ").replace(INITIALIZER, "=").trim();
    const { text, isFunction, start = end } = this;
    const nested = !isFunction && text.indexOf("{") < text.lastIndexOf("{") ? typeNamesIn(text) : [];
    const names = [...new Set([...(outline.match(DECLARED_NAME) ?? []), ...nested])].filter((name) => !isKeyword(name));
    if (names.length > 0) add({ text: text.trim().replace(/\s*\n\s*/g, "\n"), names, outline, isFunction, start, end });
    this.text = this.outline = "";
    this.isFunction = this.isEnum = false;
    this.start = undefined;
  }
}

export function itemsIn(pieces: readonly Piece[]): Item[] {
  const [splitter, items] = [new Splitter(), [] as Item[]];
  for (const piece of pieces) splitter.read(piece, (item) => items.push(item));
  return items;
}

export function byName<Some extends Item>(items: readonly Some[]): Map<string, Some[]> {
  const found = new Map<string, Some[]>();
  for (const item of items) {
    for (const name of item.names) {
      const list = found.get(name);
      if (!list) found.set(name, [item]);
      else if (list.at(-1) !== item) list.push(item);
    }
  }
  return found;
}

export function reachable<Some extends Item>(items: readonly Some[], roots: Iterable<string>): Set<Some> {
  const declaring = byName(items);
  const needed = new Set(items.filter(({ names }) => names.length === 0));
  const words = new Set(roots);
  for (const word of words) {
    if (!declaring.has(word)) continue;
    for (const item of declaring.get(word)!) {
      if (!needed.has(item)) for (const inner of wordsIn(item.text)) words.add(inner);
      needed.add(item);
    }
  }
  return needed;
}

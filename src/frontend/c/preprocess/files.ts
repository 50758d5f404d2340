/** Finds and lexes the files of a translation unit, each of them once. */
import { dirname, isAbsolute, join, normalize } from "node:path";
import type { CInput } from "./input.js";
import { linesOf, spell, type Lexeme, type Line } from "./lexer.js";
import { LIMITS, type Allowance } from "./limits.js";
import { sourceFile, type SourceFile } from "../../model/source-file.js";

export interface LexedFile {
  readonly source: SourceFile;
  readonly lines: readonly Line[];
  /** Its first line opens an include guard, which nobody sets by a flag. */
  readonly guard: { readonly name: string; readonly wholeFile: boolean } | undefined;
}

export interface HeaderName {
  readonly name: string;
  readonly quoted: boolean;
}

export interface FoundHeader {
  readonly file: LexedFile;
  /** The index of the include directory that has it, or -1. */
  readonly directory: number;
}

export function readHeaderName(tokens: readonly Lexeme[]): HeaderName | undefined {
  const first = tokens[0]?.text ?? "";
  if (tokens[0]?.kind === "string" && first[0] === '"') return { name: first.slice(1, -1), quoted: true };
  const close = tokens.findIndex(({ text }) => text === ">");
  return first === "<" && close > 1 ? { name: spell(tokens.slice(1, close)), quoted: false } : undefined;
}

/** `#ifndef X` and `#define X` at the top, around more than a default value for X, and with no `#else`. */
function findGuard(lines: readonly Line[], isHeader: boolean): LexedFile["guard"] {
  const [opening, definition] = lines.slice(0, 2).map(({ tokens }) => tokens.map(({ text }) => text).join(" "));
  const name = /^# (?:ifndef|if ! defined(?: \()?) (\w+)(?: \))?$/.exec(opening ?? "")?.[1];
  const withValue = isHeader && /_(?:H|INCLUDED)_*$/i.test(name ?? "") && definition === `# define ${name} 1`;
  if (name === undefined || (definition !== `# define ${name}` && !withValue)) return undefined;
  let depth = 0;
  let holdsText = false;
  for (let index = 0; index < lines.length; index++) {
    const { directive } = lines[index]!;
    if (directive === undefined) holdsText = true;
    else if (directive.startsWith("if")) depth++;
    else if (directive.startsWith("el") && depth === 1) return undefined;
    else if (directive === "endif" && --depth === 0) {
      const wholeFile = index === lines.length - 1;
      return holdsText || (wholeFile && index > 2) ? { name, wholeFile } : undefined;
    }
  }
  return undefined;
}

export class Files {
  readonly main: LexedFile;
  readonly sources = new Map<string, SourceFile>();
  private readonly byPath = new Map<string, LexedFile | undefined>();

  constructor(
    private readonly input: CInput,
    private readonly allowance: Allowance,
  ) {
    this.main = this.load(input.path, input.text, false);
    this.byPath.set(normalize(input.path), this.main);
  }

  /** Searches as gcc does. `#include_next` passes the directory after which to go on. */
  find({ name, quoted }: HeaderName, includer: SourceFile, after?: number): FoundHeader | undefined {
    const nearby = quoted && after === undefined ? join(dirname(includer.path), name) : undefined;
    const direct = isAbsolute(name) ? normalize(name) : nearby;
    const file = direct === undefined ? undefined : this.read(direct);
    if (file || isAbsolute(name)) return file && { file, directory: -1 };
    for (const [directory, path] of this.input.includeDirectories.entries()) {
      const found = directory > (after ?? -1) ? this.read(join(path, name)) : undefined;
      if (found) return { file: found, directory };
    }
    return undefined;
  }

  /** Of all lines, taken or not. */
  allTokens(): Lexeme[] {
    return [...this.byPath.values()].flatMap((file) => file?.lines ?? []).flatMap(({ tokens }) => tokens);
  }

  private read(path: string): LexedFile | undefined {
    if (!this.byPath.has(path)) {
      const text = path.includes("\0") ? undefined : this.input.readFile(path);
      this.byPath.set(path, text === undefined ? undefined : this.load(path, text, true));
    }
    return this.byPath.get(path);
  }

  private load(path: string, text: string, isHeader: boolean): LexedFile {
    const source = sourceFile(path, text);
    const lines = linesOf(source, (count) => (this.allowance.tokens += count * LIMITS.tokensPerSourceToken));
    this.sources.set(path, source);
    return { source, lines, guard: findGuard(lines, isHeader) };
  }
}

/** Translation phases 2 and 3: bytes to logical lines of preprocessing tokens, each with its offsets in the file. */
import { errorAt, type SourceFile } from "../../model/source-file.js";

export interface Lexeme {
  /** A `stray` is a byte that starts no token, or a quote that its line doesn't close. A `pragma` holds its text. */
  readonly kind: "name" | "number" | "character" | "string" | "punctuator" | "stray" | "pragma";
  readonly text: string;
  /** White space precedes it. */
  readonly spaced: boolean;
  /** Marks a pragma in a branch that only other flags select. */
  readonly skipped?: boolean;
}

export interface SourceToken extends Lexeme {
  readonly start: number;
  readonly end: number;
}

/** Never empty. */
export type Line = readonly SourceToken[];

const NAME = /[\w$\x80-\uffff]+/y;
const NUMBER = /\.?\d(?:[\w$.]+|(?<=[eEpP])[+-]|'(?=\w))*/y;
const PUNCTUATOR = /%:%:|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|<[:%]|[:%]>|%:|[-+*/%&|^<>=!]=?|[[\](){}.~?:;,#]/y;
const QUOTE = /(?:u8|[uUL])?["']/y;
const LINE_END = /[\r\n]|$/g;
const DIGRAPHS: ReadonlyMap<string, string> = new Map(
  Object.entries({ "<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##" }),
);

function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

function lineEnd(text: string, start: number): number {
  LINE_END.lastIndex = start;
  return LINE_END.exec(text)!.index;
}

/** The kind and the end of the token that starts at an offset. */
export function scanToken(text: string, start: number): readonly [Lexeme["kind"], number] {
  let end = endOf(QUOTE, text, start);
  if (end) {
    const quote = text[end - 1];
    for (; end < text.length && text[end] !== "\n" && text[end] !== "\r"; end++) {
      if (text[end] === quote) return [quote === '"' ? "string" : "character", end + 1];
      if (text[end] === "\\") end++;
    }
    return ["stray", Math.min(end, text.length)];
  }
  if ((end = endOf(NUMBER, text, start))) return ["number", end];
  if ((end = endOf(NAME, text, start))) return ["name", end];
  if ((end = endOf(PUNCTUATOR, text, start))) return ["punctuator", end];
  return ["stray", start + 1];
}

/** The text without its line splices, and a map back for offsets that are asked for in rising order. */
function joinLines(original: string): { text: string; offsetOf: (joined: number) => number } {
  const splices: { at: number; removed: number }[] = [];
  let removed = 0;
  const text = original.replace(/\\[ \t]*(?:\r\n?|\n)/g, (splice: string, offset: number) => {
    splices.push({ at: offset - removed, removed: (removed += splice.length) });
    return "";
  });
  let passed = 0;
  const offsetOf = (joined: number): number => {
    while (passed < splices.length && splices[passed]!.at <= joined) passed++;
    return passed === 0 ? joined : joined + splices[passed - 1]!.removed;
  };
  return { text, offsetOf };
}

export function lex(file: SourceFile): Line[] {
  const { text, offsetOf } = joinLines(file.text);
  const lines: Line[] = [];
  let line: SourceToken[] = [];
  let spaced = true;
  for (let at = file.lineStarts[0]!; at < text.length;) {
    const first = text[at];
    if (first === " " || first === "\t" || first === "\f" || first === "\v") at++;
    else if (first === "\n" || first === "\r") {
      if (line.length > 0) {
        lines.push(line);
        line = [];
      }
      at++;
    } else if (first === "/" && text[at + 1] === "/") at = lineEnd(text, at);
    else if (first === "/" && text[at + 1] === "*") {
      const close = text.indexOf("*/", at + 2);
      if (close < 0) throw errorAt(file, offsetOf(at), "this comment is never closed");
      at = close + 2;
    } else {
      const [kind, end] = scanToken(text, at);
      const spelling = text.slice(at, end);
      const canonical = kind === "punctuator" && end > at + 1 ? (DIGRAPHS.get(spelling) ?? spelling) : spelling;
      line.push({ kind, text: canonical, spaced, start: offsetOf(at), end: offsetOf(end - 1) + 1 });
      at = end;
      spaced = false;
      continue;
    }
    spaced = true;
  }
  if (line.length > 0) lines.push(line);
  return lines;
}

/** The tokens as text, with one space wherever the source has any. */
export function spell(tokens: readonly Lexeme[]): string {
  return tokens.map((token, index) => (index > 0 && token.spaced ? ` ${token.text}` : token.text)).join("");
}

/** The name of the directive on a line: `""` for a lone `#`, and undefined for a line of text. */
export function directiveOf(line: Line): string | undefined {
  return line[0]!.text === "#" ? (line[1]?.text ?? "") : undefined;
}

/**
 * Translation phases 2 and 3: bytes to logical lines of preprocessing tokens, each with its offsets in the file. Most
 * lines of a header are skipped or define a macro that nobody uses, so a line is cut into tokens only on demand.
 */
import { countBefore, errorAt, type SourceFile } from "../../model/source-file.js";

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

const NAME = /[\w$\x80-\uffff]+/y;
const NUMBER = /\.?\d(?:[\w$.]+|(?<=[eEpP])[+-]|'(?=\w))*/y;
const PUNCTUATOR = /%:%:|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||##|<[:%]|[:%]>|%:|[-+*/%&|^<>=!]=?|[[\](){}.~?:;,#]/y;
const QUOTE = /(?:u8|[uUL])?["']/y;
const LINE_END = /[\r\n]|$/g;
const BLANKS = /[ \t\f\v]*/y;
const BLANK_LINES = /[ \t\f\v\r\n]*/y;
/** Tokens that can hold no comment, with the blanks between them. */
const PLAIN_TOKENS = /[^\r\n"'/]*[^\r\n"'/ \t\f\v]/y;
const PLAIN_DIRECTIVE = /#[ \t]*([a-z]+)(?=[ \t\r\n(<])/y;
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
  const first = text[start]!;
  if ("(),;[]{}".includes(first)) return ["punctuator", start + 1];
  let end = "\"'uUL".includes(first) ? endOf(QUOTE, text, start) : 0;
  if (end) {
    const quote = text[end - 1];
    for (; end < text.length && text[end] !== "\n" && text[end] !== "\r"; end++) {
      if (text[end] === quote) return [quote === '"' ? "string" : "character", end + 1];
      if (text[end] === "\\") end++;
    }
    return ["stray", Math.min(end, text.length)];
  }
  if (first <= "9" && (end = endOf(NUMBER, text, start))) return ["number", end];
  if ((end = endOf(NAME, text, start))) return ["name", end];
  if ((end = endOf(PUNCTUATOR, text, start))) return ["punctuator", end];
  return ["stray", start + 1];
}

/** A file's text without its line splices. */
class JoinedText {
  readonly text: string;
  private readonly splices: { at: number; removed: number }[] = [];

  constructor(
    readonly file: SourceFile,
    readonly onTokens?: (count: number) => void,
  ) {
    let removed = 0;
    this.text = file.text.replace(/\\[ \t]*(?:\r\n?|\n)/g, (splice: string, offset: number) => {
      this.splices.push({ at: offset - removed, removed: (removed += splice.length) });
      return "";
    });
  }

  /** In the file. */
  offsetOf(joined: number): number {
    const passed = this.splices.length === 0 ? 0 : countBefore(this.splices, ({ at }) => at <= joined);
    return passed === 0 ? joined : joined + this.splices[passed - 1]!.removed;
  }

  /** The offset after the white space and the comments that start here. */
  skip(blanks: RegExp, start: number): number {
    const { text } = this;
    let at = endOf(blanks, text, start);
    while (text[at] === "/" && (text[at + 1] === "/" || text[at + 1] === "*")) {
      const isBlock = text[at + 1] === "*";
      const close = isBlock ? text.indexOf("*/", at + 2) : lineEnd(text, at);
      if (close < 0) throw errorAt(this.file, this.offsetOf(at), "this comment is never closed");
      at = endOf(blanks, text, isBlock ? close + 2 : close);
    }
    return at;
  }

  /** The end of the last token of the line whose first starts here. */
  endOfLine(start: number): number {
    const { text } = this;
    for (let at = start; ;) {
      const plain = endOf(PLAIN_TOKENS, text, at);
      // Only the tokens before an apostrophe tell whether it separates digits.
      if (plain > 0 && text[plain] === "'") while (at < plain) at = scanToken(text, at)[1];
      else at = plain || scanToken(text, at)[1];
      const next = this.skip(BLANKS, at);
      if (next === text.length || text[next] === "\n" || text[next] === "\r") return at;
      at = next;
    }
  }

  tokensIn(from: number, to: number): SourceToken[] {
    const { text } = this;
    const tokens: SourceToken[] = [];
    const shift = this.offsetOf(from) - from;
    const isSpliced = this.offsetOf(to - 1) - (to - 1) !== shift;
    for (let at = from, spaced = true; at < to;) {
      const { 0: kind, 1: after } = scanToken(text, at);
      const spelling = text.slice(at, after);
      const canonical = kind === "punctuator" && after > at + 1 ? (DIGRAPHS.get(spelling) ?? spelling) : spelling;
      const start = isSpliced ? this.offsetOf(at) : at + shift;
      const end = isSpliced ? this.offsetOf(after - 1) + 1 : after + shift;
      tokens.push({ kind, text: canonical, spaced, start, end });
      at = text[after]! > "/" ? after : this.skip(BLANKS, after);
      spaced = at > after;
    }
    this.onTokens?.(tokens.length);
    return tokens;
  }
}

/** Never empty. */
export class Line {
  /** The name of its directive: `""` for a lone `#`, and undefined for a line of text. */
  readonly directive: string | undefined;
  private lexed: readonly SourceToken[] | undefined;

  constructor(
    private readonly joined: JoinedText,
    private readonly from: number,
    private readonly to: number,
  ) {
    const first = joined.text[from];
    if (first !== "#" && first !== "%") return;
    PLAIN_DIRECTIVE.lastIndex = from;
    this.directive =
      PLAIN_DIRECTIVE.exec(joined.text)?.[1] ??
      (this.tokens[0]!.text === "#" ? (this.tokens[1]?.text ?? "") : undefined);
  }

  get tokens(): readonly SourceToken[] {
    return (this.lexed ??= this.joined.tokensIn(this.from, this.to));
  }

  /** From its first token to its last, without line splices. */
  get text(): string {
    return this.joined.text.slice(this.from, this.to);
  }

  /** Of its first token in the file. */
  get start(): number {
    return this.joined.offsetOf(this.from);
  }

  get end(): number {
    return this.joined.offsetOf(this.to - 1) + 1;
  }
}

/** `onTokens` hears how many tokens each line has, once it is cut into them. */
export function linesOf(file: SourceFile, onTokens?: (count: number) => void): Line[] {
  const joined = new JoinedText(file, onTokens);
  const lines: Line[] = [];
  for (let from = joined.skip(BLANK_LINES, file.lineStarts[0]!); from < joined.text.length;) {
    const to = joined.endOfLine(from);
    lines.push(new Line(joined, from, to));
    from = joined.skip(BLANK_LINES, to);
  }
  return lines;
}

export function lex(file: SourceFile): SourceToken[] {
  return linesOf(file).flatMap(({ tokens }) => tokens);
}

/** The tokens as text, with one space wherever the source has any. */
export function spell(tokens: readonly Lexeme[]): string {
  return tokens.map((token, index) => (index > 0 && token.spaced ? ` ${token.text}` : token.text)).join("");
}

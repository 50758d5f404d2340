/** The tokens of the C text in one JSON string. */
import { quoted, type Place } from "./place.js";

export interface Token {
  /** Empty at the end. */
  readonly text: string;
  readonly start: number;
}

const TOKEN =
  /\s+|\/\*[^]*?\*\/|\/\/.*|([A-Za-z_]\w*|\.?\d(?:[eEpP][+-]|[\w.])*|'(?:\\.|[^'\\])+'|<<=?|>>=?|\+\+|--|&&|\|\||[-+*%&|^<>=!]=?|\/(?!\*)=?|[~?:;,(){}[\]])/y;
const TOKEN_LIMIT = 4000;
const NESTING_LIMIT = 100;

export class Tokens {
  private readonly tokens: Token[] = [];
  private position: number = 0;
  private depth: number = 0;

  constructor(
    text: string,
    readonly place: Place,
  ) {
    for (let start = 0; start < text.length; start = TOKEN.lastIndex) {
      TOKEN.lastIndex = start;
      const match = TOKEN.exec(text);
      if (!match)
        place.fail(text[start] === "/" ? "this comment has no end" : `unexpected ${quoted(text[start]!)}`, start);
      if (match[1] !== undefined) this.tokens.push({ text: match[1], start });
      if (this.tokens.length > TOKEN_LIMIT) place.fail(`more than ${TOKEN_LIMIT} tokens`, start);
    }
    this.tokens.push({ text: "", start: text.length });
  }

  peek(ahead: number = 0): Token {
    return this.tokens[this.position + ahead] ?? this.tokens.at(-1)!;
  }

  next(): Token {
    const token = this.peek();
    if (token.text !== "") this.position++;
    return token;
  }

  /** The offset after the last token taken. */
  get end(): number {
    const { text, start } = this.tokens[this.position - 1]!;
    return start + text.length;
  }

  accept(text: string): boolean {
    return this.peek().text === text && this.next().text === text;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.expected(text === "" ? "the end" : quoted(text));
  }

  expected(what: string): never {
    const { text } = this.peek();
    return this.fail(`expected ${what}, found ${text === "" ? "the end" : quoted(text)}`, this.peek());
  }

  fail(why: string, token: Token): never {
    return this.place.fail(why, token.start);
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > NESTING_LIMIT) this.fail(`nested more than ${NESTING_LIMIT} deep`, this.peek());
    const result = parse();
    this.depth--;
    return result;
  }
}

/** The tokens of isl's notation, read one at a time. */

/** The text is not in the notation. Lines and columns count from 1, the offset from 0. */
export class NotationError extends Error {
  override readonly name: string = "NotationError";
  readonly line: number;
  readonly column: number;

  constructor(
    /** The message without the position. */
    readonly reason: string,
    text: string,
    readonly offset: number,
    /** The text may be in the notation, but is past what we can compute with. */
    readonly isLimit: boolean = false,
  ) {
    const lines = text.slice(0, offset).split("\n");
    const column = lines.at(-1)!.length + 1;
    super(`${lines.length}:${column}: ${reason}`);
    this.line = lines.length;
    this.column = column;
  }
}

export interface Token {
  readonly kind: "name" | "number" | "symbol" | "end";
  readonly text: string;
  /** What to compare with: a name in lower case, as keywords ignore case, and one spelling of each operator. */
  readonly word: string;
  readonly offset: number;
}

/** isl's keywords. A name may be one of them here, wherever that is not ambiguous. */
export const RESERVED: ReadonlySet<string> = new Set(
  "and ceil ceild exists false floor floord implies infinity infty max min mod nan not or rat true".split(" "),
);

const SPACE = /\s+|\\\r?\n|#[^\r\n]*/y;
const TOKEN = /([\p{L}_$@][\p{L}\p{N}_$@]*'*)|(\d+)|->|[<>=!]=|&&|\|\||\/\\|\\\/|[-+*/%<>=!&|()[\]{},;:]/uy;
const SPELLINGS = new Map(
  Object.entries({
    "&&": "and",
    "&": "and",
    "/\\": "and",
    "||": "or",
    "|": "or",
    "\\/": "or",
    "!": "not",
    "==": "=",
    "%": "mod",
  }),
);
const NESTING_LIMIT = 100;
const QUOTE_LIMIT = 40;

export function quote(text: string): string {
  return JSON.stringify(text.length > QUOTE_LIMIT ? `${text.slice(0, QUOTE_LIMIT)}...` : text);
}

export class Tokens {
  current: Token;
  private depth = 0;

  constructor(private readonly text: string) {
    this.current = this.read(0);
  }

  /** The token after the current one. */
  peek(): Token {
    return this.read(this.current.offset + this.current.text.length);
  }

  next(): Token {
    const token = this.current;
    this.current = this.peek();
    return token;
  }

  at(word: string): boolean {
    return this.current.word === word;
  }

  accept(word: string): boolean {
    const found = this.at(word);
    if (found) this.next();
    return found;
  }

  expect(word: string): void {
    if (!this.accept(word)) this.expected(quote(word));
  }

  name(): Token {
    return this.current.kind === "name" ? this.next() : this.expected("a name");
  }

  /** One item or more, with commas between them. */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  nested<T>(parse: () => T): T {
    if (++this.depth > NESTING_LIMIT) this.fail(`more than ${NESTING_LIMIT} levels of nesting`);
    const result = parse();
    this.depth--;
    return result;
  }

  expected(what: string): never {
    this.fail(`expected ${what}, found ${this.current.kind === "end" ? "the end" : quote(this.current.text)}`);
  }

  fail(reason: string, token: Token = this.current): never {
    throw new NotationError(reason, this.text, token.offset);
  }

  giveUp(reason: string): never {
    throw new NotationError(reason, this.text, this.current.offset, true);
  }

  private read(start: number): Token {
    let offset = (SPACE.lastIndex = start);
    while (SPACE.test(this.text)) offset = SPACE.lastIndex;
    if (offset >= this.text.length) return { kind: "end", text: "", word: "", offset };
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(this.text);
    if (!match) {
      throw new NotationError(
        `unexpected character ${quote(String.fromCodePoint(this.text.codePointAt(offset)!))}`,
        this.text,
        offset,
      );
    }
    const [text, name, number] = match;
    return {
      kind: name ? "name" : number ? "number" : "symbol",
      text,
      word: SPELLINGS.get(text) ?? text.toLowerCase(),
      offset,
    };
  }
}

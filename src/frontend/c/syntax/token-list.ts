/** The preprocessed tokens with their brackets paired. A token is known by its index, and ranges include both ends. */
import type { Span } from "../../../ir/source.js";
import { LIMITS } from "../preprocess/limits.js";
import { countBefore, errorAt } from "../../model/source-file.js";
import { spanOfRanges, stretchOf, type SourceRange, type Stretch, type Token } from "../preprocess/trace.js";
import { ATTRIBUTES, isKeyword, NOISE } from "./keywords.js";

export interface Range {
  readonly first: number;
  readonly last: number;
}

const CLOSERS: ReadonlyMap<string, string> = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

export class TokenList {
  private readonly partners: Int32Array;

  /** Throws `InputError` where brackets don't match. */
  constructor(readonly all: readonly Token[]) {
    this.partners = new Int32Array(all.length);
    const open: number[] = [];
    const fail = (index: number, message: string): never => {
      throw errorAt(this.site(index).file, this.site(index).start, message);
    };
    all.forEach(({ kind, text }, index) => {
      this.partners[index] = index;
      if (kind !== "punctuator") return;
      if (CLOSERS.has(text)) {
        if (open.push(index) > LIMITS.nesting) fail(index, `brackets nest more than ${LIMITS.nesting} deep`);
      } else if (text === ")" || text === "]" || text === "}") {
        const opener = open.pop() ?? fail(index, `this ${text} closes nothing`);
        if (CLOSERS.get(this.text(opener)) !== text) {
          fail(
            opener,
            `this ${this.text(opener)} is not closed before the ${text} on line ${this.span({ first: index, last: index }).line}`,
          );
        }
        this.partners[opener] = index;
        this.partners[index] = opener;
      }
    });
    if (open.length > 0) fail(open.at(-1)!, `this ${this.text(open.at(-1)!)} is never closed`);
  }

  /** Empty past the ends, and `#pragma` for any pragma. */
  text(index: number): string {
    const token = this.all[index];
    return token === undefined ? "" : token.kind === "pragma" ? "#pragma" : token.text;
  }

  site(index: number): SourceRange {
    return this.all[Math.min(index, this.all.length - 1)]!.site;
  }

  isIdentifier(index: number): boolean {
    return this.all[index]?.kind === "name" && !isKeyword(this.text(index));
  }

  /** The matching bracket, or the token itself. */
  partner(index: number): number {
    return this.partners[index] ?? index;
  }

  /** The token after this one, or after the group that it opens. */
  after(index: number): number {
    return Math.max(index, this.partner(index)) + 1;
  }

  /** The first token from here on that is no part of an attribute. */
  skipAttributes(index: number): number {
    for (let at = index; ;) {
      const text = this.text(at);
      if (NOISE.has(text)) at++;
      else if (ATTRIBUTES.has(text) && this.text(at + 1) === "(") at = this.after(at + 1);
      else if (text === "[" && this.text(at + 1) === "[") at = this.after(at);
      else return at;
    }
  }

  /** The first token of the attributes that end just before this one, or else this one. */
  attributesBefore(index: number): number {
    const [close, open] = [this.text(index - 1), this.partner(index - 1)];
    const start = close === ")" ? open - 1 : open;
    const isAttribute = start >= 0 && (close === ")" || close === "]" || NOISE.has(close));
    return isAttribute && this.skipAttributes(start) >= index ? this.attributesBefore(start) : index;
  }

  /** The first such token outside inner brackets, or -1. */
  find(text: string, { first, last }: Range): number {
    for (let at = first; at <= last; at = this.after(at)) if (this.text(at) === text) return at;
    return -1;
  }

  /** The parts between separators outside inner brackets, without the empty ones. */
  split(separator: string, { first, last }: Range): Range[] {
    const parts: Range[] = [];
    for (let start = first; start <= last;) {
      const found = this.find(separator, { first: start, last });
      const end = found < 0 ? last + 1 : found;
      if (end > start) parts.push({ first: start, last: end - 1 });
      start = end + 1;
    }
    return parts;
  }

  inside(open: number): Range {
    return { first: open + 1, last: this.partner(open) - 1 };
  }

  slice({ first, last }: Range): readonly Token[] {
    return this.all.slice(first, last + 1);
  }

  span({ first, last }: Range): Span {
    return spanOfRanges(this.site(first), this.site(Math.max(first, last)));
  }

  stretch({ first, last }: Range): Stretch {
    return stretchOf(this.site(first), this.site(Math.max(first, last)));
  }

  rangeIn({ from, to }: Stretch): Range {
    const before = (position: number): number => countBefore(this.all, ({ site }) => site.position < position);
    return { first: before(from), last: before(to) - 1 };
  }
}

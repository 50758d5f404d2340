/** The text of a file in one of the exchange formats, and the places in it that errors name. */
import { InputError, type Span } from "../../../ir/source.js";
import { TooComplex } from "../../../polyhedral/budget.js";
import { NotationError } from "../../../polyhedral/notation.js";
import { sourceFile, spanIn, type SourceFile } from "../../model/source-file.js";

/** Something that a user wrote. */
export interface Origin {
  readonly span: Span;
  /** With an offset, at that character of its text. */
  fail(why: string, offset?: number): never;
}

export interface Excerpt extends Origin {
  readonly text: string;
}

export class Document {
  /** With blanks in place of a byte-order mark. */
  readonly text: string;
  /** The offset after a byte-order mark. */
  readonly start: number;
  private readonly source: SourceFile;

  constructor(text: string, file: string) {
    this.source = sourceFile(file, text);
    this.start = this.source.lineStarts[0]!;
    this.text = " ".repeat(this.start) + text.slice(this.start);
  }

  span(start: number, end: number): Span {
    return spanIn(this.source, start, end);
  }

  excerpt(start: number, end: number): Excerpt {
    return {
      text: this.text.slice(start, end),
      span: this.span(start, end),
      fail: (why, offset = 0) => {
        throw new InputError(why, this.span(start + offset, start + offset));
      },
    };
  }
}

/** Users' text in a message: short, and in printable ASCII. */
export function quoted(text: string): string {
  return `'${(text.length > 40 ? `${text.slice(0, 40)}...` : text).replace(/[^ -~]/g, "?")}'`;
}

/** Turns the errors of the set library into errors at this place. The first `shift` characters are not the user's. */
export function at<T>(place: Origin, work: () => T, shift: number = 0): T {
  try {
    return work();
  } catch (error) {
    // A token may end inside a character, whose bytes would then be no text.
    if (error instanceof NotationError)
      place.fail(error.reason.replace(/[^ -~]/g, "?"), Math.max(0, error.offset - shift));
    if (error instanceof TooComplex) place.fail(`too complex: ${error.message}`);
    throw error;
  }
}

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The edits don't overlap. Those at one offset keep their order. */
export function spliced(text: string, edits: readonly Edit[]): string {
  let done = 0;
  const parts = edits
    .toSorted((a, b) => a.start - b.start)
    .map((edit) => {
      const part = text.slice(done, edit.start) + edit.text;
      done = edit.end;
      return part;
    });
  return parts.join("") + text.slice(done);
}

/** The text of an output file as it grows, and where in it each statement's code lies. */
import type { Scop } from "../../ir/scop.js";
import type { Span } from "../../ir/source.js";
import type { Mapping } from "../back-end.js";
import type { Line } from "./writer.js";

export interface PrintedC {
  readonly code: string;
  readonly sourceMap: readonly Mapping[];
}

export class Output {
  private readonly chunks: string[] = [];
  private readonly sourceMap: Mapping[] = [];
  private lineNumber: number = 1;

  constructor(
    readonly lineEnd: string,
    readonly indentation: string,
  ) {}

  text(text: string): void {
    this.chunks.push(text);
    this.lineNumber += text.match(/\r\n?|\n/g)?.length ?? 0;
  }

  line(text: string): void {
    this.text(text + this.lineEnd);
  }

  lines(lines: readonly Line[], margin: string, scop: Scop): void {
    // A statement that analysis derived has its origin's id, a space and more. Its instances name the origin.
    const spans = new Map(scop.statements.map(({ id, span }) => [id, span]));
    for (const { depth, text, statement } of lines) {
      const span = statement === undefined ? undefined : spans.get(statement);
      if (span) this.map(statement!, span);
      this.line(margin + this.indentation.repeat(depth) + text);
    }
  }

  finish(): PrintedC {
    return { code: this.chunks.join(""), sourceMap: this.sourceMap };
  }

  private map(statement: string, span: Span): void {
    const last = this.sourceMap.at(-1);
    const continues = last?.statement === statement && last.lastLine === this.lineNumber - 1;
    const firstLine = continues ? this.sourceMap.pop()!.firstLine : this.lineNumber;
    this.sourceMap.push({ firstLine, lastLine: this.lineNumber, statement, span });
  }
}

/** The start of a program's block, with a line for each step. The summary can neither end the comment nor start one. */
export function blockOpening(summary: string, lineBreak: string = "\n"): string {
  const inert = summary.replace(/\s+/g, " ").replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, "$& ");
  return `{ /* loopwright: ${inert.replaceAll("; ", `;${lineBreak}   * `)} */`;
}

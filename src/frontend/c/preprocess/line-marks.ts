/** What `#line` directives make of the places in one file. */
import { countBefore, spanIn, type SourceFile } from "../../model/source-file.js";

export interface PresumedPlace {
  readonly line: number;
  readonly file?: string;
}

export class LineMarks {
  private readonly marks: (PresumedPlace & { readonly physicalLine: number })[] = [];

  constructor(private readonly source: SourceFile) {}

  /** Gives a number, and perhaps a file name, to the line after the one that holds `offset`. */
  add(offset: number, line: number, file: string | undefined): void {
    const physicalLine = spanIn(this.source, offset, offset).line + 1;
    this.marks.push({ physicalLine, line, file: file ?? this.marks.at(-1)?.file });
  }

  placeOf(offset: number): PresumedPlace {
    const { line } = spanIn(this.source, offset, offset);
    const mark = this.marks[countBefore(this.marks, ({ physicalLine }) => physicalLine <= line) - 1];
    if (!mark) return { line };
    return { line: mark.line + line - mark.physicalLine, ...(mark.file !== undefined && { file: mark.file }) };
  }
}

/** A file's text, and the lines and columns of its offsets. */
import { InputError, type Span } from "../../ir/source.js";

export const BYTE_ORDER_MARK: string = "\xEF\xBB\xBF";

export interface SourceFile {
  readonly path: string;
  readonly text: string;
  readonly lineStarts: readonly number[];
}

export function sourceFile(path: string, text: string): SourceFile {
  const lineStarts = [text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0];
  for (const lineEnd = /\r\n?|\n/g; lineEnd.test(text);) lineStarts.push(lineEnd.lastIndex);
  return { path, text, lineStarts };
}

/** The number of leading items for which `before` holds, in a list where those come first. */
export function countBefore<Item>(items: readonly Item[], before: (item: Item) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (before(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function spanIn(file: SourceFile, start: number, end: number): Span {
  const line = countBefore(file.lineStarts, (lineStart) => lineStart <= start) || 1;
  return { file: file.path, start, end, line, column: Math.max(1, start - file.lineStarts[line - 1]! + 1) };
}

export function errorAt(file: SourceFile, offset: number, message: string): InputError {
  const { line, column } = spanIn(file, offset, offset);
  return new InputError(message, { file: file.path, line, column });
}

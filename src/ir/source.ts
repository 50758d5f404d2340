/** Places in users' files. Inside the optimizer a file is a string with one character per byte. */

export interface Span {
  readonly file: string;
  /** Byte offsets; the end is exclusive. Tokens that come from a macro have the span of its use. */
  readonly start: number;
  readonly end: number;
  /** Of `start`, from 1. The column counts bytes, and a byte-order mark does not count. */
  readonly line: number;
  readonly column: number;
}

export function encloses(
  outer: Pick<Span, "file" | "start" | "end">,
  inner: Pick<Span, "file" | "start" | "end">,
): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

export function positionText({ file, line, column }: Pick<Span, "file" | "line" | "column">): string {
  return `${file}:${line}:${column}`;
}

/** Input that cannot be read at all. A nest that merely cannot be modelled is no error. */
export class InputError extends Error {
  override readonly name: string = "InputError";
  constructor(
    message: string,
    readonly place: Pick<Span, "file" | "line" | "column">,
  ) {
    super(message);
  }
}

/** With its place, if it has one. */
export function describeError(error: unknown): string {
  if (error instanceof InputError) return `${positionText(error.place)}: ${error.message}`;
  return error instanceof Error ? error.message : String(error);
}

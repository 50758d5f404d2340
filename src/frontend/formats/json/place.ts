/** JSON text with the position of each value, so that an error can name its line, its column and its path. */
import type { Static, TSchema } from "@sinclair/typebox";
import { Errors, ValueErrorType, type ValueError } from "@sinclair/typebox/errors";
import { InputError, type Span } from "../../../ir/source.js";
import { Document, quoted } from "../isl/document.js";

export { quoted };

const DEPTH_LIMIT = 32;

interface Extent {
  readonly start: number;
  end: number;
  /** Text that stands in another format, without quotes and escapes. */
  readonly isRaw?: boolean;
  readonly members: Map<string, Extent>;
}

/** A value of the document. */
export class Place {
  constructor(
    private readonly document: Document,
    private readonly extent: Extent,
    private readonly path: string,
  ) {}

  /** A member that is missing has the position of its parent. */
  at(key: string | number): Place {
    const step = /^\d+$/.test(`${key}`)
      ? `[${key}]`
      : `${this.path === "" ? "" : "."}${/^\w{1,40}$/.test(`${key}`) ? key : quoted(`${key}`)}`;
    return new Place(this.document, this.extent.members.get(`${key}`) ?? this.extent, this.path + step);
  }

  get span(): Span {
    return this.document.span(this.extent.start, this.extent.end);
  }

  /** Of a part of a string, by offsets into its value. */
  spanOf(start: number, end: number): Span {
    const { text } = this.document;
    if (this.extent.isRaw) return this.document.span(this.extent.start + start, this.extent.start + end);
    if (text[this.extent.start] !== '"') return this.span;
    const advance = (from: number, characters: number): number => {
      let at = from;
      for (let left = characters; left > 0 && at < this.extent.end - 1; left--)
        at += text[at] !== "\\" ? 1 : text[at + 1] === "u" ? 6 : 2;
      return at;
    };
    const first = advance(this.extent.start + 1, start);
    return this.document.span(first, advance(first, end - start));
  }

  /** With an offset, at that character of a string. */
  fail(why: string, offset?: number): never {
    return this.failAt(offset === undefined ? this.span : this.spanOf(offset, offset), why);
  }

  failAt(span: Span, why: string): never {
    throw new InputError(this.path === "" ? why : `${this.path}: ${why}`, span);
  }

  check<Schema extends TSchema>(schema: Schema, value: unknown): Static<Schema> {
    const outer = Errors(schema, value).First();
    if (!outer) return value;
    // Of the alternatives of a union, an object that is wrong further in tells the most.
    const error =
      outer.errors.map((inner) => inner.First()).find((inner) => inner && inner.path !== outer.path) ?? outer;
    return this.along(error.path).fail(problemOf(error));
  }

  /** The value that a JSON pointer names. */
  along(pointer: string): Place {
    const keys = pointer.split("/").slice(1);
    return keys.reduce((place: Place, key) => place.at(key.replaceAll("~1", "/").replaceAll("~0", "~")), this);
  }
}

function problemOf({ type, schema, message }: ValueError): string {
  if (type === ValueErrorType.ObjectRequiredProperty) return "this field is required";
  if (type === ValueErrorType.ObjectAdditionalProperties) {
    return `unknown field; the known ones are ${Object.keys(schema.properties as object).join(", ")}`;
  }
  return schema.title ? `expected ${schema.title}` : message.charAt(0).toLowerCase() + message.slice(1);
}

export function placeOfText(document: Document, { start, end }: Span): Place {
  return new Place(document, { start, end, isRaw: true, members: new Map() }, "");
}

export function readJson(text: string, file: string): { value: unknown; root: Place } {
  return readJsonIn(new Document(text, file), { start: 0, end: text.length });
}

/** The JSON text in a part of a document. */
export function readJsonIn(document: Document, part: Pick<Span, "start" | "end">): { value: unknown; root: Place } {
  const text = document.text.slice(part.start, part.end);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    const offset = syntaxErrorOffset(text);
    const found = offset < text.length ? quoted(text[offset]!) : "end of the text";
    document.excerpt(part.start, part.end).fail(`not valid JSON: unexpected ${found}`, offset);
  }
  return { value, root: new Place(document, extentsOf(document, part), "") };
}

/** `JSON.parse` does not always say where it stopped, but its complaint shows whether a prefix is merely unfinished. */
function syntaxErrorOffset(text: string): number {
  const isViable = (length: number): boolean => {
    try {
      JSON.parse(text.slice(0, length));
      return true;
    } catch (error) {
      const { message } = error as SyntaxError;
      const position = / JSON at position (\d+)( \(line \d+ column \d+\))?$/.exec(message)?.[1];
      return message === "Unexpected end of JSON input" || Number(position) >= length;
    }
  };
  let [viable, broken] = [0, text.length + 1];
  while (broken - viable > 1) {
    const middle = (viable + broken) >> 1;
    if (isViable(middle)) viable = middle;
    else broken = middle;
  }
  return viable;
}

/** The text is valid JSON. */
function extentsOf(document: Document, part: Pick<Span, "start" | "end">): Extent {
  const { text } = document;
  const top: Extent = { start: 0, end: text.length, members: new Map() };
  const open = [top];
  let key: string | undefined;
  const token = /[{}[\]"]|[^\s{}[\]",:]+/g;
  token.lastIndex = part.start;
  for (let match = token.exec(text); match && match.index < part.end; match = token.exec(text)) {
    const start = match.index;
    if (match[0] === '"') {
      let at = start + 1;
      while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      token.lastIndex = at + 1;
    }
    const end = token.lastIndex;
    const parent = open.at(-1)!;
    if (match[0] === "}" || match[0] === "]") open.pop()!.end = end;
    else if (parent !== top && text[parent.start] === "{" && key === undefined) {
      key = JSON.parse(text.slice(start, end)) as string;
      if (parent.members.has(key)) document.excerpt(start, end).fail(`the field ${quoted(key)} is given twice`);
    } else {
      const extent: Extent = { start, end, members: new Map() };
      parent.members.set(key ?? `${parent.members.size}`, extent);
      key = undefined;
      if (match[0] === "{" || match[0] === "[") open.push(extent);
      if (open.length > DEPTH_LIMIT) document.excerpt(start, end).fail(`nested more than ${DEPTH_LIMIT} deep`);
    }
  }
  return top.members.get("0")!;
}

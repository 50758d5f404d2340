/**
 * The structure of an OpenScop file (Bastoul, "OpenScop: A Specification and a Library for Data Exchange in Polyhedral
 * Compilation Tools"): one item on each line, `#` to the end of a line as a comment, and extensions between tags.
 * Every part keeps its place, so that a file can be written again with only its scatterings changed.
 */
import { Document, quoted, type Excerpt } from "../isl/document.js";
import { checkLimit, LIMITS } from "../isl/relations.js";

const RELATION_TYPES = ["UNDEFINED", "CONTEXT", "DOMAIN", "SCATTERING", "READ", "WRITE", "MAY_WRITE"];

/** One convex part of a relation. A row is a flag, the coefficients in the order of these counts, and a constant. */
export interface Matrix {
  readonly outputs: number;
  readonly inputs: number;
  readonly locals: number;
  readonly parameters: number;
  readonly rows: readonly (readonly number[])[];
  readonly origin: Excerpt;
}

export interface Relation extends Excerpt {
  readonly type: string;
  readonly parts: readonly [Matrix, ...Matrix[]];
}

export interface Extension extends Excerpt {
  readonly tag: string;
  readonly content: Excerpt;
}

export interface StatementSyntax {
  /** The number of its relations. */
  readonly count: Excerpt;
  readonly relations: readonly Relation[];
  readonly extensions: readonly Extension[];
}

export interface ScopSyntax extends Excerpt {
  readonly document: Document;
  readonly language: Excerpt;
  readonly context: Relation;
  readonly parameters?: Extension;
  readonly statements: readonly StatementSyntax[];
  readonly extensions: readonly Extension[];
  readonly closing: Excerpt;
}

export class Lines {
  private offset: number;
  private readonly end: number;

  constructor(
    private readonly document: Document,
    { start, end }: { readonly start: number; readonly end: number },
  ) {
    [this.offset, this.end] = [start, end];
  }

  /** The next line that says anything, without its comment. Its text is empty at the end. */
  peek(): Excerpt {
    const [gap, line] = [/\s+|#[^\r\n]*/y, /[^\r\n#]*/y];
    const { text } = this.document;
    for (gap.lastIndex = this.offset; this.offset < this.end && gap.test(text);) this.offset = gap.lastIndex;
    const start = (line.lastIndex = Math.min(this.offset, this.end));
    const content = line.exec(text)![0].slice(0, this.end - start);
    return this.document.excerpt(start, start + content.replace(/(?<![ \t])[ \t]+$/, "").length);
  }

  next(what: string): Excerpt {
    const line = this.peek();
    if (line.text === "") line.fail(`expected ${what}, found the end`);
    this.offset = line.span.end;
    return line;
  }

  /** The rest of the line too, where `#` may be part of a C literal. */
  nextCode(what: string): Excerpt {
    const { start } = this.next(what).span;
    const code = /"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*'|[^\r\n#]/y;
    for (code.lastIndex = this.offset = start; code.test(this.document.text);) this.offset = code.lastIndex;
    const text = this.document.text.slice(start, Math.min(this.offset, this.end));
    return this.document.excerpt(start, start + text.replace(/(?<![ \t])[ \t]+$/, "").length);
  }

  numbers(what: string): { values: number[]; line: Excerpt } {
    const line = this.next(what);
    const words = line.text.split(/[ \t]+/);
    const wrong = words.find((word) => !/^[-+]?\d+$/.test(word));
    if (wrong !== undefined) line.fail(`expected ${what}, found ${quoted(wrong)}`, line.text.indexOf(wrong));
    return { values: words.map(Number), line };
  }

  count(what: string): { value: number; line: Excerpt } {
    const { values, line } = this.numbers(what);
    if (values.length > 1 || values[0]! < 0) line.fail(`expected ${what}, found ${quoted(line.text)}`);
    return { value: values[0]!, line };
  }

  /** Grows with the text, whatever the count claims. */
  repeated<T>(count: number, read: () => T): T[] {
    const items: T[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  extension(): Extension {
    const line = this.peek();
    const { start } = line.span;
    const tag = /^<([^<>/\s][^<>\s]*)>/.exec(line.text)?.[1];
    if (tag === undefined)
      return line.fail(`expected a tag such as <body>, found ${line.text ? quoted(line.text) : "the end"}`);
    const close = this.document.text.indexOf(`</${tag}>`, start);
    if (close < 0) line.fail(`${quoted(`<${tag}>`)} is never closed`);
    this.offset = close + tag.length + 3;
    const content = this.document.excerpt(start + tag.length + 2, close);
    return { ...this.document.excerpt(start, this.offset), tag, content };
  }

  relation(): Relation {
    const type = this.next("the type of a relation");
    if (!RELATION_TYPES.includes(type.text))
      type.fail(`expected the type of a relation, such as DOMAIN or READ, found ${quoted(type.text)}`);
    const isUnion = /^\d+$/.test(this.peek().text);
    const count = isUnion ? this.count("the number of parts") : { value: 1, line: type };
    if (count.value === 0) count.line.fail("a union has at least one part");
    const parts = this.repeated(count.value, () => this.matrix()) as [Matrix, ...Matrix[]];
    const rest = /[^\r\n]*/y;
    rest.lastIndex = this.offset;
    rest.test(this.document.text);
    return { ...this.document.excerpt(type.span.start, rest.lastIndex), type: type.text, parts };
  }

  private matrix(): Matrix {
    const what = "six counts: rows, columns, outputs, inputs, locals and parameters";
    const { values, line: origin } = this.numbers(what);
    if (values.length !== 6 || values.some((value) => value < 0)) origin.fail(`expected ${what}`);
    const [height = 0, width = 0, outputs = 0, inputs = 0, locals = 0, parameters = 0] = values;
    if (width !== outputs + inputs + locals + parameters + 2)
      origin.fail(`these dimensions need ${outputs + inputs + locals + parameters + 2} columns, not ${width}`);
    checkLimit(Math.max(outputs, inputs, locals), "dimensions", origin);
    checkLimit(parameters, "parameters", origin);
    const rows = this.repeated(height, () => {
      const { values: row, line } = this.numbers(`a row of ${width} integers`);
      if (row.length !== width) line.fail(`expected a row of ${width} integers, found ${row.length}`);
      if (row[0] !== 0 && row[0] !== 1) line.fail("a row starts with 0 for an equality or 1 for an inequality");
      return row;
    });
    return { outputs, inputs, locals, parameters, rows, origin };
  }
}

function readStatement(lines: Lines): StatementSyntax {
  const { value, line } = lines.count("the number of the statement's relations");
  if (value > LIMITS.accesses + 2) checkLimit(value, "accesses", line);
  const relations = lines.repeated(value, () => lines.relation());
  const extensions = lines.repeated(lines.count("the number of the statement's extensions").value, () =>
    lines.extension(),
  );
  return { count: line, relations, extensions };
}

/** Clan and Pluto print their messages around their SCoPs, and their library skips those. Tells whether a SCoP follows. */
function skipMessages(lines: Lines): boolean {
  for (let line = lines.peek(); line.text !== ""; line = lines.peek()) {
    if (line.text === "<OpenScop>") return true;
    if (line.text.includes("OpenScop>")) line.fail(`expected <OpenScop>, found ${quoted(line.text)}`);
    lines.next("a message");
  }
  return false;
}

function readScop(lines: Lines, document: Document): ScopSyntax {
  const opening = lines.next("<OpenScop>");
  if (opening.text !== "<OpenScop>") opening.fail(`expected <OpenScop>, found ${quoted(opening.text)}`);
  const language = lines.next("the language");
  const context = lines.relation();
  const parameters = lines.count("1 or 0, for parameter names or none").value > 0 ? lines.extension() : undefined;
  const count = lines.count("the number of statements");
  checkLimit(count.value, "statements", count.line);
  const statements = lines.repeated(count.value, () => readStatement(lines));
  const extensions: Extension[] = [];
  while (!["</OpenScop>", ""].includes(lines.peek().text)) extensions.push(lines.extension());
  const closing = lines.next("</OpenScop>");
  const whole = document.excerpt(opening.span.start, closing.span.end);
  return { ...whole, document, language, context, parameters, statements, extensions, closing };
}

/** `text` has one character per byte. Throws `InputError`. */
export function parseOpenScop(text: string, path: string): ScopSyntax[] {
  const document = new Document(text, path);
  const lines = new Lines(document, { start: 0, end: text.length });
  const scops: ScopSyntax[] = [];
  skipMessages(lines);
  do scops.push(readScop(lines, document));
  while (skipMessages(lines));
  return scops;
}

/** The lines of the first extension with this tag. */
export function linesIn(extensions: readonly Extension[], tag: string, document: Document): Lines | undefined {
  const extension = extensions.find((candidate) => candidate.tag === tag);
  return extension && new Lines(document, extension.content.span);
}

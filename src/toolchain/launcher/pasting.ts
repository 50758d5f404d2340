/**
 * Pastes the project's headers into their source, so that the optimizer and the second compilation see their loops as
 * the source's own. The compiler has told which `#include` opened which file. So no search is repeated here, a file that
 * was read twice is pasted twice, and a directive that opened nothing is left out:
 *
 *     #include "blur.h"          #line 1 "lib/blur.h"
 *     #include "blur.h"          void blur(...) { for (...) ... }
 *     int main(void) {           #line 2 "main.c"
 *
 *                                int main(void) {
 */
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { toByteText } from "../../bytes.js";
import { lineNameOf } from "../../codegen/c/line-name.js";
import { conditionalGroupsOf } from "../../codegen/c/source-layout.js";
import { operandsOf, readInput, sourcesOf, type CommandLine } from "./command-line.js";
import { BYTE_ORDER_MARK, hasPlainLines, markOfPassage } from "./line-marks.js";
import { isImplicit, type Header, type Inclusion, type Unit } from "./unit.js";

/** Text that has the offsets and lines of a file's, apart from a shift. */
export interface Passage {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  /** Where it starts in that file. */
  readonly fileStart: number;
  readonly fileLine: number;
}

export interface Pasted {
  /** One character per byte. */
  readonly text: string;
  readonly passages: readonly Passage[];
  readonly headers: ReadonlySet<Header>;
  /** The files that `-include` names are among them, so the flag must go. */
  readonly holdsForced: boolean;
}

interface Directive {
  readonly text: string;
  readonly name: string;
  readonly start: number;
  /** The offset and the number of the next line. */
  readonly end: number;
  readonly nextLine: number;
}

const TRIVIA = String.raw`\/\*[^]*?\*\/|\/\/(?:\\\r?\n|.)*|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'`;
const DIRECTIVE = new RegExp(
  String.raw`${TRIVIA}|^[ \t]*#[ \t]*(\w+)(?:[ \t]*<[^>\n]*>)?(?:${TRIVIA}|\\\r?\n|[^\n])*\n`,
  "gm",
);
const INCLUDES = /^(?:include|include_next|import)$/;
const SCOP_MARK = /^[ \t]*#[ \t]*pragma[ \t]+scop\b/m;
const SYSTEM_MARK = /\bpragma\W+(?:GCC|clang)\s+system_header\b/i;

function breaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function directivesIn(text: string): Directive[] {
  const found: Directive[] = [];
  for (const { 0: whole, 1: name, index: start } of text.matchAll(DIRECTIVE)) {
    const { end: from = 0, nextLine = 1 } = found.at(-1) ?? {};
    const end = start + whole.length;
    if (name) found.push({ text: whole, name, start, end, nextLine: nextLine + breaksIn(text.slice(from, end)) });
  }
  return found;
}

/** As long as the directive, and with its lines. */
function blanked({ text }: Directive, head: string = ""): string {
  return head + text.slice(head.length).replace(/[^\r\n]/g, " ");
}

/**
 * Whether the file opens with an include guard that let the compiler in. In a source, the front end would take it for a
 * test of the user's flags.
 */
function isOpenGuard([opening, definition]: readonly Directive[], { firstMacro }: Inclusion): boolean {
  const tested = /^\s*#\s*(?:ifndef\s+|if\s*!\s*defined[\s(]+)(\w+)[\s)]*(?:\/[/*].*)?\s*$/.exec(
    opening?.text ?? "",
  )?.[1];
  return tested !== undefined && tested === firstMacro && /define\s+(\w+)/.exec(definition?.text ?? "")?.[1] === tested;
}

interface OpenFile {
  readonly path: string;
  /** Without a byte order mark, which has this length, and with a line break at its end. */
  readonly text: string;
  readonly skipped: number;
  readonly directives: readonly Directive[];
}

class Paster {
  readonly passages: Passage[] = [];
  readonly headers = new Set<Header>();
  text = "";
  private lines = 1;
  private readonly files = new Map<string, OpenFile>();

  constructor(
    private readonly line: CommandLine,
    private readonly source: string,
    private readonly mayChange: (header: Header, text: string) => boolean,
  ) {}

  open(path: string): OpenFile {
    if (!this.files.has(path)) {
      const whole = toByteText(readInput(this.line, path));
      const skipped = BYTE_ORDER_MARK.exec(whole)![0].length;
      const text = whole.slice(skipped) + (/(?:^|[^\\\r])\r?\n$/.test(whole.slice(-3)) ? "" : "\n\n");
      this.files.set(path, { path, text, skipped, directives: directivesIn(text) });
    }
    return this.files.get(path)!;
  }

  /** The directive behind each file that this one included, if all are found. */
  private opened({ text, directives }: OpenFile, { inner }: Inclusion): Map<Directive, Inclusion> | undefined {
    const ending = new Map(directives.filter(({ name }) => INCLUDES.test(name)).map((one) => [one.nextLine, one]));
    const isFound = hasPlainLines(text) && inner.every(({ nextLine }) => ending.has(nextLine));
    return isFound ? new Map(inner.map((one) => [ending.get(one.nextLine)!, one])) : undefined;
  }

  /** `#include_next` goes on from the folder of its file, so what it opens must be pasted too. */
  canPaste(inclusion: Inclusion): boolean {
    const header = inclusion.header!;
    if (header.isSystem || lineNameOf(header.path) === undefined) return false;
    const file = this.open(header.path);
    const opened = !SYSTEM_MARK.test(file.text) && this.mayChange(header, file.text) && this.opened(file, inclusion);
    return !!opened && [...opened].every(([{ name }, inner]) => name === "include" || this.canPaste(inner));
  }

  write(text: string): void {
    this.text += text;
    this.lines += breaksIn(text);
  }

  /** A file that stays, and that was found beside its includer, is named by the way from the source. */
  private redirected(directive: Directive, includer: string, { path }: Header): string | undefined {
    const name = /^[^"<]*"([^"]*)"/.exec(directive.text)?.[1];
    const [from, beside] = [this.source, includer].map((one) => resolve(this.line.directory, dirname(one)));
    const target = resolve(this.line.directory, path);
    if (name === undefined || isAbsolute(name) || from === beside || join(beside!, name) !== target) return undefined;
    return `#include "${toByteText(relative(from!, target))}"\n`;
  }

  paste(inclusion: Inclusion): void {
    const { header } = inclusion;
    const file = this.open(header?.path ?? this.source);
    const opened = this.opened(file, inclusion);
    if (header) this.headers.add(header);
    let [copied, text] = [0, ""];
    const resume = (offset: number, line: number): void => {
      this.write(markOfPassage(line, toByteText(file.path)));
      const [start, fileStart] = [this.text.length, offset + file.skipped];
      this.passages.push({ file: file.path, start, end: start, line: this.lines, fileStart, fileLine: line });
      copied = offset;
    };
    const flush = (offset: number): void => {
      this.write(text + file.text.slice(copied, offset));
      this.passages.push({ ...this.passages.pop()!, end: this.text.length });
      text = "";
    };
    resume(0, 1);
    // The front end may skip a group that the compiler takes, and must still count the lines after it right.
    const groups = opened?.size ? conditionalGroupsOf(file.text) : [];
    const interrupted = new Set<number>();
    for (const directive of opened ? file.directives : []) {
      const { name, start, end, nextLine } = directive;
      const inner = opened!.get(directive);
      const isPasted = inner !== undefined && this.canPaste(inner);
      const other = inner && !isPasted ? this.redirected(directive, file.path, inner.header!) : undefined;
      const isGuard = header && directive === file.directives[0] && isOpenGuard(file.directives, inclusion);
      const isIdle = INCLUDES.test(name) ? !inner : header && /^\s*#\s*pragma\s+once\b/.test(directive.text);
      if (isPasted || other !== undefined) {
        flush(start);
        if (isPasted) this.paste(inner);
        else this.write(other!);
        for (const group of groups) if (group.start <= start && start < group.end) interrupted.add(group.end);
        resume(end, nextLine);
      } else if (isGuard || isIdle) {
        text += file.text.slice(copied, start) + blanked(directive, isGuard ? "#if 1" : "");
        copied = end;
      } else if (interrupted.has(end)) {
        flush(end);
        resume(end, nextLine);
      }
    }
    flush(file.text.length);
  }
}

/** The files of `-include`, if they can move into the source: other sources of the line would miss them. */
function forcedAmong({ forced }: Unit, line: CommandLine, paster: Paster): Inclusion[] {
  const names = operandsOf(line, "-include");
  const given = names.length === 0 ? [] : forced.filter(({ header }) => !isImplicit(header!)).slice(-names.length);
  const fits = (name: string, at: number): boolean =>
    resolve(given[at]!.header!.path).endsWith(name.replace(/^(?:\.\.?\/)+/, "")) && paster.canPaste(given[at]!);
  return sourcesOf(line).length === 1 && given.length === names.length && names.every(fits) ? given : [];
}

/**
 * Without any of the `wanted` headers, the text is the source's alone. `mayChange` tells the headers that the user
 * allows. `before` and `after` are whole lines.
 */
export function pasteHeaders(
  { line, path, unit }: { readonly line: CommandLine; readonly path: string; readonly unit: Unit },
  wanted: ReadonlySet<Header>,
  mayChange: (path: string) => boolean,
  { before, after }: { readonly before: string; readonly after: string },
): Pasted {
  const isWanted = ({ header, inner }: Inclusion): boolean => wanted.has(header!) || inner.some(isWanted);
  const pastedWith = (allows: (path: string) => boolean): Pasted => {
    // One `#pragma scop` would leave all other loops of the text as they are.
    const mayHaveScop = (): boolean => !unit.hasLoops || SCOP_MARK.test(paster.open(path).text);
    const paster: Paster = new Paster(
      line,
      path,
      (header, text) => allows(header.path) && (!SCOP_MARK.test(text) || mayHaveScop()),
    );
    const forced = unit.forced.some(isWanted) ? forcedAmong(unit, line, paster) : [];
    paster.write(before);
    for (const inclusion of [...forced, unit.main]) paster.paste(inclusion);
    paster.write(after);
    const { text, passages, headers } = paster;
    return { text, passages, headers, holdsForced: forced.length > 0 };
  };
  const pasted = wanted.size > 0 ? pastedWith(mayChange) : undefined;
  return pasted && [...wanted].some((header) => pasted.headers.has(header)) ? pasted : pastedWith(() => false);
}

/**
 * Asks the compiler how it sees a source. One run of `-E -dD -v` gives its macros, its search path and each header that
 * it read, so no flag, wrapper or variable that bears on them has to be understood here.
 */
import { toByteText } from "../../bytes.js";
import { lineNameOf } from "../../codegen/c/line-name.js";
import { complaintOf, runCaptured, type Captured } from "./children.js";
import { operandOf, withoutSideFiles, wordsOf, type Argument, type CommandLine } from "./command-line.js";

export interface Header {
  /** As the compiler spells it. */
  readonly path: string;
  readonly isSystem: boolean;
  /** It comes from `-include` or `-imacros`. */
  readonly isForced: boolean;
}

/** gcc reads it before every source. */
export function isImplicit({ path }: Header): boolean {
  return path.endsWith("/stdc-predef.h");
}

export interface Macro {
  /** `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`. */
  readonly definition: string;
  readonly isPredefined: boolean;
}

/** One reading of a file. */
export interface Inclusion {
  /** Absent for the source. */
  readonly header?: Header;
  readonly inner: readonly Inclusion[];
  /** The includer's line after the directive. */
  readonly nextLine: number;
  /** The first that it defined. */
  readonly firstMacro?: string;
}

/** The text between two line markers. */
export interface Piece {
  /** The headers that it lies in, outermost first. */
  readonly open: readonly Header[];
  /** It starts with the marker's line break, at this offset in the output. */
  readonly text: string;
  readonly start: number;
  /** What the marker says. */
  readonly file: string;
  readonly line: number;
}

export interface Unit {
  /** In force at the start of the first file. */
  readonly macros: ReadonlyMap<string, Macro>;
  readonly headers: readonly Header[];
  readonly main: Inclusion;
  /** Those before the source. */
  readonly forced: readonly Inclusion[];
  readonly quoteDirectories: readonly string[];
  readonly directories: readonly string[];
  /** In the source itself, once macros are expanded. */
  readonly hasLoops: boolean;
  /** Those of the project's headers that hold a loop. */
  readonly headersWithLoops: readonly string[];
  /** Whether the project's own files have `#pragma GCC target` or `optimize`. */
  readonly hasOptionPragmas: boolean;
  /** The flags that the compiler proper got, also from a wrapper, a specs file or a configuration file. */
  readonly flags: readonly string[];
  readonly pieces: readonly Piece[];
  /** The preprocessor's output. */
  readonly text: string;
}

export class CompilerFailure extends Error {
  override readonly name: string = "CompilerFailure";
  constructor(
    message: string,
    readonly isMissing = false,
  ) {
    super(message);
  }
}

const MARKER = /^# (\d+) "((?:[^"\\\n]|\\.)*)"((?: \d)*)\r?$/gm;
/** Not any name in angle brackets: the `#line` marks of generated scanners say `<stdout>`. */
const PSEUDO_FILE = /^<(?:built-in|command[ -]line)>$/;
export const NOT_CODE: RegExp = /^#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/gm;
/** The `do ... while (0)` of a macro is no loop. */
const LOOP = /\bfor\b|\bwhile\b(?!\s*\(\s*0\s*\))/;
const OPTION_PRAGMA = /^[ \t]*#pragma GCC\s+(?:target|optimize)\b/m;

export function holdsLoop(text: string): boolean {
  return LOOP.test(text) && LOOP.test(text.replace(NOT_CODE, ""));
}

const decode = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

function pathIn(marker: string): string {
  if (/^[ -[\]-~]*$/.test(marker)) return marker;
  const escape = /\\(?:([0-7]{3})|(.))/g;
  return decode(
    marker.replace(escape, (_, octal?: string, plain?: string) => plain ?? String.fromCharCode(parseInt(octal!, 8))),
  );
}

function readMacros(text: string, isPredefined: boolean, macros: Map<string, Macro>): void {
  for (const [, verb, name, parameters = "", value] of text.matchAll(/^#(define|undef) ([^\s(]+)(\(.*?\))? ?(.*)$/gm)) {
    if (verb === "undef") macros.delete(name!);
    else macros.set(name!, { definition: decode(`${name}${parameters}=${value}`), isPredefined });
  }
}

function directoriesIn(log: string, opening: string): string[] {
  const list = new RegExp(`^#include ${opening} search starts here:\\n((?: .*\\n)*)`, "m").exec(log)?.[1] ?? "";
  return decode(list)
    .split("\n")
    .slice(0, -1)
    .map((line) => line.slice(1));
}

interface Reading extends Inclusion {
  readonly inner: Inclusion[];
  nextLine: number;
  firstMacro?: string;
}

function readUnit(text: string, log: string): Unit {
  const macros = new Map<string, Macro>();
  const headers = new Map<string, Header>();
  const looping = new Set<Header | undefined>();
  const open: Header[] = [];
  const markers = [...text.matchAll(MARKER)];
  const pieces: Piece[] = [];
  const main: Reading = { inner: [], nextLine: 0 };
  const [readings, forced] = [[main], [] as Inclusion[]];
  let inPseudoFile = false;
  let hasOptionPragmas = false;
  for (const [at, { 0: whole, 1: number, 2: name, 3: flags, index }] of markers.entries()) {
    const isForced = inPseudoFile;
    inPseudoFile = PSEUDO_FILE.test(name!);
    const [path, line] = [pathIn(name!), Number(number)];
    if (flags!.includes("2") && open.pop()) readings.pop()!.nextLine = line;
    if (flags!.includes("1")) {
      open.push(headers.get(path) ?? { path, isSystem: flags!.includes("3"), isForced });
      const reading: Reading = { header: open.at(-1), inner: [], nextLine: 0 };
      if (!inPseudoFile) headers.set(path, open.at(-1)!);
      if (!inPseudoFile) (isForced ? forced : readings.at(-1)!.inner).push(reading);
      readings.push(reading);
    }
    const start = index + whole.length;
    const body = text.slice(start, markers[at + 1]?.index);
    readings.at(-1)!.firstMacro ??= /^#define (\w+)/m.exec(body)?.[1];
    if (inPseudoFile) readMacros(body, name === "<built-in>", macros);
    else if (!open.at(-1)?.isSystem && holdsLoop(body)) looping.add(open.at(-1));
    if (!inPseudoFile)
      pieces.push({ open: open.filter((one) => headers.has(one.path)), text: body, start, file: path, line });
    hasOptionPragmas ||= !open.at(-1)?.isSystem && OPTION_PRAGMA.test(body);
  }
  return {
    macros,
    headers: [...headers.values()],
    main,
    forced,
    quoteDirectories: directoriesIn(log, '"..."'),
    directories: directoriesIn(log, "<...>"),
    hasLoops: looping.has(undefined),
    headersWithLoops: [...looping].flatMap((header) => header?.path ?? []),
    hasOptionPragmas,
    flags: /^ .*[/-]cc1\b.*/m.exec(log)?.[0].match(/(?<= "?)(?:-f[^\s"]+|-mreassociate\b)/g) ?? [],
    pieces,
    text,
  };
}

/** The date is fixed so that two runs can be compared, and the language so that the search path can be found. */
const REPRODUCIBLE = { SOURCE_DATE_EPOCH: "0", LC_ALL: "C" };
const CHANGES_OUTPUT =
  /^(?:-[cSP]|-CC?|-d[DIMNU]|-MM?|-fsyntax-only|-fdirectives-only|-fpch-preprocess|--?save-temps.*)$/;

async function runPreprocessor(
  line: CommandLine,
  source: Argument,
  flags: readonly string[],
  variables: object,
): Promise<Captured> {
  const kept = withoutSideFiles(line).filter((argument) =>
    argument.language === undefined
      ? !CHANGES_OUTPUT.test(argument.words[0]!) && operandOf(argument, "-o", "--output") === undefined
      : argument === source,
  );
  const run = await runCaptured([...wordsOf(kept), "-E", ...flags, "-w"], line.directory, variables);
  if (run.status !== 0) {
    throw new CompilerFailure(`the compiler cannot preprocess it: ${complaintOf(run)}`, run.error !== undefined);
  }
  return run;
}

/** Throws `CompilerFailure`. */
export async function preprocess(line: CommandLine, source: Argument): Promise<Unit> {
  const { stdout, stderr } = await runPreprocessor(line, source, ["-dD", "-v"], REPRODUCIBLE);
  return readUnit(stdout, stderr);
}

/** The text for the compiler proper, with other names for its files. Throws `CompilerFailure`. */
export async function preprocessRenaming(
  line: CommandLine,
  source: Argument,
  rename: (path: string) => string,
): Promise<string> {
  const { stdout } = await runPreprocessor(line, source, [], {});
  return stdout.replace(MARKER, (marker, _line, name: string) =>
    marker.replace(`"${name}"`, (quoted) => lineNameOf(toByteText(rename(pathIn(name)))) ?? quoted),
  );
}

/** Whether the compiler proper would get the same lines from both. */
export function isSameCode(a: Unit, b: Unit): boolean {
  const code = ({ text }: Unit): string => text.replace(MARKER, "").replace(/\s+/g, " ");
  return code(a) === code(b);
}

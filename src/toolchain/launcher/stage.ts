/**
 * Compiles optimized text in the place of its source. The text goes to a folder beside the output, under the source's
 * name. The folder's name follows from the output's, so ccache sees the same command each time. The copy includes its
 * neighbours by the way back to them, and prefix maps take both detours out of the object. The compiler confirms that
 * this is enough: an unchanged copy, also one with pasted headers, must preprocess to the same code as the source.
 *
 * No prefix map reaches the names that sanitizers and link-time optimization record. For those builds the copy is
 * preprocessed first, and the compiler takes all names from the line markers, in which the detours are undone.
 */
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { toBytes, toByteText, toText } from "../../bytes.js";
import { complaintOf, runCaptured } from "./children.js";
import {
  lastFlag,
  operandOf,
  operandsOf,
  outputOf,
  withoutSideFiles,
  wordsOf,
  type Argument,
  type CommandLine,
} from "./command-line.js";
import { pointAtOriginal } from "./line-marks.js";
import { STAGED_VARIABLE } from "./passing.js";
import { STAGES, type Reach } from "./reach.js";
import { CompilerFailure, isSameCode, preprocess, preprocessRenaming, type Unit } from "./unit.js";

export interface Replacement {
  readonly source: Argument;
  readonly unit: Unit;
  readonly code: Uint8Array;
  readonly reach?: Reach;
  readonly flags?: readonly string[];
}

interface Copy extends Replacement {
  readonly path: string;
  readonly text: string;
  readonly staged: Argument;
  /** From the copy's folder to the source's. */
  readonly wayBack: string;
}

const QUOTED_INCLUDE = /^([ \t]*#[ \t]*include[ \t]*")([^/"\r\n][^"\r\n]*)(?=")/gm;
/** A header's name comes from a macro, or is only asked about. */
const INDIRECT_INCLUDE = /^[ \t]*#[ \t]*include\b(?![ \t]*[<"])|__has_include(?!\s*\(\s*<)\s*\(/m;
const RECORDS_NAMES = /^-f(?:sanitize=|lto(?:=|$)|embed-bitcode)|^-emit-llvm$/;

function makeFolder(output: string): string {
  const folder = join(dirname(output), `.${basename(output)}.loopwright`);
  try {
    mkdirSync(folder, { mode: 0o700 });
    return folder;
  } catch {
    return mkdtempSync(join(tmpdir(), "loopwright-"));
  }
}

function copyOf(replacement: Replacement, folder: string): Copy {
  const path = replacement.source.words[0]!;
  const text = replacement.reach?.text ?? readFileSync(path, "latin1");
  // An `#include "../a.h"` must find nothing from the copy's own folder.
  const climbs = (text.match(/"(?:\.\.\/)+/g) ?? []).reduce((most, run) => Math.max(most, (run.length - 1) / 3), 0);
  const staged = join(folder, "_/".repeat(climbs), basename(path));
  mkdirSync(dirname(staged), { recursive: true });
  const wayBack = relative(realpathSync.native(dirname(staged)), realpathSync.native(dirname(path)));
  return { ...replacement, path, text, staged: { words: [staged], language: "c" }, wayBack };
}

/** Without `code`, the copy is unchanged and borrows nothing. */
function write({ path, text, staged, wayBack, reach }: Copy, code?: string): void {
  const { atime, mtime } = statSync(path);
  const redirected = pointAtOriginal(code ?? text, text, toByteText(path)).replace(
    QUOTED_INCLUDE,
    (all, head, name: string) =>
      existsSync(`${dirname(path)}/${toText(name)}`) ? `${head}${toByteText(wayBack)}/${name}` : all,
  );
  const beside = Object.entries(reach?.files ?? {}).map(
    ([name, lent]) => [name, code === undefined || name === STAGES ? "" : lent] as const,
  );
  for (const [name, content] of [[basename(path), redirected] as const, ...beside]) {
    writeFileSync(join(dirname(staged.words[0]!), name), toBytes(content));
    utimesSync(join(dirname(staged.words[0]!), name), atime, mtime);
  }
}

/** A compiler applies one prefix map, so ours must do what the user's last matching one would have done. */
function mapped(line: CommandLine, path: string, kind: "macro" | "debug"): string {
  const pattern = new RegExp(`^-f(?:file|${kind})-prefix-map=(.*)=(.*)$`, "s");
  const maps = line.arguments.map(({ words }) => pattern.exec(words[0]!));
  const map = maps.findLast((one) => one && path.startsWith(one[1]!));
  return map ? map[2]! + path.slice(map[1]!.length) : path;
}

/** The folders that the copy brings into names, each with the one that it stands for. The last that matches counts. */
function detoursOf({ path, staged, wayBack, unit }: Copy): (readonly [detour: string, real: string])[] {
  const [from, to] = [`${dirname(staged.words[0]!)}/`, path.slice(0, -basename(path).length)];
  // Beside a.c and d//a.c, gcc finds a.h and d//a.h, and clang ./a.h and d/a.h.
  const neighbours = unit.macros.has("__clang__") ? to.replace(/\/+$/, "/") || "./" : to;
  return [
    [from, to],
    [`${from}${wayBack}/`, neighbours],
  ];
}

function prefixMaps(line: CommandLine, copy: Copy): string[] {
  return detoursOf(copy).flatMap(([detour, real]) => [
    `-ffile-prefix-map=${detour}=${mapped(line, real, "macro")}`,
    `-fdebug-prefix-map=${detour}=${mapped(line, real, "debug")}`,
  ]);
}

/** From version 15 on, any prefix map also makes clang drop the `./` of `__FILE__`. */
function keepingDots(line: CommandLine, { unit }: Copy): string[] {
  const major = Number(unit.macros.get("__clang_major__")?.definition.split("=")[1]);
  const isDecided =
    lastFlag(line, /^-f(?:(?:file|macro|coverage)-prefix-map=|(?:no-)?file-reproducible$)/) !== undefined;
  return major >= 15 && !isDecided ? ["-fno-file-reproducible"] : [];
}

function stagedLine(line: CommandLine, copies: readonly Copy[]): CommandLine {
  const holdsForced = copies.some(({ reach }) => reach?.holdsForced);
  const list = withoutSideFiles(line)
    .filter((one) => !holdsForced || operandOf(one, "-include") === undefined)
    .map((one) => copies.find(({ source }) => source === one)?.staged ?? one);
  const firstQuoted = list.findIndex((one) => operandOf(one, "-iquote") !== undefined);
  const quoted = copies
    .filter(({ text }) => INDIRECT_INCLUDE.test(text))
    .map(({ path }) => ({ words: ["-iquote", dirname(path)] }));
  list.splice(firstQuoted < 0 ? list.length : firstQuoted, 0, ...quoted);
  const added = [
    ...copies.flatMap((copy) => prefixMaps(line, copy)),
    ...keepingDots(line, copies[0]!),
    ...new Set(copies.flatMap(({ flags = [] }) => flags)),
  ];
  return { ...line, arguments: [...list, ...added.map((flag) => ({ words: [flag] }))] };
}

/** gcc obeys these pragmas, which define macros, only when it also compiles. */
function preprocessesAlike({ unit }: Copy): boolean {
  return unit.macros.has("__clang__") || !unit.hasOptionPragmas;
}

/** Preprocesses the copy where it lies, and gives the line that compiles it in that state. */
async function withPreprocessed(line: CommandLine, copy: Copy): Promise<CommandLine> {
  const rename = (path: string): string => {
    const found = detoursOf(copy).findLast(([detour]) => path.startsWith(detour));
    return found ? found[1] + path.slice(found[0].length) : path;
  };
  writeFileSync(copy.staged.words[0]!, await preprocessRenaming(line, copy.staged, rename), "latin1");
  const at = line.arguments.indexOf(copy.staged);
  const forced = operandsOf({ ...line, arguments: line.arguments.slice(0, at) }, "-x", "--language").at(-1) ?? "none";
  const list = line.arguments.toSpliced(at, 1, { words: ["-x", "cpp-output"] }, copy.staged, { words: ["-x", forced] });
  return { ...line, arguments: list };
}

/** Throws `CompilerFailure`, after which the outputs of the call may be gone. */
export async function compileInstead(
  line: CommandLine,
  replacements: readonly Replacement[],
  signal: AbortSignal,
): Promise<void> {
  const folder = makeFolder(outputOf(line) ?? basename(replacements[0]!.source.words[0]!));
  try {
    const copies = replacements.map((replacement, at) => copyOf(replacement, join(folder, String(at))));
    let staged = stagedLine(line, copies);
    for (const copy of copies) {
      write(copy);
      const unit = await preprocess(staged, copy.staged);
      signal.throwIfAborted();
      if (!isSameCode(copy.unit, unit)) throw new CompilerFailure("a copy of it in another folder reads other headers");
      write(copy, toByteText(copy.code));
      if (lastFlag(line, RECORDS_NAMES) && preprocessesAlike(copy)) staged = await withPreprocessed(staged, copy);
    }
    const run = await runCaptured([...wordsOf(staged.arguments), "-w"], line.directory, { [STAGED_VARIABLE]: "1" });
    if (run.status !== 0) throw new CompilerFailure(`the optimized code does not build: ${complaintOf(run)}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

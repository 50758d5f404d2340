/**
 * Compiles optimized text in the place of its source. The text goes to a folder beside the output, under the source's
 * name. The folder's name follows from the output's, so ccache sees the same command each time. `-iquote` and prefix
 * maps make the copy stand for the original, and the compiler confirms that they do: an unchanged copy must preprocess
 * to the same code.
 */
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { toBytes, toByteText } from "../../bytes.js";
import { complaintOf, runCaptured } from "./children.js";
import { operandOf, outputOf, withoutSideFiles, wordsOf, type Argument, type CommandLine } from "./command-line.js";
import { pointAtOriginal } from "./line-marks.js";
import { CompilerFailure, isSameCode, preprocess, type Unit } from "./unit.js";

export interface Replacement {
  readonly source: Argument;
  readonly unit: Unit;
  readonly code: Uint8Array;
}

interface Copy extends Replacement {
  readonly path: string;
  readonly text: string;
  readonly staged: Argument;
}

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
  const text = readFileSync(path, "latin1");
  // An `#include "../a.h"` must find nothing from the copy's own folder.
  const climbs = (text.match(/"(?:\.\.\/)+/g) ?? []).reduce((most, run) => Math.max(most, (run.length - 1) / 3), 0);
  const staged = join(folder, "_/".repeat(climbs), basename(path));
  mkdirSync(dirname(staged), { recursive: true });
  return { ...replacement, path, text, staged: { words: [staged], language: "c" } };
}

function write({ path, text, staged }: Copy, code: string): void {
  const { atime, mtime } = statSync(path);
  writeFileSync(staged.words[0]!, toBytes(pointAtOriginal(code, text, toByteText(path))));
  utimesSync(staged.words[0]!, atime, mtime);
}

/** A compiler applies one prefix map, so ours must do what the user's last matching one would have done. */
function mapped(line: CommandLine, path: string, kind: "macro" | "debug"): string {
  const pattern = new RegExp(`^-f(?:file|${kind})-prefix-map=(.*)=(.*)$`, "s");
  const maps = line.arguments.map(({ words }) => pattern.exec(words[0]!));
  const map = maps.findLast((one) => one && path.startsWith(one[1]!));
  return map ? map[2]! + path.slice(map[1]!.length) : path;
}

/** Under this name for the working folder, gcc's names of the headers there can be mapped back to bare ones. */
const HERE = "././.";

function stagedLine(line: CommandLine, copies: readonly Copy[], folder: string): CommandLine {
  const quoted = new Set<string>();
  const maps = new Set<string>();
  for (const { path, staged, unit } of copies) {
    const [from, to] = [`${dirname(staged.words[0]!)}/`, path.slice(0, -basename(path).length)];
    maps.add(`-ffile-prefix-map=${from}=${mapped(line, to, "macro")}`);
    maps.add(`-fdebug-prefix-map=${from}=${mapped(line, to, "debug")}`);
    quoted.add(to === "" && !unit.macros.has("__clang__") ? HERE : dirname(path));
  }
  if (quoted.has(HERE)) maps.add(`-ffile-prefix-map=${HERE}/=`);
  const list = withoutSideFiles(line).map((one) => copies.find(({ source }) => source === one)?.staged ?? one);
  const firstQuoted = list.findIndex((one) => operandOf(one, "-iquote") !== undefined);
  // gcc drops the last `-iquote` folder if the first `-I` folder is the same, so an empty one comes last.
  const ours = [...quoted, folder].map((one) => ({ words: ["-iquote", one] }));
  list.splice(firstQuoted < 0 ? list.length : firstQuoted, 0, ...ours);
  return { ...line, arguments: [...list, ...[...maps].map((flag) => ({ words: [flag] }))] };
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
    const staged = stagedLine(line, copies, folder);
    for (const copy of copies) {
      write(copy, copy.text);
      const unit = await preprocess(staged, copy.staged);
      signal.throwIfAborted();
      if (!isSameCode(copy.unit, unit)) throw new CompilerFailure("a copy of it in another folder reads other headers");
      write(copy, toByteText(copy.code));
    }
    const run = await runCaptured([...wordsOf(staged.arguments), "-w"], line.directory);
    if (run.status !== 0) throw new CompilerFailure(`the optimized code does not build: ${complaintOf(run)}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The calls and files that go to the compiler as they are, each with its cause. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { inEffect, isUnderstood } from "../../frontend/c/flags.js";
import { lastFlag, outputOf, sourcesOf, type Argument, type CommandLine } from "./command-line.js";
import { mayHaveLoops } from "./loop-search.js";

export interface Cause {
  /** Stable, for the report. */
  readonly code: string;
  readonly message: string;
}

export const NO_LOOPS: Cause = { code: "no-loops", message: "it has no loops" };

export const EXCLUDED: Cause = { code: "excluded", message: "the configuration excludes it" };

export function otherLanguage(language: string): Cause {
  return { code: "not-c", message: `it is ${language === "c++" ? "C++" : language}, not C source` };
}

/** Set for the second compilation, in case the compiler is itself `loopwright cc gcc`. */
export const STAGED_VARIABLE = "LOOPWRIGHT_STAGED";

const NO_OBJECT =
  /^(?:-[ESv]|-MM?|-###|-fsyntax-only|-emit-ast|--(?:analyze|assemble|preprocess|(?:user-)?dependencies|verbose|version|help.*)|-dump(?:(?:full)?version|machine|specs)|--?print-.*|--?save-temps.*)$/;
const MEASURES_SOURCE =
  /^(?:--?coverage|-ftest-coverage|-fcoverage-mapping|-finstrument-function(?:s|s-once|s-after-inlining|-entry-bare)$|-f(?:cs-|auto-)?profile(?:$|=|-(?:arcs|(?:instr-|sample-)?(?:generate|use))))/;

function isSpecial(line: CommandLine, path: string): boolean {
  try {
    return path === "-" || /^\/(?:dev|proc)\/(?!shm\/)/.test(path) || !statSync(resolve(line.directory, path)).isFile();
  } catch {
    return false;
  }
}

/** Why the call is not one that can be repeated with other sources. */
function causeInMode(line: CommandLine): Cause | undefined {
  if (process.env[STAGED_VARIABLE]) return { code: "mode", message: "another launcher has optimized it" };
  const mode = lastFlag(line, NO_OBJECT);
  if (mode !== undefined) return { code: "mode", message: `the call has ${mode}` };
  const unread = lastFlag(line, /^(?:@|--$|-I-$|-working-directory)/);
  if (unread !== undefined) return { code: "mode", message: `the call has ${unread}` };
  if (line.arguments.some(({ words }) => words.join().includes("\uFFFD"))) {
    return { code: "mode", message: "an argument is not UTF-8" };
  }
  const paths = [outputOf(line) ?? [], ...sourcesOf(line).map(({ words }) => words)].flat();
  // No `#line` mark can give the optimized text such a name.
  if (sourcesOf(line).some(({ words }) => /[\r\n]/.test(words[0]!))) {
    return { code: "mode", message: "a source's name holds a line break" };
  }
  const special = paths.find((path) => isSpecial(line, path));
  return special === undefined ? undefined : { code: "mode", message: `${special} is no regular file` };
}

export function notModelled(flag: string): Cause {
  return { code: "dialect", message: `${flag} is not modelled` };
}

/** Each with its operand, without those that a later one takes back. */
export function flagsOf(line: CommandLine): (readonly string[])[] {
  return inEffect(line.arguments.map(({ words }) => words).filter(([word]) => word!.startsWith("-")));
}

export function causeInFlags(line: CommandLine): Cause | undefined {
  const level = lastFlag(line, /^-O/);
  if (level === "-O0" || level === "-Og")
    return { code: "debug-build", message: `${level} asks for the code as written` };
  const measuring = lastFlag(line, MEASURES_SOURCE);
  if (measuring !== undefined) return { code: "coverage", message: `${measuring} counts the source's own lines` };
  const unknown = flagsOf(line).find((words) => !isUnderstood(words));
  return unknown && notModelled(unknown.join(" "));
}

/** What can be told without running the compiler. */
export function causeToPass(line: CommandLine, { words, language }: Argument): Cause | undefined {
  if (language !== "c") return otherLanguage(language!);
  const cause = causeInMode(line) ?? causeInFlags(line);
  try {
    return cause ?? (mayHaveLoops(line, words[0]!) ? undefined : NO_LOOPS);
  } catch {
    // The compiler knows better whether the file that could not be read matters.
    return undefined;
  }
}

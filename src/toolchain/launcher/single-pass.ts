/**
 * Tells where the original need not be compiled for its messages. Under `-w` there are none, and clang gives nearly all
 * of its own before it makes code, so a check of the syntax will do; that writes the depfile too. gcc finds many of its
 * warnings while it optimizes.
 */
import { basename } from "node:path";
import { runCaptured } from "./children.js";
import { lastFlag, sourcesOf, wordsOf, type CommandLine } from "./command-line.js";
import type { Unit } from "./unit.js";

/** These ask for messages or files that come with the code. */
const ASKS_BACK_END =
  /^-(?:R|Xclang|mllvm|MJ|Wa,|W(?:error=)?(?:frame-larger|stack-|backend)|f(?:opt-info|dump-|.*-report|stack-usage|callgraph-info|time-trace))|^--?serialize|^-aux-info/;
/** clang has messages about these that come with the code. */
const CONCERNS_BACK_END =
  /^#pragma (?!GCC diagnostic|clang diagnostic)|\b_*asm_*\b|vector_size|\b__m\d|atomic|__sync_|always_inline/im;
const WARNING_ATTRIBUTE = /\(\(\s*_*(?:warning|error)_*\s*\(/;

/** By the line alone. A cache such as ccache would miss the check, where it may well have the original. */
export function maySkipOriginal(line: CommandLine): boolean {
  const program = basename(line.arguments[0]!.words[0]!);
  const isCompiler = lastFlag(line, /^-w$/) ? /(?:^|-)(?:clang|g?cc)(?:-[\d.]+)?$/ : /(?:^|-)clang(?:-[\d.]+)?$/;
  const wantsDepfile = process.env.DEPENDENCIES_OUTPUT ?? process.env.SUNPRO_DEPENDENCIES;
  const isOneObject = sourcesOf(line).length === 1 && lastFlag(line, /^-c$/) !== undefined;
  return isCompiler.test(program) && isOneObject && !lastFlag(line, ASKS_BACK_END) && !wantsDepfile;
}

/** Whether the command would succeed without a word. */
export async function isSilent(line: CommandLine, unit: Unit): Promise<boolean> {
  const isOwnConcern = ({ open, text }: Unit["pieces"][number]): boolean =>
    !open.at(-1)?.isSystem && CONCERNS_BACK_END.test(text);
  const hasWarnings = lastFlag(line, /^-w$/) === undefined;
  if (hasWarnings && (!unit.macros.has("__clang__") || unit.pieces.some(isOwnConcern))) return false;
  if (WARNING_ATTRIBUTE.test(unit.text)) return false;
  const words = wordsOf(line.arguments.map((one) => (one.words[0] === "-c" ? { words: ["-fsyntax-only"] } : one)));
  const { status, stdout, stderr } = await runCaptured(words, line.directory);
  return status === 0 && stdout + stderr === "";
}

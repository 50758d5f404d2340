/** Finds the functions that a source's loops call and that a source linked with it defines, and borrows them. */
import { toByteText } from "../../bytes.js";
import { fileScopeOf, Lender, type FileScope, type LentText } from "./borrowing.js";
import { lastFlag, readInput, sourcesOf, type CommandLine } from "./command-line.js";
import type { IsFixed } from "./fixed-text.js";
import { isPure, isStatic, kindOf, reachable, type Declaration } from "./items.js";
import type { Subject } from "./launch.js";
import { isLinking, mayInterpose, mayRedirect } from "./link-line.js";
import { withoutComments } from "./loop-search.js";
import { stageCallsIn } from "./stage-calls.js";
import { preprocess, type Unit } from "./unit.js";
import type { UsedCode } from "./used-code.js";

export interface Borrowed {
  readonly function: string;
  readonly file: string;
  /** It is inlined only into a pipeline. */
  readonly isStage?: true;
}

export interface Linked extends LentText {
  readonly functions: readonly Borrowed[];
}

const CALLED = /\b[A-Za-z_]\w*(?=\s*\()/g;
const DEFINED = /\b[A-Za-z_]\w*(?=\s*\((?:[^(){};]|\([^(){};]*\))*\)\s*\{)/g;
const FAST_MATH =
  /^-Ofast$|^-f(?:fast-math|unsafe-math-optimizations|(?:associative|reciprocal)-math|finite-math-only|no-signed-zeros|fp-model=(?:fast|aggressive))$/;

const WAITING = /\bwhile\s*\(\s*[1-9]\s*\)[^]*|\bfor\s*\([^;]*;\s*;[^]*|\bwhile\s*\([^;{]*/g;
const CALL_WITH_CAST = /\b[A-Za-z_]\w*(?=\s*\([^;{]*\*\s*\))/g;

/**
 * A call into another file is a barrier, and programs rely on that: to wait for a flag that is not volatile, or to
 * read an object as another type. These are the calls that may.
 */
function barriersIn(functions: readonly Declaration[]): Set<string> {
  const polled = functions.flatMap(({ text }) => text.match(WAITING)?.join().match(CALLED) ?? []);
  const behind = [...reachable(functions, polled)].flatMap(({ text }) => text.match(CALLED) ?? []);
  return new Set([...polled, ...behind, ...functions.flatMap(({ text }) => text.match(CALL_WITH_CAST) ?? [])]);
}

/** In a loop or after one, also by way of the source's own functions. */
function undefinedCallees({ declarations, functions }: UsedCode, stages: ReadonlySet<string>): Set<string> {
  const direct = functions.flatMap(({ text }) => /\b(?:for|while|do)\b[^]*/.exec(text)?.[0].match(CALLED) ?? []);
  const indirect = [...reachable(functions, direct)].flatMap(({ text }) => text.match(CALLED) ?? []);
  const called = new Set([...stages, ...direct, ...indirect]);
  // One that is declared `const` or `pure` stops no nest as it is.
  const isSettled = (item: Declaration): boolean => item.isFunction || isStatic(item) || isPure(item);
  const settled = new Set([...barriersIn(functions), ...declarations.filter(isSettled).flatMap(({ names }) => names)]);
  const declared = declarations.filter((item) => kindOf(item) === "function").flatMap(({ names }) => names);
  return new Set(declared.filter((name) => called.has(name) && !settled.has(name)));
}

/** The same command for another source. */
async function preprocessOther({ line, path }: Subject, other: string): Promise<{ line: CommandLine; unit: Unit }> {
  const given = sourcesOf(line).find(({ words }) => words[0] === other);
  const source = given ?? { words: [other], language: "c" };
  const list = line.arguments.map((one) => (!given && one.language && one.words[0] === path ? source : one));
  return { line: { ...line, arguments: list }, unit: await preprocess({ ...line, arguments: list }, source) };
}

/** `others` are the line's sources if it links, and otherwise those that the user has promised. */
export async function borrowFunctions(
  subject: Subject,
  used: UsedCode,
  others: readonly string[],
): Promise<Linked | undefined> {
  const { line, unit, dependOn } = subject;
  const textOf = (other: string): string => toByteText(readInput(line, other));
  const stages = stageCallsIn(used.functions.map(({ text }) => text).join("\n"), () => others.map(textOf));
  // A file that asks for such arithmetic may have left the function elsewhere to spare it that.
  const wanted = !isLinking(line) && lastFlag(line, FAST_MATH) ? new Set<string>() : undefinedCallees(used, stages);
  const definedIn = (other: string): string[] => withoutComments(textOf(other)).match(DEFINED) ?? [];
  const candidates = wanted.size > 0 ? others.filter((other) => definedIn(other).some((name) => wanted.has(name))) : [];
  const borrower = candidates.length > 0 ? fileScopeOf(unit) : undefined;
  if (!borrower) return undefined;

  const files: { path: string; scope?: FileScope; isFixed: IsFixed }[] = [];
  for (const path of candidates) {
    dependOn(path);
    const other = await preprocessOther(subject, path);
    for (const header of other.unit.headers) if (!header.isSystem) dependOn(header.path);
    const isFixed = isLinking(line)
      ? () => true
      : (await import("./fixed-text.js")).fixedLinesOf(other.line, path, other.unit);
    files.push({ path, scope: fileScopeOf(other.unit), isFixed });
  }
  const definersOf = (name: string): typeof files =>
    files.filter(({ path, scope }) => {
      if (!scope) return definedIn(path).includes(name);
      const items = scope.declared.get(name) ?? [];
      return items.some(({ isFunction }) => isFunction) && !items.some(isStatic);
    });

  const [functions, taken, text] = [[] as Borrowed[], new Set<string>(), { top: "", bottom: "", stages: "" }];
  for (const file of files) {
    const { path, scope, isFixed } = file;
    if (!scope) continue;
    const isFinal = (name: string): boolean => {
      const heads = [scope, borrower]
        .flatMap(({ declared }) => declared.get(name) ?? [])
        .map((one) => one.text.split("{", 1)[0]);
      return definersOf(name).length === 1 && !mayRedirect(line, name) && !mayInterpose(line, unit, heads.join("\n"));
    };
    const lender = new Lender({ ...scope, path, isFinal, isFixed }, borrower);
    for (const name of [...wanted].filter((one) => definersOf(one).includes(file))) {
      const isStage = stages.has(name);
      if (lender.lend(name, isStage)) functions.push({ function: name, file: path, ...(isStage && { isStage }) });
    }
    const lent = lender.print(taken);
    for (const part of ["top", "bottom", "stages"] as const) text[part] += lent[part];
  }
  return functions.length > 0 ? { functions, ...text } : undefined;
}

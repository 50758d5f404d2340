/** How the user's file is laid out: its line ending, its indentation, its conditional groups and its functions. */
import type { Region, SourceModel } from "../../ir/region.js";

export const BYTE_ORDER_MARK = "\xef\xbb\xbf";

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** One level: a tab, or the commonest step by which a line goes deeper than the one before. */
export function indentationOf(text: string): string {
  const steps = new Map<string, number>();
  let previous = "";
  for (const [margin] of text.matchAll(/^[ \t]*(?=[^\s*#])/gm)) {
    const step = margin.startsWith(previous) ? margin.slice(previous.length) : "";
    if (/^(\t| {2,4}| {8})$/.test(step)) steps.set(step, (steps.get(step) ?? 0) + 1);
    previous = margin;
  }
  return [...steps].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "  ";
}

/** The text between the start of its line and `offset`. */
export function lineBefore(text: string, offset: number): string {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return text.slice(start === 0 && text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : start, offset);
}

/** The lines after an `#if`, `#elif` or `#else`, which a compiler either reads or skips. */
export interface ConditionalGroup {
  readonly start: number;
  /** The start of the line after the directive that ends the group. */
  readonly end: number;
}

const TOKENS =
  /\/\*[^]*?(?:\*\/|$)|\/\/(?:\\\r?\n|[^\r\n])*|"(?:\\[^]|[^"\\\r\n])*"|'(?:\\[^]|[^'\\\r\n])*'|\\(?:\r\n?|\n)|\r\n?|\n|\w+|[^ \t\f\v]/g;

/** In the order of their ends. */
export function conditionalGroupsOf(text: string): ConditionalGroup[] {
  const groups: ConditionalGroup[] = [];
  const open: number[] = [];
  let words: string[] = [];
  for (const { 0: token, index: at } of text.matchAll(TOKENS)) {
    if (!/^[\r\n]/.test(token)) {
      const isBlank =
        /^(\/[*/]|\\[\r\n])/.test(token) || (at < BYTE_ORDER_MARK.length && text.startsWith(BYTE_ORDER_MARK));
      if (words.length < 2 && !isBlank) words.push(token);
      continue;
    }
    const end = at + token.length;
    const directive = words[0] === "#" ? (words[1] ?? "") : "";
    if (/^(else|elif|elifn?def|endif)$/.test(directive) && open.length > 0) groups.push({ start: open.pop()!, end });
    if (/^(if|ifn?def|else|elif|elifn?def)$/.test(directive)) open.push(end);
    words = [];
  }
  return groups;
}

/** Whether the place is a variable that the function declares `register`, or a field of one. */
export function isRegister(place: string, functionText: string): boolean {
  const variable = /^(\w+)(\.\w+)*$/.exec(place)?.[1];
  return variable !== undefined && new RegExp(`\\bregister\\b[^;{]*\\b${variable}\\b`).test(functionText);
}

/** The same for any variable of the function. It may miss one, but none that is `register`. */
export function isDeclaredIn(place: string, functionText: string): boolean {
  const variable = /^(\w+)(\.\w+)*$/.exec(place)?.[1];
  if (variable === undefined) return false;
  const start = `(?:^|[;{}(,])\\s*(?!(?:return|else|do|goto|extern|static)\\b)(?:\\w+\\s+)+`;
  const declaration = new RegExp(`${start}(?:[^;{}()]*,\\s*)?${variable}\\s*[=,;)]`);
  return isRegister(place, functionText) || declaration.test(functionText);
}

/** Whether the function may have one of these attributes, also through a macro. */
function mayHaveAttribute(functionText: string, model: SourceModel, ...names: string[]): boolean {
  const head = functionText.split("{", 1)[0]!;
  const macros = (head.match(/\w+/g) ?? []).filter(model.mayBeMacro);
  return names
    .flatMap((name) => [name, `__${name}__`])
    .some(
      (word) =>
        new RegExp(`\\b${word}\\s*\\(`).test(head) || macros.some((macro) => model.possibleWords(macro).has(word)),
    );
}

/**
 * Whether the function may choose its own instruction set or floating-point rules. It goes by the text, since the front
 * end's `hasOwnOptions` knows nothing of a skipped `#if` branch, which another build may take.
 */
function steersCompiler(functionText: string, model: SourceModel): boolean {
  return (
    mayHaveAttribute(functionText, model, "target", "optimize") ||
    /pragma\W+(STDC|clang\s+fp|float_control)\b/i.test(functionText)
  );
}

export interface Compilation {
  /** False where the function has attributes or pragmas that code outside it would lose. */
  readonly mayMoveCode: boolean;
  readonly isCloned: boolean;
  /** Whether it may have `target` or `target_clones`. */
  readonly hasOwnTarget: boolean;
  /** Whether a pragma gives our functions the instructions of the user's. */
  readonly sharesTarget: boolean;
}

/** How the region's function is compiled, beside a function of ours before it. */
export function compilationOf(region: Region, text: string, model: SourceModel): Compilation {
  const before = text.slice(region.functionStart, region.span.start);
  const mayMoveCode = !(region.hasOwnOptions ?? steersCompiler(before, model));
  const isCloned = region.isCloned ?? mayHaveAttribute(before, model, "target_clones");
  const hasTarget = region.targets !== undefined || mayHaveAttribute(before, model, "target");
  const hasOwnTarget = isCloned || (!mayMoveCode && hasTarget);
  return { mayMoveCode, isCloned, hasOwnTarget, sharesTarget: region.targets !== undefined && !hasOwnTarget };
}

/**
 * Whether a pragma may compile a stretch of the file for other instructions, into another section or with another
 * layout of structs. A header may hide one in a macro.
 */
export function hasPragmaRegions(text: string, { takenNames }: SourceModel): boolean {
  return (
    /pragma\W+(GCC\s+target|clang\s+(attribute|section)|pack|scalar_storage_order|omp\s+(begin\s+)?declare\s+target)\b/i.test(
      text,
    ) || ["_Pragma", "push_options", "apply_to"].some((word) => takenNames.has(word))
  );
}

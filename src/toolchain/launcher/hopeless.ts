/**
 * Tells from the preprocessed text that each loop would be rejected for a call with unknown effects. Many files loop
 * only over input, output and whole objects, and the optimizer need not start for those. It errs towards no.
 */
import { isLibraryFunction } from "../../frontend/model/library.js";
import { isPure, kindOf, type Declaration } from "./items.js";
import { NOT_CODE } from "./unit.js";
import type { UsedCode } from "./used-code.js";

const WITH_EFFECTS =
  "printf fprintf sprintf snprintf fscanf sscanf fgets fgetc getc fputc putc putchar puts fputs fread fwrite fopen fclose free rand";
const LOOP = /\b(?:for\s*\(|while\s*\((?!\s*0\s*\)))/g;
const CALL = /(?<!(?:\.|->)\s*)\b[A-Za-z]\w*(?=\s*\()/g;
/** A call may stand in code that never runs. */
const MAY_BE_DEAD =
  /\bif\s*\([\s(!]*\d|\b0\s*\)*\s*(?:&&|\?)|&&[\s(]*0\s*\)|\b(?:sizeof|_*typeof_*)[\s(]*\w+\s*\(|_Generic/;

/** The offset after the bracket that closes the one at `start`. */
function endOfGroup(text: string, start: number): number {
  const brackets = /[({)}]/g;
  brackets.lastIndex = start;
  for (let depth = 0, found; (found = brackets.exec(text));) {
    depth += "({".includes(found[0]) ? 1 : -1;
    if (depth === 0) break;
  }
  return brackets.lastIndex;
}

/** Of a body without braces, only the text up to the first semicolon or block. */
function loopBodiesIn({ text }: Declaration): string[] {
  const code = text.replace(NOT_CODE, "");
  return [...code.matchAll(LOOP)].map(({ 0: head, index }) => {
    const rest = code.slice(endOfGroup(code, index + head.length - 1));
    return /^\s*\{/.test(rest) ? rest.slice(0, endOfGroup(rest, 0)) : /^[^;{]*/.exec(rest)![0];
  });
}

/** `borrowed` are the functions that come from other sources. */
export function isHopeless({ declarations, functions }: UsedCode, borrowed: readonly string[]): boolean {
  const namesOf = (items: readonly Declaration[]): string[] => items.flatMap(({ names }) => names);
  const known = new Set([...borrowed, ...namesOf(declarations.filter((item) => item.isFunction || isPure(item)))]);
  const declared = new Set([
    ...WITH_EFFECTS.split(" "),
    ...namesOf(declarations.filter((item) => kindOf(item) === "function")),
  ]);
  const isUnknown = (name: string): boolean => declared.has(name) && !known.has(name) && !isLibraryFunction(name);
  const isStopped = (body: string): boolean => (body.match(CALL) ?? []).some(isUnknown) && !MAY_BE_DEAD.test(body);
  return functions.every((item) => !item.text.includes("#pragma") && loopBodiesIn(item).every(isStopped));
}

/**
 * Finds the declarations and definitions that the file's own functions can reach by name. Headers declare far more than
 * one source uses, and the rest needs no reading. Any doubt counts as a use.
 */
import type { Preprocessed } from "../preprocess/trace.js";
import { attributesIn, type Attribute } from "./attributes.js";
import type { External } from "./externals.js";
import { ASM, ATTRIBUTES, QUALIFIERS, TAGS } from "./keywords.js";
import type { Range, TokenList } from "./token-list.js";

export function rangeOf(external: External): Range {
  return external.kind === "definition" ? { first: external.first, last: external.body.last } : external;
}

function isBinding({ name, bearing }: Attribute): boolean {
  return bearing !== "none" && name !== "target" && name !== "asm";
}

/** A declaration in one function can say something about a name that another uses. */
export function maySpeakOfOthers(tokens: TokenList, definition: Range): boolean {
  return attributesIn(tokens, definition, true).some(isBinding);
}

/** Whether the parentheses that open here list parameters, and so hold no declared name. */
function listsParameters(tokens: TokenList, open: number): boolean {
  const [before, first, after] = [open - 1, open + 1, tokens.after(open)].map((at) => tokens.text(at));
  if (before === ")") return !ATTRIBUTES.has(tokens.text(tokens.partner(open - 1) - 1));
  return tokens.isIdentifier(open - 1) && first !== "*" && first !== "(" && after !== "(" && after !== "[";
}

/** All names that the tokens declare, and maybe some more. */
function namesDeclaredIn(tokens: TokenList, { first, last }: Range): string[] {
  const names: string[] = [];
  for (let at = first; at <= last; at++) {
    const [text, next] = [tokens.text(at), tokens.text(at + 1)];
    if (text === "{") {
      // Of what stands in braces, only tags and enumerators are seen outside.
      const end = tokens.partner(at);
      let listsNames = tokens.slice({ first, last: at }).some((token) => token.text === "enum");
      for (; at < end; at++) {
        listsNames ||= tokens.text(at) === "enum";
        const name = TAGS.has(tokens.text(at)) ? tokens.skipAttributes(at + 1) : listsNames ? at : -1;
        if (tokens.isIdentifier(name)) names.push(tokens.text(name));
      }
    } else if (ATTRIBUTES.has(text) || ASM.has(text)) at = next === "(" ? tokens.partner(at + 1) : at;
    else if (text === "(" && at > first + 1 && listsParameters(tokens, at)) at = tokens.partner(at);
    else if (tokens.isIdentifier(at) && next !== "*" && !QUALIFIERS.has(next)) {
      // Of two names in a row, either may be a macro from a header that was not read.
      const isType = tokens.isIdentifier(at + 1) && tokens.text(at + 2) === "(" && names.length === 0;
      if (!isType) names.push(text);
    }
  }
  return names;
}

/** It is compiled whether or not anything names it, or it bears on other names. */
function isRoot(tokens: TokenList, external: External, { main }: Preprocessed): boolean {
  const range = rangeOf(external);
  const head = external.kind === "definition" ? external.header : range;
  const isExported = (): boolean => tokens.find("static", head) < 0;
  if (external.kind === "declaration") return tokens.find("=", range) >= 0 && isExported();
  const isInline = tokens.slice(head).some(({ text }) => /^(?:__)?(?:force)?inline(?:__)?$/.test(text));
  return tokens.site(range.first).file === main || (isExported() && !isInline) || maySpeakOfOthers(tokens, range);
}

/** In their order. */
export function neededAmong(externals: readonly External[], tokens: TokenList, source: Preprocessed): External[] {
  const needed = new Set<External>();
  const declaring = new Map<string, External[]>();
  for (const external of externals) {
    const names = namesDeclaredIn(tokens, external.kind === "definition" ? external.header : external);
    if (names.length === 0 || isRoot(tokens, external, source)) needed.add(external);
    else for (const name of names) (declaring.get(name) ?? declaring.set(name, []).get(name)!).push(external);
  }
  const use = (name: string): void => {
    for (const external of declaring.get(name) ?? []) needed.add(external);
    declaring.delete(name);
  };
  for (const { kind, text } of tokens.all) {
    if (kind !== "pragma") continue;
    for (const word of text.match(/[\w$]+/g) ?? []) source.macros.possibleWords(word).forEach(use);
  }
  for (const external of needed)
    for (const { text } of tokens.slice(rangeOf(external))) if (declaring.has(text)) use(text);
  return externals.filter((external) => needed.has(external));
}

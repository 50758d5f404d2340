/** Finds the variables that a function may use otherwise under other flags than its tree shows. */
import type { Lexeme } from "../preprocess/lexer.js";
import { within } from "../preprocess/trace.js";
import type { Context } from "./context.js";
import { isKeyword, isSpecifierKeyword } from "./keywords.js";

const CONTROL = ["if", "else", "for", "while", "do", "switch", "goto", "break", "continue", "return"];

function textsOf(tokens: readonly Lexeme[]): string[] {
  return tokens.map(({ text }) => text);
}

/** Whether skipped text seems to hold a declaration outside the brackets that it closes itself. */
export function declaresSomething(text: readonly Lexeme[]): boolean {
  // Backwards, counting the brackets that close further on.
  let depth = 0;
  return text.toReversed().some(({ kind, text: word }, back) => {
    const at = text.length - 1 - back;
    if (kind === "punctuator") depth = Math.max(0, depth + Number(")]}".includes(word)) - Number("([{".includes(word)));
    if (depth > 0 || kind !== "name" || !/^[;{}]?$/.test(text[at - 1]?.text ?? "")) return false;
    return (
      isSpecifierKeyword(word) || (!isKeyword(word) && (text[at + 1]?.kind === "name" || text[at + 1]?.text === "*"))
    );
  });
}

export function markHiddenUses(context: Context): void {
  const { tokens, unit } = context;
  const { macros, conditionals, invocations } = unit.source;
  const stretch = tokens.stretch(context.range);
  const hidden = new Set<string>();
  const exposed = new Set<string>();
  const expansions = new Map<string, ReadonlySet<string>>();
  const wordsOf = (texts: readonly string[]): Set<string> => {
    const words = new Set<string>();
    for (const text of new Set(texts)) {
      if (!expansions.has(text)) expansions.set(text, macros.possibleWords(text));
      for (const word of expansions.get(text)!) words.add(word);
    }
    return words;
  };
  const hide = (words: Iterable<string>, expose: boolean): void => {
    for (const word of words) {
      hidden.add(word);
      if (expose) exposed.add(word);
    }
  };

  for (const { opening, endPosition, tests, alternatives } of within(
    conditionals,
    stretch,
    (one) => one.opening.position,
  )) {
    if (tests.length === 0) continue;
    const skipped = wordsOf(textsOf(alternatives.flat()));
    hide(skipped, skipped.has("&"));
    if (alternatives.some(declaresSomething)) for (const word of skipped) context.redeclarable.add(word);
    // Taken text may overwrite a variable or leave the function, and other flags may drop it.
    hide(textsOf(tokens.slice(tokens.rangeIn({ from: opening.position, to: endPosition }))), false);
  }
  for (const { uses, source, result } of within(invocations, stretch, ({ site }) => site.position)) {
    if (!uses.some(({ macro }) => macros.isFlexible(macro))) continue;
    const shown = new Set(textsOf(result));
    const possible = wordsOf(textsOf(source));
    const mayAct = possible.has("&") || shown.has("=") || CONTROL.some((word) => shown.has(word));
    hide(
      [...possible].filter((word) => mayAct || !shown.has(word)),
      possible.has("&"),
    );
  }
  const variableNames = textsOf(tokens.slice(context.range)).filter((text) => macros.isVariableName(text));
  const possible = wordsOf(variableNames);
  hide(possible, possible.has("&"));

  const flowMayChange = CONTROL.some((word) => hidden.has(word));
  for (const entity of context.locals) {
    if (entity.kind !== "symbol") continue;
    const { symbol } = entity;
    const aggregate = symbol.type.kind === "array" || symbol.type.kind === "record";
    symbol.hiddenUses = flowMayChange || hidden.has(symbol.name);
    symbol.addressTaken ||= exposed.has(symbol.name) || (aggregate && hidden.has(symbol.name));
  }
}

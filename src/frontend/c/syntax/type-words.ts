/** Tells from the tokens where declaration specifiers start and end, also where they use names from unread headers. */
import { isSpecifierKeyword, isTypeKeyword, TAGS, TYPEOF } from "./keywords.js";
import type { TokenList } from "./token-list.js";

export type NameClass = "type" | "value" | "undeclared";

export interface Vocabulary {
  readonly tokens: TokenList;
  readonly classify: (name: string) => NameClass;
}

/** Where a specifier stands: where only one can, at the start of a statement, or just inside a parenthesis. */
export type Setting = "declaration" | "statement" | "parenthesis" | "other";

export function startsSpecifiers({ tokens, classify }: Vocabulary, at: number, setting: Setting): boolean {
  if (isSpecifierKeyword(tokens.text(at))) return true;
  if (!tokens.isIdentifier(at)) return false;
  if (setting === "declaration") return true;
  const nameClass = classify(tokens.text(at));
  if (nameClass !== "undeclared" || setting === "other") return nameClass === "type";

  let next = tokens.skipAttributes(at + 1);
  if (tokens.isIdentifier(next) || isSpecifierKeyword(tokens.text(next))) return true;
  while (tokens.text(next) === "*") next++;
  const starred = next > at + 1;
  if (starred && isSpecifierKeyword(tokens.text(next))) return true;
  if (setting === "statement") return starred && tokens.isIdentifier(next);
  if (tokens.text(next) !== ")") return false;
  const operandFollows = tokens.isIdentifier(next + 1) || /^(?:[\d'"{~]|!$|sizeof$)/.test(tokens.text(next + 1));
  const opensCall = tokens.all[at - 2]?.kind === "name" && tokens.text(at - 2) !== "return";
  return starred || (operandFollows && !opensCall);
}

/** The token after `struct tag { ... }`, `typeof(...)` or a single word. */
export function afterSpecifier(tokens: TokenList, at: number): number {
  const word = tokens.text(at);
  if ((TYPEOF.has(word) || word === "_Atomic") && tokens.text(at + 1) === "(") return tokens.after(at + 1);
  if (!TAGS.has(word)) return at + 1;
  let next = tokens.skipAttributes(at + 1);
  if (tokens.isIdentifier(next)) next++;
  if (word === "enum" && tokens.text(next) === ":") {
    let brace = next + 1;
    while (tokens.all[brace]?.kind === "name") brace++;
    if (tokens.text(brace) === "{") next = brace;
  }
  return tokens.text(next) === "{" ? tokens.after(next) : next;
}

/** The token after the specifiers. An undeclared name belongs to them if it can't be the declared name. */
export function afterSpecifiers({ tokens, classify }: Vocabulary, start: number): number {
  let sawType = false;
  let sawUndeclared = false;
  for (let end = start; ;) {
    const at = tokens.skipAttributes(end);
    const word = tokens.text(at);
    if (isSpecifierKeyword(word)) {
      end = afterSpecifier(tokens, at);
      sawType ||= isTypeKeyword(word) || end > at + 1;
      continue;
    }
    const nameClass = tokens.isIdentifier(at) ? classify(word) : "value";
    const next = tokens.skipAttributes(at + 1);
    const wordFollows = (index: number): boolean =>
      tokens.isIdentifier(index) || isSpecifierKeyword(tokens.text(index));
    if (nameClass === "type" && !sawType && (!sawUndeclared || wordFollows(next) || tokens.text(next) === "*"))
      sawType = true;
    else if (nameClass !== "undeclared") return at;
    else if (wordFollows(next) || tokens.text(next) === "*") sawUndeclared = true;
    else if (sawType || sawUndeclared) return at;
    else if (tokens.text(next) === "(" && wordFollows(tokens.after(next))) {
      end = tokens.after(next);
      continue;
    } else if (/^[),[]$/.test(tokens.text(next)) || tokens.text(next) + tokens.text(next + 1) === "(*")
      sawUndeclared = true;
    else return at;
    end = at + 1;
  }
}

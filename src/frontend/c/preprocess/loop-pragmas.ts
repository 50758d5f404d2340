/** Tells the pragmas that direct loops from all others, and expands the macros in their operands. */
import { InputError } from "../../../ir/source.js";
import { expand, type Surroundings } from "./expander.js";
import { lex, type Lexeme } from "./lexer.js";
import { sourceFile } from "../../model/source-file.js";

const OWN = /^(?:loopwright\b|omp\s+(?:tile|unroll|interchange|reverse|fuse)\b)/;
const CLANG = /^clang\s+loop\s+(?=unroll|distribute)/;
/** With one of these, a `clang loop` pragma is meant for the compiler. */
const FOR_CLANG = /\b(?:vectorize|interleave|pipeline)\w*\s*\(|\(\s*disable\s*\)/;

/** `text` is what follows `#pragma`. */
export function directsLoops(text: string): boolean {
  return OWN.test(text) || (CLANG.test(text) && !FOR_CLANG.test(text));
}

/** The pragma's tokens, or none where they cannot be read. A macro that is called like a clause does no harm. */
export function wordsOf(text: string, surroundings: Surroundings): Lexeme[] {
  try {
    const tokens = lex(sourceFile("<pragma>", text)).flat();
    const words: Lexeme[] = [];
    let [depth, start] = [0, 0];
    tokens.forEach((token, at) => {
      if (token.text === ")" && --depth === 0) {
        const operands = tokens.slice(start, at);
        const isKeyword = /^(?:unroll|distribute)$/.test(tokens[start - 2]?.text ?? "");
        for (const word of isKeyword ? operands : expand(operands, surroundings).tokens) words.push(word);
      }
      if (depth <= 0) words.push(token);
      if (token.text === "(" && depth++ === 0) start = at + 1;
    });
    return words;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

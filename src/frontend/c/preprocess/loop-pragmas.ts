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

/** gcc's `ivdep`, and those of Intel's, Cray's, IBM's, TI's and Microsoft's compilers, which gcc and clang pass over. */
const HINT =
  /^(?:(?:GCC\s+|_CRI\s+)?ivdep|simd|vector|loop(?:_count)?|(?:no)?prefetch|distribute_point|_CRI\s+(?:concurrent|prefervector)|ibm\s+independent_loop|must_iterate|prob_iterate)\b/i;

/** Whether the pragma only tells a compiler something about the next loop, or permits it something. The loop means the same without. */
export function isLoopHint({ kind, text }: Pick<Lexeme, "kind" | "text">): boolean {
  return kind === "pragma" && HINT.test(text);
}

/** The pragma's tokens, or none where they cannot be read. A macro that is called like a clause does no harm. */
export function wordsOf(text: string, surroundings: Surroundings): Lexeme[] {
  try {
    const tokens = lex(sourceFile("<pragma>", text));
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

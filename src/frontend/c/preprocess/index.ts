/** The C preprocessor. Besides the tokens it gives their places and a record of what other flags could change. */
import { inEffect, isIgnoredPragma } from "../flags.js";
import { expand } from "./expander.js";
import type { CInput } from "./input.js";
import type { Lexeme, SourceToken } from "./lexer.js";
import { unquote } from "../../model/literals.js";
import { directsLoops, wordsOf } from "./loop-pragmas.js";
import { Reader } from "./reader.js";
import { errorAt } from "../../model/source-file.js";
import type { Invocation, PendingToken, Preprocessed, SourceRange, Token } from "./trace.js";

/** Stands for a macro that is empty today, and a `_Pragma` under other flags. */
const POSSIBLE_PRAGMA: Lexeme = { kind: "pragma", text: "omp (under other flags)", spaced: true };

function namesIn(texts: readonly (readonly Lexeme[])[]): Set<string> {
  const names = new Set<string>();
  for (const tokens of texts) for (const { kind, text } of tokens) if (kind === "name") names.add(text);
  return names;
}

/** Throws `InputError`. */
export function preprocess(input: CInput): Preprocessed {
  const reader = new Reader(input);
  const { macros, files } = reader;
  const flags = inEffect((input.compilerFlags ?? []).map((flag) => [flag])).flat();
  const tokens: Token[] = [];
  const invocations: Invocation[] = [];

  function emitPragma(text: string, skipped: boolean | undefined, site: SourceRange): void {
    const token: Token = { kind: "pragma", text, spaced: true, mark: undefined, site };
    if (skipped || !directsLoops(text)) {
      if (!isIgnoredPragma(text, flags)) tokens.push({ ...token, skipped });
    } else if (input.pragmas !== false) tokens.push({ ...token, words: wordsOf(text, reader.surroundings(site)) });
    // A compiler binds these to the next statement, so they must stay with it. Ours mean nothing to a compiler.
    else if (!text.startsWith("loopwright")) tokens.push({ ...token, words: "ignored" });
  }

  function emit({ kind, text, spaced, mark, skipped }: PendingToken, site: SourceRange): void {
    if (kind === "pragma") return emitPragma(text, skipped, site);
    if (kind === "stray") refuseStray(text, site);
    if (text === ")" && tokens.at(-3)?.text === "_Pragma" && tokens.at(-1)!.kind === "string") {
      const [operator, , operand] = tokens.splice(-3) as [Token, Token, Token];
      const whole =
        operator.site === site || operator.site.file !== site.file ? site : { ...operator.site, end: site.end };
      emitPragma(unquote(operand.text).trim(), false, whole);
    } else tokens.push({ kind, text, spaced, mark, site });
  }

  function invoke(name: SourceToken, nameSite: SourceRange): void {
    const source: Lexeme[] = [name];
    let end = name.end;
    const next = (): Lexeme | undefined => {
      const token = reader.next();
      if (!token) return undefined;
      source.push(token);
      end = Math.max(end, Math.min(token.end, nameSite.file.text.length));
      return token;
    };
    const following = { next, startsWithParenthesis: (): boolean => reader.startsWithParenthesis() };
    const { tokens: result, uses } = expand([name], reader.surroundings(nameSite), following);
    const site = { ...nameSite, end };
    invocations.push({ site, uses, source, result });
    for (const token of result) emit(token, site);
    if (result.length > 0 || !uses.some(({ macro }) => macros.isFlexible(macro))) return;
    if (macros.possibleWords(name.text).has("_Pragma")) emit(POSSIBLE_PRAGMA, site);
  }

  for (let token = reader.next(); token; token = reader.next()) {
    const site = reader.site(token.start, token.end);
    if (token.kind === "name" && macros.get(token.text)) invoke(token, site);
    else emit(token, site);
  }
  let takenNames: Set<string> | undefined;
  return {
    main: files.main.source,
    files: files.sources,
    tokens,
    macros,
    invocations,
    conditionals: reader.conditionals.all,
    directives: reader.directives,
    missingHeaders: reader.missingHeaders,
    unusedFunctions: reader.unusedFunctions,
    get takenNames() {
      return (takenNames ??= namesIn([
        files.allTokens(),
        ...reader.givenTokens,
        ...invocations.map(({ result }) => result),
      ]));
    },
    presumedPlace: (offset) => reader.mainMarks.placeOf(offset),
    stretchIn: ({ start, end }) => ({ from: reader.positionOf(start), to: reader.positionOf(end - 1) + 1 }),
  };
}

/** A stray `@` or backslash is left to the parser, where it costs one function. */
function refuseStray(text: string, site: SourceRange): void {
  const quote = /["']/.exec(text)?.[0];
  if (quote)
    throw errorAt(site.file, site.start, `this ${quote === '"' ? "string" : "character constant"} is never closed`);
  if (text >= " " && text !== "\x7f") return;
  const code = text.charCodeAt(0).toString(16).padStart(2, "0");
  throw errorAt(site.file, site.start, `the byte 0x${code} has no place in C source; is this a text file?`);
}

/** Cuts the tokens into the declarations and function definitions at file scope, by their brackets alone. */
import { errorAt } from "../../model/source-file.js";
import { ASM, ATTRIBUTES, isSpecifierKeyword, TAGS } from "./keywords.js";
import type { Range, TokenList } from "./token-list.js";

export interface Definition {
  /** The first token, or that of a pragma that belongs to the function. */
  readonly first: number;
  readonly header: Range;
  /** The parameter declarations of a definition without a prototype. */
  readonly oldStyle?: Range;
  readonly body: Range;
}

/** A declaration is given without its semicolon. */
export type External = ({ readonly kind: "declaration" } & Range) | ({ readonly kind: "definition" } & Definition);

/** Where the body starts, if `f(a, b)` at this parenthesis is followed by declarations and a body. */
function oldStyleBody(tokens: TokenList, open: number): number | undefined {
  const names = tokens.split(",", tokens.inside(open));
  const next = tokens.after(open);
  if (!tokens.isIdentifier(open - 1) || !(tokens.isIdentifier(next) || isSpecifierKeyword(tokens.text(next))))
    return undefined;
  if (names.length === 0 || !names.every(({ first, last }) => first === last && tokens.isIdentifier(first)))
    return undefined;
  for (let at = next, declarations = 0; declarations <= names.length && at < tokens.all.length; at = tokens.after(at)) {
    if (tokens.text(at) === "{") return tokens.text(at - 1) === ";" ? at : undefined;
    if (tokens.text(at) === ";") declarations++;
    if (at - next > 64 * names.length) break;
  }
  return undefined;
}

function readExternal(tokens: TokenList, first: number, start: number): External {
  if (start === 0 && tokens.text(0) === "{") {
    const { file, start: offset } = tokens.site(0);
    throw errorAt(file, offset, "C cannot start with a brace, and a JSON SCoP can have no comment before it");
  }
  let initialized = false;
  let tagged = false;
  let sawParameters = false;
  const definition = (last: number, open: number, oldStyle?: Range): External => ({
    kind: "definition",
    first,
    header: { first: start, last },
    oldStyle,
    body: { first: open, last: tokens.partner(open) },
  });
  for (let at = start; at < tokens.all.length; at = tokens.after(at)) {
    const text = tokens.text(at);
    if (text === ";") return { kind: "declaration", first: start, last: at - 1 };
    if (text === "=") initialized = true;
    else if (TAGS.has(text)) [tagged, sawParameters] = [true, false];
    else if (text === "(" && !initialized && !ATTRIBUTES.has(tokens.text(at - 1)) && !ASM.has(tokens.text(at - 1))) {
      const open = oldStyleBody(tokens, at);
      if (open !== undefined) return definition(tokens.partner(at), open, { first: tokens.after(at), last: open - 1 });
      sawParameters = true;
    } else if (text === "{" && !initialized && (sawParameters || !tagged)) return definition(at - 1, at);
  }
  const last = tokens.all.length - 1;
  // A macro from an unread header, such as __END_DECLS, may end a file.
  if (/^[A-Z_]/.test(tokens.text(start)) && tokens.isIdentifier(start))
    return { kind: "declaration", first: start, last };
  throw errorAt(tokens.site(start).file, tokens.site(start).start, "the file ends before this declaration does");
}

export function splitExternals(tokens: TokenList): External[] {
  const externals: External[] = [];
  let bound: number | undefined;
  for (let at = 0; at < tokens.all.length;) {
    if (tokens.text(at) === "#pragma") {
      if (/^(?:omp declare (?:simd|variant)|omp \(|acc routine)/.test(tokens.all[at]!.text)) bound ??= at;
      at++;
      continue;
    }
    const external = readExternal(tokens, bound ?? at, at);
    if (external.kind === "definition" || external.last >= at) externals.push(external);
    at = external.kind === "definition" ? external.body.last + 1 : external.last + 2;
    bound = undefined;
  }
  return externals;
}

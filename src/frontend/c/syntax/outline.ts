/**
 * Rewrites tokens into an outline that tree-sitter-c can read in one way only. That grammar knows no typedefs, so it
 * takes `(real) -x` for a subtraction and may take `(a[i]) * b` for a cast. In the outline every run of declaration
 * specifiers is `int`, every declared name is `x`, and every operand is `1`, which can't be a type:
 *
 *     const real y = (real) -a[i];      int x = ( int ) - 1 [ 1 ] ;
 *
 * Attributes vanish, labels and pragmas become `x :`, and what we never look into becomes one operand. Scopes are
 * followed only as far as needed to tell types from values; the builder checks each choice against the true scopes.
 */
import { ASM, CONTROL, QUALIFIERS, SPECIAL_FORMS } from "./keywords.js";
import type { Range, TokenList } from "./token-list.js";
import { afterSpecifiers, startsSpecifiers, type NameClass, type Setting, type Vocabulary } from "./type-words.js";

export interface Piece extends Range {
  readonly shape: string;
  readonly role: "token" | "specifiers" | "operand" | "opaque" | "sizeof-type" | "postfix";
}

export type Fragment = "block" | "declaration" | "type" | "expression";

interface Bracket {
  readonly kind: "block" | "control" | "parameters" | "declarator" | "expression";
  /** Whether the names declared here are types. */
  names?: Map<string, NameClass>;
  /** The declaration that is being read directly inside it. */
  declaration?: { readonly typedef: boolean; readonly owner: Bracket; inDeclarator: boolean };
  /** It holds a type name, or a comma expression that the grammar wants in parentheses. */
  holds?: "type" | "commas";
}

const ASSIGNMENT = /^(?:[-+*/%&|^]|<<|>>)?=$/;
const WRAPPINGS: Readonly<Record<Fragment, readonly [string[], string[]]>> = {
  block: [[], []],
  declaration: [[], [";"]],
  type: [["("], [")", "1", ";"]],
  expression: [["("], [")", ";"]],
};

/** A declaration is given without its semicolon. */
export function outline(vocabulary: Vocabulary, range: Range, fragment: Fragment, omitted?: Range): Piece[] {
  const outliner = new Outliner(vocabulary, fragment);
  const [before, after] = WRAPPINGS[fragment];
  for (const shape of before) outliner.add(shape, range.first);
  for (let at = range.first; at <= range.last;) at = at === omitted?.first ? omitted.last + 1 : outliner.read(at);
  for (const shape of after) outliner.add(shape, range.last);
  return outliner.pieces;
}

class Outliner {
  readonly pieces: Piece[] = [];
  private readonly tokens: TokenList;
  private readonly vocabulary: Vocabulary;
  private readonly brackets: Bracket[];
  private setting: Setting;
  private awaitsName = false;
  private afterOperand = false;

  constructor({ tokens, classify }: Vocabulary, fragment: Fragment) {
    this.tokens = tokens;
    this.brackets = [{ kind: fragment === "declaration" ? "block" : "expression" }];
    this.setting = fragment === "declaration" || fragment === "type" ? "declaration" : "other";
    const innermost = (name: string): NameClass | undefined =>
      this.brackets.findLast(({ names }) => names?.has(name))?.names!.get(name);
    this.vocabulary = { tokens, classify: (name) => innermost(name) ?? classify(name) };
  }

  private get bracket(): Bracket {
    return this.brackets.at(-1)!;
  }

  /** Gives the next token to read. */
  add(shape: string, first: number, last: number = first, role: Piece["role"] = "token"): number {
    this.pieces.push({ shape, first, last, role });
    return last + 1;
  }

  read(at: number): number {
    const { tokens, setting, afterOperand } = this;
    const text = tokens.text(at);
    const startsStatement = setting === "statement" && this.bracket.kind === "block";
    if (tokens.skipAttributes(at) > at) return tokens.skipAttributes(at);
    if (ASM.has(text) && this.bracket.declaration?.inDeclarator) return tokens.after(at + 1);
    if (text === "#pragma") {
      if (startsStatement && !this.elseFollows(at)) return this.addLabel(at, at);
      // Other pragmas may stand inside a statement, but a region can't end there.
      return /^endscop\b/.test(tokens.all[at]!.text) ? this.add("@", at) : at + 1;
    }
    const labelEnd = startsStatement ? this.labelEnd(at) : -1;
    if (labelEnd >= 0) return this.addLabel(at, labelEnd);

    this.setting = "other";
    this.afterOperand = false;
    const previous = this.pieces.at(-1)?.shape;
    if (previous === "." || previous === "->" || previous === "goto") {
      if (tokens.isIdentifier(at)) return this.addOperand("x", at, at, "token");
    }
    const inDeclarator = this.awaitsName ? this.readDeclaratorStart(at) : undefined;
    if (inDeclarator !== undefined) return inDeclarator;
    if (startsSpecifiers(this.vocabulary, at, setting)) return this.readSpecifiers(at);
    if (text === "sizeof" && tokens.text(at + 1) === "(" && this.holdsType(at + 1)) {
      if (!this.startsCompoundLiteral(at + 1)) return this.addOperand("1", at, tokens.partner(at + 1), "sizeof-type");
    }
    const opaqueEnd = this.opaqueEnd(at, previous, afterOperand);
    if (opaqueEnd >= 0) return this.addOperand("1", at, opaqueEnd, "opaque");
    if (afterOperand && (text === "++" || text === "--")) {
      // The grammar reads `-i++` as `(-i)++`, so a postfix operator poses as a member.
      this.add(".", at);
      return this.addOperand("x", at, at, "postfix");
    }
    if (tokens.all[at]!.kind === "punctuator") return this.readPunctuator(at, previous);
    if (!CONTROL.has(text)) return this.readOperand(at);
    if (text === "else" || text === "do") this.setting = "statement";
    return this.add(text === "switch" ? "while" : text, at);
  }

  private addOperand(shape: string, first: number, last: number, role: Piece["role"]): number {
    this.afterOperand = true;
    return this.add(shape, first, last, role);
  }

  private addLabel(first: number, last: number): number {
    this.add("x", first, last);
    return this.add(":", last);
  }

  private elseFollows(pragma: number): boolean {
    let next = pragma;
    while (this.tokens.text(next) === "#pragma" && next < pragma + 16) next++;
    return this.tokens.text(next) === "else";
  }

  private labelEnd(at: number): number {
    const { tokens } = this;
    if (tokens.text(at) !== "case") {
      return tokens.text(at + 1) === ":" && (tokens.isIdentifier(at) || tokens.text(at) === "default") ? at + 1 : -1;
    }
    for (let next = at, questions = 0; !/^[;}]?$/.test(tokens.text(next)); next = tokens.after(next)) {
      if (tokens.text(next) === "?") questions++;
      else if (tokens.text(next) === ":" && questions-- === 0) return next;
    }
    return -1;
  }

  private holdsType(open: number): boolean {
    return startsSpecifiers(this.vocabulary, open + 1, "parenthesis");
  }

  private startsCompoundLiteral(open: number): boolean {
    return this.tokens.text(this.tokens.after(open)) === "{" && this.holdsType(open);
  }

  /** The last token of an initializer list, a statement expression, an `asm` or the like, or -1. */
  private opaqueEnd(at: number, previous: string | undefined, afterOperand: boolean): number {
    const { tokens } = this;
    const [text, next] = [tokens.text(at), tokens.text(at + 1)];
    if (text === "{") return previous === "=" ? tokens.partner(at) : -1;
    if (text === "&&") return afterOperand ? -1 : at + 1;
    if (text === "(") {
      if (afterOperand || this.bracket.declaration?.inDeclarator || /^(?:if|for|while)$/.test(previous ?? ""))
        return -1;
      return next === "{" ? tokens.partner(at) : this.startsCompoundLiteral(at) ? tokens.partner(tokens.after(at)) : -1;
    }
    if (ASM.has(text) || text === "__label__" || (text === "goto" && next === "*")) {
      let end = at;
      while (!/^[;)\]}]?$/.test(tokens.text(end))) end = tokens.after(end);
      return end - 1;
    }
    if (next !== "(" || !tokens.isIdentifier(at)) return -1;
    if (SPECIAL_FORMS.has(text)) return tokens.partner(at + 1);
    const takesType = (part: Range): boolean => startsSpecifiers(this.vocabulary, part.first, "other");
    return tokens.split(",", tokens.inside(at + 1)).some(takesType) ? tokens.partner(at + 1) : -1;
  }

  private readOperand(at: number): number {
    const { all } = this.tokens;
    if (all[at]!.kind === "stray") return this.add("@", at);
    // An undeclared name next to a string is taken for a macro such as PRId64.
    const joins = (index: number): boolean =>
      all[index]?.kind === "string" ||
      (this.tokens.isIdentifier(index) && this.vocabulary.classify(all[index]!.text) === "undeclared");
    let last = at;
    while ((all[last]!.kind === "string" || all[last + 1]?.kind === "string") && joins(last) && joins(last + 1)) last++;
    const next = this.tokens.text(last + 1);
    return this.addOperand(next.endsWith("=") && ASSIGNMENT.test(next) ? "x" : "1", at, last, "operand");
  }

  private readSpecifiers(at: number): number {
    const { bracket, tokens } = this;
    const end = afterSpecifiers(this.vocabulary, at);
    const typedef = tokens.find("typedef", { first: at, last: end - 1 }) >= 0;
    const owner = bracket.kind === "control" ? this.brackets.at(-2)! : bracket;
    if (bracket.kind === "expression") bracket.holds ??= "type";
    bracket.declaration = { typedef, owner, inDeclarator: true };
    this.awaitsName = true;
    return this.add(tokens.text(end) === ";" ? "1" : "int", at, end - 1, "specifiers");
  }

  private readDeclaratorStart(at: number): number | undefined {
    const { tokens } = this;
    const declaration = this.bracket.declaration!;
    if (tokens.text(at) === "*") return this.add("*", at, this.lastQualifier(at));
    const inner = tokens.skipAttributes(at + 1);
    if (tokens.text(at) === "(" && tokens.text(inner) !== ")" && !startsSpecifiers(this.vocabulary, inner, "other")) {
      this.brackets.push({ kind: "declarator", declaration });
      return this.add("(", at);
    }
    this.awaitsName = false;
    if (!tokens.isIdentifier(at)) return undefined;
    (declaration.owner.names ??= new Map()).set(tokens.text(at), declaration.typedef ? "type" : "value");
    return this.add("x", at);
  }

  private lastQualifier(at: number): number {
    for (let last = at; ;) {
      const next = this.tokens.skipAttributes(last + 1);
      if (!QUALIFIERS.has(this.tokens.text(next)) && this.tokens.text(next) !== "static") return last;
      last = next;
    }
  }

  private readPunctuator(at: number, previous: string | undefined): number {
    const { bracket, tokens } = this;
    const text = tokens.text(at);
    if (text === "(" || text === "[" || text === "{") return this.openBracket(at, previous);
    if (text === ")" || text === "]" || text === "}") {
      if (text === "}" && previous === ":") this.add(";", at);
      if (bracket.holds === "commas") this.add(")", at - 1);
      if (this.brackets.length > 1) this.brackets.pop();
      if (bracket.kind === "block" || bracket.kind === "control") this.setting = "statement";
      else this.afterOperand = bracket.holds !== "type";
    } else if (text === ";") {
      bracket.declaration = undefined;
      if (bracket.kind === "block") this.setting = "statement";
    } else if (text === "," && bracket.kind === "parameters") this.setting = "declaration";
    else if (bracket.declaration && (text === "," || text === "=")) {
      this.awaitsName = bracket.declaration.inDeclarator = text === ",";
    }
    return this.add(text[0] === "#" ? "@" : text, at);
  }

  private openBracket(at: number, previous: string | undefined): number {
    const { tokens } = this;
    const text = tokens.text(at);
    if (text === "[") {
      const commas = tokens.find(",", tokens.inside(at)) >= 0;
      const next = this.add("[", at, this.lastQualifier(at));
      this.brackets.push({ kind: "expression", holds: commas ? "commas" : undefined });
      if (commas) this.add("(", next);
      return next;
    }
    const [kind, setting]: [Bracket["kind"], Setting] =
      text === "{"
        ? ["block", "statement"]
        : this.bracket.declaration?.inDeclarator
          ? ["parameters", "declaration"]
          : previous === "for"
            ? ["control", "statement"]
            : previous === "if" || previous === "while"
              ? ["control", "other"]
              : ["expression", "parenthesis"];
    if (kind === "block") this.bracket.declaration = undefined;
    this.brackets.push({ kind });
    this.setting = setting;
    return this.add(text, at);
  }
}

/**
 * Copies a small function from another source, as the compiler has expanded it there. The copy is GNU C's
 * `extern inline`, which serves for inlining alone: the symbol and each call that remains stay the other file's. What
 * is private to that file gets a new name.
 *
 *     #define GAIN 3                                   static const int bias_in_gain[2] = {1, 2};
 *     static const int bias[2] = {1, 2};
 *     int gain(int x) {                                extern inline int gain(int x) {
 *       return GAIN * x + bias[x & 1];                   return 3 * x + bias_in_gain[x & 1];
 *     }                                                }
 *
 * A function is refused unless every name that it reaches is of a kind that a copy can stand for.
 */
import { basename, extname } from "node:path";
import { toByteText } from "../../bytes.js";
import { lineNameOf } from "../../codegen/c/line-name.js";
import { isKeyword } from "../../frontend/c/syntax/keywords.js";
import { isMathFunction } from "../../frontend/model/library.js";
import type { IsFixed } from "./fixed-text.js";
import {
  byName,
  isDeclaration,
  isStatic,
  itemsIn,
  kindOf,
  reachable,
  TAG_ALONE,
  typeNamesIn,
  wordsIn,
  type Declaration,
} from "./items.js";
import { hasNest } from "./loop-search.js";
import type { Unit } from "./unit.js";

/** What a source declares at file scope. */
export interface FileScope {
  readonly unit: Unit;
  readonly declared: ReadonlyMap<string, readonly Declaration[]>;
  readonly types: readonly Declaration[];
  readonly macros: ReadonlySet<string>;
}

const MOST_STATEMENTS = 60;
const LONGEST_TEXT = 64 * 1024;
const INLINE_ONLY = "extern __inline__ __attribute__((__gnu_inline__)) ";
const TAGGED = /\b(?:struct|union|enum)\b/;
/** A name that is no member's, with the character after it. Literals and line markers are passed over. */
const USE = /^#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?:\.|->)\s*\w+|\b([A-Za-z_]\w*)(?=\s*(.?))/gm;
const ATTRIBUTE = /\b__attribute(?:__)?\s*\(\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)\)/g;
const HARMLESS_ATTRIBUTE =
  /^(?:__)?(?:nothrow|leaf|const|pure|always_inline|unused|hot|nonnull|visibility|warn_unused_result|aligned|simd)(?:__)?$/;
const NO_COPY =
  /^#pragma|"|\[\[|\b(?:_*asm_*|__thread|_Thread_local|thread_local|__func__|__\w*FUNCTION__|__declspec|__attribute\w*)\b/m;
/** A cast to a pointer, or a pointer to void. Once inlined, the rules of aliasing would apply to what it reads. */
const MAY_PUN = /\*\s*\)|\bvoid\s*(?:const\s*)?\*/;
const PLAIN_BUILTIN =
  /^__builtin_(?:expect|is(?:nan|inf|finite|normal)\w*|signbit\w*|(?:popcount|clz|ctz)l*|bswap\d+|(?:inf|huge_val)[fl]?|offsetof)$/;

/** Nothing if one of the project's pragmas may bear on the code or the layout of what follows it. */
export function fileScopeOf(unit: Unit): FileScope | undefined {
  const own = itemsIn(unit.pieces.filter(({ open }) => !open.at(-1)?.isSystem));
  if (own.some(({ text }) => /^#pragma (?!message|region|endregion|mark)/.test(text))) return undefined;
  const items = itemsIn(unit.pieces);
  const declarations = items.filter(isDeclaration);
  return {
    unit,
    declared: byName(declarations),
    types: declarations.filter((item) => kindOf(item) === "type"),
    macros: new Set([...unit.macros.keys(), ...items.flatMap((item) => (isDeclaration(item) ? [] : item.names))]),
  };
}

export function isPlain({ text }: Declaration): boolean {
  const isHarmless = (list: string): boolean =>
    wordsIn(list.replace(/\([^]*?\)+/g, "")).every((name) => HARMLESS_ATTRIBUTE.test(name));
  return !NO_COPY.test(text.replace(ATTRIBUTE, (whole, list: string) => (isHarmless(list) ? "" : whole)));
}

function isMath(name: string): boolean {
  return /^l{0,2}abs$/.test(name) || isMathFunction(name);
}

function tokensOf({ text }: Declaration): string {
  return text.match(/\w+|\S/g)!.join(" ");
}

/** Also in the declaration of a variable, as `ON` does in `enum { OFF, ON } state;`. */
function namesType(item: Declaration, name: string): boolean {
  return kindOf(item) === "type" || (!item.isFunction && typeNamesIn(item.text).includes(name));
}

class Refusal extends Error {}

function demand(condition: boolean): void {
  if (!condition) throw new Refusal();
}

/** What one function needs. */
interface Loan {
  /** With the way in which each is declared anew, where it keeps its name. */
  readonly items: Map<Declaration, "copy" | "inline" | "extern">;
  readonly renamed: Set<string>;
  /** Names that must be those of local variables, though a function or the borrower has them. Else it will not build. */
  readonly shadowed: Set<string>;
  /** Names that mean the borrower's declarations, which stand further down than the start of its text. */
  readonly shared: Set<string>;
}

export interface Lending extends FileScope {
  readonly path: string;
  /** Whether a call of this function of the file surely reaches its definition here. */
  readonly isFinal: (name: string) => boolean;
  readonly isFixed: IsFixed;
}

/** One character per byte. */
export interface LentText {
  readonly top: string;
  readonly bottom: string;
  /** It follows `bottom`. The compiler must not see it, or it could inline these loops in place of their optimized form. */
  readonly stages: string;
}

export class Lender {
  private loan: Loan = { items: new Map(), renamed: new Set(), shadowed: new Set(), shared: new Set() };

  private readonly stages: Set<string> = new Set();

  constructor(
    private readonly file: Lending,
    private readonly borrower: FileScope,
  ) {}

  /** Whether the function could be added to the text. A stage of a pipeline is there for the optimizer alone. */
  lend(name: string, isStage: boolean = false): boolean {
    const before = this.loan;
    if (isStage) this.stages.add(name);
    this.loan = {
      items: new Map(before.items),
      renamed: new Set(before.renamed),
      shadowed: new Set(before.shadowed),
      shared: new Set(before.shared),
    };
    try {
      this.need(name, true);
      const { items, shared, shadowed } = this.loan;
      demand(![...shared, ...[...items.keys()].flatMap(({ names }) => names)].some((one) => shadowed.has(one)));
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.loan = before;
      this.stages.delete(name);
      return false;
    }
  }

  private need(name: string, isCalled: boolean): void {
    const items = this.file.declared.get(name);
    if (!items) {
      const isKnown = isKeyword(name) || PLAIN_BUILTIN.test(name) || isMath(/^__builtin_(.*)/.exec(name)?.[1] ?? "");
      if (!isKnown && this.borrower.declared.has(name)) this.loan.shadowed.add(name);
      return demand(!isCalled || isKnown);
    }
    const kind = kindOf(items[0]!);
    demand(items.every((item) => kindOf(item) === kind));
    if (kind === "type") return this.needType(name, items);
    if (kind === "function" && !isCalled) return void this.loan.shadowed.add(name);
    demand(items.every((item) => isPlain(item) && !namesType(item, name)));
    if (items.some(isStatic)) {
      demand(
        kind === "function" ? items.some(({ isFunction }) => isFunction) : items.every((one) => this.isTable(one)),
      );
      for (const item of items) this.copy(item);
      return;
    }
    const own = this.borrower.declared.get(name) ?? [];
    demand(own.every((item) => kindOf(item) === kind && !isStatic(item) && !item.isFunction && isPlain(item)));
    demand(!own.some((item) => namesType(item, name)));
    const definition = items.find(({ isFunction }) => isFunction);
    if (own.length > 0) this.loan.shared.add(name);
    else this.take(items[0]!, "extern");
    if (kind === "data") return;
    if (!definition) return demand(isMath(name));
    demand(this.file.isFinal(name) && items.every(({ outline }) => !outline.includes("inline")));
    this.take(definition, "inline");
    const isPrivate = (word: string): boolean => this.loan.renamed.has(word) && this.isTagged(word);
    demand(own.length === 0 || !wordsIn(definition.text.split("{", 1)[0]!).some(isPrivate));
  }

  private typesBehind(words: readonly string[]): Declaration[] {
    return [...reachable(this.file.types, words)];
  }

  private isTagged(...words: string[]): boolean {
    return this.typesBehind(words).some(({ text }) => TAGGED.test(text));
  }

  /** Constant numbers, which may exist twice while no address of them is taken. */
  private isTable({ outline }: Declaration): boolean {
    const texts = [outline, ...this.typesBehind(wordsIn(outline)).map(({ text }) => text)];
    const isOdd = (text: string, at: number): boolean =>
      /[*(]|\b(?:struct|union|volatile)\b/.test(text) || (at > 0 && text.includes("["));
    return /\bconst\b/.test(outline) && !texts.some(isOdd);
  }

  /** A struct must be the borrower's own to pass between the two. One that the borrower leaves incomplete is completed. */
  private needType(name: string, items: readonly Declaration[]): void {
    if (this.loan.shared.has(name) || this.loan.renamed.has(name)) return;
    const { declared, unit } = this.borrower;
    const isKnown = (item: Declaration): boolean =>
      declared.get(item.names[0]!)?.some((other) => tokensOf(other) === tokensOf(item)) ?? false;
    const completes = ({ outline, names: [tag] }: Declaration): boolean =>
      TAG_ALONE.test(outline) &&
      new RegExp(`\\bstruct\\s+${tag}\\b`).test(unit.text) &&
      (!outline.includes("{") || !new RegExp(`\\b${tag}\\s*\\{`).test(unit.text));
    const added = this.typesBehind([name]).filter((item) => !isKnown(item));
    if (!this.isTagged(name) || !added.every(completes)) return items.forEach((item) => this.copy(item));
    this.loan.shared.add(name);
    for (const item of added) {
      this.take(item, "copy");
      // The generated loops name its members, so it must stand at the top.
      demand(!this.usesIn(item).some((word) => word !== item.names[0] && this.loan.shared.has(word)));
    }
  }

  private copy(item: Declaration): void {
    for (const name of item.names) this.loan.renamed.add(name);
    this.take(item, "copy");
  }

  private usesIn({ text }: Declaration): string[] {
    return [...text.matchAll(USE)].flatMap((match) => match[1] ?? []);
  }

  private take(item: Declaration, way: "copy" | "inline" | "extern"): void {
    if (this.loan.items.has(item) && (way === "extern" || this.loan.items.get(item) === way)) return;
    this.loan.items.set(item, way);
    const text = way === "extern" ? this.headOf(item) : item.text;
    demand(isPlain(item) && text.length <= LONGEST_TEXT && (way !== "extern" || !text.includes("{")));
    demand(!wordsIn(text).some((word) => this.borrower.macros.has(word)));
    demand(this.linesOf(item).every(({ file, line }) => this.file.isFixed(file, line)));
    if (item.isFunction) demand(text.split(";").length <= MOST_STATEMENTS && !/\{[^]*\b(?:static|extern)\b/.test(text));
    demand(!item.isFunction || !MAY_PUN.test(text));
    // The compiler may inline the copy, whose loops are as they were, in place of a call of the optimized function.
    if (item.isFunction) demand(!hasNest(text) || this.stages.has(item.names[0]!));
    const code = text.replace(ATTRIBUTE, " ");
    const isHead = way === "extern" || (kindOf(item) !== "data" && !item.isFunction);
    for (const { 1: word, 2: next, index } of code.matchAll(USE)) {
      if (word === undefined || (item.names.includes(word) && !item.isFunction)) continue;
      const [first] = this.file.declared.get(word) ?? [];
      if (isHead && !(first && namesType(first, word))) continue;
      if (word !== item.names[0] || way === "copy") this.need(word, next === "(");
      if (first && kindOf(first) === "data" && this.loan.renamed.has(word)) demand(this.isRead(word, code, index));
    }
  }

  /** Whether this use of a table ends at a number, and does not take its address. */
  private isRead(name: string, code: string, offset: number): boolean {
    const { outline } = this.file.declared.get(name)![0]!;
    const dimensions = new RegExp(`\\b${name}\\s*((?:\\[[^\\]]*\\]\\s*)*)`).exec(outline)![1]!.split("[").length - 1;
    let [subscripts, depth] = [0, 0];
    for (const character of code.slice(offset + name.length)) {
      if (character === "[") depth++;
      else if (character === "]" && depth > 0) subscripts += Number(--depth === 0);
      else if (depth === 0 && /\S/.test(character)) break;
    }
    const before = code.slice(0, offset);
    const isAddress = /(?:[^\w\]\s&]|\breturn)\s*&[\s(]*$/.test(before);
    return /\bsizeof[\s(]*$/.test(before) || (subscripts === dimensions && !isAddress);
  }

  /** The declaration of something with linkage, without its body or its initializer. */
  private headOf({ text, isFunction, names }: Declaration): string {
    demand(names.length === 1 || !text.includes("="));
    return `extern ${text.split(isFunction ? "{" : /[=;]/, 1)[0]!.replace(/\bextern\b/, "")};`;
  }

  /** Each line of a declaration in the project's files, with its text. */
  private linesOf({ start, end }: Declaration): { file: string; line: number; text: string }[] {
    return this.file.unit.pieces.flatMap((piece) => {
      if (piece.start >= end || piece.start + piece.text.length <= start) return [];
      const from = Math.max(0, start - piece.start);
      const first = piece.line + piece.text.slice(0, from).split("\n").length - 2;
      const lines = piece.text.slice(from, end - piece.start).split("\n");
      return lines.map((text, at) => ({ file: piece.file, line: first + at, text })).slice(from === 0 ? 1 : 0);
    });
  }

  /** `top` stands before the borrower's text and `bottom` after it. `taken` gets the new names. */
  print(taken: Set<string>): LentText {
    const { items, renamed, shadowed, shared } = this.loan;
    const stem = basename(this.file.path, extname(this.file.path)).replace(/\W/g, "_");
    const names = new Map<string, string>();
    for (const name of [...renamed, ...shadowed]) {
      let fresh = `${name}_in_${stem}`;
      while (taken.has(fresh) || this.file.unit.text.includes(fresh) || this.borrower.unit.text.includes(fresh))
        fresh += "_";
      names.set(name, fresh);
      taken.add(fresh);
    }
    const late = new Set(shared);
    const parts = { top: "", bottom: "", stages: "" };
    for (const [item, way] of [...items].sort(([a], [b]) => a.start - b.start)) {
      const isType = kindOf(item) === "type";
      const rename = (whole: string, word = ""): string =>
        names.has(word) && (!isType || this.file.declared.get(word)?.some((one) => namesType(one, word)))
          ? names.get(word)!
          : whole;
      const lines = this.linesOf(item).filter(({ text }) => /^\s*[^\s#]/.test(text));
      const marked = lines.map(({ file, line, text }, at) => {
        const mark = `#line ${line} ${lineNameOf(toByteText(file)) ?? ""}\n`;
        return `${mark}${at === 0 && way === "inline" ? INLINE_ONLY + text.replace(/\bextern\b/, "") : text}\n`;
      });
      const text = way === "extern" ? `${marked[0]!.split("\n", 1)[0]}\n${this.headOf(item)}\n` : marked.join("");
      const isLate =
        (item.isFunction && way !== "extern") ||
        this.usesIn({ ...item, text }).some((word) => late.has(word) && !item.names.includes(word));
      if (isLate) for (const name of item.names) late.add(name);
      parts[way === "inline" && this.stages.has(item.names[0]!) ? "stages" : isLate ? "bottom" : "top"] += text.replace(
        USE,
        rename,
      );
    }
    return parts;
  }
}

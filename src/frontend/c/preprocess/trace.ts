/**
 * The preprocessor's output, and the record of how it came about. A *position* is an offset in the text that results
 * from pasting every included file in its place, so positions order everything that happens in a translation unit.
 */
import type { Span } from "../../../ir/source.js";
import type { Lexeme } from "./lexer.js";
import type { Macro } from "./macro.js";
import type { MacroTable } from "./macro-table.js";
import { countBefore, spanIn, type SourceFile } from "../../model/source-file.js";

/** The source text of a token or a directive. All tokens from one outermost use of a macro share one site. */
export interface SourceRange {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
  readonly position: number;
  /** The innermost conditional around it. */
  readonly conditional: Conditional | undefined;
}

export interface MacroUse {
  readonly macro: Macro;
  readonly argumentCount: number;
}

/** Marks the first token of an object-like macro's expansion that can stand as one operand. */
export interface OperandMark {
  readonly macro: Macro;
  readonly length: number;
  readonly lastText: string;
  /** The uses that made these tokens, this macro's first, without those that have marks of their own. */
  readonly uses: readonly MacroUse[];
  /** Every macro that made these tokens. */
  readonly macros: ReadonlySet<Macro>;
}

export interface PendingToken extends Lexeme {
  /** It names a macro, but was met in that macro's own expansion and is never replaced (C17 6.10.3.4). */
  readonly painted?: boolean;
  readonly mark?: OperandMark;
}

export interface Token extends PendingToken {
  readonly site: SourceRange;
  /** Of a pragma that directs loops: its tokens with expanded operands, unless such pragmas are passed over. */
  readonly words?: readonly Lexeme[] | "ignored";
}

/** An outermost use of a macro. */
export interface Invocation {
  readonly site: SourceRange;
  /** Without the uses that an `OperandMark` accounts for. */
  readonly uses: readonly MacroUse[];
  /** Its source text. */
  readonly source: readonly Lexeme[];
  readonly result: readonly Lexeme[];
}

/** What can change a macro or the outcome of a test: nothing, `-D` flags, or also the compiler and unread headers. */
export const FIXED = 0;
export const BY_FLAGS = 1;
export const BY_UNKNOWNS = 2;
export type Variability = number;

/** An `#if` or `#elif` that was evaluated and that may come out otherwise. */
export interface Test {
  readonly expression: string;
  readonly outcome: boolean;
  readonly position: number;
  /** The macros that it consulted, defined or not. Absent if the expression may be invalid in another place. */
  readonly names: readonly string[] | undefined;
}

/** From `#if` to `#endif`, in text that is not skipped. */
export interface Conditional {
  readonly opening: SourceRange;
  readonly endOffset: number;
  readonly endPosition: number;
  /** Empty where the outcome is fixed. */
  readonly tests: readonly Test[];
  /** The lines of text in the branches that other flags may select, branch by branch. */
  readonly alternatives: readonly (readonly Lexeme[])[];
}

export interface Preprocessed {
  readonly main: SourceFile;
  readonly files: ReadonlyMap<string, SourceFile>;
  readonly tokens: readonly Token[];
  readonly macros: MacroTable;
  /** These three are in the order of their positions. */
  readonly invocations: readonly Invocation[];
  readonly conditionals: readonly Conditional[];
  /** Each `#define`, `#undef`, `#include` and `#line`, unless it is skipped under all flags. */
  readonly directives: readonly SourceRange[];
  /** The names of the headers that were not found, the built-in ones too. */
  readonly missingHeaders: ReadonlySet<string>;
  readonly unusedFunctions: ReadonlySet<string>;
  readonly takenNames: ReadonlySet<string>;
  readonly presumedPlace: (offset: number) => { readonly line: number; readonly file?: string };
  /** Of text in the main file. */
  readonly stretchIn: (text: Pick<Span, "start" | "end">) => Stretch;
}

/** Positions; the end is exclusive. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

export function stretchOf(first: SourceRange, last: SourceRange): Stretch {
  return { from: first.position, to: last.position + last.end - last.start };
}

/** The items that start in a stretch, of a list in the order of positions. */
export function within<Item>(items: readonly Item[], stretch: Stretch, positionOf: (item: Item) => number): Item[] {
  return items.slice(
    countBefore(items, (item) => positionOf(item) < stretch.from),
    countBefore(items, (item) => positionOf(item) < stretch.to),
  );
}

/** Innermost first. */
export function conditionalsAround(site: SourceRange): Conditional[] {
  const found: Conditional[] = [];
  for (let around = site.conditional; around; around = around.opening.conditional) found.push(around);
  return found;
}

export function spanOfRanges(first: SourceRange, last: SourceRange = first): Span {
  return spanIn(first.file, first.start, last.file === first.file ? Math.max(first.end, last.end) : first.end);
}

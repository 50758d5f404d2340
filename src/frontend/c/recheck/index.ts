/** What must hold when the output is compiled, perhaps with other flags, for our reading of a region to stand. */
import type { Span } from "../../../ir/source.js";
import type { CFunction, TranslationUnit } from "../syntax/ast.js";

export interface Reliance {
  readonly function: CFunction;
  /** From `TranslationUnit.replaceable`. The symbols, types, fields and macros that it uses are found from it. */
  readonly span: Span;
  /** Functions whose bodies were inlined or judged pure, directly or not. */
  readonly inlined: readonly CFunction[];
  /**
   * The `constant` nodes whose present value was relied on, by name. All others must be printed by name, or not
   * matter. The lengths of the arrays that the region names count as printed by name, or as `sizeof` quotients.
   */
  readonly fixedConstants: ReadonlyMap<string, bigint>;
}

export interface Recheck {
  /** An `#if` expression, to be evaluated just before the region. */
  readonly configuration?: string;
  /** C conditions that fold to constants, valid just before the region. They may mention `LOOPWRIGHT_TEXT`. */
  readonly conditions: readonly string[];
  /** Something that can't be rechecked: the region must be rejected. */
  readonly doubt?: { readonly message: string; readonly span: Span };
}

export declare function recheck(unit: TranslationUnit, reliance: Reliance): Recheck;

/** What a front end finds in a file. */
import type { Probing } from "./probe.js";
import type { Remark } from "./remark.js";
import type { Scop } from "./scop.js";
import type { Span } from "./source.js";

export interface Region {
  readonly function: string;
  /** An offset before the function and its attributes, at file scope, where helpers can be placed. */
  readonly functionStart: number;
  /** Whether the function is `inline` but not `static` once macros are expanded. */
  readonly isExternalInline?: boolean;
  /** Its attributes or pragmas make the compiler treat the region otherwise than a helper at `functionStart`. */
  readonly hasOwnOptions?: true;
  /** Its function has `target_clones`, which alone does not count as such. */
  readonly isCloned?: true;
  /** The operands of its function's `target` and `target_clones` attributes, and of such pragmas around it. */
  readonly targets?: string;
  /** Whole statements of the main file, with balanced conditional directives. One block can stand in their place. */
  readonly span: Span;
  /** Absent where the region is rejected. Regions with a Scop don't overlap. */
  readonly scop?: Scop;
  readonly remarks: readonly Remark[];
  /** An `#if` expression that holds where the file is preprocessed as we assumed, if the region depends on that. */
  readonly configuration?: string;
  /** Where it has the user's threads or calls that tie it down, and stays as it is, the regions inside it may still gain. */
  readonly parts?: () => readonly Region[];
}

export interface SourceModel {
  /** In source order. */
  readonly regions: readonly Region[];
  /**
   * Runs of calls and allocations, each a Scop that `isPipeline`. One that gains takes the place of the regions that lie
   * in it, and it cuts through none. Its `parts` are smaller such runs.
   */
  readonly pipelines?: () => readonly Region[];
  /** Whether the file starts OpenMP teams of its own. */
  readonly hasOpenMp: boolean;
  /** Every identifier and macro name in the file and its headers, also in skipped branches. */
  readonly takenNames: ReadonlySet<string>;
  /** Whether one of those names is a macro somewhere. */
  readonly mayBeMacro: (name: string) => boolean;
  /** The words that a macro can expand to, under any flags. */
  readonly possibleWords: (macro: string) => ReadonlySet<string>;
  /** The line and file that `__LINE__` and `__FILE__` give at an offset, after the user's own `#line` directives. */
  readonly presumedPlace: (offset: number) => { readonly line: number; readonly file?: string };
  /** Asked for only by a build that records a profile. */
  readonly probing?: () => Probing;
}

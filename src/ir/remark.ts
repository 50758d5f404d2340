/** What we tell users about a nest. One type feeds the terminal, the report and the editor. */
import type { Edit } from "./edits.js";
import type { DIRECTED_REASONS } from "./reasons/directed.js";
import type { EXCHANGE_REASONS } from "./reasons/exchange.js";
import type { FRONTEND_REASONS } from "./reasons/frontend.js";
import type { OPTIMIZER_REASONS } from "./reasons/optimizer.js";
import type { Span } from "./source.js";

export type ReasonCode =
  | keyof typeof FRONTEND_REASONS
  | keyof typeof OPTIMIZER_REASONS
  | keyof typeof EXCHANGE_REASONS
  | keyof typeof DIRECTED_REASONS;

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A factor, such as `1.0x` or `12x`. */
export function times(factor: number): string {
  return `${factor.toFixed(factor < 10 ? 1 : 0)}x`;
}

/** One run of a statement. */
export interface ExampleInstance {
  readonly statement: string;
  /** By the names of the Scop's iterators, outermost first. */
  readonly iterators: Readonly<Record<string, number>>;
}

/** Two instances that touch one cell, and whose order must stay: `source` runs first. */
export interface DependenceExample {
  readonly kind: "flow" | "anti" | "output";
  readonly array: string;
  readonly source: ExampleInstance;
  readonly sink: ExampleInstance;
  /** For those that the domains or the dependence mention, values at which both instances exist. */
  readonly parameters: Readonly<Record<string, number>>;
}

/** What a suggestion comes to. */
export interface Remedy {
  readonly edits?: readonly Edit[];
  /** `compilerFlags` come after the request's, and the others take the place of its own. */
  readonly options?: {
    readonly fp?: "reassociate";
    readonly runtime?: "auto";
    readonly workBudget?: number;
    readonly compilerFlags?: readonly string[];
  };
}

export interface Remark {
  readonly code: ReasonCode;
  /** In the user's own names, with no position and no final full stop. */
  readonly message: string;
  readonly span: Span;
  /** Other places that belong to the cause. */
  readonly related?: readonly Span[];
  /** Further lines, such as a concrete pair of iterations. */
  readonly notes?: readonly string[];
  /** The pair of iterations in the notes, as data. */
  readonly example?: DependenceExample;
  /** A way out, where one exists. */
  readonly suggestion?: string;
  /** The same as data, so that it can be tried. */
  readonly remedy?: Remedy;
}

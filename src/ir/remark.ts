/** What we tell users about a nest. One type feeds the terminal, the report and the editor. */
import type { FRONTEND_REASONS } from "./reasons/frontend.js";
import type { OPTIMIZER_REASONS } from "./reasons/optimizer.js";
import type { Span } from "./source.js";

export type ReasonCode = keyof typeof FRONTEND_REASONS | keyof typeof OPTIMIZER_REASONS;

export interface Remark {
  readonly code: ReasonCode;
  /** In the user's own names, with no position and no final full stop. */
  readonly message: string;
  readonly span: Span;
  /** Other places that belong to the cause. */
  readonly related?: readonly Span[];
  /** Further lines, such as a concrete pair of iterations. */
  readonly notes?: readonly string[];
  /** A way out, where one exists. */
  readonly suggestion?: string;
}

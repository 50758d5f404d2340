/** What a Scop remembers of the user's loops once its variables are changed. */
import { affine, type Affine } from "../polyhedral/affine.js";
import { loopNameOf, type Scop, type Statement } from "./scop.js";

/** A statement's place in the source, over its present iterators. */
export interface Written {
  /** The counters of the loops around it, outermost first. */
  readonly counters: readonly { readonly name: string; readonly value: Affine }[];
  /** The source runs instances in the lexicographic order of these. */
  readonly time: readonly Affine[];
}

export interface ReindexedStatement extends Statement {
  readonly written?: Written;
}

export interface ReindexedScop extends Scop {
  readonly statements: readonly ReindexedStatement[];
  /** A sentence for each change. */
  readonly reindexed?: readonly string[];
}

/** The counters of the user's loops around the statement. */
export function writtenCounters({ written, iterators }: ReindexedStatement): Written["counters"] {
  return (
    written?.counters ??
    iterators.map((each) => ({ name: loopNameOf(each), value: each.source?.value ?? affine(each.name) }))
  );
}

export function reindexingsOf(scop: ReindexedScop): readonly string[] {
  return scop.reindexed ?? [];
}

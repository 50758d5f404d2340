/** Collects the checks of one region. */
import type { Span } from "../../../ir/source.js";
import {
  spanOfRanges,
  type Conditional,
  type Preprocessed,
  type SourceRange,
  type Stretch,
} from "../preprocess/trace.js";
import type { Context } from "../syntax/context.js";

export interface Doubt {
  readonly message: string;
  readonly span: Span;
}

/** Text that the generated code stands for: the region, or a function that it inlines. */
export interface Passage {
  readonly context: Context;
  readonly stretch: Stretch;
}

export class Checks {
  readonly configuration = new Set<string>();
  readonly conditions = new Set<string>();
  doubt: Doubt | undefined;

  constructor(
    readonly source: Preprocessed,
    /** The region. The checks are evaluated at its start. */
    readonly region: Passage,
    /** The source may then compile without a name that it spells out. */
    readonly hasAsserts: boolean,
  ) {}

  get position(): number {
    return this.region.stretch.from;
  }

  encloses({ opening, endPosition }: Conditional): boolean {
    return opening.position < this.position && this.position < endPosition;
  }

  giveUp(message: string, site: SourceRange): void {
    this.doubt ??= { message, span: spanOfRanges(site) };
  }

  /** Whether a macro means at the region what it means at a site. If not, that is a doubt. */
  requireUnchanged(name: string, site: SourceRange): boolean {
    const unchanged = this.source.macros.isUnchanged(name, site.position, this.position);
    if (!unchanged) this.giveUp(`the macro ${name} is defined or undefined between this use and the loops`, site);
    return unchanged;
  }

  /** The conditional must take the branch that it takes today. */
  requireOutcome({ tests, opening }: Conditional): void {
    for (const { expression, outcome, position, names } of tests) {
      if (!names?.every((name) => this.source.macros.isUnchanged(name, position, this.position))) {
        this.giveUp("the loops depend on this conditional, which can't be tested again where they stand", opening);
      }
      const negated = /^!defined\([\w$]+\)$/.test(expression);
      const operand = negated
        ? expression.slice(1)
        : /^defined\([\w$]+\)$/.test(expression)
          ? expression
          : `(${expression})`;
      this.configuration.add(outcome === negated ? `!${operand}` : operand);
    }
  }
}

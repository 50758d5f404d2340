/** What all exchange formats can say of a SCoP: its sets and maps. Each format is read into this and written from it. */
import { boundsOf } from "../../../ir/bounds.js";
import type { Access, ScopArray } from "../../../ir/scop.js";
import { InputError, type Span } from "../../../ir/source.js";
import { TooComplex, withBudget } from "../../../polyhedral/budget.js";
import { shadow } from "../../../polyhedral/convex.js";
import { liftFloors } from "../../../polyhedral/floors.js";
import { islName } from "../../../polyhedral/notation.js";
import { piecesOf, type IntegerSet, type Optimum } from "../../../polyhedral/set.js";
import type { Origin } from "./document.js";

export const LIMITS = { statements: 1000, parameters: 200, iterators: 32, accesses: 1000, dimensions: 128 } as const;
const BUDGET_PER_SCOP = 20_000_000;

export interface Touch {
  readonly array: string;
  readonly kind: Access["kind"];
  readonly rank: number;
  /** Over the iterators, the parameters and the first `rank` cell variables. */
  readonly cells: IntegerSet;
}

export interface Instances {
  /** An identifier, as are the iterators and the parameters. isl accepts each, and no iterator is a parameter. */
  readonly name: string;
  readonly iterators: readonly string[];
  readonly domain: IntegerSet;
  /** Vectors of times on disjoint parts of the domain; none where it is empty. */
  readonly times: readonly Optimum[];
  readonly touches: readonly Touch[];
  /** One C statement, with the names that it has for the iterators. */
  readonly body?: { readonly text: string; readonly iterators: readonly string[] };
  /** Without a body, C calls this macro with the iterators, or else one with the statement's name. */
  readonly macro?: string;
  readonly span: Span;
}

export interface Relations {
  readonly name: string;
  readonly span: Span;
  /** `text` is the name in C, and `typical` a value for the cost model. */
  readonly parameters: readonly { readonly name: string; readonly text: string; readonly typical?: number }[];
  readonly context: IntegerSet;
  /** Those of which more is known than their accesses tell. */
  readonly arrays: readonly Pick<ScopArray, "name" | "type" | "extents">[];
  readonly statements: readonly Instances[];
}

/** A SCoP that breaks no rule of its format, but that we can only pass through. */
export class Unsupported extends InputError {
  constructor(
    message: string,
    readonly span: Span,
  ) {
    super(message, span);
  }
}

/** Reads one SCoP within a budget of its own. */
export function orUnsupported<T>({ span }: Pick<Origin, "span">, read: () => T): T | Unsupported {
  try {
    return withBudget(BUDGET_PER_SCOP, read);
  } catch (error) {
    if (error instanceof TooComplex) return new Unsupported(`too complex: ${error.message}`, span);
    if (error instanceof Unsupported) return error;
    throw error;
  }
}

export function checkLimit(count: number, what: keyof typeof LIMITS, origin: Origin): void {
  if (count > LIMITS[what]) origin.fail(`more than ${LIMITS[what]} ${what}`);
}

/** An identifier after the hint that isl accepts and that is not yet among `taken`. */
export function claimIdentifier(hint: string, taken: Set<string>): string {
  const stem = islName(hint.replace(/'+$/, ""));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}_${number}`;
  taken.add(name);
  return name;
}

/** The variables for the entries of a vector of times. */
export function timeVariables(length: number): string[] {
  return Array.from({ length }, (_, at) => `$time${at}`);
}

/** Such as `i has no upper bound`, where the domain is infinite. */
export function missingBound(domain: IntegerSet, iterators: readonly string[]): string | undefined {
  for (const piece of piecesOf(domain)) {
    const { constraints, names } = liftFloors(piece, iterators);
    for (const name of iterators) {
      const others = names.filter((other) => other !== name);
      const { lower, upper } = boundsOf(shadow(constraints, others), name);
      if (lower.length === 0) return `${name} has no lower bound`;
      if (upper.length === 0) return `${name} has no upper bound`;
    }
  }
  return undefined;
}

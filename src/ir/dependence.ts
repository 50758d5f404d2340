/** Pairs of statement instances that touch one cell, and whose order must stay. */
import type { Constraint } from "../polyhedral/affine.js";
import type { ReductionOperator } from "./schedule-tree.js";

export interface Endpoint {
  readonly statement: string;
  readonly access: string;
}

/** One convex piece. The source runs first. */
export interface Dependence {
  readonly id: string;
  readonly kind: "flow" | "anti" | "output";
  readonly array: string;
  readonly source: Endpoint;
  readonly target: Endpoint;
  /** The number of outer source loops in which both instances are in the same iteration. */
  readonly depth: number;
  /** Over the source's iterators, the target's `primed` iterators and the parameters; both domains included. */
  readonly constraints: readonly Constraint[];
  /** Set where both ends update the cell with this operator and may be swapped without changing the result. */
  readonly reduction?: ReductionOperator;
}

/** The name of an iterator of a dependence's target. */
export function primed(name: string): string {
  return `${name}'`;
}

/** A substitution that primes these names. */
export function priming(names: readonly string[]): (name: string) => string | undefined {
  return (name) => (names.includes(name) ? primed(name) : undefined);
}

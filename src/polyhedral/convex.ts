/** Questions about one conjunction of constraints: the fast path for dependences, checks and code generation. */
import type { Affine, Constraint } from "./affine.js";

/** Exact, in integers. */
export declare function isFeasible(constraints: readonly Constraint[]): boolean;
/** Exact, in integers. */
export declare function implies(constraints: readonly Constraint[], consequence: Constraint): boolean;
/** The least and the greatest integer value; infinite where unbounded, undefined where infeasible. */
export declare function rangeOf(constraints: readonly Constraint[], value: Affine): readonly [number, number] | undefined;
/**
 * Equal to `constraints` inside `context`, with each divided by its gcd, opposite inequalities joined into equalities,
 * and implied ones dropped (later ones first). It never rewrites a constraint through an equality, so each keeps its
 * variables. Undefined where the two have no common point.
 */
export declare function simplify(constraints: readonly Constraint[], context?: readonly Constraint[]): Constraint[] | undefined;
/**
 * A convex superset of the projection that removes `names`: Fourier-Motzkin with integer tightening, equalities first.
 * It creates no floor, and eliminates the floors that mention `names`. Cheaply seen redundancy is removed.
 */
export declare function shadow(constraints: readonly Constraint[], names: readonly string[]): Constraint[];

/** Exact integer sets: finite unions of convex pieces over named variables. A variable not mentioned is free. */
import type { Affine, AffineLike, Constraint } from "./affine.js";

export interface IntegerSet {
  readonly opaque: unknown;
}
/** On `domain`, a set over the remaining variables, the optimum is `values`. Domains are disjoint. */
export interface Optimum {
  readonly domain: IntegerSet;
  readonly values: readonly Affine[];
}

export declare const UNIVERSE: IntegerSet;
export declare const EMPTY: IntegerSet;
export declare function setOf(constraints: readonly Constraint[]): IntegerSet;
export declare function constrain(set: IntegerSet, constraints: readonly Constraint[]): IntegerSet;
export declare function intersect(...sets: readonly IntegerSet[]): IntegerSet;
export declare function unite(...sets: readonly IntegerSet[]): IntegerSet;
export declare function subtract(set: IntegerSet, removed: IntegerSet): IntegerSet;
export declare function complement(set: IntegerSet): IntegerSet;
export declare function isEmpty(set: IntegerSet): boolean;
export declare function isSubset(set: IntegerSet, of: IntegerSet): boolean;
export declare function isEqual(a: IntegerSet, b: IntegerSet): boolean;
/** Some point, with a value for each mentioned variable. */
export declare function samplePoint(set: IntegerSet): ReadonlyMap<string, bigint> | undefined;
export declare function contains(set: IntegerSet, valueOf: (name: string) => number): boolean;
export declare function variablesOfSet(set: IntegerSet): readonly string[];
/** Exact: the points for which some integer values of `names` exist. */
export declare function projectOut(set: IntegerSet, names: readonly string[]): IntegerSet;
/** Simultaneous substitution, which also renames. */
export declare function substituteSet(set: IntegerSet, replacement: (name: string) => AffineLike | undefined): IntegerSet;
/** A simpler set that equals `set` inside `context`. */
export declare function gist(set: IntegerSet, context: IntegerSet): IntegerSet;
/** The same set in fewer pieces, none empty, without redundant constraints. */
export declare function coalesce(set: IntegerSet): IntegerSet;
/** The non-empty convex pieces, which may overlap. Existential variables come out as floors. */
export declare function piecesOf(set: IntegerSet): readonly (readonly Constraint[])[];
/** A convex superset without floors: those constraints of the pieces, shifted where needed, that hold in all. */
export declare function simpleHull(set: IntegerSet): readonly Constraint[];
/** The least integer value over all variables: -Infinity if unbounded, Infinity if the set is empty. */
export declare function minimum(set: IntegerSet, objective: Affine): number;
export declare function maximum(set: IntegerSet, objective: Affine): number;
/** Parametric in all other variables, of any sign. Throws `TooComplex` if it is unbounded. */
export declare function lexmin(set: IntegerSet, names: readonly string[]): readonly Optimum[];
export declare function lexmax(set: IntegerSet, names: readonly string[]): readonly Optimum[];

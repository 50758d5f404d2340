/** What a user's pragmas ask of a region's loops. */
import type { Affine } from "../polyhedral/affine.js";
import type { Span } from "./source.js";

export type Transformation = {
  /** The number of levels between the loop under the pragma and the loop that is meant, if they differ. */
  readonly inside?: number;
} & (
  | { readonly kind: "tile"; readonly sizes: readonly number[] }
  /** Without a count, a short loop is written out in full and another in part. */
  | { readonly kind: "unroll"; readonly count?: number | "full" }
  /** For each new place, outermost first, the old place of its loop, from 0. */
  | { readonly kind: "interchange"; readonly order: readonly number[] }
  | { readonly kind: "reverse" }
  /** `first` counts from 0. Without a range, all loops of the block are fused. */
  | { readonly kind: "fuse"; readonly range?: { readonly first: number; readonly count: number } }
  | { readonly kind: "distribute" }
  /** Each of the loops nested inside is shifted by its factor times the loop. */
  | { readonly kind: "skew"; readonly factors: readonly number[] }
  | { readonly kind: "unroll-and-jam"; readonly count: number }
  | { readonly kind: "parallel" }
  | { readonly kind: "vectorize" }
);

/** A C statement of the region, as a part of the source order. */
export interface Extent {
  /** The number of loops around it. */
  readonly depth: number;
  /** The ids of the statements in it. */
  readonly statements: readonly string[];
}

/** Its extent is the loop, or the block of loops, that the pragma stands before. */
export interface Directive extends Extent {
  readonly transformation: Transformation;
  /** What follows `#pragma`, for messages. */
  readonly text: string;
  readonly span: Span;
}

/** A loop that the user wrote, unlike those that stand for a `memset`. */
export interface WrittenLoop extends Extent {
  /** The first and the last value of its member in the source order, where that is one function of outer iterators. */
  readonly first?: Affine;
  readonly last?: Affine;
}

export interface Directions {
  /** In the order in which they apply: inner loops first, and on one loop the nearest pragma first. */
  readonly directives: readonly Directive[];
  readonly loops: readonly WrittenLoop[];
}

/** Keeps the products of sizes and factors far from overflow. */
export const LARGEST_TILE = 2 ** 20;
/** The most copies of a body, and the largest factor of a skew. */
export const LARGEST_COUNT = 256;

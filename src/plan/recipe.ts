/** Recipes: the choices that turn a region into one variant, as plain data. Members are named by their place in the nest. */

export type Step =
  /** The nest's first loop stays, and the rest is a nest of its own. */
  | { readonly kind: "loop"; readonly threads: boolean }
  /** Splits the first loop at the one iteration that is in the way. */
  | { readonly kind: "split" }
  /** Splits off the iterations of the lanes' loop in which a window is cut. */
  | { readonly kind: "borders" }
  /** The first loop becomes a vector loop, with the short loops inside it written out. */
  | { readonly kind: "flatten" }
  /** Moves the statements beside the one inner loop into it, to where its counter equals `member`. */
  | { readonly kind: "embed"; readonly member: number }
  /** Moves the first loop, or strips of `size` of it, into each of the loops below. */
  | { readonly kind: "sink"; readonly size: number; readonly threads: boolean }
  | {
      readonly kind: "tile";
      /** 0 leaves a loop whole. */
      readonly sizes: readonly number[];
      readonly threads: "none" | "outer" | "wavefront" | "diamond";
      readonly innermost: number;
      /** With `lanes`, the iterations that run together fill vectors of that many. */
      readonly jam?: { readonly member: number; readonly count: number; readonly lanes?: number };
    }
  | {
      readonly kind: "registers";
      readonly lanes: { readonly member: number; readonly count: number; readonly tile: number };
      readonly rows?: { readonly member: number; readonly count: number; readonly tile: number };
      readonly depth: number;
      /** So many of the last accumulating loops stay whole inside the one that `depth` tiles. */
      readonly window?: number;
      /** The operands of this side are packed outside the loops that they don't depend on. */
      readonly reuses?: "rows" | "lanes";
      readonly threads: "none" | "outer" | "rows" | "lanes" | "wavefront";
      readonly pack: boolean;
    };

export type TileStep = Extract<Step, { kind: "tile" }>;
export type RegisterStep = Extract<Step, { kind: "registers" }>;

/** Where the loops come from: the source, or the scheduler without or with fusion. */
export type Base = "source" | "rescheduled" | "fused";

export interface Recipe {
  readonly base: Base;
  /** One for each nest, in the order in which the planner meets them. */
  readonly steps: readonly Step[];
}

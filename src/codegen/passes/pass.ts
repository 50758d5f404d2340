/** What a pass is, and what it may know. */
import type { Node } from "../../ir/loop-ast.js";
import type { Scop } from "../../ir/scop.js";
import type { Target } from "../../machine/target.js";
import type { Affine } from "../../polyhedral/affine.js";

export type ChainOrder = "cluster" | "interleave";

/** With none of them set, only the passes run that the printers rely on. */
export interface PassSettings {
  /** The code runs behind our guard, so its arrays don't overlap and no floating-point trap is enabled. */
  readonly isGuarded?: boolean;
  /** Each team is the kernel of an OpenCL device, and all around it runs on the host. */
  readonly isOnDevice?: boolean;
  /** Where floating-point reductions may be reordered, the machine whose vectors they run in. */
  readonly reassociation?: Target;
  /** Where loops may be copied to get vectors that the C compiler would not make, the machine for those. */
  readonly ownVectors?: Target;
  readonly mergeTeams?: boolean;
  readonly pairing?: { readonly target: Target; readonly language: "c" | "llvm" };
  readonly hoist?: boolean;
  readonly mergeConditions?: boolean;
  readonly slicing?: { readonly order: ChainOrder; readonly isAskedFor: boolean };
}

export type Counts = Record<"pairs" | "hoisted" | "mergedConditions" | "slicedChains", number>;

export interface PassContext extends PassSettings {
  readonly scop: Scop;
  /** The sizes of each buffer's dimensions. */
  readonly shapes: ReadonlyMap<string, readonly Affine[]>;
  /** The names of the buffers on the heap. */
  readonly heap: ReadonlySet<string>;
  /** A name hint that is unique in the region. */
  readonly fresh: (hint: string) => string;
  /** Sentences and figures for the report. */
  readonly notes: Set<string>;
  readonly counts: Counts;
}

export interface Pass {
  readonly run: (nodes: readonly Node[], context: PassContext) => readonly Node[];
  /** It runs only where this is set. */
  readonly needs?: keyof PassSettings;
}

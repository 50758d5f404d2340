/** What the user and the target allow the planner, and what the user prescribes. */
import type { PairedInstructions } from "../machine/target.js";
import type { Sizes, Strips } from "../transform/prescribed-strips.js";

export interface PlanOptions {
  readonly threads: boolean;
  /** Set where a nest that can run on threads must, even if they cost more than they save. */
  readonly forcesThreads?: boolean;
  /** Without it, only marks are added to the loops. */
  readonly reorders: boolean;
  readonly tiles: boolean;
  readonly diamonds: boolean;
  readonly jams: boolean;
  readonly vectors: boolean;
  readonly productKernels: boolean;
  /** The target's paired instructions, and the statements that get them where their loops stay plain. */
  readonly pairing?: { readonly family: PairedInstructions; readonly statements: ReadonlySet<string> };
  readonly distributes: boolean;
  /** Small code has no cache tiles, and register tiles only of scalars. The least has no other copies of a body either. */
  readonly codeSize: "any" | "small" | "least";
  /** Outermost first. The last stands for all further loops. */
  readonly tileSizes: readonly number[];
  readonly subtiles?: Sizes;
  /** Set where the loops inside the tiles are the user's to shape. */
  readonly strips?: Strips;
}

export const NO_SIZES: Partial<PlanOptions> = { tileSizes: [], subtiles: undefined, strips: undefined };

export function prescribesSizes({ tileSizes, subtiles, strips }: PlanOptions): boolean {
  return tileSizes.length > 0 || subtiles !== undefined || strips !== undefined;
}

/** The user's tile size for the loop at this place of a nest. */
export function givenTileSize({ tileSizes }: PlanOptions, at: number): number | undefined {
  return tileSizes[at] ?? tileSizes.at(-1);
}

/** What the user, or a target without vectors, allows the planner, and what the user prescribes. */
import type { Step } from "./recipe.js";

/** Sizes for the loops of a nest, outermost first. */
export interface Sizes {
  readonly listed: readonly number[];
  readonly others: number;
}

export interface Wishes {
  readonly tiles: boolean;
  readonly diamonds: boolean;
  readonly jams: boolean;
  readonly vectors: boolean;
  readonly productKernels: boolean;
  readonly distributes: boolean;
  /** Without it, only marks are added to the loops. */
  readonly reorders: boolean;
  /** No steps that take much code: no cache tiles, and register tiles only of scalars. */
  readonly isCompact?: boolean;
  readonly subtiles?: Sizes;
  readonly copies?: Sizes;
  readonly vectorWidth?: number;
}

/** The most copies of a statement. A loop that would pass it stays rolled. */
export const MAX_PRESCRIBED_COPIES = 256;

export const ANYTHING: Wishes = {
  tiles: true,
  diamonds: true,
  jams: true,
  vectors: true,
  productKernels: true,
  distributes: true,
  reorders: true,
};

/** Whether the loops inside the tiles are the user's to shape. */
export function prescribesStrips({ copies, vectorWidth }: Wishes): boolean {
  return copies !== undefined || vectorWidth !== undefined;
}

/** Whether a size is given for the first of several loops, which is lost if that loop stays as it is. */
export function hasSizeForFirst({ copies }: Wishes, tileSizes: readonly number[]): boolean {
  return (tileSizes[0] ?? 1) > 1 || (copies !== undefined && (copies.listed[0] ?? copies.others) > 1);
}

function isCompact(step: Step): boolean {
  if (step.kind === "registers") return step.lanes.count === 1;
  if (step.kind === "tile") return step.sizes.every((size) => size <= 1);
  return step.kind === "sink" ? step.size === 0 : step.kind !== "borders";
}

/** A border takes little time, and each copy of its tests much code. */
export function suitsBorder(step: Step): boolean {
  return isCompact(step) && step.kind !== "flatten" && !(step.kind === "tile" && step.jam);
}

export function isAllowed(step: Step, wishes: Wishes): boolean {
  const mayJam = wishes.jams && !prescribesStrips(wishes);
  if (step.kind === "loop") return true;
  if (!wishes.reorders || (wishes.isCompact && !isCompact(step))) return false;
  switch (step.kind) {
    case "split":
    case "borders":
    case "embed":
      return true;
    case "sink":
      return wishes.distributes && (wishes.tiles || step.size === 0);
    case "flatten":
      return mayJam && wishes.vectors;
    case "registers":
      return mayJam && wishes.vectors && wishes.tiles && wishes.productKernels && !wishes.subtiles;
    case "tile":
      return (
        (wishes.tiles || step.sizes.every((size) => size <= 1)) &&
        (wishes.diamonds || step.threads !== "diamond") &&
        (!step.jam || (mayJam && (wishes.vectors || !step.jam.lanes)))
      );
  }
}

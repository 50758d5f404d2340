/** When a gather down a column gives way to loads along the rows and a transposition, and what that costs. */
import type { ScalarType } from "../ir/types.js";

/** Vector units shuffle within segments of this size, or move whole ones. */
export const SEGMENT_BITS = 128;
/** The loop's body is written out once for each lane, so it must be short. */
export const MAX_TRANSPOSED_ACTIONS = 12;
/** More rows at once leave too few registers for their squares and their addresses. */
export const MAX_TRANSPOSED_ROWS = 16;

export function isTransposable({ bits }: ScalarType, lanes: number): boolean {
  return lanes * bits >= SEGMENT_BITS && lanes <= MAX_TRANSPOSED_ROWS && Number.isInteger(Math.log2(lanes));
}

export function shufflesPerVector(lanes: number): number {
  return Math.log2(lanes);
}

/** Keys for tables of sets. */
import { constraintKey, type Constraint } from "./affine.js";

/** Equal for equally written unions. No piece, which is no point, differs from one without constraints, which is all. */
export function piecesKey(pieces: readonly (readonly Constraint[])[]): string {
  return pieces.map((piece) => `{${piece.map(constraintKey).join()}}`).join("");
}

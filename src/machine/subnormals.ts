/**
 * NEON on 32-bit ARM takes subnormal `float` numbers for zero, and the scalar unit beside it does not. Clang keeps to
 * the scalar unit by itself, but uses NEON for vector types and for a loop with a hint to vectorize it.
 */
import { expressionsOf } from "../ir/action.js";
import { nodesOf } from "../ir/expression.js";
import type { Scop } from "../ir/scop.js";
import { FLOAT } from "../ir/types.js";
import type { Target } from "./target.js";

/** Whether the region must do without vectors and hints to keep its bits. */
export function flushesInVectors({ statements }: Scop, { instructionSet, pairedInstructions }: Target): boolean {
  if (!instructionSet.flushesSubnormals || !pairedInstructions?.includes("neon")) return false;
  const nodes = statements.flatMap(({ body }) => expressionsOf(body)).flatMap((root) => nodesOf(root));
  return nodes.some(({ type }) => type.name === FLOAT.name);
}

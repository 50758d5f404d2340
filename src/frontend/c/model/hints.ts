/** Calls that only advise the compiler or the processor. The new loops leave them out, and rely on none of them. */
import type { CExpression } from "../syntax/ast.js";
import { expressionsWithin, hasEffects, type CCall } from "./walk.js";

/** No processor foresees an address such as `&x[column[e + 8]]`, so its prefetch is worth keeping. */
function loadsNumbers(parts: readonly CExpression[]): boolean {
  const addressed = new Set(parts.flatMap((node) => (node.kind === "address" ? [node.operand] : [])));
  return parts.some(
    (node) =>
      (node.kind === "subscript" || node.kind === "dereference") &&
      node.type.kind === "arithmetic" &&
      !addressed.has(node),
  );
}

export function isHint({ callee, operands }: CCall): boolean {
  const kind = /^__builtin_(prefetch|assume|unreachable)$/.exec(callee?.name ?? "")?.[1];
  if (!kind || operands.some(hasEffects)) return false;
  const parts = operands.flatMap((operand) => expressionsWithin(operand));
  const isPlain = parts.every((node) => node.kind !== "call" && node.kind !== "opaque" && !node.type.volatile);
  return isPlain && !(kind === "prefetch" && loadsNumbers(parts));
}

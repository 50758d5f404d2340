/** Which code can raise a floating-point exception, and so trap or set a flag. */
import { expressionsOf, type Action } from "./action.js";
import { nodesOf, operandsOf, type Expression } from "./expression.js";
import type { Scop } from "./scop.js";

export function mayRaise(root: Expression): boolean {
  return nodesOf(root).some(
    (node) =>
      node.kind !== "element" &&
      [node, ...operandsOf(node)].some(({ type }) => type.kind === "float") &&
      /^(binary|convert|call)$/.test(node.kind),
  );
}

export function computesFloats({ statements }: Scop): boolean {
  return statements.some(({ body }) => expressionsOf(body).some(mayRaise));
}

/** Whether the actions may also run where the source skips them, as far as the exception flags go. */
export function maySpeculate(actions: readonly Action[], { readsFlags }: Scop): boolean {
  return !readsFlags || !expressionsOf(actions).some(mayRaise);
}

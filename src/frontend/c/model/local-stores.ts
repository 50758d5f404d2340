/**
 * Stores to variables that a loop's body declares. No value passes through these from one iteration to the next, but
 * that shows in the model only where each iteration is sure to write what it reads.
 *
 *     if (open[i]) { float u[3]; u[1] = a[i]; for (…) … }          u[1] = open[i] ? a[i] : 0;
 *     float u[3]; if (p) u[1] = a[i]; … if (p) b[i] = u[1];        float u[3] = {0}; …
 */
import { nodesOf, type Element, type Expression } from "../../../ir/expression.js";
import { minus, plus } from "../../../polyhedral/affine.js";
import { assumeNonnegative } from "./assumptions.js";
import { decide, type Draft } from "./draft.js";
import { affineOf, formOf } from "./forms.js";
import type { Frame } from "./frame.js";

function staysInside(
  draft: Draft,
  frame: Frame,
  { subscripts }: Element,
  lengths: readonly (Expression | undefined)[],
): boolean {
  const isInside = (subscript: Expression, at: number): boolean => {
    const [[piece, other], length] = [formOf(draft, subscript, frame), lengths[at]];
    if (other || length?.kind !== "index") return false;
    const value = affineOf(draft, piece!.value);
    return [value, minus(length.value, plus(value, 1))].every((slack) =>
      assumeNonnegative(draft, frame.domain, slack, "subscripts stay inside a local array"),
    );
  };
  return draft.tentatively(() => subscripts.every(isInside) || undefined) ?? false;
}

/**
 * Whether the store may also run where the frame's predicate fails, since the variable does not exist there. If other
 * conditions on data decide it, the attempt starts again, and clears the variable where it is declared.
 */
export function isFreeOfPredicate(draft: Draft, frame: Frame, target: Element, value: Expression): boolean {
  const { root } = draft.memories.get(target.array)!;
  if (root.kind !== "temporary" || !root.unset) return false;
  if (
    nodesOf(value).some(
      (node) => node.kind === "element" && node.array === target.array && node.subscripts.length === 0,
    )
  )
    return false;
  const { symbol, predicate, isSmall } = root.unset;
  if (frame.actions || frame.predicate !== predicate) {
    if (isSmall && (predicate || root.lengths.length > 0)) decide(draft.decisions.cleared, symbol);
    return false;
  }
  return predicate !== undefined && staysInside(draft, frame, target, root.lengths);
}

/** Whether two elements of the loop AST can be the same memory. */
import type { Element } from "../../ir/expression.js";
import { atMost, isConstant, minus, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { isFeasible } from "../../polyhedral/convex.js";

export function affineSubscripts({ subscripts }: Element): (Affine | undefined)[] {
  return subscripts.map((subscript) => (subscript.kind === "index" ? subscript.value : undefined));
}

export function mayOverlap(a: Element, b: Element, context: readonly Constraint[]): boolean {
  if (a.array !== b.array) return false;
  const [first, second] = [affineSubscripts(a), affineSubscripts(b)];
  const overlap: Constraint[] = [];
  for (const [at, left] of first.entries()) {
    const right = second[at];
    if (!left || !right) continue;
    const width = (element: Element): number => (at === first.length - 1 ? (element.type.lanes ?? 1) : 1);
    overlap.push(atMost(minus(left, right), width(b) - 1), atMost(minus(right, left), width(a) - 1));
  }
  if (overlap.some(({ expression }) => isConstant(expression) && expression.constant < 0)) return false;
  return isFeasible([...context, ...overlap]);
}

/**
 * Lets signed sums and products be reordered. Partial results may overflow in another order, so they are computed in
 * the unsigned type, where they wrap; the total is that of the source, which does not overflow.
 *
 *     sum += a[i];                                   sum = (int)((unsigned)sum + (unsigned)a[i]);
 *
 * It is not in the list: only a directive that the order of such a sum stands against asks for it.
 */
import { updateOf } from "../analysis/reductions.js";
import type { Action } from "../ir/action.js";
import { binary, convert, expressionKey, nodesOf, type Expression } from "../ir/expression.js";
import type { Scop } from "../ir/scop.js";
import { wrappingOf } from "../ir/types.js";

/** Changes the operations on the way from the cell's old value to `node`. */
function wrapped(node: Expression, cell: string): Expression {
  if (!nodesOf(node).some((inner) => inner.kind === "element" && expressionKey(inner) === cell)) return node;
  if (node.kind === "convert") return { ...node, operand: wrapped(node.operand, cell) };
  if (node.kind !== "binary") return node;
  const [left, right, type] = [wrapped(node.left, cell), wrapped(node.right, cell), wrappingOf(node.type)];
  return convert(binary(node.operator, convert(left, type), convert(right, type)), node.type);
}

function wrappedIn(action: Action): Action {
  if (action.kind === "if") return { ...action, whenTrue: action.whenTrue.map(wrappedIn) };
  return action.kind === "assign" ? { ...action, value: wrapped(action.value, expressionKey(action.target)) } : action;
}

/** Gives the Scop itself where it has no such update. */
export function wrapSums(scop: Scop): Scop {
  const statements = scop.statements.map((statement) =>
    updateOf(statement, { reassociate: false })?.reorderable === false
      ? { ...statement, body: statement.body.map(wrappedIn) }
      : statement,
  );
  return statements.every((statement, at) => statement === scop.statements[at]) ? scop : { ...scop, statements };
}

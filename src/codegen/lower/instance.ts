/** The code of one statement instance: its body over the loop counters, under the tests that no loop made. */
import { mapAction } from "../../ir/action.js";
import { mapRoundedOperands } from "../../ir/contraction.js";
import { expressionKey, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { valueIn, type Placement } from "../../ir/placement.js";
import { simplify } from "../../polyhedral/convex.js";
import { cellOf, inBuffers } from "./buffers.js";
import { decide } from "../../ir/decide.js";
import { guarded, renamed } from "../../ir/nodes.js";
import type { Scope } from "./scope.js";
import { wrapping } from "../../ir/folds.js";
import { originOf } from "../../ir/scop.js";

export function generateInstance(placement: Placement, scope: Scope): Node[] {
  const { statement } = placement;
  if (placement.unknowns.length > 0) throw new Error(`the schedule doesn't determine the instances of ${statement.id}`);
  const guards = simplify(placement.constraints, scope.context);
  if (!guards) return [];

  const packs = scope.promotions.flatMap((promotion) =>
    promotion.role === "pack" && promotion.statement === statement.id && scope.cases.includes(promotion.within)
      ? [promotion]
      : [],
  );
  const histograms = [...(scope.bins?.keys() ?? [])].map((name) => ({ name }));
  const place = (root: Expression): Expression => {
    const visit = (node: Expression): Expression => {
      const pack = packs.find(({ value }) => value.kind === node.kind && expressionKey(value) === expressionKey(node));
      if (pack) return cellOf(pack, node.type, []);
      if (node.kind === "index") return { ...node, value: valueIn(placement, node.value) };
      if (node.kind === "element" && scope.bins?.has(node.array))
        return scope.bins.get(node.array)!({ ...node, subscripts: node.subscripts.map(visit) });
      return (node.kind === "element" && scope.accumulators.get(node.array)) || mapRoundedOperands(node, visit);
    };
    const decided = inBuffers(decide(visit(histograms.reduce(wrapping, root)), [...scope.context, ...guards]), scope);
    return [...scope.accumulators.values()].reduce(wrapping, decided);
  };
  const body = renamed(
    statement.body.map((action) => mapAction(action, place)),
    scope.output.fresh,
  );
  // A copy is named after the statement that it serves.
  return guarded(guards, [{ kind: "instance", statement: originOf(statement), body }]);
}

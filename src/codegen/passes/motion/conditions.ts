/**
 * Merges nested conditions where no store lies between the two tests. Where the second is cheap and safe to speculate,
 * both are evaluated, which leaves one branch to mispredict.
 *
 *     if (x > low) { if (x < high) … }    =>    if ((x > low) + (x < high) == 2) …
 */
import {
  alwaysEvaluated,
  binary,
  expressionKey,
  isTruthValued,
  nodesOf,
  type Expression,
} from "../../../ir/expression.js";
import { mapBodies, type Node } from "../../../ir/loop-ast.js";
import { INT } from "../../../ir/types.js";
import { labelled, withInstances, withoutDeadLocals, type Labelled } from "../actions.js";
import { TRUE } from "../../../ir/condition.js";
import {
  definitionsAfter,
  isCounterKey,
  meets,
  readsOf,
  resolved,
  storageOf,
  type Definitions,
} from "../../../ir/effects.js";
import type { PassContext } from "../pass.js";
import { mapRoutines } from "../walk.js";
import { isCostly, mayTrap } from "../../../ir/traps.js";

type If = Extract<Node, { kind: "if" }>;

const CHEAP_NODES = 12;

/** A test on data whose value is 0 or 1. */
function isComparison(condition: Expression): boolean {
  if (condition.kind !== "binary") return false;
  if (condition.operator === "&") return isComparison(condition.left) && isComparison(condition.right);
  const isLazy = condition.operator === "&&" || condition.operator === "||";
  return isTruthValued(condition.operator) && !isLazy && [...readsOf(condition)].some((key) => !isCounterKey(key));
}

/** gcc splits `a & b` into two branches again, but not `a + b == 2`. A vector loop has masks and no branches. */
function joined(outer: Expression, inner: Expression, inVectors: boolean): Expression {
  const nodes = nodesOf(inner);
  const evaluated = new Set(alwaysEvaluated(outer).map(expressionKey));
  const isFree = nodes.length <= CHEAP_NODES && !nodes.some(isCostly) && !mayTrap(inner, evaluated);
  if (!isFree || !isComparison(outer) || !isComparison(inner)) return binary("&&", outer, inner);
  return inVectors
    ? binary("&", outer, inner)
    : binary("==", binary("+", outer, inner), { kind: "literal", type: INT, text: "2" });
}

/** Values that are declared between the tests go into the inner one, and are declared again after it if still needed. */
function merged(outer: If, inVectors: boolean): Labelled | undefined {
  const list = labelled(outer.whenTrue);
  const last = list.at(-1);
  const between = list.slice(0, -1);
  if (last?.node.kind !== "if" || outer.whenFalse.length + last.node.whenFalse.length > 0) return undefined;
  if (outer.condition === TRUE || last.node.condition === TRUE) return undefined;
  let definitions: Definitions = new Map();
  const declared = new Set<string>();
  for (const { node } of between) {
    if (node.kind !== "declare") return undefined;
    declared.add(storageOf(node.local));
    definitions = definitionsAfter(node, definitions, (value) => !value.type.lanes && !nodesOf(value).some(isCostly));
  }
  const condition = resolved(last.node.condition, definitions);
  if (meets(readsOf(condition), declared)) return undefined;
  const whenTrue = withInstances(withoutDeadLocals([...between, ...labelled(last.node.whenTrue, last.statement)]));
  return {
    node: { ...outer, condition: joined(outer.condition, condition, inVectors), whenTrue },
    statement: last.statement,
  };
}

export function mergeConditions(nodes: readonly Node[], context: PassContext): readonly Node[] {
  const visit = (list: readonly Node[], inVectors: boolean): Node[] =>
    list.flatMap((given) => {
      const node = mapBodies(given, (body) => visit(body, given.kind === "loop" ? given.simd === true : inVectors));
      const joint = node.kind === "if" ? merged(node, inVectors) : undefined;
      if (!joint) return [node];
      context.counts.mergedConditions++;
      return withInstances([joint]);
    });
  return mapRoutines(nodes, context, (body) => visit(body, false));
}

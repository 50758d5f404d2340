/** The version of some code in which certain tests have a known outcome. */
import { conjunctsOf } from "../../ir/condition.js";
import { binary, expressionKey, rewrite, type Expression } from "../../ir/expression.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { mapOwnExpressions, renamed } from "../../ir/nodes.js";
import { negationsOf } from "../../ir/placement.js";
import type { Constraint } from "../../polyhedral/affine.js";
import { implies, isFeasible } from "../../polyhedral/convex.js";
import { factsOf } from "./facts.js";
import type { PassContext } from "./pass.js";

/** What the tests around a version have settled. */
export interface Known {
  readonly outcomes: ReadonlyMap<string, boolean>;
  readonly facts: readonly Constraint[];
}

export const NOTHING_KNOWN: Known = { outcomes: new Map(), facts: [] };

export function learning({ outcomes, facts }: Known, test: Expression, outcome: boolean): Known {
  const stated = conjunctsOf(test).length === 1 ? factsOf(test) : [];
  const own = outcome ? stated : stated.flatMap(negationsOf);
  return {
    outcomes: new Map(outcomes).set(expressionKey(test), outcome),
    facts: own.length === 1 ? [...facts, ...own] : facts,
  };
}

/** The outcome of a test, or the part of it that is still open. */
function simplified(test: Expression, { outcomes, facts }: Known): Expression | boolean {
  const whole = outcomes.get(expressionKey(test));
  if (whole !== undefined) return whole;
  const parts = conjunctsOf(test).map((part) => {
    const [fact] = facts.length > 0 ? factsOf(part) : [];
    const implied = fact && (implies(facts, fact) || (isFeasible([...facts, fact]) ? undefined : false));
    return outcomes.get(expressionKey(part)) ?? implied ?? part;
  });
  const open = parts.filter((part) => typeof part !== "boolean");
  if (parts.includes(false)) return false;
  return open.length === parts.length ? test : open.length === 0 || open.reduce((a, b) => binary("&&", a, b));
}

/** The code must change nothing that the tests read. */
export function specialized(nodes: readonly Node[], known: Known, context: PassContext): Node[] {
  const change = (root: Expression): Expression =>
    rewrite(root, (node) => {
      const outcome = node.kind === "conditional" && !node.type.lanes && simplified(node.condition, known);
      if (node.kind !== "conditional" || node.type.lanes || typeof outcome !== "boolean") return undefined;
      return change(outcome ? node.whenTrue : node.whenFalse);
    });
  return nodes.flatMap((given) => {
    const node = mapBodies(mapOwnExpressions(given, change), (body) => specialized(body, known, context));
    if (node.kind !== "if") return [node];
    const condition = simplified(node.condition, known);
    if (typeof condition !== "boolean") return [{ ...node, condition }];
    return renamed(condition ? node.whenTrue : node.whenFalse, context.fresh);
  });
}

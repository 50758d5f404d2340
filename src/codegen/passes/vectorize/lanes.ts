/** What is known while an expression is widened to vectors, and scalarization, which serves where nothing else does. */
import { constant, convert, expressionKey, nodesOf, rewrite, type Expression } from "../../../ir/expression.js";
import { paired } from "../../../ir/paired.js";
import { INT, type ValueType } from "../../../ir/types.js";
import { affine, mentions, plus } from "../../../polyhedral/affine.js";
import { withValue } from "../../../ir/nodes.js";
import type { PassContext } from "../pass.js";

/** The vector form of one kind of expression, or undefined for other kinds. It calls `widen` for the operands. */
export type Rule = (node: Expression, lanes: Lanes) => Expression | undefined;

export interface Lanes {
  readonly context: PassContext;
  readonly rules: readonly Rule[];
  /** Lane `l` is the iteration `counter + l`, or the one that `iterations[l]` names. */
  readonly counter: string;
  readonly iterations?: readonly string[];
  readonly count: number;
  /** The locals of which each lane has its own. */
  readonly locals: ReadonlySet<string>;
  /** The keys of what the present statement evaluates or stores to in any case. */
  readonly certain: ReadonlySet<string>;
  /** The code may have loops. A `while` changes nothing in the lanes where its condition has failed. */
  readonly isPredicated?: boolean;
  /** Inside a lazy arm: the test under which a lane evaluates it, and that test's mask. */
  readonly predicate?: { readonly test: Expression; readonly mask: Expression };
}

export function vectorOf(type: ValueType, { count }: Lanes): ValueType {
  return { ...type, lanes: count };
}

/** Whether the lanes may differ in its value. */
export function varies(root: Expression, { counter, locals }: Lanes): boolean {
  return nodesOf(root).some((node) =>
    node.kind === "index" ? mentions(node.value, counter) : node.kind === "local" && locals.has(node.name),
  );
}

/** The predicate, unless all lanes may evaluate the node. */
export function predicateOf(node: Expression, { predicate, certain }: Lanes): Lanes["predicate"] {
  return predicate && !certain.has(expressionKey(node)) ? predicate : undefined;
}

function inLane(root: Expression, lane: number, lanes: Lanes): Expression {
  const { counter, iterations } = lanes;
  return rewrite(withValue(root, counter, iterations ? affine(iterations[lane]!) : plus(counter, lane)), (node) =>
    node.kind === "local" && lanes.locals.has(node.name)
      ? { kind: "lane", type: node.type, operand: { ...node, type: vectorOf(node.type, lanes) }, lane }
      : undefined,
  );
}

/** `test ? value : 0` */
function lazily(test: Expression, value: Expression): Expression {
  const type = value.type.bits < INT.bits ? INT : value.type;
  const arms = { whenTrue: convert(value, type, true), whenFalse: constant(0, type) };
  return convert({ kind: "conditional", type, condition: test, ...arms }, value.type);
}

/** A vector of the node's scalar value in each lane. For a load, that is a gather. */
export function scalarized(node: Expression, lanes: Lanes): Expression {
  const predicate = predicateOf(node, lanes);
  const type = vectorOf(node.type, lanes);
  const gathered = (own: Expression): Expression => ({
    kind: "vector",
    type,
    operands: Array.from({ length: lanes.count }, (_, lane) => inLane(own, lane, lanes)),
  });
  if (!predicate) return gathered(node);
  const whenTrue = gathered(lazily(predicate.test, node));
  if (!lanes.isPredicated) return whenTrue;
  // Mostly all lanes take the arm, and need no test of their own.
  const skips: Expression = { kind: "unary", type: vectorOf(INT, lanes), operator: "!", operand: predicate.mask };
  return { kind: "conditional", type, condition: paired("any", INT, skips), whenTrue, whenFalse: gathered(node) };
}

/** The vector of the node's values in all lanes, by the first rule that applies. */
export function widen(node: Expression, lanes: Lanes): Expression {
  if (!varies(node, lanes)) return { kind: "splat", type: vectorOf(node.type, lanes), operand: node };
  if (node.kind === "local") return { ...node, type: vectorOf(node.type, lanes) };
  for (const rule of lanes.rules) {
    const widened = rule(node, lanes);
    if (widened) return widened;
  }
  return scalarized(node, lanes);
}

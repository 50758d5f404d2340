/** Building and rewriting lists of loop AST nodes. */
import { mapAction } from "./action.js";
import { binary, expressionKey, index, rewrite, type Element, type Expression } from "./expression.js";
import { descendantsOf, mapBodies, type Node } from "./loop-ast.js";
import { isConstant, plus, substitute, times, type Affine, type Constraint } from "../polyhedral/affine.js";
import { conditionOf } from "./condition.js";

/** The node over changed expressions, without entering its children. */
export function mapOwnExpressions(node: Node, change: (expression: Expression) => Expression): Node {
  switch (node.kind) {
    case "assign":
    case "declare":
      return mapAction(node, change);
    case "if":
    case "while":
      return { ...node, condition: change(node.condition) };
    case "loop":
      return { ...node, lower: change(node.lower), upper: change(node.upper) };
    case "let":
      return { ...node, value: change(node.value) };
    case "prefetch":
      return { ...node, element: change(node.element) as Element };
    default:
      return node;
  }
}

export function mapExpressions(nodes: readonly Node[], change: (expression: Expression) => Expression): Node[] {
  return nodes.map((node) => mapBodies(mapOwnExpressions(node, change), (body) => mapExpressions(body, change)));
}

export function withIndices(expression: Expression, change: (value: Affine) => Affine): Expression {
  return rewrite(expression, (node) => (node.kind === "index" ? { ...node, value: change(node.value) } : undefined));
}

export function withValue(expression: Expression, counter: string, value: Affine): Expression {
  return withIndices(expression, (old) => substitute(old, (name) => (name === counter ? value : undefined)));
}

/** The nodes with those of their `instance` nodes in place. */
export function flatten(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node) => (node.kind === "instance" ? flatten(node.body) : [node]));
}

/** The nodes with new names for what they declare, so that several copies can stand in one list. They share their buffers. */
export function renamed(nodes: readonly Node[], fresh: (hint: string) => string): Node[] {
  const [locals, counters] = [new Map<string, string>(), new Map<string, string>()];
  for (const node of flatten(nodes)) {
    if (node.kind === "declare") locals.set(node.local.name, fresh(node.local.name));
    if (node.kind === "let") counters.set(node.counter, fresh(node.counter));
  }
  if (locals.size + counters.size === 0) return [...nodes];
  const declaring = (node: Node): Node => {
    if (node.kind === "instance") return { ...node, body: node.body.map(declaring) };
    return node.kind === "let" ? { ...node, counter: counters.get(node.counter)! } : node;
  };
  return mapExpressions(nodes.map(declaring), (expression) =>
    rewrite(expression, (node) => {
      if (node.kind === "local") return { ...node, name: locals.get(node.name) ?? node.name };
      if (node.kind !== "index" || counters.size === 0) return undefined;
      return { ...node, value: substitute(node.value, (name) => counters.get(name)) };
    }),
  );
}

export function hasLoop(nodes: readonly Node[]): boolean {
  return descendantsOf(nodes).some((node) => node.kind === "loop" || node.kind === "while");
}

export function guarded(constraints: readonly Constraint[], whenTrue: Node[], whenFalse: Node[] = []): Node[] {
  if (constraints.length === 0) return whenTrue;
  if (whenTrue.length + whenFalse.length === 0) return [];
  const condition = conditionOf(constraints);
  // A test that has just failed fails again.
  const [next, other] = whenFalse;
  const isRepeated = next?.kind === "if" && !other && expressionKey(next.condition) === expressionKey(condition);
  return [{ kind: "if", condition, whenTrue, whenFalse: isRepeated ? next.whenFalse : whenFalse }];
}

/** A stack buffer that stands twice in one list is declared once. */
export function withoutRepeatedBuffers(nodes: readonly Node[]): Node[] {
  return nodes
    .filter(
      (node, at) =>
        node.kind !== "buffer" ||
        !nodes.slice(0, at).some((other) => other.kind === "buffer" && other.name === node.name),
    )
    .map((node) => mapBodies(node, withoutRepeatedBuffers));
}

export function indexSum(a: Expression, b: Expression): Expression {
  if (a.kind === "index" && b.kind === "index") return index(plus(a.value, b.value));
  const isZero = (operand: Expression): boolean =>
    operand.kind === "index" && isConstant(operand.value) && operand.value.constant === 0;
  return isZero(a) ? b : isZero(b) ? a : binary("+", a, b);
}

export function indexProduct(a: Expression, factor: Affine): Expression {
  if (isConstant(factor) && factor.constant === 1) return a;
  if (a.kind === "index" && isConstant(factor)) return index(times(a.value, factor.constant));
  if (a.kind === "index" && isConstant(a.value)) return index(times(factor, a.value.constant));
  return binary("*", a, index(factor));
}

/** A name for a local that holds the element's value. */
export function localNameFor({ array }: Element, role: string, fresh: (hint: string) => string): string {
  return fresh(`${array.replace(/(_tile|_packed)?(#.*)?$/, "")}_${role}`);
}

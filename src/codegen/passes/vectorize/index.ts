/**
 * Vectorization of the loops that the plan marked. Their iterations are independent, so each becomes a lane that does the
 * same operations on the same values as before.
 *
 *     for (j = t; j <= t + 7; j++)          for (j = t; j <= t + 7; j += 4)
 *       c[j] += a * b[2 * j];         =>      c[j : 4] += splat(a) * {b[2 * j], b[2 * j + 2], b[2 * j + 4], b[2 * j + 6]};
 *
 * A new vector form of an expression is a rule in `RULES`, and one of a statement is a case in `widenStatement`.
 */
import { mayRaise } from "../../../ir/floating-point.js";
import {
  alwaysEvaluated,
  expressionKey,
  isLazy,
  nodesOf,
  operandsOf,
  type Element,
  type Expression,
  type Local,
} from "../../../ir/expression.js";
import { descendantsOf, mapBodies, type Loop, type Node } from "../../../ir/loop-ast.js";
import { hasVectorForm } from "../../../ir/types.js";
import { expressionsOfNode, expressionsOfProgram } from "../../../ir/uses.js";
import { isConstant } from "../../../polyhedral/affine.js";
import type { PassContext } from "../pass.js";
import { revealsConstants, unroll } from "../unroll.js";
import { mapLoops } from "../walk.js";
import { varies, widen, type Lanes, type Rule } from "./lanes.js";
import { widenChoice, widenTest } from "./masks.js";
import {
  widenAbs,
  widenExtension,
  widenInduction,
  widenOperation,
  widenShift,
  widenSquare,
  widenTruncation,
  widenUnitStride,
} from "./operations.js";

/** What none of them takes is computed lane by lane. */
const RULES: readonly Rule[] = [
  widenUnitStride,
  widenInduction,
  widenExtension,
  widenTruncation,
  widenAbs,
  widenSquare,
  widenTest,
  widenShift,
  widenOperation,
  widenChoice,
];

function knowingEvaluated(stored: readonly Expression[], value: Expression | undefined, lanes: Lanes): Lanes {
  return { ...lanes, certain: new Set([...stored, ...(value ? alwaysEvaluated(value) : [])].map(expressionKey)) };
}

/** A target that is no vector in memory is scattered lane by lane. */
function widenStore(target: Expression, value: Expression, { context }: Lanes): Node[] {
  if (target.kind === "element" || target.kind === "local") return [{ kind: "assign", target, value }];
  const local: Local = { kind: "local", type: value.type, name: context.fresh("lanes") };
  const stores = operandsOf(target).map((cell, lane): Node => ({
    kind: "assign",
    target: cell as Element,
    value: { kind: "lane", type: cell.type, operand: local, lane },
  }));
  return [{ kind: "declare", local, value }, ...stores];
}

function widenStatement(node: Node, outer: Lanes): Node[] | undefined {
  switch (node.kind) {
    case "instance": {
      const body = widenStatements(node.body, outer);
      return body && [{ ...node, body }];
    }
    case "declare": {
      if (!hasVectorForm(node.local.type)) return undefined;
      const lanes = knowingEvaluated([], node.value, outer);
      return [{ ...node, local: widen(node.local, lanes) as Local, value: node.value && widen(node.value, lanes) }];
    }
    case "assign": {
      if (!hasVectorForm(node.target.type) || !varies(node.target, outer)) return undefined;
      const lanes = knowingEvaluated([node.target], node.value, outer);
      return widenStore(widen(node.target, lanes), widen(node.value, lanes), lanes);
    }
    // Control flow that is the same in all lanes stays.
    case "let":
    case "loop":
    case "if": {
      if (!outer.isPredicated || expressionsOfNode(node).some((root) => varies(root, outer))) return undefined;
      let isWhole = true;
      const widened = mapBodies(node, (body) => widenStatements(body, outer) ?? ((isWhole = false), body));
      return isWhole ? [widened] : undefined;
    }
    // Only for predicated code. The condition stays a mask, for the caller to reduce.
    case "while": {
      const body = outer.isPredicated ? widenStatements(node.body, outer) : undefined;
      return body && [{ ...node, condition: widen(node.condition, outer), body }];
    }
    default:
      return undefined;
  }
}

function widenStatements(nodes: readonly Node[], lanes: Lanes): Node[] | undefined {
  const widened = nodes.map((node) => widenStatement(node, lanes));
  return widened.every((own) => own !== undefined) ? widened.flat() : undefined;
}

function lanesFor(body: readonly Node[], counter: string, count: number, context: PassContext): Lanes {
  const locals = new Set(descendantsOf(body).flatMap((node) => (node.kind === "declare" ? [node.local.name] : [])));
  return { context, rules: RULES, counter, count, locals, certain: new Set() };
}

/** The code of one iteration as that of `count` independent ones, if each of its statements has a vector form. */
export function vectorized(
  body: readonly Node[],
  counter: string,
  count: number,
  context: PassContext,
  isPredicated: boolean = false,
): Node[] | undefined {
  const roots = expressionsOfProgram(body);
  // A lane computes what only another needs, and that may raise a flag.
  if (context.scop.readsFlags && roots.some(mayRaise) && roots.some((root) => nodesOf(root).some(isLazy)))
    return undefined;
  return widenStatements(body, { ...lanesFor(body, counter, count, context), isPredicated });
}

/** Likewise, where each lane runs the iteration that a counter of its own names. */
export function gathered(
  body: readonly Node[],
  counter: string,
  iterations: readonly string[],
  context: PassContext,
): Node[] | undefined {
  const rules = RULES.filter((rule) => rule !== widenUnitStride && rule !== widenInduction);
  return widenStatements(body, { ...lanesFor(body, counter, iterations.length, context), rules, iterations });
}

/** Whether vector code computes some values in one lane after the other. */
export function isLaneByLane(nodes: readonly Node[]): boolean {
  return expressionsOfProgram(nodes)
    .flatMap((root) => nodesOf(root))
    .some((node) => node.kind === "vector" && node.operands.some(({ kind }) => kind !== "index"));
}

/** Whether the iterations take turns in a buffer that must stay in memory. As lanes, they would overwrite each other's cells. */
export function reusesBuffer({ privates = [], body }: Loop, { heap }: PassContext): boolean {
  if (privates.length === 0) return false;
  const isFixed = (subscript: Expression): boolean => subscript.kind === "index" && isConstant(subscript.value);
  return expressionsOfProgram(body)
    .flatMap((root) => nodesOf(root))
    .some(
      (node) =>
        node.kind === "element" &&
        privates.includes(node.array) &&
        (heap.has(node.array) || !node.subscripts.every(isFixed)),
    );
}

export function vectorize(nodes: readonly Node[], context: PassContext): Node[] {
  return mapLoops(nodes, (given) => {
    const { counter, lanes } = given;
    if (!lanes) return [given];
    const loop = { ...given, lanes: undefined, body: unroll(given.body, context) };
    const isFit = !revealsConstants(loop) && !reusesBuffer(loop, context);
    const body = isFit ? vectorized(loop.body, counter, lanes, context) : undefined;
    return [body ? { ...loop, step: lanes, body } : loop];
  });
}

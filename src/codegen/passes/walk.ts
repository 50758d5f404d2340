/** The ways in which passes go over the loop AST. */
import { allOf, conditionOf } from "../../ir/condition.js";
import { partsOfKernel } from "../../ir/device.js";
import { binary, index } from "../../ir/expression.js";
import { descendantsOf, mapBodies, type Loop, type Node } from "../../ir/loop-ast.js";
import { addScaled, affine, floorDiv, minus, plus, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { simplify } from "../../polyhedral/convex.js";
import { simpleHull } from "../../polyhedral/set.js";
import { entryConditionsOf, factsInside, mapBodiesKnowing } from "./facts.js";
import type { PassContext } from "./pass.js";

/** Replaces each loop, the innermost first. */
export function mapLoops(nodes: readonly Node[], change: (loop: Loop) => readonly Node[]): Node[] {
  return nodes.flatMap((given) => {
    const node = mapBodies(given, (body) => mapLoops(body, change));
    return node.kind === "loop" ? change(node) : [node];
  });
}

/**
 * Replaces the code within which work may move: all of it, or on a device the body of each kernel. `facts` hold where it
 * starts, and `workItems` are the counters that tell a work-item from the others of its group.
 */
export function mapRoutines(
  nodes: readonly Node[],
  { scop, isOnDevice }: PassContext,
  change: (body: readonly Node[], facts: readonly Constraint[], workItems?: ReadonlySet<string>) => readonly Node[],
): readonly Node[] {
  const onHost = (list: readonly Node[], facts: readonly Constraint[]): Node[] =>
    list.map((node) => {
      if (node.kind !== "team") return mapBodiesKnowing(node, facts, onHost);
      const { grid, body } = partsOfKernel(node);
      const items = new Set(grid.flatMap(({ axis, counter }) => (axis!.level === "item" ? [counter] : [])));
      const changed = change(body, [...facts, ...grid.flatMap(factsInside)], items);
      return { ...node, body: grid.reduceRight((inner, loop) => [{ ...loop, body: inner }], changed) };
    });
  return (isOnDevice ? onHost : change)(nodes, simpleHull(scop.context));
}

/** Whether `mapLoopsKnowing` can put code before and after the loop. */
export function mayHavePreheader(loop: Loop): boolean {
  return !loop.shared && loop.step === 1 && entryConditionsOf(loop) !== undefined;
}

/**
 * Replaces each loop without a barrier, the innermost first, given the facts that hold in its body. Where one node
 * becomes several, they get a zero-trip test: they run only if the loop has an iteration.
 */
export function mapLoopsKnowing(
  nodes: readonly Node[],
  context: PassContext,
  change: (loop: Loop, facts: readonly Constraint[]) => readonly Node[],
): readonly Node[] {
  const tests = new Map<Node, readonly Constraint[]>();
  const visitLoop = (loop: Loop, facts: readonly Constraint[]): readonly Node[] => {
    if (descendantsOf(loop.body).some(({ kind }) => kind === "barrier")) return [loop];
    const whenTrue = change(loop, [...facts, ...factsInside(loop)]);
    const entered = whenTrue.length > 1 ? simplify(entryConditionsOf(loop)!, facts) : [];
    if (!entered) return [];
    if (entered.length === 0) return whenTrue;
    const test: Node = { kind: "if", condition: conditionOf(entered), whenTrue, whenFalse: [] };
    tests.set(test, entered);
    return [test];
  };
  /** A zero-trip test joins the loop's own guard. */
  const joined = (node: Node): Node => {
    if (node.kind !== "if" || node.whenFalse.length > 0) return node;
    const [test] = node.whenTrue;
    if (test?.kind !== "if" || node.whenTrue.length > 1 || !tests.has(test)) return node;
    return { ...test, condition: allOf([node.condition, ...tests.get(test)!.map((part) => conditionOf([part]))]) };
  };
  const visit = (list: readonly Node[], facts: readonly Constraint[]): Node[] =>
    list.flatMap((given) => {
      const node = mapBodiesKnowing(given, facts, visit);
      return node.kind === "loop" ? visitLoop(node, facts) : [joined(node)];
    });
  return mapRoutines(nodes, context, visit);
}

/** The first iteration after the last whole strip of a loop that runs, and what must be computed to name it. */
export function restOf(
  { counter, lower, upper }: Loop,
  strip: number,
  { fresh }: PassContext,
): { rest: Affine; before: Node[] } {
  if (lower.kind === "index" && upper.kind === "index") {
    const strips = floorDiv(minus(plus(upper.value, 1), lower.value), strip);
    return { rest: addScaled(lower.value, strips, strip), before: [] };
  }
  const [name, end] = [fresh(`${counter}_rest`), binary("+", upper, index(1))];
  const value = binary("-", end, binary("%", binary("-", end, lower), index(strip)));
  return { rest: affine(name), before: [{ kind: "let", counter: name, value }] };
}

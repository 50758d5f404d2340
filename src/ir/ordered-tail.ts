/**
 * Splits one iteration of a loop with dependences in two. The part `ahead` reads no cell that the loop has changed and sets
 * only locals, so it may run for many iterations at once. The `tail` does all else, and keeps its order.
 *
 *     d = x[i] - y[i];                ahead:  d = x[i] - y[i]; term = sqrt(d * d + 1);
 *     s += sqrt(d * d + 1);     =>    tail:   s += term;
 *
 * What the tail might skip is computed ahead only if it cannot trap.
 */
import { mapRoundedOperands } from "./contraction.js";
import { coefficientOf, hasFloor, type Affine } from "../polyhedral/affine.js";
import { changesOf, meets, readsOf, storageOf } from "./effects.js";
import { affineCellOf, alwaysEvaluated, dependsOn, expressionKey, isLazy, mapOperands, nodesOf } from "./expression.js";
import type { Expression, Local } from "./expression.js";
import { groupBy } from "./groups.js";
import { mapBodies, type Node } from "./loop-ast.js";
import { flatten, mapOwnExpressions } from "./nodes.js";
import { mayTrap } from "./traps.js";
import { expressionsOfNode, expressionsOfProgram } from "./uses.js";

export interface Split {
  readonly ahead: readonly Node[];
  readonly tail: readonly Node[];
  /** The locals through which `ahead` hands values to the tail. Each is set once. */
  readonly handed: readonly Local[];
}

export interface Splitting {
  readonly counter: string;
  /** Whether an operation may run ahead. */
  readonly hasLanes: (node: Expression) => boolean;
  readonly fresh: (hint: string) => string;
}

/** The arrays of which each iteration touches one cell, and each another. */
function walkedOnce(nodes: readonly Node[], counter: string): string[] {
  const cells = expressionsOfProgram(nodes)
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "element");
  const moves = (subscript: Affine): boolean => coefficientOf(subscript, counter) !== 0 && !hasFloor(subscript);
  return [...groupBy(cells, storageOf)]
    .filter(([, own]) => new Set(own.map(expressionKey)).size === 1 && affineCellOf(own[0]!)?.some(moves))
    .map(([key]) => key);
}

export function splitOffTail(nodes: readonly Node[], { counter, hasLanes, fresh }: Splitting): Split {
  const top = flatten(nodes);
  const own = new Set(top.flatMap((node) => (node.kind === "declare" ? [storageOf(node.local)] : [])));
  const ordered = new Set([...changesOf(nodes)].filter((key) => !own.has(key)));
  // Until its iteration stores to it, such a cell has the value that it had before the loop.
  const walked = walkedOnce(nodes, counter);
  const intact = new Map(
    top.map((node, at) => {
      const stored = changesOf(top.slice(0, node.kind === "assign" ? at : at + 1));
      return [node, new Set(walked.filter((key) => !stored.has(key)))];
    }),
  );
  const isFree = (root: Expression, node: Node): boolean =>
    [...readsOf(root)].every((key) => !ordered.has(key) || intact.get(node)!.has(key)) && nodesOf(root).every(hasLanes);
  const goesAhead = (node: Node): boolean => {
    const target = node.kind === "declare" ? node.local : node.kind === "assign" ? node.target : undefined;
    return target?.kind === "local" && [target, ...expressionsOfNode(node)].every((root) => isFree(root, node));
  };
  for (let size = -1; size < ordered.size;) {
    size = ordered.size;
    for (const key of changesOf(top.filter((node) => !goesAhead(node)))) ordered.add(key);
  }

  const loads = top.flatMap(expressionsOfNode).flatMap(alwaysEvaluated);
  const certain = new Set(loads.filter((node) => node.kind === "element" && affineCellOf(node)).map(expressionKey));
  const isWork = (root: Expression): boolean =>
    meets(readsOf(root), own) || (dependsOn(root, counter) && /^(binary|call|conditional)$/.test(root.kind));
  const handed: Local[] = [];

  const split = (node: Node): [ahead: Node[], tail: Node[]] => {
    if (node.kind === "instance") {
      const parts = node.body.map(split);
      const wrapped = (body: Node[]): Node[] => (body.length > 0 ? [{ ...node, body }] : []);
      return [wrapped(parts.flatMap(([ahead]) => ahead)), wrapped(parts.flatMap(([, tail]) => tail))];
    }
    if (goesAhead(node)) return [[node], []];
    const ahead: Node[] = [];
    const hand = (value: Expression, isSure: boolean): Expression => {
      if (!isFree(value, node) || !isWork(value) || (!isSure && mayTrap(value, certain))) {
        let at = 0;
        return isLazy(value)
          ? mapOperands(value, (operand) => hand(operand, at++ === 0 && isSure))
          : mapRoundedOperands(value, (operand) => hand(operand, isSure));
      }
      const local: Local = { kind: "local", type: value.type, name: fresh("term") };
      handed.push(local);
      ahead.push({ kind: "declare", local, value });
      return local;
    };
    const changed = (inner: Node, isSure: boolean): Node =>
      mapBodies(
        mapOwnExpressions(inner, (root) => hand(root, isSure)),
        (body) => body.map((child) => changed(child, false)),
      );
    const tail = [changed(node, true)];
    return [ahead, tail];
  };
  const parts = nodes.map(split);
  return { ahead: parts.flatMap(([ahead]) => ahead), tail: parts.flatMap(([, tail]) => tail), handed };
}

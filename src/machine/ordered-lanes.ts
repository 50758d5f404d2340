/**
 * The innermost loops with dependences in which it pays to compute the terms in vectors (`ir/ordered-tail.ts`): those that
 * the C compiler leaves scalar for the terms' sake. The step and the pass both ask here.
 */
import { changesOf, meets, readsOf, usesOf } from "../ir/effects.js";
import { expressionKey, readsData, type Expression } from "../ir/expression.js";
import { descendantsOf, type Node } from "../ir/loop-ast.js";
import { assuming } from "../ir/net-effect.js";
import { flatten, mapExpressions } from "../ir/nodes.js";
import { splitOffTail, type Split, type Splitting } from "../ir/ordered-tail.js";
import type { Scop } from "../ir/scop.js";
import { hasVectorForm } from "../ir/types.js";
import { hasVectorCall, vectorizationOf, type LoopBody, type Vectorization } from "./lanes.js";
import type { Target } from "./target.js";

export function splittingFor(counter: string, target: Target, fresh: Splitting["fresh"]): Splitting {
  const hasLanes = (node: Expression): boolean => {
    if (!hasVectorForm(node.type) || node.type.lanes) return false;
    if (node.kind === "call") return hasVectorCall(node, target);
    const divides = node.kind === "binary" && "/%".includes(node.operator) && node.type.kind !== "float";
    return !divides || node.right.kind === "literal";
  };
  return { counter, hasLanes, fresh };
}

export interface OrderedLanes extends Vectorization {
  readonly lanes: number;
  /** The test on data that the iterations make first, where it does not depend on their order. */
  readonly branch?: Expression;
  /** Of an iteration that takes the branch. */
  readonly split: Split;
}

function taking(test: Expression, nodes: readonly Node[]): Node[] {
  const isTest = (node: Node): node is Node & { kind: "if" } =>
    node.kind === "if" && expressionKey(node.condition) === expressionKey(test);
  const taken = flatten(nodes).flatMap((node) => (isTest(node) ? node.whenTrue : [node]));
  return mapExpressions(taken, (root) => assuming(test, true, root));
}

/** The test, and those of the nodes before the first branch that it depends on. */
function sliceFor(test: readonly Node[], nodes: readonly Node[]): readonly Node[] {
  const before = nodes.slice(
    0,
    nodes.findIndex(({ kind }) => kind === "if"),
  );
  return before.reduceRight(
    (slice, node) => (meets(usesOf(slice), changesOf([node])) ? [node, ...slice] : slice),
    test,
  );
}

export function orderedLanesOf({ nodes, counter }: LoopBody, scop: Scop, target: Target): OrderedLanes | undefined {
  if (!descendantsOf(nodes).every(({ kind }) => /^(assign|declare|if|instance)$/.test(kind))) return undefined;
  let names = 0;
  const splitting = splittingFor(counter, target, (hint) => `${hint}#${names++}`);
  const all = flatten(nodes);
  const test = all.find((node) => node.kind === "if")?.condition;
  const whole = splitOffTail(nodes, splitting);
  const branch = test && readsData(test) && !meets(readsOf(test), changesOf(whole.tail)) ? test : undefined;
  const split = branch ? splitOffTail(taking(branch, nodes), splitting) : whole;
  const opening: Node[] = branch ? [{ kind: "if", condition: branch, whenTrue: [], whenFalse: [] }] : [];
  // Where lanes disagree at the branch, they start over one by one, and all that was gathered for its test is wasted.
  if (branch && vectorizationOf({ nodes: sliceFor(opening, all), counter }, scop, target).gathers) return undefined;
  const ahead = { nodes: [...opening, ...split.ahead], counter };
  const { lanes, ...rest } = vectorizationOf(ahead, scop, target, split.handed.length);
  return lanes && split.handed.length > 0 ? { ...rest, lanes, branch, split } : undefined;
}

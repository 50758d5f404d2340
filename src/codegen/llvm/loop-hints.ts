/** What a loop's metadata tells LLVM's vectorizer and unroller. */
import { nodesOf } from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { hasVectorForm } from "../../ir/types.js";
import { expressionsOfProgram } from "../guard-uses.js";
import { flatten, hasLoop } from "../nodes.js";
import { hasVectorIntrinsic } from "./calls.js";

/** `group` holds the accesses of a loop whose iterations are independent. */
export function hintsFor(loop: Loop, group: string | undefined, isRemainder: boolean): string[] {
  const hints = ['!"llvm.loop.mustprogress"'];
  if (group) hints.push(`!"llvm.loop.parallel_accesses", ${group}`);
  if (isRemainder) hints.push('!"llvm.loop.vectorize.enable", i1 false');
  else if (group && isSureToVectorize(loop)) hints.push('!"llvm.loop.vectorize.enable", i1 true');
  if ((loop.unroll ?? 1) > 1) hints.push(`!"llvm.loop.unroll.count", i32 ${loop.unroll}`);
  return hints;
}

/** LLVM warns of a request that it cannot follow, and IR has no way to switch that off. Other loops are its choice. */
function isSureToVectorize({ body }: Loop): boolean {
  const nodes = expressionsOfProgram(body).flatMap((expression) => nodesOf(expression));
  return (
    descendantsOf(body).every(({ kind }) => !["loop", "while", "buffer", "prefetch"].includes(kind)) &&
    nodes.every(
      (node) =>
        hasVectorForm(node.type) && !node.type.lanes && (node.kind !== "call" || hasVectorIntrinsic(node.callee)),
    )
  );
}

/** The innermost loops of a list that take what a loop in vectors before them has left of their counter's range. */
export function remaindersIn(nodes: readonly Node[]): Set<Node> {
  const remainders = new Set<Node>();
  const inVectors = new Set<string>();
  for (const node of flatten(nodes)) {
    if (node.kind === "loop" && node.step === 1 && inVectors.has(node.counter) && !hasLoop(node.body))
      remainders.add(node);
    for (const loop of node.kind === "if" ? node.whenTrue : [node]) {
      if (loop.kind !== "loop" || loop.step === 1 || hasLoop(loop.body)) continue;
      if (expressionsOfProgram(loop.body).some(({ type }) => type.lanes)) inVectors.add(loop.counter);
    }
  }
  return remainders;
}

/** What a loop's metadata tells LLVM's vectorizer and unroller. */
import { nodesOf, type Expression } from "../../ir/expression.js";
import { descendantsOf, type Loop } from "../../ir/loop-ast.js";
import { hasVectorForm } from "../../ir/types.js";
import { isConstant, minus, type Affine } from "../../polyhedral/affine.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { hasVectorIntrinsic } from "./calls.js";
import type { Machine } from "./machine.js";

/** A shorter loop may not fill one vector. */
const FEWEST_TRIPS = 16;

/** `group` holds the accesses of a loop whose iterations are independent. */
export function hintsFor(loop: Loop, group: string | undefined, isRemainder: boolean, machine: Machine): string[] {
  const hints = ['!"llvm.loop.mustprogress"'];
  if (group) hints.push(`!"llvm.loop.parallel_accesses", ${group}`);
  if (isRemainder) hints.push('!"llvm.loop.vectorize.enable", i1 false');
  else if (group && shouldVectorize(loop, machine)) hints.push('!"llvm.loop.vectorize.enable", i1 true');
  if ((loop.unroll ?? 1) > 1) hints.push(`!"llvm.loop.unroll.count", i32 ${loop.unroll}`);
  return hints;
}

/** LLVM warns of a request that it cannot follow, and IR has no way to switch that off. Other loops are its choice. */
function shouldVectorize(loop: Loop, { instructionSet }: Machine): boolean {
  const { body } = loop;
  // 32-bit ARM may have no vector unit, and NEON would flush subnormal numbers there.
  if (instructionSet.flushesSubnormals || mostTripsOf(loop) < FEWEST_TRIPS) return false;
  const nodes = expressionsOfProgram(body).flatMap((expression) => nodesOf(expression));
  return (
    descendantsOf(body).every(({ kind }) => !["loop", "while", "buffer", "prefetch"].includes(kind)) &&
    nodes.every(
      (node) =>
        hasVectorForm(node.type) && !node.type.lanes && (node.kind !== "call" || hasVectorIntrinsic(node.callee)),
    )
  );
}

/** As far as the bounds show it by themselves. */
function mostTripsOf({ lower, upper, step }: Loop): number {
  const partsOf = (bound: Expression, operator: "min" | "max"): Affine[] => {
    if (bound.kind === "index") return [bound.value];
    const holdsAll = bound.kind === "extremum" && bound.operator === operator;
    return holdsAll ? bound.operands.flatMap((operand) => partsOf(operand, operator)) : [];
  };
  const lengths = partsOf(upper, "min").flatMap((last) => partsOf(lower, "max").map((first) => minus(last, first)));
  return Math.min(...lengths.filter(isConstant).map(({ constant }) => Math.floor(constant / step) + 1));
}

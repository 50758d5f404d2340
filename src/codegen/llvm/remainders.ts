/** Finds the loops that take what whole vectors leave over. They are too short for LLVM's vectorizer to gain from. */
import { nodesOf } from "../../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { isConstant, minus } from "../../polyhedral/affine.js";
import { expressionsOfProgram, variablesIn } from "../../ir/uses.js";
import { hasLoop } from "../../ir/nodes.js";

/** A loop with a longer step walks cache tiles. */
const MOST_VECTORS_IN_A_STRIP = 4;

/** Whether each iteration handles a few vectors along the counter. */
function isInVectors({ counter, step, body }: Loop): boolean {
  if (step === 1) return false;
  return expressionsOfProgram(body)
    .flatMap((expression) => nodesOf(expression))
    .some((node) => {
      const { lanes } = node.type;
      if (node.kind !== "element" || !lanes || step % lanes !== 0) return false;
      return step <= MOST_VECTORS_IN_A_STRIP * lanes && variablesIn(node.subscripts).has(counter);
    });
}

function hasFixedLength({ lower, upper }: Loop): boolean {
  return lower.kind === "index" && upper.kind === "index" && isConstant(minus(upper.value, lower.value));
}

/** A remainder covers part of one strip of vectors, or follows a loop in vectors over its own counter. */
export function remaindersIn(nodes: readonly Node[]): Set<Loop> {
  const loops = descendantsOf(nodes).filter((node) => node.kind === "loop");
  const inVectors = new Set(loops.filter(isInVectors));
  const strips = new Set([...inVectors].map(({ counter }) => counter));
  return new Set(
    loops.filter((loop, at) => {
      if (loop.step !== 1 || loop.simd || hasLoop(loop.body) || hasFixedLength(loop)) return false;
      const previous = loops[at - 1];
      if (previous?.counter === loop.counter && inVectors.has(previous)) return true;
      return [...variablesIn([loop.lower])].some((counter) => strips.has(counter));
    }),
  );
}

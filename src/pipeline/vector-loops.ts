/**
 * Which of a plan's independent loops the report may call vector loops: those that we have written in vectors, and
 * those that gcc and clang both vectorize from `-O2` on. Of any other, the plan's mark is only a hope.
 */
import { nodesOf, operandsOf, type Element, type Expression } from "../ir/expression.js";
import { descendantsOf, type Loop, type Node } from "../ir/loop-ast.js";
import { loopNamerOf } from "../ir/loop-names.js";
import { hasLoop } from "../ir/nodes.js";
import { membersOf, type ScheduleTree } from "../ir/schedule-tree.js";
import { isContiguous, type Scop } from "../ir/scop.js";
import { hasVectorForm } from "../ir/types.js";
import { expressionsOfProgram } from "../ir/uses.js";
import { stepOf, vectorizationOf } from "../machine/lanes.js";
import type { Target } from "../machine/target.js";
import { mentions } from "../polyhedral/affine.js";

function valuesIn(nodes: readonly Node[]): Expression[] {
  return expressionsOfProgram(nodes).flatMap((root) => nodesOf(root));
}

function isLeftToCompiler({ simd, counter, body }: Loop, scop: Scop, target: Target): boolean {
  if (!simd || vectorizationOf({ nodes: body, counter }, scop, target).defeatsCompiler) return false;
  const inner = descendantsOf(body);
  const locals = inner.flatMap((node) => (node.kind === "declare" ? node.local.name : []));
  const counters = [counter, ...inner.flatMap((node) => (node.kind === "let" ? node.counter : []))];
  const varies = (root: Expression): boolean =>
    nodesOf(root).some((node) =>
      node.kind === "local"
        ? locals.includes(node.name)
        : node.kind === "index" && counters.some((one) => mentions(node.value, one)),
    );
  const isAlongRow = ({ array, subscripts }: Element): boolean => {
    const own = scop.arrays.find(({ name, layout }) => name === array && layout.kind !== "temporary");
    const step = Math.abs(stepOf(subscripts.at(-1)!, counter, varies));
    return (!own || isContiguous(own)) && !subscripts.slice(0, -1).some(varies) && step === 1;
  };
  const isWideInteger = ({ type }: Expression): boolean => type.kind === "integer" && type.bits > 32;
  const hasInstruction = (node: Expression): boolean => {
    if (node.kind === "element") return isAlongRow(node);
    const mixes = node.kind === "convert" && [node, node.operand].some(({ type }) => type.kind === "float");
    const multiplies = node.kind === "binary" && "*/%".includes(node.operator);
    return !(mixes || multiplies) || ![node, ...operandsOf(node)].some(isWideInteger);
  };
  const moving = valuesIn(body).filter(varies);
  const addressing = new Set(
    moving
      .filter(({ kind }) => kind === "element")
      .flatMap(operandsOf)
      .flatMap((root) => nodesOf(root)),
  );
  return (
    inner.every((node) => node.kind !== "if" || !varies(node.condition)) &&
    moving.every(
      (node) => (node.kind !== "element" && addressing.has(node)) || (hasVectorForm(node.type) && hasInstruction(node)),
    )
  );
}

/** `body` is the final code for `tree`. */
export function vectorLoopNotes(tree: ScheduleTree, body: readonly Node[], scop: Scop, target: Target): string[] {
  const nameOf = loopNamerOf(scop);
  const marked = new Set(
    membersOf(tree).flatMap(({ mark, counter }) => (mark?.kind === "simd" ? nameOf(counter) : [])),
  );
  const isOwn = (loop: Loop): boolean =>
    loop.step > 1 && !hasLoop(loop.body) && valuesIn(loop.body).some(({ type }) => type.lanes);
  const loops = descendantsOf(body).filter((node) => node.kind === "loop");
  return [...marked].flatMap((name) => {
    const own = loops.filter(({ counter }) => nameOf(counter) === name);
    if (own.some((loop) => isOwn(loop) || isLeftToCompiler(loop, scop, target))) return `loop ${name} is a vector loop`;
    return own.some(({ simd }) => simd) ? `loop ${name} is marked as independent` : [];
  });
}

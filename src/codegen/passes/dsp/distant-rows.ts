/**
 * Neighbouring rows, read side by side, are short streams that a processor does not fetch ahead. Where a matrix is read
 * once, the rows of a block are therefore taken from distant parts of it, so that each part is one long stream.
 *
 *     rows o, o + 1, o + 2, o + 3      =>      rows o, o + m / 4, o + 2 * (m / 4), o + 3 * (m / 4)
 */
import { dependsOn, expressionKey, index, nodesOf, type Element } from "../../../ir/expression.js";
import { descendantsOf, type Loop } from "../../../ir/loop-ast.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import type { Pairing } from "./instructions.js";
import { tripsOf } from "./strips.js";

/** Fewer rows than this stay in the caches. */
const LEAST_ROWS = 256;

/** Whether each iteration changes only its own locals, and cells that no other iteration touches. */
function isIndependent({ counter, body }: Loop, cells: readonly Element[]): boolean {
  const nodes = descendantsOf(body);
  const declared = new Set(nodes.flatMap((node) => (node.kind === "declare" ? node.local.name : [])));
  const ownerOf = ({ subscripts }: Element): number =>
    subscripts.map(expressionKey).indexOf(expressionKey(index(counter)));
  return nodes.every((node) => {
    if (node.kind !== "assign") return /^(declare|let|if|loop|instance)$/.test(node.kind);
    const { target } = node;
    if (target.kind === "local") return declared.has(target.name);
    if (target.kind !== "element" || target.type.lanes || ownerOf(target) < 0) return false;
    return cells.every((cell) => cell.array !== target.array || ownerOf(cell) === ownerOf(target));
  });
}

export function takesDistantRows(loop: Loop, { family, scop }: Pairing): boolean {
  const isReadOnce = scop.statements.every(({ iterators }) => iterators.length <= 2);
  if (family !== "pmaddwd" || !isReadOnce || tripsOf(loop) < LEAST_ROWS) return false;
  const cells = expressionsOfProgram(loop.body)
    .flatMap((root) => nodesOf(root))
    .filter((node) => node.kind === "element");
  const sweeps = descendantsOf(loop.body).filter((node) => node.kind === "loop");
  const isRow = ({ subscripts }: Element): boolean =>
    subscripts.slice(0, -1).some((row) => dependsOn(row, loop.counter)) &&
    sweeps.some(({ counter }) => dependsOn(subscripts.at(-1)!, counter));
  return cells.some(isRow) && isIndependent(loop, cells);
}

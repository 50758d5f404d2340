/** The storage of `promote` nodes: locals, stack buffers and heap buffers, and the addresses of their cells. */
import {
  binary,
  constant,
  convert,
  index,
  mapOperands,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import type { Promote } from "../../ir/schedule-tree.js";
import { cellVariable } from "../../ir/scop.js";
import { INDEX, type ScalarType } from "../../ir/types.js";
import { addScaled, affine, coefficientOf, isConstant, modulo, type Affine } from "../../polyhedral/affine.js";
import { indexProduct, indexSum } from "../../ir/nodes.js";
import type { Output, Scope } from "./scope.js";

const LARGEST_STACK_BUFFER = 2048;

/** A register tile's buffers end with their block, but temporaries may all be there at once, so they share a budget. */
function reserveStack(
  buffer: string,
  isPack: boolean,
  bytes: number,
  { stack, stackBytes = Infinity }: Output,
): boolean {
  if (bytes > LARGEST_STACK_BUFFER) return false;
  if (isPack || stack.has(buffer)) return true;
  if ([...stack.values()].reduce((sum, taken) => sum + taken, bytes) > stackBytes) return false;
  stack.set(buffer, bytes);
  return true;
}

/** Reserves the buffer, and gives the nodes that must precede its uses. */
export function allocate(promote: Promote, type: ScalarType, scope: Scope): Node[] {
  const { buffer, dimensions } = promote;
  if (dimensions.length === 0) {
    // The value is never read, but compilers can't always see that.
    const zero = constant(0, type);
    return [{ kind: "declare", local: { kind: "local", type, name: buffer }, value: zero }];
  }
  const sizes = dimensions.map(({ size }) => size);
  scope.output.shapes.set(buffer, sizes);
  return reserve(buffer, type, sizes, scope, promote.role === "pack");
}

/** The same for a buffer with the product of these sizes. */
export function reserve(
  buffer: string,
  type: ScalarType,
  sizes: readonly Affine[],
  { output, inTeam }: Scope,
  isPack: boolean = false,
): Node[] {
  const fixed = sizes.filter(isConstant).reduce((product, size) => product * size.constant, 1);
  const variable = sizes.filter((size) => !isConstant(size));
  if (variable.length === 0 && reserveStack(buffer, isPack, (fixed * type.bits) / 8, output))
    return [{ kind: "buffer", name: buffer, type, size: fixed }];
  const size = [...(fixed === 1 ? [] : [affine(fixed)]), ...variable].map((factor) => index(factor));
  output.heap.set(buffer, { name: buffer, type, size, perThread: inTeam });
  return [];
}

/** A position over the cell variables, at the given subscripts. */
function positionAt(position: Affine, subscripts: readonly Expression[]): Expression {
  let rest = position;
  let result = index(0);
  for (const [at, subscript] of subscripts.entries()) {
    const factor = coefficientOf(position, cellVariable(at));
    if (factor === 0) continue;
    rest = addScaled(rest, affine(cellVariable(at)), -factor);
    result = indexSum(
      result,
      indexProduct(subscript.kind === "index" ? index(subscript.value) : convert(subscript, INDEX), affine(factor)),
    );
  }
  return indexSum(result, index(rest));
}

/** From 0 to `length - 1`, also for a negative position. */
function inRing(position: Expression, length: number): Expression {
  if (position.kind === "index") return index(modulo(position.value, length));
  return binary("%", indexSum(binary("%", position, index(length)), index(length)), index(length));
}

export function cellOf(
  { buffer, dimensions }: Promote,
  type: ScalarType,
  subscripts: readonly Expression[],
): Element | Local {
  if (dimensions.length === 0) return { kind: "local", type, name: buffer };
  return {
    kind: "element",
    type,
    array: buffer,
    subscripts: dimensions.map(({ position, size, window }) =>
      window ? inRing(positionAt(position, subscripts), size.constant) : positionAt(position, subscripts),
    ),
  };
}

/** Moves the elements of private arrays to their buffers. */
export function inBuffers(expression: Expression, scope: Scope): Expression {
  const node = mapOperands(expression, (operand) => inBuffers(operand, scope));
  if (node.kind !== "element") return node;
  const promotion = scope.promotions.findLast(
    (candidate) => candidate.role === "private" && candidate.array === node.array,
  );
  return promotion ? cellOf(promotion, node.type, node.subscripts) : node;
}

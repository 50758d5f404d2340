/** The storage of `promote` nodes: locals, stack buffers and heap buffers, and the addresses of their cells. */
import {
  binary,
  constant,
  convert,
  index,
  mapOperands,
  nodesOf,
  rewrite,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { subtreesOf, type Promote, type ScheduleTree } from "../../ir/schedule-tree.js";
import { cellVariable } from "../../ir/scop.js";
import { INDEX, type ScalarType } from "../../ir/types.js";
import { addScaled, affine, coefficientOf, isConstant, plus, times, type Affine } from "../../polyhedral/affine.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { mapExpressions } from "../nodes.js";
import type { Output, Scope } from "./scope.js";

const LARGEST_STACK_BUFFER = 2048;

/** A register tile's buffers end with their block, but temporaries may all be there at once, so they share a budget. */
function reserveStack({ buffer, role }: Promote, bytes: number, { stack, stackBytes = Infinity }: Output): boolean {
  if (bytes > LARGEST_STACK_BUFFER) return false;
  if (role === "pack" || stack.has(buffer)) return true;
  if ([...stack.values()].reduce((sum, taken) => sum + taken, bytes) > stackBytes) return false;
  stack.set(buffer, bytes);
  return true;
}

/** Reserves the buffer, and gives the nodes that must precede its uses. */
export function allocate(promote: Promote, type: ScalarType, { output, inTeam }: Scope): Node[] {
  const { buffer, dimensions } = promote;
  if (dimensions.length === 0) {
    // The value is never read, but compilers can't always see that.
    const zero = constant(0, type);
    return [{ kind: "declare", local: { kind: "local", type, name: buffer }, value: zero }];
  }
  const sizes = dimensions.map(({ size }) => size);
  output.shapes.set(buffer, sizes);
  const fixed = sizes.filter(isConstant).reduce((product, size) => product * size.constant, 1);
  const variable = sizes.filter((size) => !isConstant(size));
  if (variable.length === 0 && reserveStack(promote, (fixed * type.bits) / 8, output))
    return [{ kind: "buffer", name: buffer, type, size: fixed }];
  const size = [...(fixed === 1 ? [] : [affine(fixed)]), ...variable].map((factor) => index(factor));
  output.heap.set(buffer, { name: buffer, type, size, perThread: inTeam });
  return [];
}

/**
 * Whether the iterations around `child`, whose code is `body`, take turns in a buffer that must stay in memory. As the
 * lanes of a vector, they would overwrite each other's cells.
 */
export function reusesBuffer(child: ScheduleTree, body: readonly Node[], { heap }: Output): boolean {
  const own = new Set(subtreesOf(child).flatMap((node) => (node.kind === "promote" ? [node.buffer] : [])));
  if (own.size === 0) return false;
  const isFixed = (subscript: Expression): boolean => subscript.kind === "index" && isConstant(subscript.value);
  return expressionsOfProgram(body)
    .flatMap((root) => nodesOf(root))
    .some(
      (node) =>
        node.kind === "element" && own.has(node.array) && (heap.has(node.array) || !node.subscripts.every(isFixed)),
    );
}

function sum(a: Expression, b: Expression): Expression {
  if (a.kind === "index" && b.kind === "index") return index(plus(a.value, b.value));
  const isZero = (operand: Expression): boolean =>
    operand.kind === "index" && isConstant(operand.value) && operand.value.constant === 0;
  return isZero(a) ? b : isZero(b) ? a : binary("+", a, b);
}

function product(a: Expression, factor: Affine): Expression {
  if (isConstant(factor) && factor.constant === 1) return a;
  if (a.kind === "index" && isConstant(factor)) return index(times(a.value, factor.constant));
  if (a.kind === "index" && isConstant(a.value)) return index(times(factor, a.value.constant));
  return binary("*", a, index(factor));
}

/** A position over the cell variables, at the given subscripts. */
function positionAt(position: Affine, subscripts: readonly Expression[]): Expression {
  let rest = position;
  let result = index(0);
  for (const [at, subscript] of subscripts.entries()) {
    const factor = coefficientOf(position, cellVariable(at));
    if (factor === 0) continue;
    rest = addScaled(rest, affine(cellVariable(at)), -factor);
    result = sum(
      result,
      product(subscript.kind === "index" ? index(subscript.value) : convert(subscript, INDEX), affine(factor)),
    );
  }
  return sum(result, index(rest));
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
    subscripts: dimensions.map(({ position }) => positionAt(position, subscripts)),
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

/** Gives each element of a buffer its one subscript. */
export function linearize(nodes: readonly Node[], { shapes }: Output): Node[] {
  const change = (expression: Expression): Expression =>
    rewrite(expression, (node) => {
      const sizes = node.kind === "element" ? shapes.get(node.array) : undefined;
      if (node.kind !== "element" || !sizes) return undefined;
      const offset = node.subscripts
        .map(change)
        .reduce((outer, subscript, at) => sum(product(outer, sizes[at]!), subscript));
      return { ...node, subscripts: [offset] };
    });
  return mapExpressions(nodes, change);
}

/**
 * Makes the counter of each tile loop the tile's first point, as a person would write it.
 *
 *     for (t = 0; t <= floor((n - 1) / 32); t++)          for (t = 0; t <= n - 1; t += 32)
 *       use(32 * t);                                =>      use(t);
 */
import { index, isTruthValued, mapOperands, rewrite, type Expression } from "../../ir/expression.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import { INDEX } from "../../ir/types.js";
import { addScaled, affine, floorDiv, gcd, times, type Affine } from "../../polyhedral/affine.js";
import { mapOwnExpressions } from "../../ir/nodes.js";

type Scales = ReadonlyMap<string, number>;

function scaled(value: Affine, scales: Scales): Affine {
  return value.terms.reduce((sum, { atom, coefficient }) => {
    if (typeof atom !== "string")
      return addScaled(sum, floorDiv(scaled(atom.numerator, scales), atom.denominator), coefficient);
    const scale = scales.get(atom) ?? 1;
    return coefficient % scale === 0
      ? addScaled(sum, affine(atom), coefficient / scale)
      : addScaled(sum, floorDiv(atom, scale), coefficient);
  }, affine(value.constant));
}

/** The least factor after which the values need no division by a scale. */
function clearingFactor(values: readonly Affine[], scales: Scales): number {
  let factor = 1;
  for (const { atom, coefficient } of values.flatMap((value) => value.terms)) {
    const scale = typeof atom === "string" ? (scales.get(atom) ?? 1) : 1;
    factor *= scale / gcd(scale, coefficient * factor);
  }
  return factor;
}

function scaledExpression(expression: Expression, scales: Scales): Expression {
  return rewrite(expression, (node) => {
    if (node.kind === "index") return { ...node, value: scaled(node.value, scales) };
    if (node.kind !== "binary" || !isTruthValued(node.operator)) return undefined;
    const { left, right } = node;
    if (left.kind !== "index" || right.kind !== "index" || left.type.name !== INDEX.name) return undefined;
    const factor = clearingFactor([left.value, right.value], scales);
    if (factor > MAX_FACTOR) return undefined;
    return {
      ...node,
      left: index(scaled(times(left.value, factor), scales)),
      right: index(scaled(times(right.value, factor), scales)),
    };
  });
}

/** Keeps products with parameters, which are below 2^40, far from overflow. */
const MAX_FACTOR = 4096;

function multiplied(bound: Expression, size: number, isUpper: boolean): Expression {
  if (bound.kind !== "index") return mapOperands(bound, (operand) => multiplied(operand, size, isUpper));
  // For a multiple t of the size, t <= size * floor(e / d) says the same as t <= e * (size / d).
  const floor = bound.value.terms.find(
    ({ atom, coefficient }) => typeof atom !== "string" && coefficient === 1 && size % atom.denominator === 0,
  );
  if (!isUpper || !floor || typeof floor.atom === "string") return index(times(bound.value, size));
  const rest = addScaled(bound.value, { terms: [floor], constant: 0 }, -1);
  return index(addScaled(times(rest, size), floor.atom.numerator, size / floor.atom.denominator));
}

function scaledNodes(nodes: readonly Node[], scales: Scales): Node[] {
  return nodes.map((node) => {
    const size = node.kind === "loop" ? node.tile : undefined;
    const own: Node =
      node.kind === "loop" && size
        ? {
            ...node,
            tile: undefined,
            step: size,
            lower: multiplied(node.lower, size, false),
            upper: multiplied(node.upper, size, true),
          }
        : node;
    const inner = node.kind === "loop" && size ? new Map([...scales, [node.counter, size]]) : scales;
    return mapBodies(
      mapOwnExpressions(own, (expression) => scaledExpression(expression, scales)),
      (body) => scaledNodes(body, inner),
    );
  });
}

export function scaleTiles(nodes: readonly Node[]): Node[] {
  return scaledNodes(nodes, new Map());
}

/**
 * The innermost loops whose iterations are independent but for reductions, at least one of them in floating point. With
 * leave to reorder those, such a loop runs in vectors. The cost model and the pass both ask here.
 */
import { affineCellOf, dependsOn, expressionKey, nodesOf } from "../ir/expression.js";
import type { Element, Expression, Local } from "../ir/expression.js";
import { accumulatorAt, foldOf, type Accumulator } from "../ir/folds.js";
import { flatten } from "../ir/nodes.js";
import type { ReductionOperator } from "../ir/schedule-tree.js";
import { hasVectorForm, INT } from "../ir/types.js";
import { expressionsOfProgram } from "../ir/uses.js";
import { coefficientOf, isConstant, mentionsInFloor, minus } from "../polyhedral/affine.js";
import { hasVectorCall, isInVectorLibrary, type LoopBody } from "./lanes.js";
import type { CostModel } from "./model.js";
import type { Target } from "./target.js";

const MOST_LANES = 16;

export interface Reduced {
  readonly place: Element | Local;
  readonly operator: ReductionOperator;
}

/** Those that the value applies to the cell, on any path through its choices. Undefined stands for any other use. */
function operatorsIn(value: Expression, cell: Accumulator): (ReductionOperator | undefined)[] {
  if (cell.is(value)) return [];
  if (value.kind === "conditional" && !cell.occursIn(value.condition))
    return [value.whenTrue, value.whenFalse].flatMap((arm) => operatorsIn(arm, cell));
  return [cell.occursIn(value) ? foldOf(value, cell)?.operator : undefined];
}

/** Whether two different iterations never reach one cell through the two elements. */
function staysInIteration(stored: Element, other: Element, counter: string): boolean {
  const [own, others] = [affineCellOf(stored), affineCellOf(other)];
  return !!own?.some((subscript, at) => {
    const gap = others && minus(subscript, others[at]!);
    if (!gap || !isConstant(gap) || mentionsInFloor(subscript, [counter])) return false;
    const step = coefficientOf(subscript, counter);
    return step === 0 ? gap.constant !== 0 : gap.constant === 0 || gap.constant % step !== 0;
  });
}

/** With `isByCompiler`, the vectors are the C compiler's, and may call its library. */
export function reductionsIn(
  { nodes, counter }: LoopBody,
  target: Target,
  isByCompiler: boolean = false,
): { reduced: Reduced[]; lanes: number } | undefined {
  const actions = flatten(nodes);
  if (!actions.every(({ kind }) => kind === "assign" || kind === "declare")) return undefined;
  const declared = new Set(actions.flatMap((node) => (node.kind === "declare" ? [node.local.name] : [])));
  const varies = (root: Expression): boolean =>
    dependsOn(root, counter) || nodesOf(root).some((node) => node.kind === "local" && declared.has(node.name));
  const assignments = actions.filter((node) => node.kind === "assign");
  const places = new Map(assignments.map(({ target: place }) => [expressionKey(place), place]));
  const fixed = [...places.values()].filter((place) => !varies(place));
  if (!fixed.some(({ type }) => type.kind === "float")) return undefined;

  const reduced = fixed.flatMap((place): Reduced[] => {
    const cell = accumulatorAt(place);
    const operators = actions.flatMap((node) => {
      if (node.kind === "assign" && cell.is(node.target)) return operatorsIn(node.value, cell);
      return expressionsOfProgram([node]).some(cell.occursIn) ? [undefined] : [];
    });
    const [operator, ...others] = new Set(operators);
    return operator && others.length === 0 && place.type.bits >= INT.bits ? [{ place, operator }] : [];
  });
  const all = expressionsOfProgram(actions).flatMap((root) => nodesOf(root));
  const cells = all.filter((node) => node.kind === "element");
  const isPrivate = (place: Element | Local): boolean =>
    place.kind === "local" ||
    !varies(place) ||
    cells.every((cell) => cell.array !== place.array || staysInIteration(place, cell, counter));
  const hasVectors = (node: Expression): boolean =>
    hasVectorForm(node.type) &&
    !node.type.lanes &&
    (node.kind !== "call" ||
      !varies(node) ||
      hasVectorCall(node, target) ||
      (isByCompiler && isInVectorLibrary(node, target.compiler)));
  if (reduced.length < fixed.length || ![...places.values()].every(isPrivate) || !all.every(hasVectors))
    return undefined;

  const addressing = new Set(cells.flatMap(({ subscripts }) => subscripts.flatMap((root) => nodesOf(root))));
  const values = all.filter((node) => node.kind !== "index" && !addressing.has(node) && varies(node));
  const bits = Math.max(...[...fixed, ...values].map(({ type }) => type.bits));
  return { reduced, lanes: Math.min(MOST_LANES, (8 * target.vectorBytes) / bits) };
}

/** The lanes in which we or the C compiler run such a loop, if either may. */
export function reductionLanesOf(body: LoopBody, { splitsSums, target }: CostModel): number | undefined {
  const { reassociates } = target.compiler;
  return splitsSums || reassociates ? reductionsIn(body, target, reassociates)?.lanes : undefined;
}

/** Whether we put a reduction of the region in vectors that the C compiler must leave scalar. */
export function gainsByReassociation({ scop, target, splitsSums }: CostModel): boolean {
  return (
    splitsSums &&
    !target.compiler.reassociates &&
    scop.statements.some(
      ({ body: nodes, iterators }) =>
        iterators.length > 0 && reductionsIn({ nodes, counter: iterators.at(-1)!.name }, target) !== undefined,
    )
  );
}

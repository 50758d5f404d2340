/** Run-time conditions on the sizes: small problems keep the source's loops, and medium ones stay on one thread. */
import { expressionsOf } from "../ir/action.js";
import { binary, convert, expressionKey, index, nodesOf, type Expression } from "../ir/expression.js";
import { mapChildren, membersOf, subtreesOf, type ScheduleTree } from "../ir/schedule-tree.js";
import type { Statement } from "../ir/scop.js";
import { isCostly } from "../ir/traps.js";
import { DOUBLE } from "../ir/types.js";
import { affineKey, isConstant, mentions, type Affine } from "../polyhedral/affine.js";
import { hasManyCases } from "../machine/cases.js";
import { guessedSizes } from "../machine/corners.js";
import { estimateCycles } from "../machine/cost.js";
import { isRoot } from "../machine/lanes.js";
import type { CostModel } from "../machine/model.js";
import { heaviestIn, instancesIn } from "../machine/position.js";
import { mapParallelLoops } from "./balance.js";

/** Below this many cycles in all, waking or creating threads costs more than they save. */
const THREADED_CYCLES = 1_000_000;
/** Of many cases one runs, and it may be this cheap. */
const CHEAP_CASE_CYCLES = 1;
/** Below this many instances, the guard and the remainder loops eat the gain; buffers cost more. */
export const LEAST_INSTANCES = { plain: 60_000, buffered: 300_000 };

/** Of a loop's body for which those numbers hold. */
const USUAL_OPERATIONS = 4;
/** A division or a root counts as so many. */
const SLOW_OPERATION = 8;
/** Where macros or the user give the sizes, the plan was priced with its remainders, and only the guard must be repaid. */
const LEAST_KNOWN_INSTANCES = 1000;

/** `product of the spans >= least`, where `least` counts instances; undefined where it is always true or not known. */
export function hasInstances(
  model: CostModel,
  id: string,
  isCounted: (iterator: number) => boolean,
  least: number,
): Expression | undefined {
  const counted = model.extents.get(id)!.filter((_, at) => isCounted(at));
  const spans = counted.flatMap(({ span }) => span ?? []);
  const fill = counted.reduce((product, extent) => product * Math.max(0.25, extent.fill), 1);
  const fixed = spans.filter(isConstant).reduce((product, span) => product * Math.max(1, span.constant), fill);
  const factors = spans.filter((span) => !isConstant(span)).map((span) => convert(index(span), DOUBLE));
  if (factors.length === 0 || least <= fixed) return undefined;
  const threshold: Expression = {
    kind: "literal",
    type: DOUBLE,
    text: `${Number((least / fixed).toPrecision(2)).toFixed(1)}`,
  };
  return binary(
    ">=",
    factors.reduce((a, b) => binary("*", a, b)),
    threshold,
  );
}

function joined(operator: "&&" | "||", conditions: readonly (Expression | undefined)[]): Expression | undefined {
  const distinct = new Map(
    conditions.flatMap((condition) => (condition ? [[expressionKey(condition), condition] as const] : [])),
  );
  return distinct.size === 0 ? undefined : [...distinct.values()].reduce((a, b) => binary(operator, a, b));
}

/** False where macros and declared extents show that the work never repays threads. */
export function mayRepayThreads(model: CostModel): boolean {
  const { scop, hints } = model;
  const isFixed = guessedSizes(model).length === 0 && Object.keys(hints).length === 0;
  return !isFixed || scop.threaded === true || estimateCycles(model, scop.schedule) >= THREADED_CYCLES;
}

/** Threads share the copying of a pack where they share the work inside it. */
function withCopyingThresholds(tree: ScheduleTree): ScheduleTree {
  const node = mapChildren(tree, withCopyingThresholds);
  if (node.kind !== "promote" || node.role !== "pack" || !node.copying) return node;
  const [when] = membersOf(node).flatMap(({ mark }) => (mark?.kind === "parallel" ? [mark.when] : []));
  return { ...node, copying: { ...node.copying, when } };
}

export function withThreadThresholds(tree: ScheduleTree, model: CostModel): ScheduleTree {
  const marked = mapParallelLoops(tree, model.root, (serial, around) => {
    const id = heaviestIn(around);
    const box = around.get(id)!;
    // Where the source starts threads anyway, ours pay as soon as the work takes longer than starting them.
    const { threaded } = model.scop;
    const [once, inAll] = threaded
      ? [2 * model.forkCycles, 2 * model.forkCycles]
      : [4 * model.forkCycles, THREADED_CYCLES];
    const all = estimateCycles(model, serial, around) / instancesIn(box);
    const cycles = hasManyCases(model.scop) ? Math.min(all, CHEAP_CASE_CYCLES) : all;
    const each = box.extents.some((extent, at) => extent === 1 && model.extents.get(id)![at]!.typical > 1)
      ? hasInstances(model, id, (iterator) => box.extents[iterator]! > 1, once / cycles)
      : undefined;
    return { when: joined("&&", [hasInstances(model, id, () => true, inAll / cycles), each]) };
  });
  return withCopyingThresholds(marked);
}

/** The condition under which some team of the tree has more than one thread; undefined where one always has. */
export function whenThreaded(tree: ScheduleTree): Expression | undefined {
  const conditions = membersOf(tree).flatMap(({ mark }) => (mark?.kind === "parallel" ? [mark.when] : []));
  return conditions.includes(undefined) ? undefined : joined("||", conditions);
}

export interface LeastSpan {
  readonly span: Affine;
  readonly count: number;
}

/** The edges of a band cut the strips on both sides, and only those between them are full. */
const STRIPS_ACROSS_BAND = { lanes: 4, rows: 16 };

/** A factorization's sums fill half of their range. Until they pass their first tile, all its blocks lie on the diagonal. */
const TRIANGLE = { fill: 0.75, tiles: 1.25 };

/** Two triangular loops make a pyramid, which fills less than this. Its edges cut register tiles as those of a band do. */
const PYRAMID_FILL = 0.3;

/** Loops that are written out or run in vectors need one full round. */
export function leastSpans(tree: ScheduleTree, model: CostModel): LeastSpan[] {
  const id = heaviestIn(model.root);
  const { iterators } = model.root.get(id)!;
  const least = new Map<string, LeastSpan>();
  const demand = (span: Affine, count: number): void => {
    least.set(affineKey(span), { span, count: Math.max(count, least.get(affineKey(span))?.count ?? 0) });
  };
  const writes = model.statements.get(id)!.accesses.filter(({ kind }) => kind !== "read");
  const isPacked = subtreesOf(tree).some((node) => node.kind === "promote" && node.role === "pack");
  const isPyramid = model.extents.get(id)!.reduce((product, { fill }) => product * fill, 1) < PYRAMID_FILL;
  for (const { mark, schedule, tile } of membersOf(tree)) {
    const value = schedule.get(id);
    const at = value ? iterators.findLastIndex((name) => mentions(value, name)) : -1;
    const { span, width, typical = 0, fill = 1 } = model.extents.get(id)![at] ?? {};
    const isSum = writes.every(({ subscripts }) =>
      subscripts.every((own) => own && !mentions(own, iterators[at] ?? "")),
    );
    if (span && tile && isPacked && isSum && fill < TRIANGLE.fill && typical > tile)
      demand(span, Math.ceil(TRIANGLE.tiles * tile));
    if (!span || isConstant(span) || !mark || mark.kind === "parallel") continue;
    const count = mark.kind === "simd" ? 8 : mark.count;
    // A plan that was made for a shorter loop has counted on that.
    if (typical >= count && count > 1) demand(span, count);
    const isRegisterTile = mark.kind === "vector" && mark.strip !== undefined;
    if (isRegisterTile && isPyramid && fill < TRIANGLE.fill) demand(span, STRIPS_ACROSS_BAND.lanes * count);
    if (width && mark.kind !== "simd") demand(width, STRIPS_ACROSS_BAND[isRegisterTile ? "lanes" : "rows"] * count);
    // The lanes share only those terms of a sum that slides along with them which lie in the band of each.
    for (const inner of isRegisterTile ? model.extents.get(id)! : [])
      if (inner.width && inner.drivers.includes(iterators[at]!)) demand(inner.width, STRIPS_ACROSS_BAND.lanes * count);
  }
  return [...least.values()];
}

/** The condition under which the region has enough work; undefined where it always has. A long statement counts as several. */
export function whenLarge(model: CostModel, leastInstances: number): Expression | undefined {
  const id = heaviestIn(model.root);
  const loopOf = ({ iterators }: Statement): number | undefined => iterators.at(-1)?.span.start;
  const beside = [...model.statements.values()].filter((other) => loopOf(other) === loopOf(model.statements.get(id)!));
  const nodes = beside.flatMap(({ body }) => expressionsOf(body)).flatMap((root) => nodesOf(root));
  const operations = nodes
    .filter(({ kind, type }) => (kind === "binary" || kind === "call") && type.kind === "float")
    .reduce((sum, node) => sum + (isRoot(node) || (node.kind === "binary" && isCostly(node)) ? SLOW_OPERATION : 1), 0);
  const weight = Math.max(1, operations / USUAL_OPERATIONS);
  const expected = instancesIn(model.root.get(id)!) * weight;
  const isPricedAsItRuns =
    leastInstances <= LEAST_INSTANCES.plain &&
    expected >= LEAST_KNOWN_INSTANCES &&
    !model.extents.get(id)!.some(({ isGuess }) => isGuess);
  return hasInstances(
    model,
    id,
    () => true,
    Math.min(leastInstances, isPricedAsItRuns ? expected / 2 : Infinity) / weight,
  );
}

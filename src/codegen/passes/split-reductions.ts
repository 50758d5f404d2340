/**
 * Under `--fp reassociate`, a loop whose iterations share nothing but sums, products, minima and maxima runs in vectors.
 * Each lane takes its share of the terms, and the lanes are combined afterwards.
 *
 *     for (i = 0; i < n; i++)               for (i = 0; i < rest; i += 4) part += a[i : 4];
 *       s += a[i];                    =>    s += (part[0] + part[2]) + (part[1] + part[3]);
 *                                           for (i = rest; i < n; i++) s += a[i];
 *
 * It steps down from several vectors at a time to one, and then to a short one, so that few scalar iterations are left.
 * The order depends on the loop's bounds alone.
 */
import { allOf } from "../../ir/condition.js";
import {
  alwaysEvaluated,
  binary,
  convert,
  expressionKey,
  index,
  mapOperands,
  nodesOf,
  operandsOf,
  rewrite,
} from "../../ir/expression.js";
import type { Expression, Local } from "../../ir/expression.js";
import { identityOf, wrapping } from "../../ir/folds.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import { stemOf } from "../../ir/name-hint.js";
import { indexSum, mapExpressions, renamed, withValue } from "../../ir/nodes.js";
import type { ReductionOperator } from "../../ir/schedule-tree.js";
import { INDEX, INT, scalarOf, wrappingOf } from "../../ir/types.js";
import { expressionsOfProgram, variablesIn } from "../../ir/uses.js";
import { reductionsIn } from "../../machine/reductions.js";
import { affine, isConstant, minus, plus } from "../../polyhedral/affine.js";
import type { PassContext } from "./pass.js";
import { withShuffles } from "./vectorize/channels.js";
import { vectorized } from "./vectorize/index.js";
import { withoutBuffers } from "./vectorize/local-arrays.js";
import { mapLoopsKnowing, mayHavePreheader, restOf } from "./walk.js";

/** Enough vectors under way to hide the latency of an addition. A body of many nodes hides it by itself. */
const CHAINS = 4;
const LONG_BODY = 48;
const SHORT_LANES = 4;
const LEAST_FIXED_TRIPS = 8;
const [LINE_BYTES, LINES_AHEAD] = [64, 64];

interface Reduction {
  readonly place: Local;
  readonly operator: ReductionOperator;
}

function isExtreme(operator: ReductionOperator): operator is "min" | "max" {
  return operator === "min" || operator === "max";
}

/** A NaN in `b` is passed over, and one in `a` too where `mayBeNaN`. */
function extreme(operator: "min" | "max", a: Expression, b: Expression, mayBeNaN: boolean = false): Expression {
  const type = { ...INT, lanes: a.type.lanes };
  const beats = { ...binary(operator === "min" ? "<" : ">", b, a), type };
  const condition = mayBeNaN ? { ...binary("||", beats, { ...binary("!=", a, a), type }), type } : beats;
  return { kind: "conditional", type: a.type, condition, whenTrue: b, whenFalse: a, eager: true };
}

function combined(operator: ReductionOperator, a: Expression, b: Expression): Expression {
  if (isExtreme(operator)) return extreme(operator, a, b);
  const type = a.type.kind === "float" ? a.type : { ...wrappingOf(a.type), lanes: a.type.lanes };
  return convert(binary(operator, convert(a, type), convert(b, type)), a.type);
}

/** Calls of `fmin` and `fmax` would run lane by lane. An accumulator is known to hold no NaN. */
function withoutExtremeCalls(given: Expression, reductions: readonly Reduction[]): Expression {
  const node = mapOperands(given, (operand) => withoutExtremeCalls(operand, reductions));
  const operator = node.kind === "call" && node.type.lanes && /^(?:__builtin_)?f(min|max)f?$/.exec(node.callee)?.[1];
  if (operator !== "min" && operator !== "max") return node;
  const accumulates = (root: Expression): boolean =>
    nodesOf(root).some((part) => part.kind === "local" && reductions.some(({ place }) => place.name === part.name));
  const [a, b] = operandsOf(node) as [Expression, Expression];
  return accumulates(b) ? extreme(operator, b, a) : extreme(operator, a, b, !accumulates(a));
}

/** One vector of partial results for each reduction. */
function partsFor(reductions: readonly Reduction[], lanes: number, { fresh }: PassContext) {
  const parts = reductions.map(({ place: { name, type } }): Local => ({
    kind: "local",
    type: { ...type, lanes },
    name: fresh(`${stemOf(name)}_part`),
  }));
  const starts = reductions.map(({ place, operator }, at): Node => {
    const operand = isExtreme(operator) ? place : identityOf(operator, place.type);
    return { kind: "declare", local: parts[at]!, value: { kind: "splat", type: parts[at]!.type, operand } };
  });
  return { parts, starts };
}

/** Combines the vector with a shorter one, or with a scalar. */
function foldedInto(target: Local, vector: Local, operator: ReductionOperator, context: PassContext): Node[] {
  const count = vector.type.lanes! / 2;
  if (vector.type.lanes === target.type.lanes || !vector.type.lanes)
    return [{ kind: "assign", target, value: combined(operator, target, vector) }];
  const scalar = scalarOf(vector.type);
  const type = count > 1 ? { ...scalar, lanes: count } : scalar;
  const [low, high] = [0, count].map((first): Expression => {
    const operands = Array.from({ length: count }, (_, at): Expression => ({
      kind: "lane",
      type: scalar,
      operand: vector,
      lane: first + at,
    }));
    return count > 1 ? { kind: "vector", type, operands } : operands[0]!;
  });
  const local: Local = { kind: "local", type, name: context.fresh(stemOf(vector.name)) };
  const half: Node = { kind: "declare", local, value: combined(operator, low!, high!) };
  return [half, ...foldedInto(target, local, operator, context)];
}

/** The rows of a matrix mostly come from memory, one after the other. Asking a page ahead keeps more lines under way. */
function prefetchesOf(strip: readonly Node[], counter: string, { scop, shapes }: PassContext): Node[] {
  const isOuter = (name: string): boolean => name !== counter && scop.parameters.every((own) => own.name !== name);
  const loads = expressionsOfProgram(strip)
    .flatMap(alwaysEvaluated)
    .flatMap((node) => (node.kind === "element" && node.type.lanes && !shapes.has(node.array) ? [node] : []))
    .filter((cell) => [...variablesIn(cell.subscripts.slice(0, -1))].some(isOuter));
  const lines = loads.flatMap((cell): [string, Node][] => {
    const [row, last] = [cell.subscripts.slice(0, -1), cell.subscripts.at(-1)!];
    if (last.kind !== "index" || last.type.name !== INDEX.name) return [];
    const perLine = (8 * LINE_BYTES) / cell.type.bits;
    const constant = perLine * (Math.floor(last.value.constant / perLine) + LINES_AHEAD);
    const element = { ...cell, type: scalarOf(cell.type), subscripts: [...row, index({ ...last.value, constant })] };
    return [[expressionKey(element), { kind: "prefetch", element }]];
  });
  return [...new Map(lines).values()];
}

/** One step of the loop for each list of parts, side by side. */
function stripOf(
  { counter, lower, body }: Loop,
  reductions: readonly Reduction[],
  chains: readonly (readonly Local[])[],
  context: PassContext,
): Node[] | undefined {
  const count = chains[0]![0]!.type.lanes!;
  // Declared in the body, the accumulators count as one for each lane.
  const declarations = reductions.map(({ place: local }): Node => ({ kind: "declare", local }));
  const wrapped = mapExpressions(body, (root) => reductions.map(({ place }) => place).reduce(wrapping, root));
  const vectors = vectorized([...declarations, ...wrapped], counter, count, context)?.slice(reductions.length);
  if (!vectors) return undefined;
  const start = lower.kind === "index" ? lower.value : affine(counter);
  const chosen = mapExpressions(vectors, (root) => withoutExtremeCalls(root, reductions));
  const strip = withShuffles(chosen, { counter, start, count }, context);
  return chains.flatMap((parts, chain) => {
    const own = (root: Expression): Expression =>
      rewrite(withValue(root, counter, plus(counter, chain * count)), (node) =>
        node.kind === "local" ? parts[reductions.findIndex(({ place }) => place.name === node.name)] : undefined,
      );
    return renamed(mapExpressions(strip, own), context.fresh);
  });
}

/** The iterations that vectors may take: none where a minimum or maximum starts as a NaN. */
function openTo(loop: Loop, reductions: readonly Reduction[], { fresh }: PassContext): { loop: Loop; before: Node[] } {
  const numbers = reductions.flatMap(({ place, operator }) =>
    isExtreme(operator) && place.type.kind === "float" ? [binary("==", place, place)] : [],
  );
  if (numbers.length === 0) return { loop, before: [] };
  const counter = fresh(`${stemOf(loop.counter)}_end`);
  const arms = { whenTrue: loop.upper, whenFalse: indexSum(loop.lower, index(-1)) };
  const value: Expression = { kind: "conditional", type: INDEX, condition: allOf(numbers), ...arms };
  return { loop: { ...loop, upper: index(counter) }, before: [{ kind: "let", counter, value }] };
}

/** The loop must run at least once. */
function split(whole: Loop, reductions: readonly Reduction[], lanes: number, context: PassContext): Node[] | undefined {
  const { loop, before: opening } = openTo(whole, reductions, context);
  const size = expressionsOfProgram(loop.body).flatMap((root) => nodesOf(root)).length;
  const most = size > LONG_BODY ? 1 : 2 ** Math.floor(Math.log2(Math.max(1, CHAINS / reductions.length)));
  const stages = [
    ...(most > 1 ? [{ lanes, chains: most }] : []),
    { lanes, chains: 1 },
    ...(lanes > SHORT_LANES ? [{ lanes: SHORT_LANES, chains: 1 }] : []),
  ].map((stage) => ({ ...stage, ...restOf(loop, stage.lanes * stage.chains, context) }));

  // A stage runs only where the next one does, inside it, and hands its results to that one.
  const staged = (at: number, targets: readonly Local[]): Node[] | undefined => {
    const { lanes: count, chains, rest } = stages[at]!;
    const isCarried = targets[0]!.type.lanes === count;
    const fresh = Array.from({ length: chains - Number(isCarried) }, () => partsFor(reductions, count, context));
    const all = [...(isCarried ? [targets] : []), ...fresh.map(({ parts }) => parts)];
    const [body, earlier] = [stripOf(loop, reductions, all, context), at > 0 ? staged(at - 1, all[0]!) : []];
    if (!body || !earlier) return undefined;
    const lower = at > 0 ? index(stages[at - 1]!.rest) : loop.lower;
    const strip = count === lanes ? [...prefetchesOf(body, loop.counter, context), ...body] : body;
    const whenTrue: Node[] = [
      ...fresh.flatMap(({ starts }) => starts),
      ...earlier,
      { ...loop, lower, upper: index(plus(rest, -1)), step: count * chains, body: strip },
      ...fresh.flatMap(({ parts }) =>
        parts.flatMap((part, own) => foldedInto(targets[own]!, part, reductions[own]!.operator, context)),
      ),
    ];
    return [{ kind: "if", condition: binary("<", loop.lower, index(rest)), whenTrue, whenFalse: [] }];
  };
  const vectors = staged(
    stages.length - 1,
    reductions.map(({ place }) => place),
  );
  const scalars: Loop = { ...whole, lower: index(stages.at(-1)!.rest) };
  return vectors && [...opening, ...stages.flatMap(({ before }) => before), ...vectors, scalars];
}

function isShort({ lower, upper }: Loop): boolean {
  const distance = lower.kind === "index" && upper.kind === "index" ? minus(upper.value, lower.value) : undefined;
  return distance !== undefined && isConstant(distance) && distance.constant + 1 < LEAST_FIXED_TRIPS;
}

export function splitReductions(nodes: readonly Node[], context: PassContext): readonly Node[] {
  return mapLoopsKnowing(nodes, context, (loop) => {
    if (!mayHavePreheader(loop) || loop.tile || isShort(loop)) return [loop];
    const body = withoutBuffers(loop.body, context);
    const found = reductionsIn({ nodes: body, counter: loop.counter }, context.reassociation!);
    const isLocal = found?.reduced.every(({ place }) => place.kind === "local");
    const changed = isLocal && split({ ...loop, body }, found!.reduced as Reduction[], found!.lanes, context);
    if (changed) context.notes.add("floating-point reductions are split over the lanes of vectors");
    return changed || [loop];
  });
}

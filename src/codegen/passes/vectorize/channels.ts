/**
 * Interleaved and repeated cells (after Nuzman, Rosen and Zaks, "Auto-vectorization of interleaved data for SIMD").
 * Where the lanes that a strip gathers or scatters fill a run of cells, the run moves in whole vectors, and shuffles
 * sort its lanes.
 *
 *     re = {z[0], z[2]}; im = {z[1], z[3]};    =>    a = z[0 : 2]; b = z[2 : 2]; re = {a[0], b[0]}; im = {a[1], b[1]};
 *
 * Loads move to the start of the strip and stores to its end. No cell is touched that the strip would not touch.
 */
import {
  affineCellOf,
  alwaysEvaluated,
  constant,
  expressionKey,
  nodesOf,
  operandsOf,
  rewrite,
  type Element,
  type Expression,
  type Local,
} from "../../../ir/expression.js";
import { groupBy } from "../../../ir/groups.js";
import type { Node } from "../../../ir/loop-ast.js";
import { paired } from "../../../ir/paired.js";
import { isContiguous } from "../../../ir/scop.js";
import { INT } from "../../../ir/types.js";
import { expressionsOfProgram } from "../../../ir/uses.js";
import { mostChannels } from "../../../machine/lanes.js";
import { addScaled, affine, affineKey, substitute, type Affine } from "../../../polyhedral/affine.js";
import { localNameFor, mapExpressions } from "../../../ir/nodes.js";
import { labelled, withInstances, type Labelled } from "../actions.js";
import type { PassContext } from "../pass.js";

/** `counter` is `start` plus a multiple of `count`. */
interface Strip {
  readonly counter: string;
  readonly start: Affine;
  readonly count: number;
  /** The most cells of one run that a lane may have. */
  readonly channels: number;
}

/** Cells of one row lie at known distances. */
interface Place {
  readonly row: string;
  readonly offset: number;
}

type Source = readonly [vector: Expression, lane: number];

function placeOf(cell: Element, { counter, start, count }: Strip): Place | undefined {
  const aligned = addScaled(start, affine(`${counter}'`), count);
  const subscripts = affineCellOf(cell)?.map((at) =>
    substitute(at, (name) => (name === counter ? aligned : undefined)),
  );
  const last = subscripts?.pop();
  return last && { row: [...subscripts!, { ...last, constant: 0 }].map(affineKey).join(), offset: last.constant };
}

/** The vector of these lanes, by one shuffle for each source after the first. */
function assembled(picks: readonly Source[]): Expression {
  const [first, ...others] = new Set(picks.map(([vector]) => vector));
  return (others.length > 0 ? others : [first!]).reduce((partial, source, step) => {
    const lanes = picks.map(([vector, lane], at) =>
      step === 0 && vector === first ? lane : vector === source ? picks.length + lane : at,
    );
    return paired("shuffle", first!.type, partial, source, ...lanes.map((lane) => constant(lane, INT)));
  }, first!);
}

/** The cells by their offsets from the first, if they lie in one row and leave no gap. */
function runOf(cells: readonly Element[], strip: Strip): { offsets: number[]; run: Element[] } | undefined {
  const places = cells.map((cell) => placeOf(cell, strip));
  if (cells.length === 0 || places.some((place) => !place || place.row !== places[0]!.row)) return undefined;
  const least = Math.min(...places.map((place) => place!.offset));
  const offsets = places.map((place) => place!.offset - least);
  const length = new Set(offsets).size;
  if (Math.max(...offsets) >= length || length > strip.channels * strip.count) return undefined;
  return { offsets, run: Array.from({ length }, (_, offset) => cells[offsets.indexOf(offset)]!) };
}

function vectorAt(cell: Element, lanes: number): Element {
  return { ...cell, type: { ...cell.type, lanes } };
}

function withLoads(list: readonly Labelled[], gathers: Expression[], strip: Strip, { fresh }: PassContext) {
  const { count } = strip;
  const found = runOf(gathers.flatMap(operandsOf) as Element[], strip);
  if (!found) return list;
  const { offsets, run } = found;
  const { type } = vectorAt(run[0]!, count);
  const isRepeated = run.length > 1 && count % run.length === 0 && run.length < count && run.length * type.bits <= 64;
  if (!isRepeated && run.length % count !== 0) return list;
  const values = isRepeated
    ? [paired("repeat", type, vectorAt(run[0]!, run.length))]
    : run.filter((_, at) => at % count === 0).map((cell) => vectorAt(cell, count));
  const locals = values.map((): Local => ({ kind: "local", type, name: localNameFor(run[0]!, "run", fresh) }));
  const pickOf = (offset: number): Source => [locals[Math.floor(offset / count)]!, offset % count];
  const sorted = new Map(
    gathers.map((node, at) => [
      expressionKey(node),
      assembled(offsets.slice(at * count, (at + 1) * count).map(pickOf)),
    ]),
  );
  const change = (root: Expression): Expression =>
    rewrite(root, (node) => (node.kind === "vector" ? sorted.get(expressionKey(node)) : undefined));
  return [
    ...locals.map((local, at): Labelled => ({ node: { kind: "declare", local, value: values[at] } })),
    ...list.map(({ node, statement }) => ({ node: mapExpressions([node], change)[0]!, statement })),
  ];
}

function storeTo(array: string, { node }: Labelled): { cell: Element; value: Expression } | undefined {
  return node.kind === "assign" && node.target.kind === "element" && node.target.array === array
    ? { cell: node.target, value: node.value }
    : undefined;
}

/** Each scattered vector is a local that is set once, so it still has its value at the end. */
function withStores(list: readonly Labelled[], array: string, strip: Strip): readonly Labelled[] {
  const { count } = strip;
  const stores = list.flatMap((action) => storeTo(array, action) ?? []);
  const picks = stores.flatMap(({ value }): Source[] => (value.kind === "lane" ? [[value.operand, value.lane]] : []));
  const found = runOf(
    stores.map(({ cell }) => cell),
    strip,
  );
  if (!found || picks.length < stores.length || found.run.length % count !== 0) return list;
  const inOrder = found.run.map((_, offset) => picks[found.offsets.lastIndexOf(offset)]!);
  const { statement } = list.findLast((action) => storeTo(array, action))!;
  const whole = found.run.flatMap((cell, at): Labelled[] => {
    if (at % count !== 0) return [];
    const node: Node = {
      kind: "assign",
      target: vectorAt(cell, count),
      value: assembled(inOrder.slice(at, at + count)),
    };
    return [{ node, statement }];
  });
  return [...list.filter((action) => !storeTo(array, action)), ...whole];
}

/** Whether an action may read a cell of the array that an earlier one wrote. */
function readsBack(list: readonly Labelled[], array: string, strip: Strip): boolean {
  const written: Element[] = [];
  const mayMeet = (a: Element, b: Element): boolean => {
    const [one, other] = [placeOf(a, strip), placeOf(b, strip)];
    return !one || !other || one.row !== other.row || one.offset === other.offset || !!(a.type.lanes ?? b.type.lanes);
  };
  return list.some((action) => {
    const cell = storeTo(array, action)?.cell;
    const reads = expressionsOfProgram([action.node])
      .flatMap((root) => nodesOf(root))
      .flatMap((node) => (node.kind === "element" && node.array === array && node !== cell ? [node] : []));
    const isStale = reads.some((read) => written.some((other) => mayMeet(read, other)));
    if (cell) written.push(cell);
    return isStale;
  });
}

export function withShuffles(body: readonly Node[], given: Omit<Strip, "channels">, context: PassContext): Node[] {
  const strip = { ...given, channels: mostChannels((context.ownVectors ?? context.reassociation)!) };
  let list: readonly Labelled[] = labelled(body);
  for (const { name } of context.scop.arrays.filter(isContiguous)) {
    if (context.shapes.has(name) || readsBack(list, name, strip)) continue;
    const rows = groupBy(
      expressionsOfProgram(list.map(({ node }) => node))
        .flatMap(alwaysEvaluated)
        .filter((node) => node.kind === "vector")
        .filter(({ operands }) => operands.every((cell) => cell.kind === "element" && cell.array === name)),
      ({ operands }) => placeOf(operands[0] as Element, strip)?.row,
    );
    for (const gathers of rows.values()) list = withLoads(list, gathers, strip, context);
    list = withStores(list, name, strip);
  }
  return withInstances(list);
}

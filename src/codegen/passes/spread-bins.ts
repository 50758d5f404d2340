/**
 * Equal values in a row make each update of a histogram wait for the one before it. So successive iterations take turns
 * among a few private copies, which are added up after the nest.
 *
 *     for (i = 0; i < n; i++)               for (i = 0; i < rest; i += 2) { first[a[i]]++; second[a[i + 1]]++; }
 *       count[a[i]]++;                =>    for (i = rest; i < n; i++) first[a[i]]++;
 *                                           for (b = 0; b < 256; b++) count[b] += first[b] + second[b];
 */
import { binnedBy, binsByType, cellsInBins, privateBins } from "../../ir/bins.js";
import { binary, convert, extremum, index, nodesOf, rewrite } from "../../ir/expression.js";
import type { Element, Expression } from "../../ir/expression.js";
import { wrapping } from "../../ir/folds.js";
import { groupBy } from "../../ir/groups.js";
import { descendantsOf, mapBodies, type Loop, type Node } from "../../ir/loop-ast.js";
import { stemOf } from "../../ir/name-hint.js";
import { hasLoop, mapExpressions, renamed, withValue } from "../../ir/nodes.js";
import type { Bins, ReductionOperator } from "../../ir/schedule-tree.js";
import { DOUBLE } from "../../ir/types.js";
import { expressionsOfProgram, variablesIn } from "../../ir/uses.js";
import { copiesOfBins, MOST_BINNED_NODES } from "../../machine/bins.js";
import { plus } from "../../polyhedral/affine.js";
import { whenEntered } from "./facts.js";
import type { PassContext } from "./pass.js";
import { mapLoops, restOf } from "./walk.js";

/** The updates for each bin from which the copies repay clearing and adding them. */
const UPDATES_PER_BIN = 12;
/** Threads share blocks of this many iterations. */
const BLOCK = 4096;

interface Histogram {
  readonly sample: Element;
  readonly operator: ReductionOperator;
  readonly box: readonly Bins[];
}

function nodesIn(nodes: readonly Node[]): Expression[] {
  return expressionsOfProgram(nodes).flatMap((root) => nodesOf(root));
}

/** The arrays that the loop does nothing to but update, and did not declare. */
function histogramsIn(loop: Loop): Histogram[] {
  const inner = descendantsOf(loop.body);
  const assignments = inner.filter((node) => node.kind === "assign");
  const byArray = groupBy(assignments, ({ target }) => (target.kind === "element" ? target.array : ""));
  return [...byArray].flatMap(([array, updates]): Histogram[] => {
    const [operator, ...others] = new Set(updates.map(binnedBy));
    if (!operator || others.length > 0 || inner.some((node) => node.kind === "buffer" && node.name === array))
      return [];
    const uses = (nodes: readonly Node[]): number =>
      nodesIn(nodes).filter((node) => node.kind === "element" && node.array === array).length;
    const cells = updates.map(({ target }) => target as Element);
    const box = cells[0]!.subscripts.map((_, at) => binsByType(cells.map(({ subscripts }) => subscripts[at]!)));
    const isWhole = uses(updates) === uses([loop]) && box.every((bins) => bins !== undefined);
    return isWhole ? [{ sample: cells[0]!, operator, box }] : [];
  });
}

/** How often the nest's first innermost loop is known to repeat its body. */
function tripsOf({ counter, lower, upper, step, body }: Loop, outer: readonly string[] = []): Expression[] {
  const isFixed = !outer.some((name) => variablesIn([lower, upper]).has(name));
  const trips = binary("/", binary("+", binary("-", upper, lower), index(step)), index(step));
  const inner = descendantsOf(body);
  const next = inner.find((node) => node.kind === "loop");
  const bound = inner.flatMap((node) => (node.kind === "let" ? [node.counter] : []));
  return [...(isFixed ? [convert(trips, DOUBLE)] : []), ...(next ? tripsOf(next, [...outer, counter, ...bound]) : [])];
}

function spread(nest: Loop, histograms: readonly Histogram[], count: number, context: PassContext): Node[] | undefined {
  const { fresh } = context;
  const copies = histograms.map(({ sample, box, operator }) => {
    const buffers = Array.from({ length: count }, () => fresh(`${stemOf(sample.array)}_copy`));
    return { sample, size: cellsInBins(box)!, buffers, ...privateBins(sample, box, operator, buffers, fresh) };
  });
  const inCopy = (nodes: readonly Node[], turn: number): Node[] =>
    mapExpressions(nodes, (root) =>
      copies.reduce((value, { sample, buffers, cellOf }) => {
        const moved = (node: Expression): Expression | undefined =>
          node.kind === "element" && node.array === sample.array ? cellOf(node, buffers[turn]!) : undefined;
        return rewrite(wrapping(value, { name: sample.array }), moved);
      }, root),
    );
  const inTurns = (loop: Loop): Node[] => {
    const { counter, body } = loop;
    const { rest, before } = restOf(loop, count, context);
    const turns = Array.from({ length: count }, (_, turn) =>
      renamed(
        mapExpressions(inCopy(body, turn), (root) => withValue(root, counter, plus(counter, turn))),
        fresh,
      ),
    );
    const main: Loop = { ...loop, upper: index(plus(rest, -1)), step: count, body: turns.flat() };
    const whenTrue = [...before, main, { ...loop, lower: index(rest) }];
    return [{ kind: "if", condition: whenEntered(loop, []), whenTrue, whenFalse: [] }];
  };
  let isChanged = false;
  const body = mapLoops([nest], (loop) => {
    const all = nodesIn(loop.body);
    const isUsed = all.some(
      (node) => node.kind === "element" && copies.some(({ sample }) => sample.array === node.array),
    );
    const isPlain = loop.step === 1 && !loop.tile && !hasLoop(loop.body) && all.length <= MOST_BINNED_NODES;
    if (!isUsed || !isPlain || descendantsOf(loop.body).some(({ kind }) => kind === "buffer")) return [loop];
    isChanged = true;
    if (!loop.shared) return inTurns(loop);
    const block = fresh(`${stemOf(loop.counter)}_block`);
    const upper = extremum("min", [index(plus(block, BLOCK - 1)), loop.upper]);
    const own = inTurns({ ...loop, shared: undefined, lower: index(block), upper });
    return [{ ...loop, counter: block, step: BLOCK, body: own }];
  });
  if (!isChanged) return undefined;
  const whenTrue: Node[] = [
    ...copies.flatMap(({ sample: { type }, size, buffers }) =>
      buffers.map((name): Node => ({ kind: "buffer", name, type, size })),
    ),
    ...copies.map(({ clear }) => clear),
    ...inCopy(body, 0),
    ...copies.map(({ merge }) => merge),
  ];
  if (nest.shared) return whenTrue;
  const least = UPDATES_PER_BIN * Math.max(...copies.map(({ size }) => size));
  const work = tripsOf(nest).reduce((a, b) => binary("*", a, b));
  const condition = binary(">=", work, { kind: "literal", type: DOUBLE, text: least.toFixed(1) });
  return [{ kind: "if", condition, whenTrue, whenFalse: [nest] }];
}

export function spreadBins(nodes: readonly Node[], context: PassContext): Node[] {
  return nodes.flatMap((node) => {
    const isSerial = node.kind === "loop" && !descendantsOf(node.body).some(({ kind }) => kind === "team");
    const histograms = isSerial && !node.simd ? histogramsIn(node) : [];
    const count = copiesOfBins(histograms.map(({ sample, box }) => (cellsInBins(box)! * sample.type.bits) / 8));
    const changed = count > 1 ? spread(node as Loop, histograms, count, context) : undefined;
    if (changed) context.notes.add(`successive updates of a histogram take turns among ${count} copies`);
    return changed ?? [mapBodies(node, (body) => spreadBins(body, context))];
  });
}

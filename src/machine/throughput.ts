/**
 * Cycles for one instance of a statement whose data is in the first cache: the greater of what the execution units
 * need and what a recurrence waits for.
 */
import type { Assign } from "../ir/action.js";
import { binnedBy } from "../ir/bins.js";
import { bitFunctionOf } from "../ir/callees.js";
import { expressionKey, isLazy, operandsOf, readsData, type Element, type Expression } from "../ir/expression.js";
import { accumulatorAt, foldOf } from "../ir/folds.js";
import { descendantsOf } from "../ir/loop-ast.js";
import { arrayNamed, type Scop, type Statement } from "../ir/scop.js";
import { assignmentsOf, endsEarly, sumsByteDistances } from "./idioms.js";
import type { InnerLoops } from "./model.js";
import type { Core, Target } from "./target.js";
import { CHEAP_CALLS, variesIn, workOf, type Work } from "./work.js";

/** A guess for a loop that ends by data. */
export const WHILE_TRIPS = 16;
/** The share of a histogram's updates that wait for an earlier one. Real data, such as pixels, repeat their values. */
const REPEATED_BINS = 0.5;
const FEW_TRIPS = 3;
const LONGEST_REMAINDER = 8;
const LEAST_GATHERED_TRIPS = 64;

/** The longest path from an element that `isSource` accepts up to the node; -Infinity where there is none. */
function latencyFrom(node: Expression, isSource: (element: Element) => boolean, core: Core): number {
  if (node.kind === "element") return isSource(node) ? 0 : -Infinity;
  const slowest = Math.max(...operandsOf(node).map((operand) => latencyFrom(operand, isSource, core)));
  if (node.kind === "call")
    return (
      slowest + (CHEAP_CALLS.test(node.callee) || bitFunctionOf(node.callee) ? core.latency.float : core.latency.call)
    );
  if (node.kind === "binary" && (node.operator === "/" || node.operator === "%"))
    return slowest + core.latency.division;
  // A branch that is foreseen takes no time, and its arm is skipped as often as not.
  if (isLazy(node) && readsData(operandsOf(node)[0]!) && latencyFrom(operandsOf(node)[0]!, isSource, core) < 0)
    return slowest / 2;
  const isSelect =
    node.kind === "conditional" &&
    operandsOf(node)
      .slice(1)
      .some(({ kind }) => kind === "element");
  return slowest + (node.type.kind === "float" && !isSelect ? core.latency.float : 1);
}

/** For how long an instance waits for those before it in the loop. */
function latencyOf(scop: Scop, core: Core, statement: Statement, loops: InnerLoops, work: Work): number {
  const { iterator, copies, written } = loops;
  const varies = variesIn(statement);
  const explicit = copies.find(({ lanes }) => lanes > 1);
  const perIteration = copies.reduce((product, copy) => product * copy.count, 1);
  // Skewed copies hand their cells to each other, and our vectors may load what has just been stored.
  const passesCells = loops.lag > 0 || explicit !== undefined;
  let latency = 0;
  for (const { target: cell, value } of assignmentsOf(statement.body)) {
    const isAccumulator = !varies(cell, iterator);
    const isSource = (element: Element): boolean =>
      (passesCells && !isAccumulator
        ? written.has(element.array) && !loops.transient.has(element.array)
        : loops.recurrent!.has(element.access ?? "")) ||
      (isAccumulator && expressionKey(element) === expressionKey(cell));
    const isKept = isAccumulator || cell.kind === "local" || arrayNamed(scop, cell.array).layout.kind === "temporary";
    const independent = copies.reduce((product, copy) => product * (varies(cell, copy.iterator) ? copy.count : 1), 1);
    const instructions = work.operations + work.divisions + work.loads + work.stores + work.scattered;
    const chains = Math.min(independent, Math.max(2, core.window / instructions) * (explicit?.lanes ?? 1));
    // The processor starts the next run of a short loop while this one still waits.
    const runs = Math.max(1, core.window / ((instructions + 1) * perIteration * loops.trips));
    const chain = latencyFrom(value, isSource, core) + (isKept ? 0 : core.latency.storeToLoad);
    latency = Math.max(latency, chain / chains / runs);
    if (binnedBy({ kind: "assign", target: cell, value }))
      latency = Math.max(latency, (REPEATED_BINS * (1 + core.latency.storeToLoad)) / chains / (loops.turns ?? 1));
  }
  return latency;
}

export function cyclesPerInstance(scop: Scop, target: Target, statement: Statement, loops: InnerLoops): number {
  const { iterator, copies } = loops;
  const { core, compiler } = target;
  const work = workOf(scop, target, statement, loops);
  const assignments = assignmentsOf(statement.body);
  const explicit = copies.find(({ lanes }) => lanes > 1);
  const ownLanes = !explicit && loops.lanes !== 1 ? loops.lanes : undefined;
  const perIteration = copies.reduce((product, copy) => product * copy.count, 1);
  const hasChains = !loops.isIndependent && iterator !== undefined;
  const mayBeReordered = ({ target: cell, value }: Assign): boolean =>
    !variesIn(statement)(cell, iterator) &&
    (cell.type.kind === "integer" || (compiler.reassociates === true && !!foldOf(value, accumulatorAt(cell))));
  const isVectorReduction = hasChains && assignments.length > 0 && assignments.every(mayBeReordered);
  const isStraight = statement.body.every((action) => action.kind === "assign" || action.kind === "declare");
  const mayLoadLanes = work.scattered < 0.5 || (compiler.gathers === true && loops.trips >= LEAST_GATHERED_TRIPS);
  const isAutomatic = (!hasChains || isVectorReduction) && iterator !== undefined && mayLoadLanes && work.calls < 0.1;
  if (isAutomatic && isVectorReduction && copies.length === 0 && sumsByteDistances(assignments))
    return (
      compiler.byteDistances.vector / Math.min(loops.trips, target.vectorBytes) +
      (loops.isFixed ? 0 : compiler.byteDistances.setup) / loops.trips
    );
  const widest = (target.vectorBytes * 8) / work.bits;
  const most = loops.lanes ?? (isAutomatic && work.isVectorizable && isStraight ? widest : 1);
  // Fewer trips than half a vector all run in the scalar remainder.
  const isTooShort = !loops.isFixed && loops.trips < Math.min(most / 2, LONGEST_REMAINDER);
  const lanes = explicit?.lanes ?? (isTooShort ? 1 : Math.max(1, Math.min(loops.trips / 2, most)));
  const operations = work.operations + (lanes > 1 ? work.shuffles : 0);
  const units = Math.max(
    operations / core.issues.operations,
    work.loads / core.issues.loads,
    work.stores * core.occupancy.store,
    work.divisions * core.occupancy.division,
    (operations + work.loads + work.stores) / core.issues.instructions,
  );
  const throughput =
    (isStraight || ownLanes ? 0 : core.weights.branch) +
    units / lanes +
    work.scattered * core.occupancy.scattered +
    work.guarded * core.occupancy.guarded +
    (work.down + (lanes > 1 && !explicit ? 0 : work.along)) * core.occupancy.conflict +
    work.calls * core.latency.call;
  const isByCompiler = lanes > 1 && !explicit;
  const paid = loops.isSource ? (compiler.sourceLuck ?? 1) : 1;
  const entry =
    (isByCompiler ? paid * compiler.vectorLoopSetup : compiler.loopSetup * (isTooShort && !explicit ? 2 : 1)) /
    Math.sqrt(loops.statements ?? 1);
  const overhead =
    iterator === undefined
      ? 0
      : (entry / loops.trips + core.weights.iteration / (explicit ? 1 : lanes)) / perIteration +
        (isByCompiler ? (paid * compiler.remainderTrips * units) / loops.trips : 0);
  // A loop that may be long sets up each of its addresses, and a few trips don't repay that.
  const setup = !loops.isFixed && loops.trips < FEW_TRIPS && !explicit ? (1 + units) / loops.trips : 0;
  const crowding = work.streams > work.rows.size ? Math.max(1, work.streams / core.streams) ** 0.5 : 1;
  const isCrowded = loops.isStreamed && work.streams > core.streams;
  const waiting = isCrowded ? work.transposed / (target.memory.crowdedBandwidth ?? Infinity) : 0;
  const edges = (loops.lag / loops.trips) * (units + core.weights.edge) * (isByCompiler ? 1 : 2);
  const sustained =
    Math.max(
      throughput,
      waiting / crowding,
      isByCompiler || !hasChains ? 0 : latencyOf(scop, core, statement, loops, work),
    ) * crowding;
  return (
    (sustained * (loops.isSource && endsEarly(statement.body, iterator) ? compiler.splitShare : 1) +
      overhead +
      setup +
      edges) *
    (descendantsOf(statement.body).some(({ kind }) => kind === "while") ? WHILE_TRIPS : 1)
  );
}

/**
 * Cycles for one instance of a statement whose data is in the first cache: the greater of what the execution units
 * need and what a recurrence waits for.
 */
import { binnedBy } from "../ir/bins.js";
import { bitFunctionOf, squaredIn } from "../ir/callees.js";
import { expressionsOf } from "../ir/action.js";
import {
  dependsOn,
  expressionKey,
  isLazy,
  readsData,
  nodesOf,
  operandsOf,
  type Element,
  type Expression,
} from "../ir/expression.js";
import { accumulatorAt, foldOf } from "../ir/folds.js";
import { descendantsOf } from "../ir/loop-ast.js";
import { arrayNamed, isContiguous, type Scop, type Statement } from "../ir/scop.js";
import { hasVectorForm } from "../ir/types.js";
import { coefficientOf, mentions } from "../polyhedral/affine.js";
import { assignmentsOf, endsEarly, keepsBranch, sumsByteDistances, sumsNarrowProducts, unguardedIn } from "./idioms.js";
import { isInVectorLibrary, isLibraryExtremum, isRoot, isRounding, maySetErrno } from "./lanes.js";
import type { Compiler, Core, Target } from "./target.js";
import { isTransposable, MAX_TRANSPOSED_ROWS, shufflesPerVector } from "./transposition.js";

/** The innermost loops around a statement, by the iterators that they advance. */
export interface InnerLoops {
  /** The innermost loop that remains a loop. */
  readonly iterator?: string;
  readonly trips: number;
  /** Whether the compiler knows the number of trips. */
  readonly isFixed: boolean;
  /** How far the last of skewed copies lags behind the first. For so many iterations they run one by one. */
  readonly lag: number;
  readonly isIndependent: boolean;
  /** The arrays that it writes. */
  readonly written: ReadonlySet<string>;
  /** The accesses that wait for an earlier iteration, and that a later one waits for. */
  readonly recurrent?: ReadonlySet<string>;
  /** The arrays whose rows fall into the same sets of the first cache, and along the rows of how many it walks. */
  readonly colliding?: { readonly arrays: readonly string[]; readonly walked: number };
  /** The statements that share the cost of entering it. */
  readonly statements?: number;
  /** Whether all its iterations write the same few cells. */
  readonly accumulates?: boolean;
  /** The temporaries that live for one of its iterations, and so in registers. */
  readonly transient: ReadonlySet<string>;
  /** The loops inside it that are written out; `lanes` is 1 for scalar copies. */
  readonly copies: readonly { readonly iterator: string; readonly count: number; readonly lanes: number }[];
  /** The keys of the values that come from packed buffers. */
  readonly packed: ReadonlySet<string>;
  /** Set where we write its vectors; 1 where nobody does, for the sake of this statement or of another in the loop. */
  readonly lanes?: number;
  /** The copies of a histogram that its iterations take turns among. */
  readonly turns?: number;
  /** Set where the C compiler builds the loop without us. */
  readonly isSource?: boolean;
}

/** A guess for a loop that ends by data. */
export const WHILE_TRIPS = 16;
/** The share of a histogram's updates that wait for an earlier one. Real data, such as pixels, repeat their values. */
const REPEATED_BINS = 0.5;
const EDGE_CYCLES = 5;
const FEW_TRIPS = 3;
const LONGEST_REMAINDER = 8;
/** The width of the lanes in which compilers multiply narrow integers. */
const PAIRED_BITS = 16;
const CHEAP_CALLS = /^(f?abs[fl]?|l?labs|fm(in|ax)[fl]?)$/;

interface Facts {
  readonly key: string;
  readonly iterators: ReadonlySet<string>;
}

const knownFacts = new WeakMap<Expression, Facts>();

function factsOf(node: Expression, statement: Statement): Facts {
  let facts = knownFacts.get(node);
  if (!facts) {
    const names = statement.iterators.map(({ name }) => name);
    const own = names.filter((name) => node.kind === "local" || (node.kind === "index" && mentions(node.value, name)));
    const iterators = new Set([
      ...own,
      ...operandsOf(node).flatMap((operand) => [...factsOf(operand, statement).iterators]),
    ]);
    knownFacts.set(node, (facts = { key: expressionKey(node), iterators }));
  }
  return facts;
}

/** Whether the element moves by one cell with the iterator, or not at all. */
function isUnitStride(scop: Scop, element: Element, iterator: string): boolean {
  const moves = (subscript: Expression): boolean =>
    nodesOf(subscript).some(
      (node) => node.kind === "local" || (node.kind === "index" && mentions(node.value, iterator)),
    );
  const last = element.subscripts.at(-1);
  if (!last || element.subscripts.slice(0, -1).some(moves)) return !last;
  // Borders such as `i == 0 ? n - 1 : i - 1` are split off.
  const isUnit =
    last.kind === "conditional" || (last.kind === "index" && Math.abs(coefficientOf(last.value, iterator)) === 1);
  return !moves(last) || (isUnit && isContiguous(arrayNamed(scop, element.array)));
}

/** The shuffles for each vector of a load or store that the C compiler makes of interleaved cells; undefined where it makes none. */
function shufflesOf(scop: Scop, element: Element, all: readonly Expression[], loops: InnerLoops, compiler: Compiler) {
  const { iterator, copies, isSource } = loops;
  const last = element.subscripts.at(-1);
  if (last?.kind !== "index" || element.subscripts.slice(0, -1).some((at) => dependsOn(at, iterator))) return undefined;
  const array = arrayNamed(scop, element.array);
  const stride = Math.abs(coefficientOf(last.value, iterator!));
  // In a function of ours, the size of a struct is an argument.
  if (!isContiguous(array)) return isSource && stride === 1 && array.layout.kind !== "rows" ? 1 : undefined;
  if (copies.some((copy) => copy.count === stride && coefficientOf(last.value, copy.iterator) === 1)) return 0;
  // Where the cells leave gaps, compilers may well gather them one by one.
  const group = all.filter((node) => node.kind === "element" && rowOf(node, iterator) === rowOf(element, iterator));
  const isWhole = new Set(group.map(expressionKey)).size >= stride;
  return stride > 1 && stride <= compiler.shuffledStride && isWhole ? Math.log2(stride) : undefined;
}

/** Whether the lanes are rows of the element's array, which the loop walks along and only reads. */
function transposes(scop: Scop, element: Element, loops: InnerLoops): boolean {
  const { iterator, copies, trips, written } = loops;
  // Beside scattered stores, transposed loads gain too little to count on.
  if (!loops.accumulates || loops.lag > 0) return false;
  const vector = copies.find(({ lanes }) => lanes > 1);
  const last = element.subscripts.at(-1);
  if (!vector || iterator === undefined || last?.kind !== "index" || written.has(element.array)) return false;
  return (
    trips >= vector.lanes &&
    vector.count <= MAX_TRANSPOSED_ROWS &&
    isTransposable(element.type, vector.lanes) &&
    coefficientOf(last.value, iterator) === 1 &&
    isUnitStride(scop, element, iterator) &&
    !isUnitStride(scop, element, vector.iterator)
  );
}

/** Equal for elements that differ only by steps of the iterator. */
function rowOf({ array, subscripts }: Element, iterator: string | undefined): string {
  const moves = (subscript: Expression): boolean =>
    subscript.kind === "index" && iterator !== undefined && mentions(subscript.value, iterator);
  return `${array} ${subscripts.map((subscript) => (moves(subscript) ? "" : expressionKey(subscript))).join()}`;
}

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

export function cyclesPerInstance(scop: Scop, target: Target, statement: Statement, loops: InnerLoops): number {
  const { iterator, copies, packed, written } = loops;
  const { core, compiler } = target;
  const assignments = assignmentsOf(statement.body);
  const varies = (node: Expression, name: string | undefined): boolean =>
    name === undefined || factsOf(node, statement).iterators.has(name);
  const explicit = copies.find(({ lanes }) => lanes > 1);
  const ownLanes = !explicit && loops.lanes !== 1 ? loops.lanes : undefined;
  const laneIterator = explicit?.iterator ?? iterator;
  const sumsAreVectors = assignments.every(
    ({ target: cell }) => explicit && (cell.kind === "local" || isUnitStride(scop, cell, explicit.iterator)),
  );
  const perIteration = copies.reduce((product, copy) => product * copy.count, 1);
  const work = {
    operations: 0,
    divisions: 0,
    calls: 0,
    loads: 0,
    stores: 0,
    scattered: 0,
    guarded: 0,
    shuffles: 0,
    /** Accesses that walk down a column of colliding rows, and along many of them at once. */
    down: 0,
    along: 0,
    bits: 8,
    rows: new Set<string>(),
    streams: 0,
    isVectorizable: true,
  };
  const seen = new Set<string>();
  const all = expressionsOf(statement.body).flatMap((root) => nodesOf(root));
  const certain = new Set(
    expressionsOf(statement.body)
      .flatMap((root) => unguardedIn(root, scop))
      .map((node) => factsOf(node, statement).key),
  );
  const isPaired =
    !loops.isIndependent &&
    !explicit &&
    target.pairedInstructions !== undefined &&
    sumsNarrowProducts(assignments) &&
    !varies(assignments[0]!.target, iterator);

  const count = (node: Expression, isStore: boolean, isFused: boolean): void => {
    const { key } = factsOf(node, statement);
    if (node.kind === "literal" || node.kind === "captured" || node.kind === "local" || (!isStore && seen.has(key)))
      return;
    if (node.kind === "element" && loops.transient.has(node.array)) return;
    if (!isStore) seen.add(key);
    // What a copy or an iteration doesn't change is done once for all of them, unless it is an accumulation.
    const readsWritten =
      node.kind !== "element" &&
      nodesOf(node).some((inner) =>
        inner.kind === "element" ? written.has(inner.array) : loops.isSource && maySetErrno(inner, compiler),
      );
    let share = varies(node, iterator) || readsWritten ? 1 : 1 / loops.trips;
    for (const copy of copies) if (!varies(node, copy.iterator) && !readsWritten) share /= copy.count / copy.lanes;
    if (node.kind !== "index" && varies(node, laneIterator)) work.bits = Math.max(work.bits, node.type.bits);
    work.isVectorizable &&= hasVectorForm(node.type);
    if (packed.has(key)) work.loads += share;
    else if (node.kind === "element") {
      const apart = copies.filter((copy) => varies(node, copy.iterator) && !isUnitStride(scop, node, copy.iterator));
      const rows = apart.reduce((product, copy) => product * copy.count, 1);
      const moves = iterator !== undefined && varies(node, iterator);
      if (moves && !work.rows.has(rowOf(node, iterator))) {
        work.rows.add(rowOf(node, iterator));
        work.streams += rows;
      }
      const isGuarded = explicit !== undefined && !certain.has(key);
      const isTransposed = sumsAreVectors && !isGuarded && transposes(scop, node, loops);
      if (moves && !isTransposed && loops.colliding?.arrays.includes(node.array)) {
        const { ways } = target.memory;
        if (node.subscripts.slice(0, -1).some((at) => varies(at, iterator)))
          work.down += loops.trips > ways ? (share * rows) / perIteration : 0;
        else if (rows > 1) work.along += share * Math.max(0, 1 - ways / (rows * loops.colliding.walked));
      }
      const isStrided = laneIterator !== undefined && !isUnitStride(scop, node, laneIterator);
      const shuffles = isStrided && !explicit ? shufflesOf(scop, node, all, loops, compiler) : undefined;
      if (isTransposed) {
        work.loads += share;
        work.operations += share * shufflesPerVector(explicit!.lanes);
      } else if (shuffles !== undefined) {
        work[isStore ? "stores" : "loads"] += share;
        work.shuffles += share * shuffles;
      } else if (isStrided && isGuarded) work.guarded += share;
      else if (isStrided) {
        // A gathered vector is carried from one iteration to the next, so only the first of a row counts.
        const row = explicit ? `${isStore} ${rowOf(node, iterator)}` : `${isStore} ${key}`;
        if (!seen.has(row)) work.scattered += share * (explicit ? 1.3 : 1);
        seen.add(row);
      } else work[isStore ? "stores" : "loads"] += share;
      for (const subscript of node.subscripts)
        if (subscript.kind !== "index" && subscript.kind !== "conditional") count(subscript, false, false);
    } else {
      const operator = node.kind === "binary" ? node.operator : "";
      if (isLazy(node) && !explicit && keepsBranch(node, compiler)) work.isVectorizable = false;
      // One instruction, which few processors have for vectors.
      if (node.kind === "call" && bitFunctionOf(node.callee)) work.calls += share / core.latency.call;
      else if ((ownLanes || explicit || compiler.ignoresErrno) && (isRoot(node) || isRounding(node)))
        work[isRoot(node) ? "divisions" : "operations"] += share;
      else if (!explicit && isInVectorLibrary(node, compiler))
        work.operations += share * core.latency.call * core.issues.operations;
      else if (isLibraryExtremum(node, target) && !ownLanes && !explicit) work.calls += share * 0.25;
      else if (node.kind === "call" && !CHEAP_CALLS.test(node.callee) && !squaredIn(node))
        work.calls += share * (node.callee.startsWith("sqrt") ? 0.25 : 1);
      else if (operator === "/" || operator === "%") work.divisions += share;
      // Compilers widen whole vectors well in their own loops, but take each of our half vectors apart.
      else if (node.kind === "convert" && explicit && node.operand.type.bits < node.type.bits)
        work.operations += 4 * share;
      // Bytes are widened half a vector at a time.
      else if (isPaired && node.kind === "convert")
        work.operations += node.operand.type.bits < PAIRED_BITS ? 2 * share : 0;
      else if (!(isFused && operator === "*")) work.operations += share;
      const fuses = target.fusedMultiplyAdd && node.type.kind === "float" && (operator === "+" || operator === "-");
      const product = fuses
        ? operandsOf(node).find((operand) => operand.kind === "binary" && operand.operator === "*")
        : undefined;
      for (const operand of operandsOf(node)) count(operand, false, operand === product);
    }
  };
  const targets = new Set<Expression>(assignments.map((assignment) => assignment.target));
  for (const root of expressionsOf(statement.body)) count(root, targets.has(root), false);

  // Skewed copies hand their cells to each other, and our vectors may load what has just been stored.
  const passesCells = loops.lag > 0 || explicit !== undefined;
  let latency = 0;
  let isVectorReduction = assignments.length > 0;
  for (const { target: cell, value } of loops.isIndependent || iterator === undefined ? [] : assignments) {
    const isAccumulator = !varies(cell, iterator);
    const isSource = (element: Element): boolean =>
      (passesCells && !isAccumulator
        ? written.has(element.array) && !loops.transient.has(element.array)
        : loops.recurrent!.has(element.access ?? "")) ||
      (isAccumulator && factsOf(element, statement).key === factsOf(cell, statement).key);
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
    isVectorReduction &&=
      isAccumulator &&
      (cell.type.kind === "integer" || (compiler.reassociates === true && !!foldOf(value, accumulatorAt(cell))));
  }

  const isStraight = statement.body.every((action) => action.kind === "assign" || action.kind === "declare");
  const isAutomatic =
    (loops.isIndependent || isVectorReduction) && iterator !== undefined && work.scattered < 0.5 && work.calls < 0.1;
  if (isAutomatic && isVectorReduction && !loops.isIndependent && copies.length === 0 && sumsByteDistances(assignments))
    return 1.5 / Math.min(loops.trips, target.vectorBytes) + (loops.isFixed ? 0 : 20) / loops.trips;
  const widest = (target.vectorBytes * 8) / (isPaired ? PAIRED_BITS : work.bits);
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
    (isStraight || ownLanes ? 0 : 2) +
    units / lanes +
    work.scattered * core.occupancy.scattered +
    work.guarded * core.occupancy.guarded +
    (work.down + (lanes > 1 && !explicit ? 0 : work.along)) * core.occupancy.conflict +
    work.calls * core.latency.call;
  const isByCompiler = lanes > 1 && !explicit;
  const entry =
    (isByCompiler ? compiler.vectorLoopSetup : compiler.loopSetup * (isTooShort && !explicit ? 2 : 1)) /
    Math.sqrt(loops.statements ?? 1);
  const overhead =
    iterator === undefined
      ? 0
      : (entry / loops.trips + 0.15 / (explicit ? 1 : lanes)) / perIteration +
        (isByCompiler ? (3 * units) / loops.trips : 0);
  // A loop that may be long sets up each of its addresses, and a few trips don't repay that.
  const setup = !loops.isFixed && loops.trips < FEW_TRIPS && !explicit ? (1 + units) / loops.trips : 0;
  const crowding = work.streams > work.rows.size ? Math.max(1, work.streams / core.streams) ** 0.5 : 1;
  const edges = (loops.lag / loops.trips) * (units + EDGE_CYCLES) * (isByCompiler ? 1 : 2);
  const sustained = Math.max(throughput, isByCompiler ? 0 : latency) * crowding;
  return (
    (sustained * (loops.isSource && endsEarly(statement.body, iterator) ? compiler.splitShare : 1) +
      overhead +
      setup +
      edges) *
    (descendantsOf(statement.body).some(({ kind }) => kind === "while") ? WHILE_TRIPS : 1)
  );
}

/** What one instance of a statement asks of each execution unit, in the innermost loops that it stands in. */
import { expressionsOf } from "../ir/action.js";
import { bitFunctionOf, squaredIn } from "../ir/callees.js";
import { alwaysEvaluated, expressionKey, isLazy, nodesOf, operandsOf, type Expression } from "../ir/expression.js";
import type { Scop, Statement } from "../ir/scop.js";
import { isCostly } from "../ir/traps.js";
import { hasVectorForm } from "../ir/types.js";
import { mentions } from "../polyhedral/affine.js";
import { assignmentsOf, keepsBranch, sumsNarrowProducts, unguardedIn } from "./idioms.js";
import { hypotIn, isInVectorLibrary, isLibraryExtremum, isRoot, isRounding, maySetErrno } from "./lanes.js";
import type { InnerLoops } from "./model.js";
import { isUnitStride, rowOf, shufflesOf, transposes } from "./strides.js";
import type { Target } from "./target.js";
import { shufflesPerVector } from "./transposition.js";

/** Counts for one instance, which are fractions where iterations or copies share the work. */
export interface Work {
  operations: number;
  divisions: number;
  calls: number;
  loads: number;
  stores: number;
  /** Accesses to single lanes, and those of them behind a test. */
  scattered: number;
  guarded: number;
  /** Further operations where the compiler makes vectors. */
  shuffles: number;
  /** Accesses that walk down a column of colliding rows, and along many of them at once. */
  down: number;
  along: number;
  /** The bytes that it loads along many rows at once, to transpose them. */
  transposed: number;
  /** The width of a lane. */
  bits: number;
  /** The rows that one copy walks along, and how many all copies do. */
  rows: Set<string>;
  streams: number;
  isVectorizable: boolean;
}

/** The width of the lanes in which compilers multiply narrow integers. */
const PAIRED_BITS = 16;
/** Beside its root, with the test of its rounding. */
const HYPOT_OPERATIONS = 10;
/** A row that is loaded in whole vectors misses for each of its lines, and not for each cell. */
const TRANSPOSED_MISSES = 3;
export const CHEAP_CALLS: RegExp = /^(f?abs[fl]?|l?labs|fm(in|ax)[fl]?)$/;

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

/** Without a loop, all counts as varying. */
export function variesIn(statement: Statement): (node: Expression, iterator: string | undefined) => boolean {
  return (node, iterator) => iterator === undefined || factsOf(node, statement).iterators.has(iterator);
}

interface Body {
  readonly all: readonly Expression[];
  /** The keys of what needs no test, and of what is evaluated in each instance. */
  readonly certain: ReadonlySet<string>;
  readonly evaluated: ReadonlySet<string>;
}

const knownBodies = new WeakMap<Scop, WeakMap<Statement, Body>>();

function bodyOf(statement: Statement, scop: Scop): Body {
  const bodies = knownBodies.get(scop) ?? knownBodies.set(scop, new WeakMap()).get(scop)!;
  if (!bodies.has(statement)) {
    const roots = expressionsOf(statement.body);
    const tops = statement.body.flatMap((action) =>
      action.kind === "if" ? [action.condition] : expressionsOf([action]),
    );
    bodies.set(statement, {
      all: roots.flatMap((root) => nodesOf(root)),
      certain: new Set(roots.flatMap((root) => unguardedIn(root, scop)).map(expressionKey)),
      evaluated: new Set(tops.flatMap(alwaysEvaluated).map(expressionKey)),
    });
  }
  return bodies.get(statement)!;
}

export function workOf(scop: Scop, target: Target, statement: Statement, loops: InnerLoops): Work {
  const { iterator, copies, packed, written } = loops;
  const { core, compiler } = target;
  const assignments = assignmentsOf(statement.body);
  const varies = variesIn(statement);
  const explicit = copies.find(({ lanes }) => lanes > 1);
  const ownLanes = !explicit && loops.lanes !== 1 ? loops.lanes : undefined;
  const laneIterator = explicit?.iterator ?? iterator;
  const sumsAreVectors = assignments.every(
    ({ target: cell }) => explicit && (cell.kind === "local" || isUnitStride(scop, cell, explicit.iterator)),
  );
  const perIteration = copies.reduce((product, copy) => product * copy.count, 1);
  const work: Work = {
    operations: 0,
    divisions: 0,
    calls: 0,
    loads: 0,
    stores: 0,
    scattered: 0,
    guarded: 0,
    shuffles: 0,
    down: 0,
    along: 0,
    transposed: 0,
    bits: 8,
    rows: new Set<string>(),
    streams: 0,
    isVectorizable: true,
  };
  const seen = new Set<string>();
  const { all, certain, evaluated } = bodyOf(statement, scop);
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
    if (!explicit && !ownLanes && isCostly(node) && !evaluated.has(key)) share *= core.weights.taken;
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
      const bytes = node.type.bits / 8;
      if (moves && loops.colliding?.arrays.includes(node.array)) {
        const { ways, lineBytes } = target.memory;
        const paid = loops.isSource && !isStore ? (compiler.sourceLuck ?? 1) : 1;
        const misses = isTransposed ? (TRANSPOSED_MISSES * bytes) / lineBytes : 1;
        if (node.subscripts.slice(0, -1).some((at) => varies(at, iterator)))
          work.down += loops.trips > ways ? (paid * share * rows) / perIteration : 0;
        else if (rows > 1) work.along += share * misses * Math.max(0, 1 - ways / (rows * loops.colliding.walked));
      }
      const isStrided = laneIterator !== undefined && !isUnitStride(scop, node, laneIterator);
      const shuffles = isStrided && !explicit ? shufflesOf(scop, node, all, loops, compiler) : undefined;
      if (isTransposed) {
        work.loads += share;
        work.transposed += share * bytes;
        work.operations += share * shufflesPerVector(explicit!.lanes);
      } else if (shuffles !== undefined) {
        work[isStore ? "stores" : "loads"] += share;
        work.shuffles += share * shuffles;
      } else if (isStrided && isGuarded) work.guarded += share;
      else if (isStrided) {
        // A gathered vector is carried from one iteration to the next, so only the first of a row counts.
        const row = explicit ? `${isStore} ${rowOf(node, iterator)}` : `${isStore} ${key}`;
        if (!seen.has(row)) work.scattered += share * (explicit ? core.weights.inserted : 1);
        seen.add(row);
      } else work[isStore ? "stores" : "loads"] += share;
      for (const subscript of node.subscripts)
        if (subscript.kind !== "index" && subscript.kind !== "conditional") count(subscript, false, false);
    } else if ((ownLanes || explicit) && hypotIn(node)) {
      work.divisions += share;
      work.operations += HYPOT_OPERATIONS * share;
      for (const operand of hypotIn(node)!.operands) count(operand, false, false);
    } else {
      const operator = node.kind === "binary" ? node.operator : "";
      if (isLazy(node) && !explicit && keepsBranch(node, compiler)) work.isVectorizable = false;
      // One instruction, which few processors have for vectors.
      if (node.kind === "call" && bitFunctionOf(node.callee)) work.calls += share / core.latency.call;
      else if ((ownLanes || explicit || compiler.ignoresErrno) && (isRoot(node) || isRounding(node)))
        work[isRoot(node) ? "divisions" : "operations"] += share;
      else if (!explicit && isInVectorLibrary(node, compiler))
        work.operations += share * core.latency.call * core.issues.operations;
      else if (isLibraryExtremum(node, target) && !ownLanes && !explicit) work.calls += share * core.weights.shortCall;
      else if (node.kind === "call" && !CHEAP_CALLS.test(node.callee) && !squaredIn(node))
        work.calls += share * (node.callee.startsWith("sqrt") ? core.weights.shortCall : 1);
      else if (operator === "/" || operator === "%") work.divisions += share;
      // Compilers widen whole vectors well in their own loops, but take each of our half vectors apart.
      else if (node.kind === "convert" && explicit && node.operand.type.bits < node.type.bits)
        work.operations += core.weights.widening * share;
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
  return isPaired ? { ...work, bits: PAIRED_BITS } : work;
}

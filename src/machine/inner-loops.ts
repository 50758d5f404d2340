/** Reads off the path to a statement which loops are innermost, and so what one instance costs. */
import { expressionKey, readsData } from "../ir/expression.js";
import type { Access } from "../ir/scop.js";
import { coefficientOf, mentions } from "../polyhedral/affine.js";
import { copiesFor } from "./bins.js";
import { caseOf } from "./cases.js";
import type { Stream } from "./footprint.js";
import { callsLibrary, vectorizationOf } from "./lanes.js";
import { isInCore, type CostModel, type InnerLoops, type LoopFacts, type LoopShape, type Path } from "./model.js";
import { needsTooManyChecks } from "./overlap-checks.js";
import { reductionLanesOf } from "./reductions.js";
import { recurrentReads } from "./recurrences.js";
import { isWrittenOutAsSums } from "./short-sums.js";
import { cyclesPerInstance } from "./throughput.js";

/** Those of a loop that is short enough to be written out for a transposition. */
const MAX_SUMS = 4;

function arraysOf(accesses: readonly Access[]): Set<string> {
  return new Set(accesses.map(({ array }) => array));
}

/** A register tile keeps its cells for all iterations of the loop around its case, and of those inside. */
function accumulatingTrips(id: string, { loops, caseDepth = 0 }: Path): number | undefined {
  const last = loops.at(-1)?.member.mark;
  if (last?.kind !== "vector" || last.strip === undefined || caseDepth === 0) return undefined;
  const accumulating = loops.slice(caseDepth - 1).filter(({ member }) => !member.mark);
  return accumulating.reduce((product, { position }) => product * position.get(id)!.trips, 1);
}

/** The lanes of the loop that holds these statements, where that is not up to the usual rules of the C compiler. */
function lanesOf(model: CostModel, id: string, ids: readonly string[], counter: string, mayBeOurs: boolean) {
  const { scop, target, statements, isSource } = model;
  const all = ids.map((other) => statements.get(other)!);
  const whole = { nodes: all.flatMap(({ body }) => body), counter };
  if (isSource && (callsLibrary(whole.nodes, target.compiler) || needsTooManyChecks(whole, scop, target.compiler)))
    return 1;
  if (isSource && isWrittenOutAsSums(model, id, counter)) return 1;
  const own = caseOf(statements.get(id)!);
  const nodes = all.filter((other) => [...caseOf(other)].every((key) => own.has(key))).flatMap(({ body }) => body);
  const reducing = reductionLanesOf({ nodes, counter }, model);
  if (reducing) return reducing;
  const { defeatsCompiler, lanes } = vectorizationOf({ nodes, counter }, scop, target);
  return (mayBeOurs && model.ownVectors && lanes) || (defeatsCompiler ? 1 : undefined);
}

/** Our vectors take one branch on data, and each jammed row brings its own. */
function branches({ statements }: CostModel, id: string): boolean {
  return statements.get(id)!.body.some((action) => action.kind === "if" && readsData(action.condition));
}

const NO_LOOP: LoopFacts = { key: "", written: new Set(), transient: new Set() };

/** Of the loop over `iterator` that holds the statements `ids`. */
function loopFactsOf(
  model: CostModel,
  id: string,
  ids: readonly string[],
  iterator: string,
  mayBeOurs: boolean,
): LoopFacts {
  const name = [id, ids, iterator, mayBeOurs].join(";");
  const known = model.loopFacts.get(name);
  if (known) return known;
  const all = ids.map((other) => model.statements.get(other)!);
  const writes = all.flatMap(({ accesses }) => accesses.filter(({ kind }) => kind !== "read"));
  const transient = writes.filter(
    ({ array, subscripts }) =>
      model.temporaries.get(array)?.every((user) => ids.includes(user)) &&
      subscripts.some((value) => value && mentions(value, iterator)),
  );
  const facts = {
    iterator,
    lanes: lanesOf(model, id, ids, iterator, mayBeOurs),
    recurrent: recurrentReads(all, iterator),
    statements: ids.length,
    isSource: model.isSource,
    turns: model.ownVectors ? copiesFor(model.statements.get(id)!) : 1,
    written: arraysOf(writes),
    accumulates:
      writes.length <= MAX_SUMS &&
      writes.every(({ subscripts }) => subscripts.every((value) => value && !mentions(value, iterator))),
    transient: arraysOf(transient),
  };
  const key = JSON.stringify([facts, facts.written.size, facts.transient.size, facts.recurrent.size]);
  model.loopFacts.set(name, { key, ...facts });
  return model.loopFacts.get(name)!;
}

function innerLoopsOf(model: CostModel, id: string, path: Path): LoopShape & { readonly facts: LoopFacts } {
  const copies: InnerLoops["copies"][number][] = [];
  const accumulated = accumulatingTrips(id, path);
  let isInnermost = true;
  for (const { member, position } of path.loops.toReversed()) {
    const { iterators, advanced, trips } = position.get(id)!;
    const iterator = iterators[advanced];
    const { mark } = member;
    if (iterator === undefined) continue;
    if (mark?.kind === "unroll" || mark?.kind === "vector") {
      // A loop that fills no strip runs in its remainder. Inside a case, the case's fill says so.
      if (trips < mark.count && path.caseDepth === undefined) continue;
      copies.push({ iterator, count: mark.count, lanes: mark.kind === "vector" ? mark.lanes : 1 });
      continue;
    }
    // The bounds of a loop that another is skewed by move with that one.
    const isSkewed = path.loops.some(
      (outer) =>
        outer.member !== member &&
        iterators.filter((name) => mentions(outer.member.schedule.get(id)!, name)).length > 1 &&
        mentions(outer.member.schedule.get(id)!, iterator),
    );
    const isFixed = !isSkewed && model.extents.get(id)![advanced]!.span?.terms.length === 0;
    if (
      accumulated === undefined &&
      trips <= model.target.compiler.unrolledTrips &&
      mark?.kind !== "parallel" &&
      isFixed
    ) {
      copies.push({ iterator, count: trips, lanes: 1 });
      isInnermost = false;
      continue;
    }
    const lags = copies.map(
      (copy) => (copy.count - 1) * Math.abs(coefficientOf(member.schedule.get(id)!, copy.iterator)),
    );
    const isParallel = mark?.kind === "simd" || (mark?.kind === "parallel" && mark.reductions.length === 0);
    const ids = [...position.keys()];
    const isJammed = copies.some((copy) => iterators.indexOf(copy.iterator) < advanced);
    const mayBeOurs = isParallel && isInnermost && !(isJammed && ids.some((other) => branches(model, other)));
    const facts = loopFactsOf(model, id, ids, iterator, mayBeOurs);
    const walked = (other: string): Stream[] =>
      model.streams
        .get(other)!
        .filter(({ dimensions }) => dimensions.at(-1)!.steps[position.get(other)!.advanced]! > 0);
    const { colliding } = model;
    return {
      facts,
      colliding: colliding && {
        arrays: [...colliding],
        walked: new Set(ids.flatMap(walked).flatMap(({ array }) => (colliding.has(array) ? [array] : []))).size,
      },
      trips: accumulated ?? trips,
      isFixed,
      copies,
      lag: Math.max(0, ...lags),
      isIndependent: member.isForward === true || isParallel,
    };
  }
  return { facts: NO_LOOP, colliding: undefined, trips: 1, isFixed: true, copies, lag: 0, isIndependent: true };
}

/** Many drafts share their innermost loops, so the model remembers the answers. */
export function instanceCycles(model: CostModel, id: string, path: Path): number {
  const { facts, colliding, trips, isFixed, copies, lag, isIndependent } = innerLoopsOf(model, id, path);
  const packed = path.packs.filter(({ statement }) => statement === id).map(({ value }) => expressionKey(value));
  const written = copies.map(({ iterator, count, lanes }) => `${iterator} ${count} ${lanes}`);
  const isStreamed = !isInCore(model);
  const key = [
    id,
    facts.key,
    isStreamed,
    trips,
    isFixed,
    lag,
    isIndependent,
    written,
    colliding?.arrays,
    colliding?.walked,
    packed,
  ].join(";");
  let cycles = model.instanceCycles.get(key);
  if (cycles === undefined) {
    const loops = {
      colliding,
      isStreamed,
      trips,
      isFixed,
      copies,
      lag,
      isIndependent,
      packed: new Set(packed),
      ...facts,
    };
    cycles = cyclesPerInstance(model.scop, model.target, model.statements.get(id)!, loops);
    model.instanceCycles.set(key, cycles);
  }
  return cycles;
}

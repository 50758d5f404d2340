/**
 * The cost model: estimated cycles for a schedule tree. It only has to rank the variants of one region.
 *
 * Time has three parts: the statements' own cycles, the traffic into each cache, and the cost of threads. A loop whose
 * single iteration fits in a cache loads its whole footprint once; any other loop pays for each iteration anew.
 */
import { expressionKey, nodesOf } from "../ir/expression.js";
import { statementsOf, type Member, type Pack, type ScheduleTree } from "../ir/schedule-tree.js";
import { iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import { coefficientOf, mentions } from "../polyhedral/affine.js";
import { footprintOf, streamsOf, type Stream } from "./footprint.js";
import {
  instancesIn,
  positionInFilter,
  positionInMember,
  positionOf,
  sweptExtents,
  type Box,
  type Position,
} from "./position.js";
import { estimateExtents, type Extent } from "./sizes.js";
import { CACHE_LINE, type Target } from "./target.js";
import { cyclesPerInstance, type InnerLoops } from "./throughput.js";

export interface CostModel {
  readonly scop: Scop;
  readonly target: Target;
  readonly statements: ReadonlyMap<string, Statement>;
  readonly extents: ReadonlyMap<string, readonly Extent[]>;
  readonly streams: ReadonlyMap<string, readonly Stream[]>;
  /** For each temporary array with subscripts, the statements that use it. */
  readonly temporaries: ReadonlyMap<string, readonly string[]>;
  /** The cycles for starting a parallel loop and waiting for its end. */
  readonly forkCycles: number;
  /** Whether floating-point sums may run in vectors. */
  readonly splitsSums: boolean;
  readonly root: Position;
  readonly instanceCycles: Map<string, number>;
}

/** For the traffic into each cache: the part of it that holds a working set, bytes a cycle, and cycles to start a run. */
const LEVELS = [
  { usable: 0.8, bandwidth: 24, start: 1 },
  { usable: 0.7, bandwidth: 12, start: 12 },
  { usable: 0.4, bandwidth: 7, start: 25 },
] as const;
/** Each row lies in a page of its own, and the first table of page translations holds about this many. */
const NEAR_PAGES = 64;
const MEMORY_SCALING = 0.7;
const PACK_CYCLES = 0.5;
const FRESH_PAGE_CYCLES_PER_BYTE = 2;

export function costModelOf(scop: Scop, target: Target, hints: Readonly<Record<string, number>>): CostModel {
  const extents = estimateExtents(scop, hints);
  const users = (array: string): string[] =>
    scop.statements.filter(({ accesses }) => accesses.some((access) => access.array === array)).map(({ id }) => id);
  const boxOf = (statement: Statement): Box => ({
    iterators: iteratorNames(statement),
    extents: extents.get(statement.id)!.map(({ typical }) => typical),
    slides: [],
    runs: 1,
    trips: 1,
    advanced: -1,
    width: Infinity,
  });
  return {
    scop,
    target,
    extents,
    statements: new Map(scop.statements.map((statement) => [statement.id, statement])),
    streams: new Map(scop.statements.map((statement) => [statement.id, streamsOf(scop, statement)])),
    temporaries: new Map(
      scop.arrays
        .filter((array) => array.layout.kind === "temporary" && array.extents.length > 0)
        .map(({ name }) => [name, users(name)]),
    ),
    splitsSums: false,
    forkCycles: 2500 + 150 * target.cores,
    root: new Map(scop.statements.map((statement) => [statement.id, boxOf(statement)])),
    instanceCycles: new Map(),
  };
}

/** Cycles over all runs of a subtree. */
interface Cost {
  readonly compute: number;
  readonly traffic: readonly number[];
  readonly overhead: number;
  /** The bytes that one run touches, and the most separate rows of one array among them. */
  readonly bytes: number;
  readonly rows: number;
}

interface Path {
  readonly loops: readonly { readonly member: Member; readonly position: Position }[];
  readonly packs: readonly Pack[];
  readonly threads: number;
}

/** The bytes of one run, and the traffic if each run loads them once. */
function touched(model: CostModel, position: Position, path: Path): Pick<Cost, "bytes" | "rows" | "traffic"> {
  const arrays = new Map<string, { bytes: number; moved: number; starts: number }>();
  let rows = 0;
  for (const [id, box] of position) {
    const extents = sweptExtents(box);
    const packed = path.packs.flatMap((pack) => (pack.statement === id ? nodesOf(pack.value) : []));
    const own = new Map<string, { bytes: number; moved: number; starts: number }>();
    for (const stream of model.streams.get(id)!) {
      const { bytes, runs } = footprintOf(stream, extents);
      const isPacked = packed.some((node) => node.kind === "element" && stream.accesses.includes(node.access ?? ""));
      const size = isPacked ? bytes - runs * (CACHE_LINE - stream.bytes) : bytes;
      if (!isPacked) rows = Math.max(rows, runs);
      const sum = own.get(stream.array) ?? { bytes: 0, moved: 0, starts: 0 };
      own.set(stream.array, {
        bytes: sum.bytes + size,
        moved: sum.moved + size * box.runs * (stream.isWritten ? 1.5 : 1),
        starts: sum.starts + (isPacked ? 0 : runs * box.runs),
      });
    }
    for (const [array, sum] of own) if (sum.moved > (arrays.get(array)?.moved ?? 0)) arrays.set(array, sum);
  }
  const sums = [...arrays.values()];
  const total = (field: "bytes" | "moved" | "starts"): number => sums.reduce((sum, array) => sum + array[field], 0);
  const speed = (level: number): number => (level === 2 ? path.threads ** MEMORY_SCALING : path.threads);
  return {
    rows,
    bytes: total("bytes"),
    traffic: LEVELS.map(
      ({ bandwidth, start }, level) => (total("moved") / bandwidth + total("starts") * start) / speed(level),
    ),
  };
}

function fits(
  model: CostModel,
  { bytes, rows }: Pick<Cost, "bytes" | "rows">,
  level: number,
  { threads }: Path,
): boolean {
  if (level === 0 && rows > NEAR_PAGES) return false;
  return bytes * (level === 2 ? threads : 1) <= model.target.caches[level]! * LEVELS[level]!.usable;
}

function leafCost(model: CostModel, id: string, position: Position, path: Path): Cost {
  const box = position.get(id)!;
  const copies: InnerLoops["copies"][number][] = [];
  let inner: Omit<InnerLoops, "copies" | "packed" | "splitsSums"> = {
    trips: 1,
    lag: 0,
    isIndependent: true,
    written: new Set(),
    transient: new Set(),
  };
  for (const { member, position: around } of path.loops.toReversed()) {
    const { iterators, advanced, trips } = around.get(id)!;
    const iterator = iterators[advanced];
    const { mark } = member;
    if (iterator === undefined) continue;
    if (mark?.kind === "unroll" || mark?.kind === "vector")
      copies.push({ iterator, count: mark.count, lanes: mark.kind === "vector" ? mark.lanes : 1 });
    // Compilers write out the shortest loops.
    else if (trips <= 5 && mark?.kind !== "parallel" && model.extents.get(id)![advanced]!.span?.terms.length === 0)
      copies.push({ iterator, count: trips, lanes: 1 });
    else {
      const writes = [...around.keys()].flatMap((other) =>
        model.statements.get(other)!.accesses.filter(({ kind }) => kind !== "read"),
      );
      const isIndependent = mark?.kind === "simd" || (mark?.kind === "parallel" && mark.reductions.length === 0);
      const transient = writes.filter(
        ({ array, subscripts }) =>
          model.temporaries.get(array)?.every((user) => around.has(user)) &&
          subscripts.some((value) => value && mentions(value, iterator)),
      );
      const namesOf = (accesses: typeof writes): Set<string> => new Set(accesses.map(({ array }) => array));
      const lag = Math.max(
        0,
        ...copies.map((copy) => (copy.count - 1) * Math.abs(coefficientOf(member.schedule.get(id)!, copy.iterator))),
      );
      inner = { iterator, trips, lag, isIndependent, written: namesOf(writes), transient: namesOf(transient) };
      break;
    }
  }
  const packs = path.packs.filter(({ statement }) => statement === id);
  const key = `${id} ${inner.iterator} ${inner.trips} ${inner.lag} ${inner.isIndependent} ${inner.written.size} ${inner.transient.size} ${JSON.stringify(copies)} ${packs.map(({ buffer }) => buffer).join()}`;
  let cycles = model.instanceCycles.get(key);
  if (cycles === undefined) {
    const packed = new Set(packs.map(({ value }) => expressionKey(value)));
    model.instanceCycles.set(
      key,
      (cycles = cyclesPerInstance(model.scop, model.target, model.statements.get(id)!, {
        ...inner,
        copies,
        packed,
        splitsSums: model.splitsSums,
      })),
    );
  }
  return { ...touched(model, position, path), compute: (instancesIn(box) * cycles) / path.threads, overhead: 0 };
}

function loopCost(
  model: CostModel,
  members: readonly Member[],
  child: ScheduleTree,
  position: Position,
  path: Path,
): Cost {
  const [member, ...rest] = members;
  if (!member) return costOf(model, child, position, path);
  const inner = positionInMember(position, member);
  let { threads } = path;
  let overhead = 0;
  if (member.mark?.kind === "parallel") {
    const [id, box] = [...inner].reduce((a, b) => (instancesIn(b[1]) > instancesIn(a[1]) ? b : a));
    const { cores } = model.target;
    const expected = box.width === Infinity ? box.trips : Math.min(box.width, box.trips) * 0.7;
    // A loop of unknown length may well be shorter than guessed, and small tasks then still balance.
    const tasks = model.extents.get(id)![box.advanced]?.isGuess ? Math.min(expected, 2 + expected / 4) : expected;
    threads = Math.max(1, tasks / (tasks / cores + 0.5 * (1 - 1 / cores)));
    overhead = position.get(id)!.runs * model.forkCycles;
  }
  const own = { ...path, threads, loops: [...path.loops, { member, position: inner }] };
  const body = loopCost(model, rest, child, inner, own);
  const whole = touched(model, position, own);
  const traffic = whole.traffic.map((once, level) =>
    fits(model, body, level, own) ? Math.min(once, body.traffic[level]!) : body.traffic[level]!,
  );
  return { ...whole, compute: body.compute, overhead: body.overhead + overhead, traffic };
}

/** The cells of a box that expressions over these iterators tell apart. */
function cellsIn(box: Box, isUsed: (iterator: string) => boolean): number {
  return box.extents.reduce((product, extent, at) => product * (isUsed(box.iterators[at]!) ? extent : 1), 1);
}

/** A temporary whose users a sequence separates needs a buffer for all that one run of the sequence touches. */
function bufferCost(model: CostModel, parts: readonly (readonly string[])[], position: Position): number {
  let cycles = 0;
  for (const [array, users] of model.temporaries) {
    if (!users.every((id) => position.has(id)) || parts.some((part) => users.every((id) => part.includes(id))))
      continue;
    const { subscripts } = model.statements.get(users[0]!)!.accesses.find((access) => access.array === array)!;
    const box = position.get(users[0]!)!;
    const bytes =
      8 * cellsIn(box, (iterator) => subscripts.some((subscript) => subscript && mentions(subscript, iterator)));
    const level = model.target.caches.findLastIndex((capacity) => bytes > capacity / 2);
    if (level >= 0)
      cycles +=
        (bytes * box.runs * users.length) / LEVELS[level]!.bandwidth +
        (level > 0 ? bytes * FRESH_PAGE_CYCLES_PER_BYTE : 0);
  }
  return cycles;
}

function costOf(model: CostModel, tree: ScheduleTree, position: Position, path: Path): Cost {
  switch (tree.kind) {
    case "leaf":
      return leafCost(model, tree.statement, positionOf(position, [tree.statement]), path);
    case "band":
      return loopCost(model, tree.members, tree.child, position, path);
    case "filter":
      return costOf(model, tree.child, positionInFilter(position, tree), path);
    case "promote": {
      if (tree.role === "private" || !position.has(tree.statement)) return costOf(model, tree.child, position, path);
      const cost = costOf(model, tree.child, position, { ...path, packs: [...path.packs, tree] });
      const box = position.get(tree.statement)!;
      const cells = cellsIn(box, (iterator) =>
        nodesOf(tree.value).some((node) => node.kind === "index" && mentions(node.value, iterator)),
      );
      return {
        ...cost,
        compute: cost.compute + (cells * box.runs * PACK_CYCLES) / (tree.copying ? model.target.cores : path.threads),
      };
    }
    case "choice":
    case "sequence": {
      // Nearly all instances of a statement take the case that has it.
      const children =
        tree.kind === "sequence" ? tree.children : [...tree.cases.map(({ child }) => child), tree.otherwise];
      const parts = children
        .map(statementsOf)
        .map((part, at, all) =>
          tree.kind === "sequence" ? part : part.filter((id) => !all.slice(0, at).flat().includes(id)),
        );
      const costs = children.flatMap((child, at) => {
        const own = positionOf(position, parts[at]!);
        return own.size === 0 ? [] : [costOf(model, child, own, path)];
      });
      const sum = (part: (cost: Cost) => number): number => costs.reduce((total, cost) => total + part(cost), 0);
      const whole = touched(model, position, path);
      const traffic = whole.traffic.map((once, level) =>
        Math.min(
          fits(model, whole, level, path) ? once : Infinity,
          sum((cost) => cost.traffic[level]!),
        ),
      );
      const buffers = tree.kind === "sequence" ? bufferCost(model, parts, position) : 0;
      return {
        ...whole,
        compute: sum((cost) => cost.compute) + buffers,
        overhead: sum((cost) => cost.overhead),
        traffic,
      };
    }
  }
}

/** The cycles of all runs of the tree at this position, where it is shared among `threads`. */
export function estimateCycles(
  model: CostModel,
  tree: ScheduleTree,
  position: Position = model.root,
  threads: number = 1,
): number {
  const { compute, traffic, overhead } = costOf(model, tree, positionOf(position, statementsOf(tree)), {
    loops: [],
    packs: [],
    threads,
  });
  const parts = [compute, ...traffic];
  // The parts overlap, but not perfectly.
  return 0.6 * Math.max(...parts) + 0.4 * parts.reduce((a, b) => a + b) + overhead;
}

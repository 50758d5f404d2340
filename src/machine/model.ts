/** What the cost model knows of a region, and of the way to one place in its tree. */
import type { Member, Pack } from "../ir/schedule-tree.js";
import { iteratorNames, type Scop, type Statement } from "../ir/scop.js";
import { streamsOf, type Stream } from "./footprint.js";
import type { Box, Position } from "./position.js";
import { extentsAt, typicalSizes, type Extent, type Sizes } from "./sizes.js";
import type { Target } from "./target.js";

export interface Path {
  readonly loops: readonly { readonly member: Member; readonly position: Position }[];
  readonly packs: readonly Pack[];
  readonly threads: number;
  /** The number of loops around the outermost case on the way. */
  readonly caseDepth?: number;
}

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
  /** Whether the region's data lies beyond a core's own caches. */
  readonly isStreamed?: boolean;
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

/** The part that follows from the sizes and the marks. */
export type LoopShape = Pick<InnerLoops, "trips" | "isFixed" | "lag" | "isIndependent" | "colliding" | "copies">;

/** The part that follows from the statements in the loop. Its key is equal for facts that lead to equal prices. */
export type LoopFacts = Omit<InnerLoops, keyof LoopShape | "packed" | "isStreamed"> & { readonly key: string };

export interface CostModel {
  readonly scop: Scop;
  readonly target: Target;
  /** The vectors that the source is compiled for, where those are narrower. */
  readonly sourceVectorBytes?: number;
  readonly statements: ReadonlyMap<string, Statement>;
  /** The typical values that were given for parameters. */
  readonly hints: Readonly<Record<string, number>>;
  readonly sizes: Sizes;
  /** The first cache that holds all of the region's data from one run to the next. Without it the data lies in memory. */
  readonly resident?: number;
  /** The arrays whose rows lie a large power of two apart, and so compete for the same few sets of the first cache. */
  readonly colliding?: ReadonlySet<string>;
  readonly extents: ReadonlyMap<string, readonly Extent[]>;
  readonly streams: ReadonlyMap<string, readonly Stream[]>;
  /** For each temporary array with subscripts, the statements that use it. */
  readonly temporaries: ReadonlyMap<string, readonly string[]>;
  /** The cycles for starting a parallel loop and waiting for its end. */
  readonly forkCycles: number;
  /** Whether floating-point reductions may run in vectors. */
  readonly splitsSums: boolean;
  /** Whether loops are unswitched, and get vectors that the C compiler would not make. */
  readonly ownVectors?: boolean;
  /** Set where the tree is priced as the C compiler builds it without us. */
  readonly isSource?: boolean;
  /** Cycles for one instance of those statements that a plan prices itself. */
  readonly prices?: ReadonlyMap<string, number>;
  readonly root: Position;
  readonly instanceCycles: Map<string, number>;
  readonly loopFacts: Map<string, LoopFacts>;
}

function boxesAt(scop: Scop, sizes: Sizes): Pick<CostModel, "sizes" | "extents" | "root"> {
  const extents = extentsAt(scop, sizes);
  const boxOf = (statement: Statement): Box => ({
    iterators: iteratorNames(statement),
    extents: extents.get(statement.id)!.map(({ typical }) => typical),
    slides: [],
    runs: 1,
    trips: 1,
    advanced: -1,
    width: Infinity,
  });
  return { sizes, extents, root: new Map(scop.statements.map((statement) => [statement.id, boxOf(statement)])) };
}

/** Whether the region's data stays in the caches that a core has to itself. */
export function isInCore({ resident, target }: CostModel): boolean {
  return resident !== undefined && !target.memory.levels[resident]!.isShared;
}

export function atSizes(model: CostModel, sizes: Sizes): CostModel {
  return sizes === model.sizes ? model : { ...model, ...boxesAt(model.scop, sizes) };
}

/** The other sizes are guessed anew. */
export function withSize(model: CostModel, parameter: string, value: number): CostModel {
  const hints = { ...model.hints, [parameter]: value };
  return atSizes({ ...model, hints }, typicalSizes(model.scop, hints));
}

function forkCyclesOn({ memory: { sharing }, cores }: Target): number {
  return sharing.start + sharing.perCore * cores;
}

export function onTarget(model: CostModel, target: Target): CostModel {
  return { ...model, target, forkCycles: forkCyclesOn(target), instanceCycles: new Map() };
}

export function costModelOf(scop: Scop, target: Target, hints: CostModel["hints"]): CostModel {
  const users = (array: string): string[] =>
    scop.statements.filter(({ accesses }) => accesses.some((access) => access.array === array)).map(({ id }) => id);
  return {
    scop,
    target,
    hints,
    ...boxesAt(scop, typicalSizes(scop, hints)),
    statements: new Map(scop.statements.map((statement) => [statement.id, statement])),
    streams: new Map(scop.statements.map((statement) => [statement.id, streamsOf(scop, statement)])),
    temporaries: new Map(
      scop.arrays
        .filter((array) => array.layout.kind === "temporary" && array.extents.length > 0)
        .map(({ name }) => [name, users(name)]),
    ),
    splitsSums: false,
    forkCycles: forkCyclesOn(target),
    instanceCycles: new Map(),
    loopFacts: new Map(),
  };
}

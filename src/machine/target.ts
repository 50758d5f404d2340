/** What is known of a machine that generated code runs on. The machines themselves stand in targets.ts. */
import type { DataModel } from "../ir/types.js";

/**
 * A family of instructions that add several narrow products at once: x86's `pmaddwd`, NEON's widening
 * multiply-accumulates and dot products, or 32-bit ARM's `smlad` and its kin in ordinary registers.
 */
export type PairedInstructions = "pmaddwd" | "neon" | "smlad";

/** What differs between the members of a family, and so what a request can describe. */
export interface Machine {
  readonly name: string;
  /** The target whose `Family` it has. By default, the one with the nearest data model. */
  readonly family?: string;
  readonly dataModel: DataModel;
  /** Without a vector unit, the size of an ordinary register. */
  readonly vectorBytes: number;
  readonly vectorRegisters: number;
  readonly fusedMultiplyAdd: boolean;
  /** Data cache sizes in bytes: the first two levels for each core, the third for all. */
  readonly caches: readonly [number, number, number];
  readonly cores: number;
  /** The best first. Where there are several, the C compiler's flags decide between them. */
  readonly pairedInstructions?: readonly PairedInstructions[];
  /** Whether a register can be loaded from any address. Pairing needs that. */
  readonly unalignedLoads?: boolean;
  /** False where generated code must not allocate memory. */
  readonly heap?: boolean;
  /** True where loops must not be unrolled, jammed or copied for speed. */
  readonly smallCode?: boolean;
  /** How independent multiply-add chains are best laid out. Without it they stay as they are. */
  readonly chains?: "cluster" | "interleave";
}

export interface InstructionSet {
  readonly name: string;
  /** LLVM's name for a `long double` that is wider than `double`. */
  readonly longDouble?: "x86_fp80" | "fp128";
  /** Its vector unit, where it has one, takes subnormal `float` numbers for zero. */
  readonly flushesSubnormals?: boolean;
}

/** Times are in cycles. */
export interface Core {
  /** How many of each kind start in one cycle. */
  readonly issues: { readonly operations: number; readonly loads: number; readonly instructions: number };
  /** For how long one of each kind keeps its unit busy. */
  readonly occupancy: {
    readonly store: number;
    readonly division: number;
    /** An access to a single lane, and one that a test of that lane guards. */
    readonly scattered: number;
    readonly guarded: number;
    /** An access whose line was driven out of the first cache by others of its set. */
    readonly conflict: number;
    /** Copying a value into a panel. */
    readonly packed: number;
    /** Setting up the loops that fill one packed buffer, and those that read it. */
    readonly panel: number;
  };
  readonly latency: {
    readonly float: number;
    readonly division: number;
    readonly call: number;
    readonly storeToLoad: number;
  };
  readonly weights: {
    /** Cycles for going round a loop, for a branch in it, and for an instance at the edge of skewed copies. */
    readonly iteration: number;
    readonly branch: number;
    readonly edge: number;
    /** As factors: a lane put into a vector of ours, the widening of one, and a root against another call. */
    readonly inserted: number;
    readonly widening: number;
    readonly shortCall: number;
    /** How often a slow operation behind a branch runs. */
    readonly taken: number;
  };
  /** How many instructions can wait for their operands at once; it limits how many chains overlap. */
  readonly window: number;
  /** How many rows a loop can walk along before address registers and the first cache's ways run out. */
  readonly streams: number;
}

export interface CacheLevel {
  /** The part of it that holds a working set. */
  readonly usable: number;
  /** Bytes a cycle into it, and the cycles that pass before a contiguous run begins to come. */
  readonly bandwidth: number;
  readonly latency: number;
  readonly isShared: boolean;
  /** With n threads, the bandwidth is n to this power times that of one. */
  readonly scaling: number;
}

/** What it costs, in cycles, to share work among cores. */
export interface Sharing {
  /** To start a parallel loop and wait for its end, and what each core adds to that. */
  readonly start: number;
  readonly perCore: number;
  /** To hand out a tile of a wavefront, and for each of its rows, whose ends another core wrote. */
  readonly task: number;
  readonly row: number;
  /** For a cell that another core wrote. */
  readonly cell: number;
}

export interface Memory {
  readonly lineBytes: number;
  readonly levels: readonly [CacheLevel, CacheLevel, CacheLevel];
  /** The share of the time for arithmetic and for each cache's traffic that passes behind the longest of them. */
  readonly overlap: number;
  /** The lines in one set of the first cache. */
  readonly ways: number;
  /** Bytes for each cycle from beyond a core's caches, in more rows than prefetchers follow. By default the usual. */
  readonly crowdedBandwidth?: number;
  /** The pages that the first table of translations holds. */
  readonly nearPages: number;
  /** Cycles for a byte of a page that is touched for the first time. */
  readonly freshByte: number;
  readonly sharing: Sharing;
}

/** What the usual C compiler makes of a plain loop. */
export interface Compiler {
  /** It writes out loops of at most this fixed length. */
  readonly unrolledTrips: number;
  /** Whether it makes vectors where a test on data guards floating-point work. */
  readonly vectorizesGuardedFloats: boolean;
  /** Whether it puts any arm of a branch under a mask, and whether it makes vectors of cells that it loads one by one. */
  readonly masksBranches?: boolean;
  readonly gathers?: boolean;
  /** The share that the source pays of the cycles around a vector loop, and of those for loads down colliding rows. */
  readonly sourceLuck?: number;
  /** What its flags may allow: to reorder floating-point reductions, to forget `errno`, and to call `exp` on vectors. */
  readonly reassociates?: boolean;
  readonly ignoresErrno?: boolean;
  readonly hasVectorLibrary?: boolean;
  /** It writes out about this many statements of short loops, and then vectorizes the loop around them. */
  readonly unrolledStatements: number;
  /** Up to this stride, it loads whole vectors and sorts their cells by shuffles. */
  readonly shuffledStride: number;
  /** Up to this fixed length, it turns a loop over floating-point sums into scalars. */
  readonly scalarSums: number;
  /** It makes no vectors of a loop that needs more run-time checks for overlap than this. */
  readonly overlapChecks: number;
  /** The share of a loop that runs where it has split off the iterations that a test of the counter leaves idle. */
  readonly splitShare: number;
  /** The factor by which a loop is slower where it chooses among more cases than it takes out. */
  readonly caseFactor: number;
  /** The scalar iterations that follow a vector loop. */
  readonly remainderTrips: number;
  /** Cycles for a vector of `sum += abs(a[i] - b[i])` on bytes, and for entering such a loop of unknown length. */
  readonly byteDistances: { readonly vector: number; readonly setup: number };
  /** The cycles to enter and leave a loop, and one that it has vectorized. */
  readonly loopSetup: number;
  readonly vectorLoopSetup: number;
}

/** What the members of a family have in common. */
export interface Family {
  readonly instructionSet: InstructionSet;
  /** As clang spells its default, since it warns of any other spelling. */
  readonly triple: string;
  /** Our thread pool needs them. */
  readonly lacksPosixThreads?: true;
  readonly core: Core;
  readonly memory: Memory;
  readonly compiler: Compiler;
}

export interface Target extends Machine, Family {}

export function hasVectorUnit({ vectorBytes }: Machine): boolean {
  return vectorBytes >= 16;
}

/** Descriptions of the machines that generated code runs on. */
import { LP64, type DataModel } from "../ir/types.js";

/**
 * A family of instructions that add several narrow products at once: x86's `pmaddwd`, NEON's widening
 * multiply-accumulates and dot products, or 32-bit ARM's `smlad` and its kin in ordinary registers.
 */
export type PairedInstructions = "pmaddwd" | "neon" | "smlad";

export interface Target {
  readonly name: string;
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

export function hasVectorUnit({ vectorBytes }: Target): boolean {
  return vectorBytes >= 16;
}

const KiB = 1024;
const MiB = 1024 * KiB;
const ARM32: DataModel = { longBits: 32, pointerBits: 32, longDoubleBits: 64, charIsSigned: false };

/** Presets describe a modest member of each family, so that their tiles fit most. */
export const PRESETS = {
  "x86-64-v2": {
    name: "x86-64-v2",
    dataModel: LP64,
    vectorBytes: 16,
    vectorRegisters: 16,
    fusedMultiplyAdd: false,
    caches: [32 * KiB, 256 * KiB, 8 * MiB],
    cores: 4,
    pairedInstructions: ["pmaddwd"],
    unalignedLoads: true,
    chains: "interleave",
  },
  "x86-64-v3": {
    name: "x86-64-v3",
    dataModel: LP64,
    vectorBytes: 32,
    vectorRegisters: 16,
    fusedMultiplyAdd: true,
    caches: [32 * KiB, 512 * KiB, 16 * MiB],
    cores: 4,
    pairedInstructions: ["pmaddwd"],
    unalignedLoads: true,
    chains: "interleave",
  },
  "x86-64-v4": {
    name: "x86-64-v4",
    dataModel: LP64,
    vectorBytes: 64,
    vectorRegisters: 32,
    fusedMultiplyAdd: true,
    caches: [32 * KiB, 1 * MiB, 16 * MiB],
    cores: 8,
    pairedInstructions: ["pmaddwd"],
    unalignedLoads: true,
    chains: "interleave",
  },
  armv7: {
    name: "armv7",
    dataModel: ARM32,
    vectorBytes: 16,
    vectorRegisters: 16,
    fusedMultiplyAdd: false,
    caches: [32 * KiB, 256 * KiB, 1 * MiB],
    cores: 4,
    pairedInstructions: ["neon", "smlad"],
    unalignedLoads: true,
    chains: "interleave",
  },
  aarch64: {
    name: "aarch64",
    dataModel: { ...LP64, charIsSigned: false },
    vectorBytes: 16,
    vectorRegisters: 32,
    fusedMultiplyAdd: true,
    caches: [64 * KiB, 512 * KiB, 8 * MiB],
    cores: 4,
    pairedInstructions: ["neon"],
    unalignedLoads: true,
    chains: "interleave",
  },
  "cortex-m4": {
    name: "cortex-m4",
    dataModel: ARM32,
    vectorBytes: 4,
    vectorRegisters: 12,
    fusedMultiplyAdd: false,
    // It has no data cache: all of its memory is as near as a first level.
    caches: [16 * MiB, 16 * MiB, 16 * MiB],
    cores: 1,
    pairedInstructions: ["smlad"],
    unalignedLoads: true,
    heap: false,
    smallCode: true,
    chains: "cluster",
  },
} as const satisfies Record<string, Target>;

export const CACHE_LINE = 64;

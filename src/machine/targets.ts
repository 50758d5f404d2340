/**
 * The targets. An entry of `ENTRIES` is all that a new one needs: the choices of `--target`, the reference, and the
 * recognition of the host and of the launcher's compiler follow from it.
 */
import { LP64, type DataModel } from "../ir/types.js";
import type { Compiler, Core, Family, InstructionSet, Machine, Memory, Target } from "./target.js";

export interface Entry extends Family {
  readonly summary: string;
  /** What a compiler for it predefines, as `NAME` or `NAME=VALUE`, with `|` between alternatives. */
  readonly macros: readonly string[];
  /** A compiler's default, which says nothing of the processor: users may pick another with its instruction set. */
  readonly isBaseline?: boolean;
  /** A modest member of the family, so that its tiles fit most. */
  readonly machine: Omit<Machine, "name" | "family">;
}

const KiB = 1024;
const MiB = 1024 * KiB;

const X86_64: InstructionSet = { name: "x86-64", longDouble: "x86_fp80" };
const AARCH64: InstructionSet = { name: "aarch64", longDouble: "fp128" };
const ARM: InstructionSet = { name: "arm", flushesSubnormals: true };

const ARM_ILP32: DataModel = { longBits: 32, pointerBits: 32, longDoubleBits: 64, charIsSigned: false };

/** An out-of-order core with two vector pipes. */
const CORE: Core = {
  issues: { operations: 2, loads: 2, instructions: 3.5 },
  occupancy: { store: 1.2, division: 4.5, scattered: 0.6, guarded: 3, conflict: 8, packed: 0.5, panel: 100 },
  latency: { float: 3.5, division: 13, call: 25, storeToLoad: 5 },
  weights: { iteration: 0.15, branch: 2, edge: 5, inserted: 1.3, widening: 4, shortCall: 0.25, taken: 1 },
  window: 64,
  streams: 12,
};

const MEMORY: Memory = {
  lineBytes: 64,
  levels: [
    { usable: 0.8, bandwidth: 24, latency: 1, isShared: false, scaling: 1 },
    { usable: 0.7, bandwidth: 12, latency: 12, isShared: false, scaling: 1 },
    { usable: 0.4, bandwidth: 7, latency: 25, isShared: true, scaling: 0.7 },
  ],
  overlap: 0.6,
  ways: 8,
  nearPages: 64,
  freshByte: 2,
  sharing: { start: 2500, perCore: 150, task: 200, row: 50, cell: 1 },
};

const GCC: Compiler = {
  unrolledTrips: 5,
  unrolledStatements: 40,
  shuffledStride: 4,
  overlapChecks: 10,
  scalarSums: 16,
  splitShare: 0.25,
  remainderTrips: 3,
  byteDistances: { vector: 1.5, setup: 20 },
  caseFactor: 1.6,
  vectorizesGuardedFloats: false,
  loopSetup: 8,
  vectorLoopSetup: 30,
};
const CLANG: Compiler = { ...GCC, vectorizesGuardedFloats: true, overlapChecks: 128, scalarSums: 0 };

const USUAL = { core: CORE, memory: MEMORY, compiler: GCC };
const X86_LINUX = { ...USUAL, instructionSet: X86_64, triple: "x86_64-pc-linux-gnu" };

const SSE: Entry["machine"] = {
  dataModel: LP64,
  vectorBytes: 16,
  vectorRegisters: 16,
  fusedMultiplyAdd: false,
  caches: [32 * KiB, 256 * KiB, 8 * MiB],
  cores: 4,
  pairedInstructions: ["pmaddwd"],
  unalignedLoads: true,
  chains: "interleave",
};

const NEON: Entry["machine"] = {
  dataModel: { ...LP64, charIsSigned: false },
  vectorBytes: 16,
  vectorRegisters: 32,
  fusedMultiplyAdd: true,
  caches: [64 * KiB, 512 * KiB, 8 * MiB],
  cores: 4,
  pairedInstructions: ["neon"],
  unalignedLoads: true,
  chains: "interleave",
};

const ENTRIES = {
  "x86-64-v2": {
    ...X86_LINUX,
    summary: "x86-64 with SSE4.2",
    macros: ["__x86_64__|__i386__"],
    isBaseline: true,
    machine: SSE,
  },
  "x86-64-v3": {
    ...X86_LINUX,
    summary: "x86-64 with AVX2",
    macros: ["__x86_64__|__i386__", "__AVX2__"],
    machine: { ...SSE, vectorBytes: 32, fusedMultiplyAdd: true, caches: [32 * KiB, 512 * KiB, 16 * MiB] },
  },
  "x86-64-v4": {
    ...X86_LINUX,
    summary: "x86-64 with AVX-512",
    macros: ["__AVX512F__", "__AVX512BW__", "__AVX512DQ__", "__AVX512VL__"],
    machine: {
      ...SSE,
      vectorBytes: 64,
      vectorRegisters: 32,
      fusedMultiplyAdd: true,
      caches: [32 * KiB, 1 * MiB, 16 * MiB],
      cores: 8,
    },
  },
  armv7: {
    ...USUAL,
    summary: "32-bit ARM with NEON",
    macros: ["__arm__"],
    instructionSet: ARM,
    triple: "armv7-unknown-linux-gnueabihf",
    machine: {
      ...NEON,
      dataModel: ARM_ILP32,
      vectorRegisters: 16,
      fusedMultiplyAdd: false,
      caches: [32 * KiB, 256 * KiB, 1 * MiB],
      pairedInstructions: ["neon", "smlad"],
    },
  },
  aarch64: {
    ...USUAL,
    summary: "64-bit ARM",
    macros: ["__aarch64__"],
    instructionSet: AARCH64,
    triple: "aarch64-unknown-linux-gnu",
    machine: NEON,
  },
  "cortex-m4": {
    ...USUAL,
    summary: "A microcontroller without threads, heap or vector unit",
    macros: ["__arm__", "__ARM_ARCH_PROFILE=77|__ARM_ARCH_PROFILE='M'"],
    instructionSet: ARM,
    triple: "thumbv7em-unknown-none-eabi",
    machine: {
      dataModel: ARM_ILP32,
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
  },
  "apple-arm64": {
    summary: "Apple silicon",
    macros: ["__aarch64__", "__APPLE__"],
    instructionSet: AARCH64,
    triple: "arm64-apple-macosx11.0.0",
    core: CORE,
    memory: { ...MEMORY, lineBytes: 128 },
    compiler: CLANG,
    machine: {
      ...NEON,
      dataModel: { ...LP64, longDoubleBits: 64, int64IsLongLong: true },
      // Four performance cores share the second level.
      caches: [128 * KiB, 3 * MiB, 12 * MiB],
    },
  },
  "windows-x64": {
    ...USUAL,
    summary: "64-bit Windows with SSE4.2",
    macros: ["__x86_64__", "_WIN32"],
    isBaseline: true,
    instructionSet: X86_64,
    triple: "x86_64-pc-windows-msvc",
    lacksPosixThreads: true,
    compiler: CLANG,
    machine: { ...SSE, dataModel: { ...LP64, longBits: 32, longDoubleBits: 64 } },
  },
} satisfies Record<string, Entry>;

export type TargetName = keyof typeof ENTRIES;

export const TARGETS: Readonly<Record<TargetName, Entry>> = ENTRIES;
export const TARGET_NAMES = Object.keys(TARGETS) as readonly TargetName[];
/** Where nothing tells what `native` is. */
export const DEFAULT_TARGET: TargetName = "x86-64-v3";

export const PRESETS = Object.fromEntries(
  TARGET_NAMES.map((name): [string, Machine] => [name, { name, family: name, ...TARGETS[name].machine }]),
) as Readonly<Record<TargetName, Machine>>;

/** Of the targets whose macros are all defined, the first that names the most. */
export function recognize(isDefined: (macro: string) => boolean): TargetName | undefined {
  const matching = TARGET_NAMES.filter((name) => TARGETS[name].macros.every((one) => one.split("|").some(isDefined)));
  return matching.sort((a, b) => TARGETS[b].macros.length - TARGETS[a].macros.length)[0];
}

/** For a description that names none. Each trait in turn narrows the choice, unless no target is left. */
function nearestFamily(machine: Machine): TargetName {
  const traitsOf = ({ dataModel, heap = true }: Machine): unknown[] => {
    const { pointerBits, longBits, charIsSigned, longDoubleBits } = dataModel;
    return [pointerBits, charIsSigned, longBits, longDoubleBits, heap];
  };
  return traitsOf(machine).reduce((left: readonly TargetName[], trait, at) => {
    const agreeing = left.filter((name) => traitsOf(PRESETS[name])[at] === trait);
    return agreeing.length > 0 ? agreeing : left;
  }, TARGET_NAMES)[0]!;
}

export function targetOf(machine: Machine): Target {
  const family = TARGET_NAMES.find((name) => name === machine.family) ?? nearestFamily(machine);
  const { instructionSet, triple, core, memory, compiler } = TARGETS[family];
  return { ...machine, instructionSet, triple, core, memory, compiler };
}

/** Descriptions of the machines that generated code runs on. */
import { LP64, type DataModel } from "../ir/types.js";

export interface Target {
  readonly name: string;
  readonly dataModel: DataModel;
  readonly vectorBytes: number;
  readonly vectorRegisters: number;
  readonly fusedMultiplyAdd: boolean;
  /** Data cache sizes in bytes: the first two levels for each core, the third for all. */
  readonly caches: readonly [number, number, number];
  readonly cores: number;
}

const KiB = 1024;
const MiB = 1024 * KiB;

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
  },
  "x86-64-v3": {
    name: "x86-64-v3",
    dataModel: LP64,
    vectorBytes: 32,
    vectorRegisters: 16,
    fusedMultiplyAdd: true,
    caches: [32 * KiB, 512 * KiB, 16 * MiB],
    cores: 4,
  },
  "x86-64-v4": {
    name: "x86-64-v4",
    dataModel: LP64,
    vectorBytes: 64,
    vectorRegisters: 32,
    fusedMultiplyAdd: true,
    caches: [32 * KiB, 1 * MiB, 16 * MiB],
    cores: 8,
  },
  armv7: {
    name: "armv7",
    dataModel: { longBits: 32, pointerBits: 32, longDoubleBits: 64, charIsSigned: false },
    vectorBytes: 16,
    vectorRegisters: 16,
    fusedMultiplyAdd: false,
    caches: [32 * KiB, 256 * KiB, 1 * MiB],
    cores: 4,
  },
  aarch64: {
    name: "aarch64",
    dataModel: { ...LP64, charIsSigned: false },
    vectorBytes: 16,
    vectorRegisters: 32,
    fusedMultiplyAdd: true,
    caches: [64 * KiB, 512 * KiB, 8 * MiB],
    cores: 4,
  },
} as const satisfies Record<string, Target>;

export const CACHE_LINE = 64;

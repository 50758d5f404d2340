/** The levels of x86-64, between which a program can choose when it runs. A level is known by its vectors' bytes. */
import type { Target } from "./target.js";
import { PRESETS } from "./targets.js";

export const SSE = 16;
export const AVX2 = 32;
export const AVX512 = 64;
export type Level = typeof SSE | typeof AVX2 | typeof AVX512;

/** The widest first. */
export const LEVELS: readonly Level[] = [AVX512, AVX2, SSE];
export const LEVEL_NAMES: Readonly<Record<Level, string>> = { [SSE]: "SSE2", [AVX2]: "AVX2", [AVX512]: "AVX-512" };
const TARGET_OF_LEVEL = { [SSE]: "x86-64-v2", [AVX2]: "x86-64-v3", [AVX512]: "x86-64-v4" } as const;

export function levelOf({ instructionSet, dataModel, vectorBytes }: Target): Level | undefined {
  const isX86 = instructionSet.name === "x86-64" && dataModel.pointerBits === 64;
  return isX86 ? LEVELS.find((level) => level === vectorBytes) : undefined;
}

/** The target with the registers and caches of another level. Wider vectors don't make a build fuse. */
export function atLevel(target: Target, level: Level): Target {
  if (level === target.vectorBytes) return target;
  const { name, vectorBytes, vectorRegisters, caches, fusedMultiplyAdd } = PRESETS[TARGET_OF_LEVEL[level]];
  const fuses = fusedMultiplyAdd && target.fusedMultiplyAdd;
  return { ...target, name, vectorBytes, vectorRegisters, caches, fusedMultiplyAdd: fuses };
}

const NAMES_AVX512 =
  /^(?:avx512|avx10|arch=(?:x86-64-v4|.*avx512|(?:cascade|cooper|cannon|ice|tiger|rocket)lake|.*rapids|znver[4-9]|kn[lm]))/;
const NAMES_AVX2 = /^(?:avx|fma|f16c|arch=(?:x86-64-v3|.*(?:well|lake|bridge|forest|ridge|avx)|gracemont|[zb][nd]ver))/;

/** What the operands of `target` attributes say of the vectors: `avx2,fma` or `arch=haswell` does, `bmi2` does not. */
export function levelNamedIn(operands: string): Level | undefined {
  const words = operands.match(/[\w.=-]+/g) ?? [];
  if (words.some((word) => NAMES_AVX512.test(word))) return AVX512;
  if (words.some((word) => NAMES_AVX2.test(word) || word.startsWith("no-avx512"))) return AVX2;
  return words.some((word) => /^(?:arch=|s?sse|no-avx|no-s?sse)/.test(word)) ? SSE : undefined;
}

/** Whether they also take instructions away that the build's flags allow. */
export function limitsLevel(operands: string): boolean {
  return /\barch=|\bno-(?:avx|s?sse)/.test(operands);
}

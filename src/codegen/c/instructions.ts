/**
 * Code for instructions that the build may lack, as when it has no `-march`. Our own functions ask for them with an
 * attribute, and the guard asks the processor. In the user's function gcc would keep such vectors in memory, which is
 * slower than the source, so there the guard asks whether the function has the registers. Clang splits them well.
 */
import { computesFloats } from "../../ir/floating-point.js";
import type { LoopProgram, Node } from "../../ir/loop-ast.js";
import { widestVectorIn } from "../../ir/uses.js";
import { AVX2, AVX512, SSE } from "../../machine/levels.js";
import { assumingFeatures } from "./assumed-features.js";
import { embedded, operation } from "./embedded.js";
import type { Support } from "./support.js";
import type { Setting } from "./writer.js";

/** The bytes of the registers that the program needs. `vectorBytes` are the target's; without them nothing is tested. */
export function registersFor(program: LoopProgram, vectorBytes: number | undefined): number | undefined {
  return vectorBytes && (program.vectorBytes ?? Math.min(widestVectorIn(program.body), vectorBytes));
}

/** As runtime/widths.h calls it. */
function levelNameOf(vectorBytes: number = SSE): "avx2" | "avx512" | undefined {
  return vectorBytes > AVX2 ? "avx512" : vectorBytes > SSE ? "avx2" : undefined;
}

/** The level that our functions ask for. */
export function askedLevelOf({ vectorBytes, sharesTarget }: Setting): "avx2" | "avx512" | undefined {
  return sharesTarget ? undefined : levelNameOf(vectorBytes);
}

function use(name: string, { support }: Setting): string {
  return support.general.use(operation(name));
}

export interface FunctionInstructions {
  readonly attributes: readonly string[];
  /** The first lines of its body. */
  readonly start: readonly string[];
  /** For the body, which may name the level's instructions. */
  readonly support: Support;
}

/** For a function of ours that holds the nodes. */
export function instructionsFor(nodes: readonly Node[], setting: Setting): FunctionInstructions {
  const level = askedLevelOf(setting);
  const attributes = [level ?? "vectorizing", ...(widestVectorIn(nodes) >= AVX512 ? ["whole_vectors"] : [])];
  return {
    attributes: attributes.map((name) => use(name, setting)),
    start: level === "avx512" ? [use("avx512_start", setting)] : [],
    support: level ? setting.support.adapted(assumingFeatures(level)) : setting.support,
  };
}

/** The lines before nodes that stay in the user's function. */
export function printOpeningFor(nodes: readonly Node[], setting: Setting): string[] {
  return widestVectorIn(nodes) >= AVX512 ? [use("keep_vectors_whole", setting)] : [];
}

/** Whether the flags alone give the instructions. The compiler settles that. */
export function printBuildTest(setting: Setting): string {
  const level = levelNameOf(setting.vectorBytes);
  return level ? use(`${level}_is_built`, setting) : "1";
}

/** For nodes in a function that asks for no instructions. */
export function printRegisterTests(nodes: readonly Node[], setting: Setting): string[] {
  const width = Math.min(widestVectorIn(nodes), setting.vectorBytes ?? 0, AVX512);
  return width > SSE ? [`${use("has_registers", setting)}(${width})`] : [];
}

/** For nodes in our functions. `defineProbe` gives the name of one that tells whether those fuse. */
export function printProcessorTests(nodes: readonly Node[], setting: Setting, defineProbe: () => string): string[] {
  const level = askedLevelOf(setting);
  if (!level) return printRegisterTests(nodes, setting);
  setting.support.general.use(embedded("x86-level.h"));
  const runs = use(`${level}_runs`, setting);
  if (!computesFloats(setting.scop)) return [runs];
  if (level === "avx2") return [runs, use("avx2_is_exact", setting)];
  // The probe raises the flag for an inexact result.
  return [runs, `${use("avx512_is_exact", setting)}(${setting.scop.readsFlags ? 1 : `${defineProbe()}()`})`];
}

/** In the user's function, for loops that leave it. */
export function printFusingTests(setting: Setting): string[] {
  return setting.hasOwnTarget && computesFloats(setting.scop) ? [use("rounds_alike", setting)] : [];
}

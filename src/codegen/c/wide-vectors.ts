/**
 * Vectors wider than the instructions that gcc was told to use, as when the output is built without `-march`. It keeps
 * them in memory, which is slower than the source. So our own functions ask for the instructions and the guard asks
 * the processor; where such vectors stand in the user's function, the original loops run. Clang splits them well.
 */
import { nodesOf } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import type { ValueType } from "../../ir/types.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import { operation } from "./embedded.js";
import type { Setting } from "./writer.js";

function typesIn(nodes: readonly Node[]): ValueType[] {
  return expressionsOfProgram(nodes).flatMap((expression) => nodesOf(expression).map(({ type }) => type));
}

/** The bytes of the registers that the nodes are made for. */
function widthOf(nodes: readonly Node[], { vectorBytes = 0 }: Setting): number {
  if (vectorBytes <= 16) return vectorBytes;
  const widest = typesIn(nodes).reduce((most, { bits, lanes = 1 }) => Math.max(most, (bits * lanes) / 8), 0);
  return Math.min(widest, vectorBytes, 64);
}

/** By their names in runtime/widths.h. Where two apply, the compiler sees the sum of their attributes. */
function instructionSetsOf(nodes: readonly Node[], setting: Setting): string[] {
  const width = widthOf(nodes, setting);
  const own = width > 32 ? ["avx512f"] : width > 16 ? ["avx2"] : [];
  return setting.isCloned && setting.vectorBytes ? ["cloned", ...own] : own;
}

/** For a function of ours that holds the nodes. */
export function wideAttributesOf(nodes: readonly Node[], setting: Setting): string[] {
  return instructionSetsOf(nodes, setting).map((name) => setting.support.use(operation(name)));
}

/** For the guard, given the nodes that stay in the user's function and those that move into ours. */
export function printWidthTests(staying: readonly Node[], moving: readonly Node[], setting: Setting): string[] {
  const use = (name: string): string => setting.support.use(operation(name));
  const width = widthOf(staying, setting);
  const sets = moving.length > 0 ? instructionSetsOf(moving, setting) : [];
  const hasFloats = sets.length > 0 && typesIn(moving).some(({ kind }) => kind === "float");
  return [
    ...(width > 16 ? [`${use("has_registers")}(${width})`] : []),
    ...sets.flatMap((name) => [use(`${name}_runs`), ...(hasFloats ? [use(`${name}_is_exact`)] : [])]),
  ];
}

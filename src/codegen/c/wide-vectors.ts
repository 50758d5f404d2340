/**
 * Vectors wider than the instructions that gcc was told to use, as when the output is built without `-march`. It keeps
 * them in memory, which is slower than the source. So our own functions ask for the instructions and the guard asks
 * the processor; where such vectors stand in the user's function, the original loops run. Clang splits them well.
 */
import { nodesOf } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import type { Definition } from "./support.js";
import type { Setting } from "./writer.js";

function definitionOf(feature: string): Definition {
  return {
    name: feature,
    repeatable: true,
    text: `
#if defined __x86_64__ && defined __SSE2__ && !defined __clang__ && !defined _WIN32 && !defined __${feature.toUpperCase()}__
#define $${feature} __attribute__((__target__("${feature}")))
#define $${feature}_runs __builtin_cpu_supports("${feature}")
#define $${feature}_in_place 0
#else
#define $${feature}
#define $${feature}_runs 1
#define $${feature}_in_place 1
#endif`,
  };
}

/** The macro for the attribute that the nodes need, if any. With `_runs` or `_in_place` it is a test for the guard. */
export function wideAttributeOf(nodes: readonly Node[], { vectorBytes = 0, support }: Setting): string | undefined {
  if (vectorBytes <= 16) return undefined;
  const types = expressionsOfProgram(nodes).flatMap((expression) => nodesOf(expression).map(({ type }) => type));
  const widest = types.reduce((most, { bits, lanes = 1 }) => Math.max(most, (bits * lanes) / 8), 0);
  if (widest <= 16) return undefined;
  return support.use(definitionOf(Math.min(widest, vectorBytes) > 32 ? "avx512f" : "avx2"));
}

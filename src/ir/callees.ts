/** What a `call` may name beside the C library's functions: a builtin that counts or moves bits, or a user's function. */
import { expressionsOf } from "./action.js";
import { nodesOf, type Expression } from "./expression.js";
import type { Call } from "./paired.js";
import type { Statement } from "./scop.js";

export type BitFunction = "popcount" | "parity" | "clz" | "ctz" | "clrsb" | "ffs" | "bswap";

export function bitFunctionOf(callee: string): BitFunction | undefined {
  const [, counts, swaps] =
    /^__builtin_(?:(popcount|parity|clz|ctz|clrsb|ffs)l{0,2}|(bswap)(?:16|32|64))$/.exec(callee) ?? [];
  return (counts ?? swaps) as BitFunction | undefined;
}

/** Whether it is a bit function that is defined for all operands. `clz` and `ctz` are not for 0. */
export function isTotalBitFunction(callee: string): boolean {
  return !["clz", "ctz", undefined].includes(bitFunctionOf(callee));
}

/**
 * A function that the user declared `const` or `pure`. It is called as `(name)(x)`, so neither we nor the preprocessor
 * take it for another. It may trap or run forever on operands that the source does not give it.
 */
export function userCallee(name: string): string {
  return `(${name})`;
}

export function userFunctionOf(callee: string): string | undefined {
  return /^\((.+)\)$/.exec(callee)?.[1];
}

export function isUserCall(node: Expression): boolean {
  return node.kind === "call" && userFunctionOf(node.callee) !== undefined;
}

/** The `x` of `pow(x, 2)`, for which compilers compute `x * x`. */
export function squaredIn(node: Expression): Expression | undefined {
  if (node.kind !== "call" || !/^(__builtin_)?powf?$/.test(node.callee)) return undefined;
  const [base, exponent] = node.operands;
  const bare = exponent!.kind === "convert" ? exponent!.operand : exponent!;
  return bare.kind === "literal" && /^2(\.0*)?f?$/i.test(bare.text) ? base : undefined;
}

/** One call of each of the user's functions in the statements, by its name. */
export function userCallsIn(statements: readonly Statement[]): Map<string, Call> {
  const nodes = statements.flatMap(({ body }) => expressionsOf(body)).flatMap((root) => nodesOf(root));
  return new Map(
    nodes.flatMap((node) => (node.kind === "call" && isUserCall(node) ? [[userFunctionOf(node.callee)!, node]] : [])),
  );
}

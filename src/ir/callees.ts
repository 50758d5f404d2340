/** What a `call` may name beside the C library's functions: a builtin that counts or moves bits, or a user's function. */
import type { Expression } from "./expression.js";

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

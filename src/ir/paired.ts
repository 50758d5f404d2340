/**
 * The operations that DSP pairing adds to the loop AST. Each is a `call` whose callee no C function can have, so passes
 * treat it as any pure function, and only printers need to know it. Sums are unsigned and wrap; products are exact.
 */
import type { Expression } from "./expression.js";
import type { ValueType } from "./types.js";

export type PairedOperation =
  /** `(sum, a, b)`: each lane of `sum`, or the scalar, gains the products of its own run of neighbouring lanes. */
  | "dot"
  /** `(sum, a, b)`: like `dot`, but any lane may gain any product, so only the `total` is defined. */
  | "spread"
  /** `(vector)`: the sum of the lanes. */
  | "total"
  /** `(a, b, ...lanes)`: the lanes with these literal numbers, where those of `b` count on from those of `a`. */
  | "shuffle"
  /** `(vector)`: not 0 if some lane is not 0. It serves only as a condition. */
  | "any"
  /** `(vector)`: a bit for each of up to 16 lanes of 0 or 1, the first lane lowest. */
  | "bits"
  /** `(vector)`: its lanes over and over. */
  | "repeat"
  /** `(vector)`: 8-bit lanes as 16-bit lanes of the same values. */
  | "widen"
  | Feature;

/** `()`: 1 where the C compiler's flags allow these instructions, and else 0. Only C has it. */
export type Feature = "NEON" | "AVX2" | "AVX512BW";

export type Call = Extract<Expression, { kind: "call" }>;

const PREFIX = "paired.";

export function paired(operation: PairedOperation, type: ValueType, ...operands: readonly Expression[]): Call {
  return { kind: "call", type, callee: PREFIX + operation, operands };
}

export function pairedOperationOf(expression: Expression): PairedOperation | undefined {
  return expression.kind === "call" && expression.callee.startsWith(PREFIX)
    ? (expression.callee.slice(PREFIX.length) as PairedOperation)
    : undefined;
}

export function isPaired(expression: Expression): boolean {
  return pairedOperationOf(expression) !== undefined;
}

/** The numbers of the lanes that a `shuffle` picks. */
export function shuffledLanes({ operands }: Call): number[] {
  return operands.slice(2).map((lane) => (lane.kind === "literal" ? Number(lane.text) : NaN));
}

/** `pair`, where the expression is that vector of two lanes with its lanes exchanged. */
export function exchangedPair(expression: Expression): Expression | undefined {
  if (expression.kind !== "call" || pairedOperationOf(expression) !== "shuffle") return undefined;
  return shuffledLanes(expression).join() === "1,0" ? expression.operands[0] : undefined;
}

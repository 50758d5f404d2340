/** Cuts a loop of step 1 into whole strips and the rest. */
import { stemOf } from "../../../ir/name-hint.js";
import { binary, expressionKey, index, type Expression } from "../../../ir/expression.js";
import type { Loop, Node } from "../../../ir/loop-ast.js";
import type { Scop } from "../../../ir/scop.js";
import { gcd, isConstant, minus, plus } from "../../../polyhedral/affine.js";
import type { Pairing } from "./instructions.js";
import type { Run } from "./runs.js";

export function offset(value: Expression, amount: number): Expression {
  if (value.kind === "index") return index(plus(value.value, amount));
  if (value.kind === "extremum")
    return { ...value, operands: value.operands.map((operand) => offset(operand, amount)) };
  return binary(amount < 0 ? "-" : "+", value, index(Math.abs(amount)));
}

export function tripCount({ lower, upper }: Pick<Loop, "lower" | "upper">): Expression {
  const end = offset(upper, 1);
  if (lower.kind === "index" && end.kind === "index") return index(minus(end.value, lower.value));
  return lower.kind === "index" && isConstant(lower.value)
    ? offset(end, -lower.value.constant)
    : binary("-", end, lower);
}

/** Infinity where the number of iterations is no constant. */
export function tripsOf(loop: Pick<Loop, "lower" | "upper">): number {
  const trips = tripCount(loop);
  return trips.kind === "index" && isConstant(trips.value) ? trips.value.constant : Infinity;
}

/** The parameter that is the number of iterations, if one is. */
export function parameterLengthOf(loop: Loop, { parameters }: Scop): string | undefined {
  const trips = expressionKey(tripCount(loop));
  return parameters.find(({ name }) => expressionKey(index(name)) === trips)?.name;
}

/** The fewest iterations in which each run has a multiple of its number of products. */
export function iterationsFor(runs: readonly Run[], productsOf: (run: Run) => number): number {
  return runs.map((run) => productsOf(run) / gcd(productsOf(run), run.length)).reduce((a, b) => (a * b) / gcd(a, b), 1);
}

export interface Strips {
  /** Names the first iteration that is in no strip. */
  readonly before: readonly Node[];
  /** The first iteration of the last strip. */
  readonly lastStart: Expression;
  readonly rest: Expression;
  readonly hasRest: boolean;
}

/** Where the loop is empty by more than one iteration, C's remainder is negative and both parts are empty too. */
export function stripsOf(loop: Pick<Loop, "counter" | "lower" | "upper">, size: number, { fresh }: Pairing): Strips {
  const end = offset(loop.upper, 1);
  const trips = size === 1 ? 0 : tripsOf(loop);
  if (trips < Infinity) {
    const rest = offset(end, -(trips % size));
    return { before: [], lastStart: offset(rest, -size), rest, hasRest: trips % size > 0 };
  }
  const counter = fresh(`${stemOf(loop.counter)}_rest`);
  const value = binary("-", end, binary("%", tripCount(loop), index(size)));
  return {
    before: [{ kind: "let", counter, value }],
    lastStart: index(plus(counter, -size)),
    rest: index(counter),
    hasRest: true,
  };
}

/** The loop as one over strips of `size` iterations with the body `strip`, and one over the rest with `single`. */
export function inStrips(
  loop: Loop,
  size: number,
  strip: readonly Node[],
  single: readonly Node[],
  pairing: Pairing,
): Node[] {
  const { before, lastStart, rest, hasRest } = stripsOf(loop, size, pairing);
  const plain: Loop = { ...loop, simd: undefined, unroll: undefined };
  return [
    ...before,
    ...(tripsOf(loop) >= size ? [{ ...plain, upper: lastStart, step: size, body: strip }] : []),
    ...(hasRest ? [{ ...plain, lower: rest, body: single }] : []),
  ];
}

/**
 * Adds up the lanes of four vectors together. Each step joins two vectors while it halves their lanes, so the four
 * totals take little more than one does. Processors shuffle cheaply within 128 bits, so those steps come first.
 *
 *     {a0 a1 a2 a3}, {b0 b1 b2 b3}   →   {a0 b0 a1 b1} + {a2 b2 a3 b3}
 */
import { binary, type Expression, type Local } from "../../../ir/expression.js";
import type { Node } from "../../../ir/loop-ast.js";
import { shuffled, totalOf, type Pairing } from "./instructions.js";
import { wrappingType } from "./products.js";

export const TOGETHER = 4;

/** The total of each partial sum, and the code that must come before. The sums have one type. */
export function totalsOf(sums: readonly Local[], { fresh }: Pairing): { before: Node[]; totals: Expression[] } {
  const { type } = sums[0]!;
  const { lanes = 1 } = type;
  if (sums.length !== TOGETHER || type.bits !== 32 || lanes < TOGETHER)
    return { before: [], totals: sums.map(totalOf) };
  const before: Node[] = [];
  const hold = (value: Expression): Local => {
    const local: Local = { kind: "local", type, name: fresh("totals") };
    before.push({ kind: "declare", local, value });
    return local;
  };
  /** Runs of `length` lanes come from the two vectors in turn. */
  const joined = (a: Local, b: Local, length: number): Local => {
    const half = (start: number): Expression =>
      shuffled(a, b, (lane) => {
        const offset = lane % TOGETHER;
        const source = Math.floor(offset / length) % 2;
        return source * lanes + lane - offset + start + (length === 1 ? offset >> 1 : offset & 1);
      });
    return hold(binary("+", half(0), half(TOGETHER / 2)));
  };
  const [a, b, c, d] = sums as [Local, Local, Local, Local];
  let all = joined(joined(a, b, 1), joined(c, d, 1), 2);
  for (let distance = lanes / 2; distance >= TOGETHER; distance /= 2)
    all = hold(
      binary(
        "+",
        all,
        shuffled(all, all, (lane) => lane ^ distance),
      ),
    );
  return {
    before,
    totals: sums.map((_, lane) => ({ kind: "lane", type: wrappingType(type.bits), operand: all, lane })),
  };
}

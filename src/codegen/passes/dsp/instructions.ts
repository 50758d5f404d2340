/** Which instruction takes a product, and the vectors that it needs. */
import { binary, convert, type Element, type Expression } from "../../../ir/expression.js";
import { exchangedPair, paired } from "../../../ir/paired.js";
import type { Scop } from "../../../ir/scop.js";
import { INT, SHORT, type ValueType } from "../../../ir/types.js";
import type { PairedInstructions } from "../../../machine/target.js";
import { isLoad, loadsOf, wrappingType, type Product } from "./products.js";
import { moved, reversed, type Run } from "./runs.js";

/** What holds while one program is paired for one family of instructions. */
export interface Pairing {
  readonly scop: Scop;
  readonly family: PairedInstructions;
  readonly vectorBytes: number;
  readonly fresh: (hint: string) => string;
  readonly notes: Set<string>;
  /** Receives the parameters that are the lengths of groups: of sums whose factors both move on from one to the next. */
  readonly groupLengths: Set<string>;
}

export interface Instruction {
  readonly operation: "dot" | "spread";
  /** The products that it takes at once. */
  readonly lanes: number;
  /** Whether it takes bytes as they are. Otherwise its factors have 16 bits. */
  readonly takesBytes: boolean;
  readonly sum: ValueType;
}

/** The widest instruction for the product that takes no more than `available` of its like. */
export function instructionFor(
  { factors }: Product,
  bits: number,
  { family, vectorBytes }: Pairing,
  available: number = Infinity,
): Instruction | undefined {
  const [left, right] = factors;
  const areLoadsOf = (width: number): boolean =>
    factors.every((factor) => isLoad(factor) && factor.type.bits === width);
  const inVectorsOf = (bytes: number): ValueType => ({ ...wrappingType(bits), lanes: (8 * bytes) / bits });
  const candidates = (): Instruction[] => {
    switch (family) {
      case "smlad": {
        const takesBytes = areLoadsOf(8);
        return takesBytes || areLoadsOf(16)
          ? [{ operation: "dot", lanes: takesBytes ? 4 : 2, takesBytes, sum: wrappingType(bits) }]
          : [];
      }
      case "neon": {
        const hasDot = areLoadsOf(8) && bits === 32 && left.type.signed === right.type.signed;
        return (hasDot ? [true, false] : [false]).map((takesBytes) => ({
          operation: "spread",
          lanes: takesBytes ? 16 : 8,
          takesBytes,
          sum: inVectorsOf(16),
        }));
      }
      case "pmaddwd":
        return [64, 32, 16]
          .filter((bytes) => bytes <= vectorBytes)
          .map((bytes) => ({ operation: "dot", lanes: bytes / 2, takesBytes: false, sum: inVectorsOf(bytes) }));
    }
  };
  return candidates().find(({ lanes }) => lanes <= available);
}

export function integer(value: number): Expression {
  const literal: Expression = { kind: "literal", type: INT, text: String(Math.abs(value)) };
  return value < 0 ? { kind: "unary", type: INT, operator: "-", operand: literal } : literal;
}

export function splat(value: Expression, type: ValueType): Expression {
  return { kind: "splat", type, operand: convert(value, { ...type, lanes: undefined }) };
}

export function shuffled(a: Expression, b: Expression, pick: (lane: number) => number): Expression {
  return paired("shuffle", a.type, a, b, ...Array.from({ length: a.type.lanes! }, (_, lane) => integer(pick(lane))));
}

/** Each `group` of lanes in the opposite order; a power of two. */
export function mirrored(vector: Expression, group: number): Expression {
  return shuffled(vector, vector, (lane) => lane ^ (group - 1));
}

export function cellsFrom(load: Element, lanes: number): Element {
  return { ...load, type: { ...load.type, lanes } };
}

export function widened(vector: Expression): Expression {
  return vector.type.bits === SHORT.bits ? vector : paired("widen", { ...SHORT, lanes: vector.type.lanes }, vector);
}

/** The factor in lanes of 16 bits, given those of its loads. No part of a factor needs more bits. */
export function factorInLanes(
  factor: Expression,
  lanes: number,
  vectorOf: (load: Element, at: number) => Expression,
): Expression {
  let loads = 0;
  const visit = (node: Expression): Expression => {
    if (isLoad(node)) return vectorOf(node, loads++);
    if (loadsOf(node).length > 0) {
      if (node.kind === "convert") return visit(node.operand);
      if (node.kind === "binary") return binary(node.operator, visit(node.left), visit(node.right));
    }
    return splat(node, { ...SHORT, lanes });
  };
  return visit(factor);
}

/** The two operands for a run that fills the instruction. The factor on side `forward` is read as it lies in memory. */
export function operandsFor(given: Run, { lanes, takesBytes }: Instruction, forward: number = 0): Expression[] {
  const run = given.directions[forward]!.find((step) => step !== 0) === -1 ? reversed(given) : given;
  return run.first.factors.map((factor, side) =>
    factorInLanes(factor, lanes, (load, at) => {
      const direction = run.directions[side]![at]!;
      if (direction === 0) return splat(load, { ...SHORT, lanes });
      const cells = cellsFrom(moved(load, direction < 0 ? 1 - lanes : 0), lanes);
      const vector = takesBytes ? cells : widened(cells);
      return direction < 0 ? mirrored(vector, lanes) : vector;
    }),
  );
}

/** `smladx` exchanges the halves of its second operand. */
export function accumulated(sum: Expression, operands: readonly Expression[], { operation }: Instruction): Expression {
  return paired(operation, sum.type, sum, ...(exchangedPair(operands[0]!) ? operands.toReversed() : operands));
}

export function totalOf(sum: Expression): Expression {
  return sum.type.lanes ? paired("total", wrappingType(sum.type.bits), sum) : sum;
}

export function zeroOf(type: ValueType): Expression {
  return type.lanes ? splat(integer(0), type) : convert(integer(0), type, true);
}

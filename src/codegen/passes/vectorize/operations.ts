/** The vector forms of memory accesses and of arithmetic. */
import { squaredIn } from "../../../ir/callees.js";
import { mapRoundedOperands } from "../../../ir/contraction.js";
import { binary, constant, convert, index, mapOperands, operandsOf, type Expression } from "../../../ir/expression.js";
import { isContiguous } from "../../../ir/scop.js";
import { hasVectorForm, INT, SHORT } from "../../../ir/types.js";
import { stepOf } from "../../../machine/lanes.js";
import { coefficientOf, hasFloor, mentions, minus } from "../../../polyhedral/affine.js";
import { predicateOf, varies, vectorOf, widen, type Lanes, type Rule } from "./lanes.js";
import { compared } from "./masks.js";

/** The lanes of a counter that moves by at most this are its first value plus constants that fit any type. */
const MAX_STEP = 1024;

/** Consecutive cells are one load or store. Under a predicate, the load is masked. */
export const widenUnitStride: Rule = (node, lanes) => {
  if (node.kind !== "element") return undefined;
  const { counter, context } = lanes;
  const last = node.subscripts.at(-1);
  const isUnit =
    last?.kind === "index"
      ? !mentions(minus(last.value, counter), counter)
      : last && stepOf(last, counter, (part) => varies(part, lanes)) === 1;
  if (!isUnit) return undefined;
  const isDense =
    context.shapes.has(node.array) ||
    context.scop.arrays.some((known) => known.name === node.array && isContiguous(known));
  if (!isDense || node.subscripts.slice(0, -1).some((subscript) => varies(subscript, lanes))) return undefined;
  const type = vectorOf(node.type, lanes);
  const predicate = predicateOf(node, lanes);
  if (!predicate) return { ...node, type };
  const arms = { whenTrue: { ...node, type }, whenFalse: widen(constant(0, node.type), lanes) };
  return { kind: "conditional", type, condition: predicate.mask, ...arms, skips: "lanes" };
};

/** `splat(i) + {0, 1, 2, …}` */
export const widenInduction: Rule = (node, lanes) => {
  if (node.kind !== "index" || node.type.kind !== "integer" || node.type.bits < INT.bits) return undefined;
  const step = coefficientOf(node.value, lanes.counter);
  if (hasFloor(node.value) || Math.abs(step) > MAX_STEP) return undefined;
  const type = vectorOf(node.type, lanes);
  const operands = Array.from({ length: lanes.count }, (_, lane) => index(step * lane, node.type));
  return binary("+", { kind: "splat", type, operand: node }, { kind: "vector", type, operands });
};

/** gcc converts lane by lane where a narrow integer more than doubles, so that goes in steps. */
export const widenExtension: Rule = (node, lanes) => {
  if (node.kind !== "convert") return undefined;
  const { bits } = node.operand.type;
  if (bits >= INT.bits || node.type.bits <= 2 * bits) return undefined;
  const operand = widen(convert(node.operand, bits < SHORT.bits ? SHORT : INT), lanes);
  return { ...node, type: vectorOf(node.type, lanes), operand };
};

/** It does so too on the way to a narrow integer, from a floating-point type or from more than twice its width. */
export const widenTruncation: Rule = (node, lanes) => {
  if (node.kind !== "convert" || node.type.bits >= INT.bits) return undefined;
  const { kind, bits } = node.operand.type;
  if (kind !== "float" && bits <= 2 * node.type.bits) return undefined;
  const half = kind !== "float" && bits === INT.bits ? SHORT : INT;
  const steps = convert(convert(node.operand, half), node.type.bits < SHORT.bits ? SHORT : half);
  return { ...node, type: vectorOf(node.type, lanes), operand: widen(steps, lanes) };
};

export const widenAbs: Rule = (node, lanes) => {
  if (node.kind !== "call" || !/^l{0,2}abs$/.test(node.callee)) return undefined;
  const type = vectorOf(node.type, lanes);
  const whenFalse = widen(node.operands[0]!, lanes);
  const whenTrue: Expression = { kind: "unary", type, operator: "-", operand: whenFalse };
  return { kind: "conditional", type, condition: compared(">", whenTrue, whenFalse, lanes), whenTrue, whenFalse };
};

export const widenSquare: Rule = (node, lanes) => {
  const base = squaredIn(node);
  const factor = base && widen(base, lanes);
  return factor && binary("*", factor, factor);
};

/** The count must have lanes as wide as the value's. */
export const widenShift: Rule = (node, lanes) => {
  if (node.kind !== "binary" || (node.operator !== "<<" && node.operator !== ">>")) return undefined;
  const [left, right] = [widen(node.left, lanes), widen(convert(node.right, node.type), lanes)];
  return { ...node, type: vectorOf(node.type, lanes), left, right };
};

function hasVectorOperation(node: Expression, lanes: Lanes): boolean {
  if (!operandsOf(node).every((operand) => hasVectorForm(operand.type))) return false;
  if (node.kind !== "binary") return node.kind === "convert" || node.kind === "call" || node.kind === "unary";
  if (!["/", "%"].includes(node.operator) || node.type.kind === "float") return true;
  // A division by a constant, or of 32 bits by what all lanes share, becomes multiplications.
  return node.right.kind === "literal" || (node.type.bits === INT.bits && !varies(node.right, lanes));
}

/** A product that all lanes share is computed in each, if it is part of a multiply-add. */
export const widenOperation: Rule = (node, lanes) => {
  if (!hasVectorOperation(node, lanes)) return undefined;
  const retyped = (part: Expression): Expression =>
    part.type.lanes ? part : { ...mapOperands(part, retyped), type: vectorOf(part.type, lanes) };
  return retyped(mapRoundedOperands(node, (operand) => widen(operand, lanes)));
};

/** Thread teams: shared loops and their reductions. */
import {
  binary,
  convert,
  mapOperands,
  nodesOf,
  index,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import type { Mark, ReductionOperator, ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed } from "../../ir/scop.js";
import { INT, wrappingOf, type ScalarType } from "../../ir/types.js";
import { inBuffers } from "./buffers.js";
import type { Scope } from "./scope.js";

function identityOf(operator: ReductionOperator, type: ScalarType): Expression {
  const constant = (text: string): Expression => convert({ kind: "literal", type: INT, text }, type);
  const negated = (operand: Expression): Expression => ({ kind: "unary", type: operand.type, operator: "-", operand });
  if (operator === "*") return constant("1");
  if (operator === "&") return convert(negated({ kind: "literal", type: INT, text: "1" }), type);
  if (operator !== "min" && operator !== "max") return type.kind === "float" ? negated(constant("0")) : constant("0");
  if (type.kind === "float") {
    const infinity: Expression = { kind: "literal", type, text: `(${type.name})__builtin_inf()` };
    return operator === "min" ? infinity : negated(infinity);
  }
  if (!type.signed && operator === "max") return constant("0");
  const wide: ScalarType = {
    kind: "integer",
    name: type.signed ? "long long" : "unsigned long long",
    bits: 64,
    signed: type.signed,
  };
  const literal = (value: bigint): Expression => ({
    kind: "literal",
    type: wide,
    text: `${value}${type.signed ? "LL" : "ULL"}`,
  });
  const greatest = literal(type.kind === "bool" ? 1n : 2n ** BigInt(type.bits - Number(type.signed)) - 1n);
  return convert(operator === "min" ? greatest : binary("-", negated(greatest), literal(1n)), type);
}

/** Partial sums may overflow where the source's don't, so signed arithmetic on an accumulator is done in unsigned. */
export function wrapping(expression: Expression, accumulator: Local): Expression {
  if (!nodesOf(expression).some((node) => node.kind === "local" && node.name === accumulator.name)) return expression;
  const node = mapOperands(expression, (operand) => wrapping(operand, accumulator));
  const { type } = node;
  if (node.kind !== "binary" || !"+-*".includes(node.operator) || type.kind !== "integer" || !type.signed) return node;
  const unsigned = wrappingOf(type);
  return convert(binary(node.operator, convert(node.left, unsigned), convert(node.right, unsigned)), type);
}

function combined(operator: ReductionOperator, total: Expression, part: Local): Expression {
  const { type } = total;
  const promoted = (operand: Expression): Expression =>
    type.kind !== "float" && type.bits < INT.bits ? convert(operand, INT, true) : operand;
  if (operator !== "min" && operator !== "max")
    return convert(wrapping(binary(operator, promoted(total), promoted(part)), part), type);
  const condition = binary(operator === "min" ? "<" : ">", promoted(part), promoted(total));
  return convert(
    {
      kind: "conditional",
      type: promoted(total).type,
      condition,
      whenTrue: promoted(part),
      whenFalse: promoted(total),
    },
    type,
  );
}

export function shareLoop(
  header: Omit<Loop, "body">,
  mark: Extract<Mark, { kind: "parallel" }>,
  child: ScheduleTree,
  scope: Scope,
): Node[] {
  const { output } = scope;
  const accumulators = new Map<string, Local>();
  const starts: Node[] = [];
  const ends: Node[] = [];
  for (const { array, subscripts, operator } of mark.reductions) {
    const { type } = arrayNamed(output.scop, array);
    const local: Local = { kind: "local", type, name: output.fresh(`${array}_part`) };
    const cell: Element = { kind: "element", type, array, subscripts: subscripts.map((subscript) => index(subscript)) };
    const target = inBuffers(cell, scope) as Element | Local;
    const identity = identityOf(operator, type);
    accumulators.set(array, local);
    starts.push({ kind: "declare", local, value: identity });
    // A thread that changed nothing leaves the cell alone: after zero trips it need not exist.
    const update: Node = { kind: "assign", target, value: combined(operator, target, local) };
    ends.push({ kind: "if", condition: binary("!=", local, identity), whenTrue: [update], whenFalse: [] });
  }
  const body = output.generate(child, { ...scope, inTeam: true, accumulators });
  if (body.length === 0) return [];
  const loop: Loop = { ...header, body, shared: mark.balance };
  return [
    {
      kind: "team",
      when: mark.when,
      body: ends.length > 0 ? [...starts, loop, { kind: "reduce", body: ends }] : [loop],
    },
  ];
}

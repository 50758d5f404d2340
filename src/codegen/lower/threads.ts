/** Thread teams: shared loops, their reductions, and one team for a whole nest. */
import {
  binary,
  convert,
  expressionKey,
  mapOperands,
  nodesOf,
  index,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import { descendantsOf, mapBodies, type Loop, type Node } from "../../ir/loop-ast.js";
import type { Mark, ReductionOperator, ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed } from "../../ir/scop.js";
import { INT, unsignedOf, type ScalarType } from "../../ir/types.js";
import { inBuffers } from "./buffers.js";
import { flatten } from "../nodes.js";
import type { Scope } from "./scope.js";
import { splitSharedSums } from "../passes/split-sums.js";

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
  const unsigned = unsignedOf(type);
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
  const loop = splitSharedSums({ ...header, body, shared: mark.balance }, output);
  return [
    {
      kind: "team",
      when: mark.when,
      body: ends.length > 0 ? [...starts, loop, { kind: "reduce", body: ends }] : [loop],
    },
  ];
}

type Team = Extract<Node, { kind: "team" }>;

function teamsIn(nodes: readonly Node[]): Team[] {
  return descendantsOf(nodes).filter((node) => node.kind === "team");
}

/** Whether all threads can run the control flow around the teams: it declares no data that they must share. */
function isReplicable(nodes: readonly Node[]): boolean {
  return flatten(nodes).every((node) => {
    if (node.kind === "declare" || node.kind === "buffer") return false;
    if (node.kind === "team" || teamsIn([node]).length === 0) return true;
    return node.kind === "loop"
      ? isReplicable(node.body)
      : node.kind === "if" && isReplicable(node.whenTrue) && isReplicable(node.whenFalse);
  });
}

function insideOneTeam(nodes: readonly Node[]): Node[] {
  const result: Node[] = [];
  let serial: Node[] = [];
  const endSerial = (): void => {
    if (serial.length > 0) result.push({ kind: "single", body: serial }, { kind: "barrier" });
    serial = [];
  };
  for (const node of nodes) {
    if (node.kind !== "let" && teamsIn([node]).length === 0) {
      serial.push(node);
      continue;
    }
    endSerial();
    if (node.kind === "team") result.push(...node.body, { kind: "barrier" });
    else result.push(mapBodies(node, insideOneTeam));
  }
  endSerial();
  return result;
}

/** Moves teams out of the serial loops around them, so that each iteration costs a barrier and no fork. */
export function hoistTeams(nodes: readonly Node[]): Node[] {
  return nodes.map((node) => {
    const teams = node.kind === "team" ? [] : teamsIn([node]);
    if (teams.length === 0) return node;
    if (node.kind !== "loop" || !isReplicable(node.body)) return mapBodies(node, hoistTeams);
    const conditions = teams.map((team) => team.when);
    const distinct = [...new Map(conditions.map((when) => [when && expressionKey(when), when])).values()];
    const when = distinct.reduce((a, b) => a && b && binary("||", a, b));
    return { kind: "team", when, body: insideOneTeam([node]) };
  });
}

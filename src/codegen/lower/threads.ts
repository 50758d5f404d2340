/** Thread teams: shared loops and their reductions. */
import { binary, convert, index, nodesOf, type Element, type Expression, type Local } from "../../ir/expression.js";
import { identityOf, wrapping } from "../../ir/folds.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import type { Mark, ReductionOperator, ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed, type Scop } from "../../ir/scop.js";
import { INT } from "../../ir/types.js";
import { inBuffers } from "./buffers.js";
import { inFixedParts, type PartialResult } from "./fixed-parts.js";
import type { Scope } from "./scope.js";

/** The `fmin` or `fmax` by which the source updates the array. Unlike `?:`, they replace a NaN that it starts with. */
function callOn(array: string, operator: ReductionOperator, { statements }: Scop): Expression | undefined {
  const isCell = (node: Expression): boolean => node.kind === "element" && node.array === array;
  return statements
    .flatMap(({ body }) => descendantsOf(body))
    .flatMap((node) => (node.kind === "assign" && isCell(node.target) ? nodesOf(node.value) : []))
    .find(
      (node) =>
        node.kind === "call" && new RegExp(`^f${operator}[fl]?$`).test(node.callee) && nodesOf(node).some(isCell),
    );
}

/** A part that does not beat the total stores nothing, since the source may not either. */
function merged(operator: ReductionOperator, target: Element | Local, part: Local, call?: Expression): Node {
  const { type } = target;
  const store = (value: Expression): Node => ({ kind: "assign", target, value: convert(value, type) });
  const promoted = (operand: Expression): Expression =>
    type.kind !== "float" && type.bits < INT.bits ? convert(operand, INT, true) : operand;
  if (operator !== "min" && operator !== "max")
    return store(wrapping(binary(operator, promoted(target), promoted(part)), part));
  if (call?.kind === "call") return store({ ...call, operands: [target, part].map((one) => convert(one, call.type)) });
  const condition = binary(operator === "min" ? "<" : ">", promoted(part), promoted(target));
  return { kind: "if", condition, whenTrue: [store(part)], whenFalse: [] };
}

export function shareLoop(
  header: Omit<Loop, "body">,
  mark: Extract<Mark, { kind: "parallel" }>,
  child: ScheduleTree,
  scope: Scope,
): Node[] {
  const { output } = scope;
  const accumulators = new Map<string, Local>();
  const partials = mark.reductions.map(({ array, subscripts, operator }): PartialResult => {
    const { type } = arrayNamed(output.scop, array);
    const local: Local = { kind: "local", type, name: output.fresh(`${array}_part`) };
    const cell: Element = { kind: "element", type, array, subscripts: subscripts.map((subscript) => index(subscript)) };
    const target = inBuffers(cell, scope) as Element | Local;
    const identity = identityOf(operator, type);
    accumulators.set(array, local);
    // A thread that changed nothing leaves the cell alone: after zero trips it need not exist.
    const update = merged(operator, target, local, callOn(array, operator, output.scop));
    return {
      local,
      start: { kind: "declare", local, value: identity },
      end: { kind: "if", condition: binary("!=", local, identity), whenTrue: [update], whenFalse: [] },
    };
  });
  const body = output.generate(child, { ...scope, inTeam: true, accumulators });
  if (body.length === 0) return [];
  const exact = partials.filter(({ local }) => local.type.kind !== "float");
  const teamOf = (given: Loop): Node => {
    const loop: Loop = { ...given, shared: mark.balance };
    const merge: Node = { kind: "reduce", body: exact.map(({ end }) => end) };
    const whole = exact.length > 0 ? [...exact.map(({ start }) => start), loop, merge] : [loop];
    return { kind: "team", when: mark.when, body: whole };
  };
  const rounded = partials.filter((partial) => !exact.includes(partial));
  const loop: Loop = { ...header, body };
  return rounded.length > 0 ? inFixedParts(loop, mark.when, rounded, teamOf, output) : [teamOf(loop)];
}

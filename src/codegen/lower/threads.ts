/** Thread teams: shared loops and their reductions. */
import { privateBins } from "../../ir/bins.js";
import { binary, index, nodesOf, type Element, type Expression, type Local } from "../../ir/expression.js";
import { identityOf, merged } from "../../ir/folds.js";
import { descendantsOf, type Loop, type Node } from "../../ir/loop-ast.js";
import { mapExpressions } from "../../ir/nodes.js";
import type { Mark, Reduction, ReductionOperator, ScheduleTree } from "../../ir/schedule-tree.js";
import { arrayNamed, type Scop } from "../../ir/scop.js";
import { inBuffers, reserve } from "./buffers.js";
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

/** A thread's own copy of a histogram. */
function binsOf({ array, bins, operator }: Reduction, scope: Scope) {
  const { output } = scope;
  const { type } = arrayNamed(output.scop, array);
  const buffer = output.fresh(`${array}_part`);
  const { cellOf, clear, merge } = privateBins(
    { kind: "element", type, array, subscripts: [] },
    bins!,
    operator,
    [buffer],
    output.fresh,
  );
  const declarations = reserve(
    buffer,
    type,
    bins!.map(({ size }) => size),
    { ...scope, inTeam: true },
  );
  return {
    start: [...declarations, clear],
    end: mapExpressions([merge], (root) => inBuffers(root, scope)),
    redirect: [array, (element: Element): Element => cellOf(element, buffer)] as const,
  };
}

export function shareLoop(
  header: Omit<Loop, "body">,
  mark: Extract<Mark, { kind: "parallel" }>,
  child: ScheduleTree,
  scope: Scope,
): Node[] {
  const { output } = scope;
  const accumulators = new Map<string, Local>();
  const histograms = mark.reductions.filter(({ bins }) => bins).map((reduction) => binsOf(reduction, scope));
  const partials = mark.reductions
    .filter(({ bins }) => !bins)
    .map(({ array, subscripts, operator }): PartialResult => {
      const { type } = arrayNamed(output.scop, array);
      const local: Local = { kind: "local", type, name: output.fresh(`${array}_part`) };
      const cell: Element = {
        kind: "element",
        type,
        array,
        subscripts: subscripts.map((subscript) => index(subscript)),
      };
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
  const bins = new Map(histograms.map(({ redirect }) => redirect));
  const body = output.generate(child, { ...scope, inTeam: true, accumulators, bins });
  if (body.length === 0) return [];
  const exact = partials.filter(({ local }) => local.type.kind !== "float");
  const teamOf = (given: Loop): Node => {
    const loop: Loop = { ...given, shared: mark.balance, ...(histograms.length > 0 && { hasBins: true }) };
    const starts = [...exact.map(({ start }) => start), ...histograms.flatMap(({ start }) => start)];
    const ends = [...exact.map(({ end }) => end), ...histograms.flatMap(({ end }) => end)];
    const whole: Node[] = ends.length > 0 ? [...starts, loop, { kind: "reduce", body: ends }] : [loop];
    return { kind: "team", when: mark.when, body: whole };
  };
  const rounded = partials.filter((partial) => !exact.includes(partial));
  const loop: Loop = { ...header, body };
  return rounded.length > 0 ? inFixedParts(loop, mark.when, rounded, teamOf, output) : [teamOf(loop)];
}

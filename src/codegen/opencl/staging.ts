/** The copies of tiles to local memory, which the work-items of a group share among them, and the reads from there. */
import { mapAction } from "../../ir/action.js";
import { cellsOfStage, type KernelBuffer, type Stage } from "../../ir/device.js";
import { index, rewrite, type Element, type Expression } from "../../ir/expression.js";
import type { Node } from "../../ir/loop-ast.js";
import { arrayNamed } from "../../ir/scop.js";
import { atLeast, floorDiv, lessThan, minus, modulo, plus, times, ZERO, type Affine } from "../../polyhedral/affine.js";
import { simplify } from "../../polyhedral/convex.js";
import { guarded } from "../../ir/nodes.js";
import type { Scope } from "../lower/scope.js";
import type { Storage } from "./storage.js";

export interface WorkGroup {
  /** Each counter takes the `size` values from `first` on. Axis 0 comes last. */
  readonly items: readonly { readonly counter: string; readonly first: Affine; readonly size: number }[];
  readonly storage: Storage;
  /** Collects the kernel's buffers in local memory. */
  readonly buffers: KernelBuffer[];
}

function cellIn(buffer: string, { box }: Stage, { type, subscripts }: Element): Element {
  const position = box.reduce((outer, { origin, size }, at) => {
    const subscript = subscripts[at]!;
    if (subscript.kind !== "index") throw new Error("a staged read has a subscript that is not affine");
    return plus(times(outer, size), minus(subscript.value, origin));
  }, ZERO);
  return { kind: "element", type, array: buffer, subscripts: [index(position)] };
}

/** A box may reach past the part of the array that the device holds. No instance reads such a cell, so it stays unset. */
function copyOf(stage: Stage, buffer: string, { output, context }: Scope, { items, storage }: WorkGroup): Node {
  const { type } = arrayNamed(output.scop, stage.array);
  const counter = output.fresh("@cell");
  const subscripts = stage.box.map(({ origin, size }, at) => {
    const row = floorDiv(counter, cellsOfStage({ box: stage.box.slice(at + 1) }));
    return plus(origin, at === 0 ? row : modulo(row, size));
  });
  const cells = cellsOfStage(stage);
  const names = subscripts.map((_, at) => output.fresh(`@at${at}`));
  const lets = subscripts.map((value, at): Node => ({ kind: "let", counter: names[at]!, value: index(value) }));
  const known = [
    ...context,
    ...stage.box.flatMap(({ origin, size }, at) => [
      atLeast(names[at]!, origin),
      lessThan(names[at]!, plus(origin, size)),
    ]),
  ];
  const bounds = storage.boxes
    .get(stage.array)!
    .flatMap(({ first, size }, at) => [atLeast(names[at]!, first), lessThan(names[at]!, plus(first, size))]);
  const needed = simplify(bounds, known);
  const copy: Node = {
    kind: "assign",
    target: { kind: "element", type, array: buffer, subscripts: [index(counter)] },
    value: { kind: "element", type, array: stage.array, subscripts: names.map((name) => index(name)) },
  };
  return {
    kind: "loop",
    counter,
    lower: index(items.reduce((outer, item) => plus(times(outer, item.size), minus(item.counter, item.first)), ZERO)),
    upper: index(cells - 1),
    step: items.reduce((product, { size }) => product * size, 1),
    body: needed ? [...lets, ...guarded(needed, [copy])] : [],
  };
}

/** The copies end with a barrier. In the inner scope, the statements read from them. */
export function generateStages(
  stages: readonly Stage[],
  scope: Scope,
  group: WorkGroup,
): { copies: Node[]; inner: Scope } {
  if (stages.length === 0) return { copies: [], inner: scope };
  const { scop, fresh } = scope.output;
  const names = stages.map((stage) => {
    const name = fresh(`${stage.array}_local`);
    const { type } = arrayNamed(scop, stage.array);
    group.buffers.push({ kind: "buffer", name, type, size: cellsOfStage(stage), isLocal: true });
    return name;
  });
  const redirect = (root: Expression): Expression =>
    rewrite(root, (node) => {
      if (node.kind !== "element" || node.subscripts.some(({ kind }) => kind !== "index")) return undefined;
      const at = stages.findIndex(({ accesses }) => accesses.includes(node.access ?? ""));
      return at < 0 ? undefined : cellIn(names[at]!, stages[at]!, node);
    });
  const placements = scope.placements.map((placement) => {
    const { statement } = placement;
    return { ...placement, statement: { ...statement, body: statement.body.map((step) => mapAction(step, redirect)) } };
  });
  const copies = stages.map((stage, at) => copyOf(stage, names[at]!, scope, group));
  return { copies: [...copies, { kind: "barrier" }], inner: { ...scope, placements } };
}

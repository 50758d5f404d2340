/** A `team` of the device's loop AST as a kernel: its grid, its body, and what it needs from the host. */
import { partsOfKernel, type GridLoop } from "../../ir/device.js";
import { changeOf } from "../../ir/effects.js";
import { nodesOf, type Expression } from "../../ir/expression.js";
import { descendantsOf, type Node } from "../../ir/loop-ast.js";
import { INDEX, type ScalarType } from "../../ir/types.js";
import { variablesOf } from "../../polyhedral/affine.js";
import { expressionsOfProgram } from "../../ir/uses.js";

export type Team = Extract<Node, { kind: "team" }>;

/** A buffer of the device, a value that the host computed, or a parameter or counter of the host. */
export interface Argument {
  readonly namespace: "array" | "local" | "counter";
  readonly name: string;
  readonly type: ScalarType;
  readonly isWritten: boolean;
}

export interface Kernel {
  readonly name: string;
  /** Outermost first. It is empty for a kernel of one work-item. */
  readonly grid: readonly GridLoop[];
  readonly body: readonly Node[];
  readonly arguments: readonly Argument[];
}

function argumentsOf(expressions: readonly Expression[], nodes: readonly Node[]): Argument[] {
  const own = new Set(nodes.flatMap((node) => (node.kind === "assign" ? [] : (changeOf(node) ?? []))));
  const written = new Set(
    nodes.flatMap((node) => (node.kind === "assign" && node.target.kind === "element" ? [node.target.array] : [])),
  );
  const found = new Map<string, Argument>();
  const note = (namespace: Argument["namespace"], name: string, type: ScalarType): void => {
    const key = `${namespace} ${name}`;
    if (!own.has(key)) found.set(key, { namespace, name, type, isWritten: written.has(name) });
  };
  for (const node of expressions.flatMap((root) => nodesOf(root))) {
    if (node.kind === "element") note("array", node.array, node.type);
    else if (node.kind === "local") note("local", node.name, node.type);
    else if (node.kind === "index") for (const name of variablesOf(node.value)) note("counter", name, INDEX);
  }
  const all = [...found.values()];
  return ["array", "local", "counter"].flatMap((kind) => all.filter(({ namespace }) => namespace === kind));
}

export function kernelOf(team: Team, name: string): Kernel {
  const { grid, body } = partsOfKernel(team);
  const expressions = [...grid.map(({ lower }) => lower), ...expressionsOfProgram(body)];
  return { name, grid, body, arguments: argumentsOf(expressions, descendantsOf(team.body)) };
}

/** The work-items of a group on each of the three axes. */
export function groupShapeOf({ grid }: Kernel): number[] {
  const sizes = [1, 1, 1];
  for (const { axis } of grid) if (axis?.level === "item") sizes[axis.number] = axis.size;
  return sizes;
}

/**
 * Heap buffers of fixed size whose lives don't overlap take turns in one.
 *
 *     pack(b) { … }  pack(d) { … }      b_packed[1024], d_packed[2048]      becomes      b_packed[2048]
 *
 * A buffer lives for one run of its `promote` node, and threads wait for each other between the parts of a sequence, so
 * two buffers meet only where one's node lies below the other's.
 */
import { mapOperands, type Expression } from "../../ir/expression.js";
import type { HeapBuffer, Node } from "../../ir/loop-ast.js";
import { subtreesOf, type ScheduleTree } from "../../ir/schedule-tree.js";
import { isConstant } from "../../polyhedral/affine.js";
import { mapExpressions } from "../../ir/nodes.js";

/** Smaller buffers keep their own names, which read better. */
const LEAST_BYTES = 2 ** 19;

export interface Overlaid {
  readonly body: readonly Node[];
  readonly buffers: readonly HeapBuffer[];
  /** The buffers that the code of a subtree uses. */
  readonly usedBy: (subtree: ScheduleTree) => HeapBuffer[];
}

function namesIn(tree: ScheduleTree): string[] {
  return subtreesOf(tree).flatMap((node) => (node.kind === "promote" ? [node.buffer] : []));
}

/** 0 where the size is not fixed. */
function bytesOf({ size, type }: HeapBuffer): number {
  return size.reduce(
    (bytes, factor) => bytes * (factor.kind === "index" && isConstant(factor.value) ? factor.value.constant : 0),
    type.bits / 8,
  );
}

export function overlayBuffers(body: readonly Node[], all: readonly HeapBuffer[], tree: ScheduleTree): Overlaid {
  const promotes = subtreesOf(tree).filter((node) => node.kind === "promote");
  const named = namesIn(tree);
  const encloses = (outer: string, inner: string): boolean =>
    promotes.some(({ buffer, child }) => buffer === outer && namesIn(child).includes(inner));
  const mayShare = (a: HeapBuffer, b: HeapBuffer): boolean =>
    a.type.name === b.type.name &&
    a.perThread === b.perThread &&
    !encloses(a.name, b.name) &&
    !encloses(b.name, a.name);
  const groups: HeapBuffer[][] = [];
  const large = all.filter((buffer) => bytesOf(buffer) >= LEAST_BYTES && named.includes(buffer.name));
  for (const buffer of large.sort((a, b) => bytesOf(b) - bytesOf(a))) {
    const group = groups.find((members) => members.every((member) => mayShare(member, buffer)));
    if (group) group.push(buffer);
    else groups.push([buffer]);
  }
  const hosts = new Map(groups.flatMap(([host, ...guests]) => guests.map(({ name }) => [name, host!.name] as const)));
  const moved = (given: Expression): Expression => {
    const node = mapOperands(given, moved);
    return node.kind === "element" && hosts.has(node.array) ? { ...node, array: hosts.get(node.array)! } : node;
  };
  const buffers = all.filter(({ name }) => !hosts.has(name));
  return {
    body: hosts.size === 0 ? body : mapExpressions(body, moved),
    buffers,
    usedBy: (subtree) => {
      const own = namesIn(subtree).map((name) => hosts.get(name) ?? name);
      return buffers.filter(({ name }) => own.includes(name) || !named.includes(name));
    },
  };
}

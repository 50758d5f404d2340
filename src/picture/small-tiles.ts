/**
 * Shrinks the tiles of a tree until several fit into a picture. Loops that may be tiled may be so at any size, and
 * equal sizes stay equal, so wavefronts and diamonds keep their shape and the order stays valid.
 */
import { mapChildren, membersOf, type Member, type ScheduleTree } from "../ir/schedule-tree.js";
import { affine, evaluate, floorDiv, mapAtoms, type Affine } from "../polyhedral/affine.js";
import type { Instance } from "./instances.js";
import { isTileLoop } from "./timeline.js";

const TILES_PER_SIDE = 4;
const STRIP = 2;

/** For each tile size, the most values that a loop with such tiles takes. */
function spansOf(members: readonly Member[], instances: readonly Instance[]): Map<number, number> {
  const spans = new Map<number, number>();
  for (const [id, { terms }] of members.flatMap(({ schedule }) => [...schedule])) {
    const own = instances.filter(({ statement }) => statement.id === id);
    for (const { atom } of terms) {
      if (typeof atom === "string" || own.length === 0) continue;
      const values = own.map(({ valueOf }) => evaluate(atom.numerator, valueOf));
      const span = Math.max(...values) - Math.min(...values) + 1;
      spans.set(atom.denominator, Math.max(span, spans.get(atom.denominator) ?? 0));
    }
  }
  return spans;
}

export function withSmallTiles(
  tree: ScheduleTree,
  instances: readonly Instance[],
): { tree: ScheduleTree; isShrunk: boolean } {
  const members = membersOf(tree);
  const spans = spansOf(members.filter(isTileLoop), instances);
  let isShrunk = false;
  const shrunk = (member: Member, value: Affine): Affine =>
    mapAtoms(value, (atom) => {
      if (typeof atom === "string") return affine(atom);
      const span = spans.get(atom.denominator) ?? Infinity;
      const fitting =
        atom.denominator < span ? atom.denominator : Math.max(span < 6 ? 2 : 3, Math.ceil(span / TILES_PER_SIDE));
      const size = Math.min(atom.denominator, isTileLoop(member) ? fitting : STRIP);
      isShrunk ||= isTileLoop(member) && size < atom.denominator;
      return floorDiv(atom.numerator, size);
    });
  const changed = (member: Member): Member =>
    member.tile === undefined
      ? member
      : { ...member, schedule: new Map([...member.schedule].map(([id, value]) => [id, shrunk(member, value)])) };
  const visit = (node: ScheduleTree): ScheduleTree =>
    mapChildren(node.kind === "band" ? { ...node, members: node.members.map(changed) } : node, visit);
  return { tree: visit(tree), isShrunk };
}

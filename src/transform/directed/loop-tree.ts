/** The loops of a region while pragmas rewrite them: a tree that knows what each loop is to its user. */
import type { WrittenLoop } from "../../ir/directive.js";
import { statementsOf, type Member, type ScheduleTree } from "../../ir/schedule-tree.js";
import { loopNameOf, statementNamed, type Scop } from "../../ir/scop.js";
import type { Affine } from "../../polyhedral/affine.js";

/** Its counter is only a stem, and its schedule may have statements that it has lost. */
export interface Loop extends Omit<Member, "mark"> {
  readonly kind: "loop";
  /** For messages. */
  readonly name: string;
  /** The values of the first and the last iteration, over outer iterators. Tiles and fusion are aligned to `first`. */
  readonly first?: Affine;
  readonly last?: Affine;
  /** Pragmas pass over a loop that is ours: a `memset`, or a copy of a loop around statements that were set aside. */
  readonly isAside?: boolean;
  /** Set where the loop takes the values from 0 up to this count, and is written out. Pragmas pass over it too. */
  readonly copies?: number;
  readonly mark?: "parallel" | "simd";
  readonly body: readonly Item[];
}

export interface Leaf {
  readonly kind: "leaf";
  readonly statement: string;
  /** Set on the copy of a private variable's last value. */
  readonly isAside: boolean;
}

export type Item = Loop | Leaf;

/** A pragma does not fit the loops under it. The message completes "the pragma is refused: ...". */
export class Misfit extends Error {
  override readonly name: string = "Misfit";
  constructor(
    message: string,
    readonly suggestion?: string,
  ) {
    super(message);
  }
}

export function isDirectable(item: Item): item is Loop {
  return item.kind === "loop" && !item.isAside && item.copies === undefined;
}

export function statementsIn(item: Item): string[] {
  return item.kind === "leaf" ? [item.statement] : item.body.flatMap(statementsIn);
}

/** The loop with the counter and the values of a member that a primitive has made from it. */
export function withMember(loop: Loop, { counter, schedule, tile, tiling }: Member): Loop {
  return { ...loop, counter, schedule, tile, tiling };
}

/** The source order of `scop`, which may have statements that `source` lacks. */
export function loopTreeOf(scop: Scop, source: Scop, written: readonly WrittenLoop[]): Item[] {
  const own = new Set(source.statements.map(({ id }) => id));
  const visit = (tree: ScheduleTree, depth: number): Item[] => {
    if (tree.kind === "leaf") return [{ ...tree, isAside: !own.has(tree.statement) }];
    if (tree.kind === "sequence") return tree.children.flatMap((child) => visit(child, depth));
    if (tree.kind !== "band" || tree.members.length !== 1) throw new Error("the source order has one band for a loop");
    const ids = statementsOf(tree);
    const loop = written.find((each) => each.depth === depth && each.statements.some((id) => ids.includes(id)));
    const iterator = statementNamed(scop, ids[0]!).iterators[depth]!;
    const { counter, schedule } = tree.members[0]!;
    const place = loop ? { first: loop.first, last: loop.last } : { isAside: true };
    return [
      { kind: "loop", name: loopNameOf(iterator), counter, schedule, ...place, body: visit(tree.child, depth + 1) },
    ];
  };
  return visit(scop.schedule, 0);
}

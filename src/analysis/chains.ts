/** A quick look, without sets, for sequences of nests that may be pipelines. */
import { childrenOf, statementsOf, type ScheduleTree, type Sequence } from "../ir/schedule-tree.js";
import { arrayNamed, iteratorNames, statementNamed, type Access, type Scop, type ScopArray } from "../ir/scop.js";
import { mentions } from "../polyhedral/affine.js";

export interface Chain {
  readonly sequence: Sequence;
  /** The number of loops around it. */
  readonly depth: number;
  /** False where all its arrays have one dimension. */
  readonly hasRows: boolean;
}

/** Whether the array's contents may be of no use once the region has run. */
export function mayDie({ layout, liveOut, laterReads }: ScopArray): boolean {
  return layout.kind === "temporary" || !liveOut || laterReads !== undefined;
}

/** The dimensions of the arrays that pass from one child to a later one which, unlike a product, reads each cell in one place. */
function passedIn({ children }: Sequence, depth: number, scop: Scop): number[] {
  const written = new Set<string>();
  return children.flatMap((child) => {
    const statements = child.kind === "band" ? statementsOf(child).map((id) => statementNamed(scop, id)) : [];
    const deepest = Math.max(...statements.map(({ iterators }) => iterators.length));
    const passed = statements.flatMap((statement) => {
      const own = iteratorNames(statement).slice(depth);
      const moves = ({ subscripts }: Access, name: string): boolean =>
        subscripts.some((subscript) => !subscript || mentions(subscript, name));
      const reads = statement.accesses.filter(({ kind, array }) => kind === "read" && written.has(array));
      return reads.flatMap((read) => {
        const dimensions = read.subscripts.filter((one) => !one || own.some((name) => mentions(one, name))).length;
        const isLocal = statement.iterators.length === deepest && own.every((name) => moves(read, name));
        // Elsewhere the scheduler's fusion and tiles do as well with an array that must be kept.
        const isWorthwhile = mayDie(arrayNamed(scop, read.array)) || (depth === 0 && dimensions > 1);
        return isLocal && isWorthwhile && dimensions > Number(depth > 0) ? [dimensions] : [];
      });
    });
    for (const { kind, array } of statements.flatMap(({ accesses }) => accesses))
      if (kind !== "read") written.add(array);
    return passed;
  });
}

/** No chain lies inside another. */
export function chainsOf(scop: Scop, tree: ScheduleTree = scop.schedule, depth: number = 0): Chain[] {
  const passed = tree.kind === "sequence" ? passedIn(tree, depth, scop) : [];
  if (tree.kind === "sequence" && passed.length > 0)
    return [{ sequence: tree, depth, hasRows: Math.max(...passed) > 1 }];
  const inner = depth + (tree.kind === "band" ? tree.members.length : 0);
  return childrenOf(tree).flatMap((child) => chainsOf(scop, child, inner));
}

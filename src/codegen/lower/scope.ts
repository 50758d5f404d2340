/** What the generator knows at one point of the loop AST. */
import type { Element, Local } from "../../ir/expression.js";
import type { HeapBuffer, Node } from "../../ir/loop-ast.js";
import type { Placement } from "../../ir/placement.js";
import type { Promote, ScheduleTree } from "../../ir/schedule-tree.js";
import type { Scop } from "../../ir/scop.js";
import type { Affine, Constraint } from "../../polyhedral/affine.js";

/** What the generator collects for a whole region. */
export interface Output {
  readonly scop: Scop;
  /** The sizes of each buffer's dimensions. */
  readonly shapes: Map<string, readonly Affine[]>;
  readonly heap: Map<string, HeapBuffer>;
  /** The bytes of each temporary on the stack. */
  readonly stack: Map<string, number>;
  /** The most bytes of temporaries on the stack, where the rest may go to the heap. */
  readonly stackBytes?: number;
  /** A name hint that is unique in the region. */
  readonly fresh: (hint: string) => string;
  /** Generates a subtree; the generator's parts recurse through it. */
  readonly generate: (tree: ScheduleTree, scope: Scope) => Node[];
}

export interface Scope {
  readonly output: Output;
  /** The instances that remain to be run. */
  readonly placements: readonly Placement[];
  /** What the enclosing loops and conditions ensure, over the counters and parameters. */
  readonly context: readonly Constraint[];
  readonly promotions: readonly Promote[];
  /** The labels of the enclosing cases. */
  readonly cases: readonly string[];
  readonly inTeam: boolean;
  /** For each array under a parallel reduction, the thread's accumulator. */
  readonly accumulators: ReadonlyMap<string, Local>;
  /** For each histogram, the cell of the thread's copy that stands for one of its own. */
  readonly bins?: ReadonlyMap<string, (element: Element) => Element>;
}

export function assuming(scope: Scope, constraints: readonly Constraint[]): Scope {
  return { ...scope, context: [...scope.context, ...constraints] };
}

/** The generated program of a region, free of any output language. `index` nodes name counters and parameters. */
import type { Assign, Declare, If, While } from "./action.js";
import type { Affine } from "../polyhedral/affine.js";
import type { Element, Expression } from "./expression.js";
import type { Scop } from "./scop.js";
import type { ScalarType } from "./types.js";

/** `for (counter = lower; counter <= upper; counter += step)`, in `INDEX` arithmetic. The bounds are invariant. */
export interface Loop {
  readonly kind: "loop";
  readonly counter: string;
  readonly lower: Expression;
  readonly upper: Expression;
  readonly step: number;
  readonly body: readonly Node[];
  /** The threads of the enclosing team divide the iterations, and don't wait for each other at the end. */
  readonly shared?: "even" | "uneven";
  /** With `shared`: those of one thread may update the same cell of its histogram, so they cannot be lanes. */
  readonly hasBins?: true;
  /** The iterations are independent, and the compiler should vectorize them. */
  readonly simd?: boolean;
  /** The compiler should unroll by this factor. */
  readonly unroll?: number;
  /** `upper` is exactly `lower + span - 1`, and a pass writes the loop out. */
  readonly span?: number;
  /** The iterations are independent, and a pass puts this many in a vector. It divides `span`. */
  readonly lanes?: number;
  /** A pass is to write the loop in vectors of this size, where it can. */
  readonly vectorBytes?: number;
  /** With `simd` or `lanes`: the buffers that each iteration fills anew. */
  readonly privates?: readonly string[];
  /** The counter numbers tiles of this size. Printers never see it: a pass makes the counter the tile's first point. */
  readonly tile?: number;
}

export type Node =
  | Assign
  | Declare
  | If<Node>
  | While<Node>
  | Loop
  /** Names an `INDEX` value for the `index` nodes in the rest of the enclosing list. */
  | { readonly kind: "let"; readonly counter: string; readonly value: Expression }
  /** A small array on the stack for the rest of the enclosing list, reached by elements with one subscript. */
  | { readonly kind: "buffer"; readonly name: string; readonly type: ScalarType; readonly size: number }
  /** The code of one instance of a statement, for the source map. It is no scope. */
  | { readonly kind: "instance"; readonly statement: string; readonly body: readonly Node[] }
  /** All threads run the body, then wait for each other. What it declares is private. Teams don't nest. */
  | {
      readonly kind: "team";
      /** Where this condition on the parameters is false, the team is just the calling thread. */
      readonly when?: Expression;
      readonly body: readonly Node[];
    }
  | { readonly kind: "barrier" }
  /** One thread of the team runs the body, and the others don't wait for it. */
  | { readonly kind: "single"; readonly body: readonly Node[] }
  /** Each thread in turn combines its part of a reduction with the result. */
  | { readonly kind: "reduce"; readonly body: readonly Node[] }
  /** A hint; the cell need not exist. */
  | { readonly kind: "prefetch"; readonly element: Element };

export type Team = Extract<Node, { kind: "team" }>;

/** Allocated before the region runs, aligned to 64 bytes, and reached by elements with one subscript. */
export interface HeapBuffer {
  readonly name: string;
  readonly type: ScalarType;
  /** The product of these `INDEX` values over the parameters; a negative one counts as 0. */
  readonly size: readonly Expression[];
  /** Inside a team, the name means a copy that belongs to the thread. */
  readonly perThread: boolean;
}

export function isFixedSize({ size }: HeapBuffer): boolean {
  return size.every((factor) => factor.kind === "index" && factor.value.terms.length === 0);
}

/** A tree's loops before any pass. An element of a buffer still has a subscript for each of the sizes in `shapes`. */
export interface Lowered {
  readonly body: readonly Node[];
  readonly buffers: readonly HeapBuffer[];
  readonly shapes: ReadonlyMap<string, readonly Affine[]>;
}

/**
 * Counters, locals and buffers are named by hints: an optional `@`, an identifier, and optionally `#` and anything.
 * A printer turns each into an identifier that collides with nothing in the user's file.
 */
export interface LoopProgram {
  /** Gives the parameters, arrays, assumptions and exits. The body mentions no array with a `temporary` layout. */
  readonly scop: Scop;
  /** Joins the guard: false for sizes at which the source is faster. */
  readonly worthwhile?: Expression;
  /** The guard also asks for more than one thread. */
  readonly needsThreads?: boolean;
  /** With `needsThreads`: how many; by default two. */
  readonly leastThreads?: number;
  /** With `needsThreads`: the sizes at which one thread is enough after all, and those at which several are. */
  readonly sizesFor?: { readonly one: Expression; readonly several: Expression };
  readonly buffers: readonly HeapBuffer[];
  readonly body: readonly Node[];
  /** The source order, for a Scop that has no source text to fall back on. It uses the same heap buffers. */
  readonly fallback?: readonly Node[];
  /** The registers that it needs. Without it, those that its vectors show, up to the target's. */
  readonly vectorBytes?: number;
  /** The same region for other registers. The program with the widest that can be used is the one that runs. */
  readonly versions?: readonly LoopProgram[];
  /** One line that says what was done. */
  readonly summary: string;
}

/** The same node over changed lists of children. */
export function mapBodies(node: Node, change: (body: readonly Node[]) => readonly Node[]): Node {
  if (node.kind === "if") return { ...node, whenTrue: change(node.whenTrue), whenFalse: change(node.whenFalse) };
  return "body" in node ? { ...node, body: change(node.body) } : node;
}

/** The nodes and all below them, parents first. */
export function descendantsOf(nodes: readonly Node[], into: Node[] = []): Node[] {
  for (const node of nodes) {
    into.push(node);
    if (node.kind === "if") descendantsOf(node.whenFalse, descendantsOf(node.whenTrue, into));
    else if ("body" in node) descendantsOf(node.body, into);
  }
  return into;
}

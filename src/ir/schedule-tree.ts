/**
 * Schedule trees (Grosser, Verdoolaege and Cohen, "Polyhedral AST generation is more than scanning polyhedra").
 * The instances of a statement run in the lexicographic order of the members and sequence positions above its leaf.
 *
 * Each member has a counter, unique on its path from the root and distinct from all iterators and parameters.
 * Conditions and buffer layouts name counters, so tiles are explicit dimensions there.
 */
import { affineKey, type Affine, type Constraint } from "../polyhedral/affine.js";
import type { Expression } from "./expression.js";

export type ReductionOperator = "+" | "*" | "min" | "max" | "&" | "|" | "^";

/** A cell that each thread accumulates by itself; the parts are combined after the loop. */
export interface Reduction {
  readonly array: string;
  /** Over the parameters and the counters outside the loop. */
  readonly subscripts: readonly Affine[];
  readonly operator: ReductionOperator;
  /** For a histogram, in place of the subscripts: the range of each, over the parameters. */
  readonly bins?: readonly Bins[];
}

export interface Bins {
  readonly first: Affine;
  readonly size: Affine;
}

export type Mark =
  /** Iterations go to several threads. The loop carries no dependence but those of `reductions` on their cells. */
  | {
      readonly kind: "parallel";
      readonly balance: "even" | "uneven";
      readonly reductions: readonly Reduction[];
      /** Where this condition on the parameters is false, threads don't pay and one runs the loop. */
      readonly when?: Expression;
    }
  /** An innermost loop that carries no dependence, left to the C compiler to vectorize. */
  | { readonly kind: "simd" }
  /** Written out `count` times, where it runs exactly that often. `strip` is the counter of the strip that it spans. */
  | { readonly kind: "unroll"; readonly count: number; readonly strip?: string }
  /** Like `unroll`, but in vectors of `lanes` iterations. It carries no dependence. */
  | { readonly kind: "vector"; readonly count: number; readonly lanes: number; readonly strip?: string };

export interface Member {
  /** An identifier after `@`, such as `@i_tile`. */
  readonly counter: string;
  /** For each statement below, a function of its iterators and the parameters. A tile is a floor. */
  readonly schedule: ReadonlyMap<string, Affine>;
  /** True where the member carries no dependence that is still open at its band. */
  readonly coincident?: boolean;
  readonly mark?: Mark;
  /** Tells the cost model that the dependences it carries run forwards in its body, so compilers vectorize it anyway. */
  readonly isForward?: boolean;
  /** A pass is to write its loop in vectors of this size, where it can: a search, or iterations in lockstep. */
  readonly vectorBytes?: number;
  /** With `vectorBytes`: a shorter loop stays scalar. */
  readonly leastTrips?: number;
  /** Set where the member numbers tiles or strips of this size. */
  readonly tile?: number;
  /** On such a member: its level in the tiling, and the counter of the loop that it was cut from. */
  readonly tiling?: { readonly level: TileLevel; readonly of: string };
  /**
   * On strips that overlap. Each of these statements runs in a strip for all instances whose `time` lies in it, or up to
   * `steps` before it. Their `schedule` then only names the strip of the former, for costs and pictures.
   */
  readonly warmUp?: ReadonlyMap<string, { readonly time: Affine; readonly steps: number }>;
  /** Tells contraction to fold the temporaries whose values pass between its iterations. */
  readonly folds?: true;
}

/**
 * From the outside: a fold that shortens the life of a temporary, a tile for a cache, a smaller one in it, strips side
 * by side, and one strip that is written out.
 */
export type TileLevel = "fold" | "tile" | "subtile" | "group" | "strip";

export interface Band {
  readonly kind: "band";
  readonly members: readonly Member[];
  /** True where no member has a negative distance on a dependence that is still open at the band. */
  readonly permutable: boolean;
  readonly child: ScheduleTree;
}

export interface Sequence {
  readonly kind: "sequence";
  readonly children: readonly ScheduleTree[];
}

/** Keeps the instances that satisfy the condition. The filters in a sequence split an index set. */
export interface Filter {
  readonly kind: "filter";
  /** For each statement below, constraints on its iterators, the parameters and the outer counters. */
  readonly conditions: ReadonlyMap<string, readonly Constraint[]>;
  /** Tells the cost model that the conditions keep nearly all iterations of their loop, or the last does one or two. */
  readonly part?: "interior" | "border";
  readonly child: ScheduleTree;
}

/** Picks by the outer counters and parameters: the first case that holds, else `otherwise`. It isolates full tiles. */
export interface Choice {
  readonly kind: "choice";
  readonly cases: readonly Case[];
  readonly otherwise: ScheduleTree;
}

export interface Case {
  /** Unique in the tree. */
  readonly label: string;
  readonly condition: readonly Constraint[];
  /**
   * Set where the child is one statement in strips that may be partly empty, and it reads only its own cell and packed
   * values. The code then computes whole strips in a scratch tile, and keeps the results of the points that exist.
   */
  readonly padded?: boolean;
  /** It may leave out statements that have no instance under the condition. */
  readonly child: ScheduleTree;
}

/** A coordinate of a buffer, which lies in `[0, size)`. */
export interface BufferDimension {
  readonly position: Affine;
  /** Over the parameters. */
  readonly size: Affine;
  /**
   * Makes a private buffer a ring, in which positions count modulo `size`. It is over the counter of the loop right below,
   * and an iteration of that uses only the `size` positions from here on.
   */
  readonly window?: Affine;
}

/** Gives each run of its subtree a buffer of its own. */
export type Promote = { readonly kind: "promote"; readonly buffer: string; readonly child: ScheduleTree } &
  /**
   * Holds a temporary array, or those of its cells that this run touches. No value may pass between runs or to and
   * from other subtrees. Positions are over the cell variables, the outer counters and the parameters.
   */
  (
    | { readonly role: "private"; readonly array: string; readonly dimensions: readonly BufferDimension[] }
    /**
     * Holds the values of `value`, a node of the statement's body, computed at the start of the run for the instances
     * in the case `within`. Nothing in the run may write what such an instance reads there before it does. Positions are
     * over the counters, inner ones too, and instances at one position read the same cells. Nested packs of one
     * value for one case may name one buffer, which is then filled once.
     */
    | {
        readonly role: "pack";
        readonly statement: string;
        readonly value: Expression;
        readonly within: string;
        /** Set where threads share the copying. */
        readonly copying?: Extract<Mark, { kind: "parallel" }>;
        readonly dimensions: readonly BufferDimension[];
      }
  );

export type Pack = Extract<Promote, { role: "pack" }>;

export interface Leaf {
  readonly kind: "leaf";
  readonly statement: string;
}

export type ScheduleTree = Band | Sequence | Filter | Choice | Promote | Leaf;

export function childrenOf(tree: ScheduleTree): readonly ScheduleTree[] {
  switch (tree.kind) {
    case "leaf":
      return [];
    case "sequence":
      return tree.children;
    case "choice":
      return [...tree.cases.map((branch) => branch.child), tree.otherwise];
    default:
      return [tree.child];
  }
}

export function mapChildren(tree: ScheduleTree, change: (child: ScheduleTree) => ScheduleTree): ScheduleTree {
  switch (tree.kind) {
    case "leaf":
      return tree;
    case "sequence":
      return { ...tree, children: tree.children.map((child) => change(child)) };
    case "choice":
      return {
        ...tree,
        cases: tree.cases.map((branch) => ({ ...branch, child: change(branch.child) })),
        otherwise: change(tree.otherwise),
      };
    default:
      return { ...tree, child: change(tree.child) };
  }
}

/** The node and all below it, parents first. */
export function subtreesOf(tree: ScheduleTree, into: ScheduleTree[] = []): ScheduleTree[] {
  into.push(tree);
  for (const child of childrenOf(tree)) subtreesOf(child, into);
  return into;
}

/** Equal for trees of bands, sequences and leaves that are written alike. */
export function treeKey(tree: ScheduleTree): string {
  const members = tree.kind === "band" ? tree.members : [];
  const loops = members.map(({ counter, schedule, coincident = false }) => [
    counter,
    coincident,
    [...schedule].map(([id, value]) => id + " " + affineKey(value)),
  ]);
  const own = tree.kind === "leaf" ? tree.statement : tree.kind === "band" && tree.permutable;
  return `${tree.kind} ${JSON.stringify([own, loops])}(${childrenOf(tree).map(treeKey).join()})`;
}

/** The members of all bands in the tree, outer ones first. */
export function membersOf(tree: ScheduleTree): Member[] {
  const members: Member[] = [];
  for (const node of subtreesOf(tree)) if (node.kind === "band") members.push(...node.members);
  return members;
}

/** The ids of the statements below, each once, in the order of their first leaves. */
export function statementsOf(tree: ScheduleTree): string[] {
  const ids = new Set<string>();
  for (const node of subtreesOf(tree)) if (node.kind === "leaf") ids.add(node.statement);
  return [...ids];
}

/** Flattens nested sequences, and is its only child where it has one. */
export function sequenceOf(trees: readonly ScheduleTree[]): ScheduleTree {
  const children = trees.flatMap((tree) => (tree.kind === "sequence" ? tree.children : [tree]));
  return children.length === 1 ? children[0]! : { kind: "sequence", children };
}

/** The child itself where there are no members. */
export function bandOf(members: readonly Member[], child: ScheduleTree, permutable: boolean = false): ScheduleTree {
  return members.length === 0 ? child : { kind: "band", members, permutable, child };
}

/** The tree of only these statements, or undefined where it has none of them. */
export function restrictTo(tree: ScheduleTree, statements: ReadonlySet<string>): ScheduleTree | undefined {
  if (!statementsOf(tree).some((id) => statements.has(id))) return undefined;
  if (tree.kind === "sequence")
    return sequenceOf(tree.children.flatMap((child) => restrictTo(child, statements) ?? []));
  return mapChildren(tree, (child) => restrictTo(child, statements) ?? sequenceOf([]));
}

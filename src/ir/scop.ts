/** A static control part: one region of a program as integer sets, with the bodies needed to write it again. */
import type { Affine } from "../polyhedral/affine.js";
import type { IntegerSet } from "../polyhedral/set.js";
import type { Action } from "./action.js";
import type { Directions } from "./directive.js";
import type { Expression } from "./expression.js";
import type { ScheduleTree } from "./schedule-tree.js";
import type { Span } from "./source.js";
import type { ScalarType } from "./types.js";

/** An integer that is fixed while the region runs. */
export interface Parameter {
  /** An identifier, distinct from all other parameters and from all iterators. */
  readonly name: string;
  /** Evaluated once, before the guard: mostly `captured` text such as `n`, `N` or `m->cols`. */
  readonly value: Expression;
  /** Where `value` could trap: the values of earlier parameters under which it can't. The guard requires them. */
  readonly safeWhen?: IntegerSet;
  /** The present value of a macro or the like. It guides the cost model and is never assumed. */
  readonly typical?: number;
  /** Set where no flag can give it another value than that. */
  readonly isConstant?: true;
}

/** How a cell is reached. `place` and `base` are C postfix expressions of the enclosing function. */
export type Layout =
  /** One cell: `sum`, `(*gain)`, `m->scale`. */
  | { readonly kind: "scalar"; readonly place: string }
  /** `base[s0]suffix0[s1]suffix1…`, in one object: `a[i][j]`, or `p[i].x` with the suffix `.x`. */
  | { readonly kind: "nested"; readonly base: string; readonly suffixes: readonly string[] }
  /** `base[offset + s0 * stride0 + s1 * stride1 + …]suffix`, of `INDEX` expressions over the parameters. */
  | {
      readonly kind: "flat";
      readonly base: string;
      readonly offset?: Expression;
      readonly strides: readonly Expression[];
      readonly suffix: string;
    }
  /** `base[s0][s1]…`, where each subscript but the last picks a pointer. */
  | { readonly kind: "rows"; readonly base: string }
  /** Declared in the region or made by the optimizer. It has no value before the region and none after it. */
  | { readonly kind: "temporary" };

/** Under the assumptions of the Scop, different arrays and different subscripts are different memory. */
export interface ScopArray {
  /** An identifier, unique among the arrays. */
  readonly name: string;
  readonly type: ScalarType;
  /** One for each dimension, over the parameters, where known. */
  readonly extents: readonly (Affine | undefined)[];
  readonly layout: Layout;
  /** False where nothing can read its contents after the region, not even the region's next run. */
  readonly liveOut: boolean;
  /** On one that counts as `liveOut`, though nothing reads it later, or only the region when it runs again. */
  readonly laterReads?: "none" | "own" | "own at the same sizes";
  /** Set on what the region allocates. It starts as zeros, and only a Scop that `isPipeline` has such. */
  readonly isAllocated?: true;
  /** Set on a local variable that no other thread can reach. */
  readonly isUnshared?: true;
  /** A compiler may know its contents: the nest names the array itself, or a pointer to `const` that is no parameter. */
  readonly mayBeTable?: true;
  /** Set where a local pointer with `restrict` leads to it. Compilers heed that word only on parameters. */
  readonly hasLocalRestrict?: true;
  /** On a `flat` array: ranges of indices from its base that hold all cells it uses, and say more than its accesses. */
  readonly reach?: readonly (readonly [first: Affine, last: Affine])[];
  /** The typedefs, from headers that were not read, that `type` may stand for. They may name another of its width. */
  readonly guessedFor?: readonly string[];
  /** Set on a temporary that the optimizer made: the array whose values it holds, for messages. */
  readonly expands?: string;
}

/** The variable that stands for a subscript in `Access.cells`. */
export function cellVariable(dimension: number): string {
  return `$${dimension}`;
}

export interface Access {
  /** Unique in the Scop. */
  readonly id: string;
  readonly array: string;
  /** A must-write happens at every instance, to exactly the cell in `cells`. Only must-writes kill. */
  readonly kind: "read" | "must-write" | "may-write";
  /** Over iterators, parameters and cell variables; to be intersected with the statement's domain. */
  readonly cells: IntegerSet;
  /** False where `cells` is an over-approximation. */
  readonly exact: boolean;
  /** For each dimension, the subscript where it is one affine function. */
  readonly subscripts: readonly (Affine | undefined)[];
  /** Whether an instance may skip it: under `if`, `while`, `?:`, `&&` or `||`. */
  readonly conditional: boolean;
  /** On a conditional access to `rows`: its row pointers can be read all the same, since other paths read them. */
  readonly readsRow?: true;
  readonly span: Span;
}

/** The counter of a source loop. Statements in one loop share the iterator's name. */
export interface Iterator {
  /** An identifier: the source's name where it is free. It has unit stride: a loop with another step counts trips. */
  readonly name: string;
  /** The source's counter and its value, for messages: `i` is `2 + 3 * name`. */
  readonly source?: { readonly name: string; readonly value: Affine };
  /** Where it stands for no counter of the source, what messages call its loop: a walking pointer, or `memset`. */
  readonly label?: string;
  /** The loop's keyword. */
  readonly span: Span;
}

/** What the user calls the iterator's loop. */
export function loopNameOf({ name, source, label }: Iterator): string {
  return source?.name ?? label ?? name;
}

export interface Statement {
  /** `S0`, `S1`, … */
  readonly id: string;
  /** Outermost first. */
  readonly iterators: readonly Iterator[];
  /** Over iterators and parameters, and bounded for all values of the parameters that the guard admits. */
  readonly domain: IntegerSet;
  /** Mostly one assignment. A predicate is an `if` around it. */
  readonly body: readonly Action[];
  readonly accesses: readonly Access[];
  readonly span: Span;
  /** On a border that was split off another statement, or in the loop AST a copy for it: the id of that one, which is in the Scop too. */
  readonly origin?: string;
}

/** Where `when` holds, the cells in the box are finite. The array is the front end's, whatever shape it gets later. */
export interface Finiteness {
  readonly kind: "finite";
  readonly array: ScopArray;
  readonly when: IntegerSet;
  readonly box: readonly { readonly first: Expression; readonly last: Expression }[];
}

/**
 * A look at index arrays before the region runs. Over the loops, it finds the least `low` and the greatest `high` among
 * the points where `low <= high`, and names them. It reads only what the source is sure to, or cells between those. It
 * fails where a value is outside `int`, or where ranges start below 0 or leave so many gaps that a look at all between them would not pay.
 */
export interface IndexScan {
  readonly least: string;
  readonly most: string;
  /** Where this fails, there is no point. */
  readonly when: IntegerSet;
  /** Their bounds may name what earlier scans found. */
  readonly loops: readonly (Bounds & { readonly counter: string })[];
  readonly low: Expression;
  /** Without it, `low` is an index and stands for both. */
  readonly high?: Expression;
  /** Those that it reads, as the front end had them. */
  readonly arrays: readonly ScopArray[];
  /** For its price: it has a point for each value of these iterators, or with `isInRows` for each cell of their rows. */
  readonly cost: { readonly statement: string; readonly iterators: readonly string[]; readonly isInRows: boolean };
}

export interface Bounds {
  readonly first: Affine;
  readonly last: Affine;
}

/** A box around what one subscript from data reaches, once the scans have run. `array` is a view that fits the box. */
export interface ScannedCells {
  readonly array: ScopArray;
  readonly box: readonly Bounds[];
  readonly scans: readonly IndexScan[];
}

/** What the model relies on and the guard checks at run time, in this order. `description` is for people. */
export type Assumption = { readonly description: string } &
  /** A condition that holds or fails before any parameter is read, such as a recheck of a macro or a type. */
  (
    | { readonly kind: "environment"; readonly condition: Expression }
    /** The parameters lie in this set: subscripts stay in their rows, counters don't wrap. */
    | { readonly kind: "parameters"; readonly set: IntegerSet }
    /** A condition on the parameters that is not affine. */
    | { readonly kind: "condition"; readonly condition: Expression }
    /**
     * The cells that the region touches in two arrays don't overlap; a `scalar` layout counts as touched. An array of
     * `rows` paired with itself means that its rows don't overlap. With `scanned`, it is about those cells of the second.
     */
    | { readonly kind: "disjoint"; readonly arrays: readonly [string, string]; readonly scanned?: ScannedCells }
    | Finiteness
    /** `malloc` would grant the product of these, in bytes. The source tests for that, where the new loops need none of them. */
    | { readonly kind: "allocation"; readonly factors: readonly Expression[] }
  );

/** The value that a counter or a walking pointer has after the region. */
export interface Exit {
  /** A C variable of the enclosing function. */
  readonly variable: string;
  /** `+=` advances a pointer. */
  readonly operator: "=" | "+=";
  /** Over the parameters. Of a variable's entries the first that holds applies, and without one it is left alone. */
  readonly when: IntegerSet;
  readonly value: Expression;
  /** Where a pointer is set, `value` counts elements from this C expression, as it is before any exit is applied. */
  readonly base?: string;
}

export interface Scop {
  readonly name: string;
  readonly span: Span;
  readonly parameters: readonly Parameter[];
  /** Convex facts on the parameters that are known, or that the assumptions ensure. */
  readonly context: IntegerSet;
  readonly arrays: readonly ScopArray[];
  readonly statements: readonly Statement[];
  /** The source order: sequences, leaves, and one band of one member for each loop. */
  readonly schedule: ScheduleTree;
  readonly assumptions: readonly Assumption[];
  /** Applied in order, after all statements. */
  readonly exits: readonly Exit[];
  /** Set where pragmas say how to transform the region. */
  readonly directions?: Directions;
  /** Set where the source already shares its loops among threads, with `#pragma omp parallel`. */
  readonly threaded?: true;
  /** Set where the region is work of one of the user's threads. It starts no others. */
  readonly inTeam?: true;
  /** Set where it calls a `pure` function, which may read thread-local variables, or one that may abort. */
  readonly needsOwnThread?: true;
  /** Set where it stands for calls and allocations that are worth replacing only if their stages can be streamed. */
  readonly isPipeline?: true;
  /** Set where the program may read the floating-point exception flags, so that no operation may be added. */
  readonly readsFlags?: true;
  /** Captured integers that the domains and accesses take as constants, by their text. The guard confirms them. */
  readonly fixedValues?: readonly (readonly [text: string, value: number])[];
}

/** Each once, after those that it needs. */
export function indexScansOf({ assumptions }: Pick<Scop, "assumptions">): IndexScan[] {
  return [...new Set(assumptions.flatMap((fact) => (fact.kind === "disjoint" && fact.scanned?.scans) || []))];
}

export function isDirected(scop: Scop): boolean {
  return scop.directions !== undefined;
}

export function arrayNamed(scop: Scop, name: string): ScopArray {
  const array = scop.arrays.find((candidate) => candidate.name === name);
  if (!array) throw new Error(`no array ${name}`);
  return array;
}

export function statementNamed(scop: Scop, id: string): Statement {
  const statement = scop.statements.find((candidate) => candidate.id === id);
  if (!statement) throw new Error(`no statement ${id}`);
  return statement;
}

export function originOf({ id, origin }: Statement): string {
  return origin ?? id;
}

export function iteratorNames(statement: Statement): string[] {
  return statement.iterators.map((iterator) => iterator.name);
}

/** How many of its subscripts pick a pointer from a table. */
export function tablesOf({ layout, extents }: ScopArray): number {
  return layout.kind === "rows" ? extents.length - 1 : 0;
}

/** Whether cells that differ by one in the last subscript are neighbours in memory. */
export function isContiguous({ layout }: ScopArray): boolean {
  switch (layout.kind) {
    case "scalar":
      return false;
    case "nested":
      return layout.suffixes.at(-1) === "";
    case "flat": {
      const last = layout.strides.at(-1);
      const isOne = last?.kind === "index" && last.value.terms.length === 0 && last.value.constant === 1;
      return isOne && layout.suffix === "";
    }
    default:
      return true;
  }
}

/**
 * The state of one attempt to model a region.
 *
 * An attempt is optimistic: integers are functions of the counters, loops are affine, and memory that a bound reads is
 * never written. Where that proves false, it records a decision and starts again. Decisions only grow, so it ends.
 */
import type { Action } from "../../../ir/action.js";
import type { Directive, WrittenLoop } from "../../../ir/directive.js";
import type { Expression } from "../../../ir/expression.js";
import type { Remark } from "../../../ir/remark.js";
import type { Iterator, Parameter } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import type { Constraint } from "../../../polyhedral/affine.js";
import type { IntegerSet } from "../../../polyhedral/set.js";
import type { CExpression, CField, CFunction, CStatement, CSymbol, TranslationUnit } from "../syntax/ast.js";
import type { Fact } from "./facts.js";
import type { Allocation, Memory, Place, Watch } from "./places.js";
import type { Provenance } from "./provenance.js";
import type { Liveness } from "./usage.js";

/** What all regions of a function share. */
export interface Surroundings {
  readonly unit: TranslationUnit;
  readonly function: CFunction;
  readonly isLive: Liveness;
  readonly provenance: Provenance;
  readonly isGenerated: (statement: CStatement) => boolean;
  /** The new loops will stand in another file, which cannot call this one's functions. */
  readonly leavesFile?: boolean;
  /** The region may be a pipeline, whose allocations then become its temporaries. */
  readonly followsAllocations?: true;
  /** Structs that describe arrays are taken to agree in their sizes. */
  readonly equatesFields?: true;
  /** A rejected nest gets a remark for each of its obstacles, and not just the first. */
  readonly listsObstacles?: boolean;
  /** Present under the user's OpenMP constructs, where other threads run too. */
  readonly team?: {
    /** As if there were no other threads. */
    readonly inSequence: Liveness;
    /** Private copies, which start without a value. */
    readonly unset: readonly CSymbol[];
    /** Under `default(none)`, a variable that the source does not name there is an error. */
    readonly listsAllVariables: boolean;
  };
}

export class Decisions {
  /** Integer variables that hold data, and so live in memory. */
  readonly dataVariables: Set<CSymbol> = new Set();
  /** Loops whose trip count is not affine, with the cause. */
  readonly dataLoops: Map<CStatement, Remark> = new Map();
  /** The keys of memory that the region writes. */
  readonly written: Set<string> = new Set();
  /** The keys of pointer tables that are indexed by counters. */
  readonly rowTables: Set<string> = new Set();
  /** Locals that start as zeros, though the source gives them no value. */
  readonly cleared: Set<CSymbol> = new Set();
  /** Macros and enumerators whose values are needed as numbers. */
  readonly pinned: Set<string> = new Set();
  /** Variables whose step has cases. With any, a choice among fixed values is one parameter, and has no cases. */
  readonly steppedByChoice: Set<CSymbol> = new Set();
  /** Functions that a pointer may lead to, but that cannot be inlined. */
  readonly unpromoted: Set<string> = new Set();
}

/** A decision was added, and the attempt must start again. */
export class Retry extends Error {
  override readonly name: string = "Retry";
}

export function decide<T>(decisions: Set<T>, ...items: readonly T[]): never {
  for (const item of items) decisions.add(item);
  throw new Retry();
}

/** An expression is no piecewise polynomial of counters and parameters. The message completes "it ...". */
export class NotAffine extends Error {
  override readonly name: string = "NotAffine";
}

export interface DraftParameter extends Parameter {
  /** A `flag` is the truth of a fixed condition, and an `extent` is a `sizeof` quotient. */
  readonly role: "size" | "constant" | "flag" | "extent";
  /** The value as the source computes it, where that differs: with elements for its loads. */
  readonly origin?: Expression;
  /** What its type says about it. */
  readonly range: readonly Constraint[];
}

export interface DraftAssumption {
  readonly description: string;
  readonly set: IntegerSet;
  /** Present where the set is this one inequality, which later proofs may then use. */
  readonly constraint?: Constraint;
}

/** Its elements name a `Memory`, and have one subscript of any form for each index of the path. */
export interface DraftStatement {
  readonly id: string;
  readonly iterators: readonly Iterator[];
  readonly domain: IntegerSet;
  readonly body: readonly Action[];
  /** The conditions that its predicate stands for. */
  readonly facts: readonly Fact[];
  readonly span: Span;
}

export class Draft {
  /** By the text of their values, in the order of evaluation. */
  readonly parameters: Map<string, DraftParameter> = new Map();
  readonly parametersByName: Map<string, DraftParameter> = new Map();
  readonly assumptions: Map<string, DraftAssumption> = new Map();
  /** For C text that could trap, the parameter values under which the source evaluates it too. */
  readonly safety: Map<string, IntegerSet> = new Map();
  readonly statements: Map<string, DraftStatement> = new Map();
  /** These two are by their numbers, and the inner ones come first. */
  readonly directives: Map<string, Directive> = new Map();
  readonly loops: Map<string, WrittenLoop> = new Map();
  /** By name. */
  readonly memories: Map<string, Memory> = new Map();
  readonly memoriesByKey: Map<string, Memory> = new Map();
  /** By place. */
  readonly watches: Map<string, Watch> = new Map();
  /** The keys of memory whose contents were taken to be fixed. */
  readonly takenAsFixed: Set<string> = new Set();
  /** The place of each element, by the number in its `access`. */
  readonly spans: Span[] = [];
  /** The present values of integer literals, macros and enumerators, by their text. */
  readonly numbers: Map<string, bigint> = new Map();
  readonly fixedConstants: Map<string, bigint> = new Map();
  /** The variables among `numbers`. Where their values are relied on, the guard compares them. */
  readonly guessed: Set<string> = new Set();
  readonly inlined: Set<CFunction> = new Set();
  /** The functions that stay calls, on the strength of an attribute. */
  readonly called: Map<string, { readonly purity: "const" | "pure"; readonly span: Span }> = new Map();
  /** The calls through pointers: the C text that the guard checks for each, and the loops around it. */
  readonly promoted: Map<string, { readonly test: string; readonly loops: readonly Iterator[]; readonly span: Span }> =
    new Map();
  /** The calls whose function is called after all where one of its assertions fails. */
  readonly asserting: Set<CExpression> = new Set();
  /** The memories that must hold finite numbers, each with a complex product that needs it. */
  readonly finite: Map<string, Span> = new Map();
  /** C conditions that confirm the layouts of structs. */
  readonly layoutChecks: Set<string> = new Set();
  /** The structs that are copied as a whole. */
  readonly copied: Set<CExpression> = new Set();
  /** By the key of each union, its member that is used. */
  readonly unionMembers: Map<string, string> = new Map();
  readonly allocations: Allocation[] = [];
  /** Under `equatesFields`, the first load of each field. */
  readonly firstFields: Map<CField, { readonly place: Place; readonly value: Expression }> = new Map();
  hasAsserts: boolean = false;
  readonly iteratorNames: Set<string> = new Set();
  readonly storageNames: Set<string> = new Set();
  private readonly journal: (() => void)[] = [];

  constructor(
    readonly around: Surroundings,
    readonly span: Span,
    /** The variables that the region declares, and those that it assigns. */
    readonly declared: ReadonlySet<CSymbol>,
    readonly assigned: ReadonlySet<CSymbol>,
    readonly decisions: Decisions,
  ) {}

  /** Adds an entry that `tentatively` and `dryRun` can take back. */
  record<T>(table: Map<string, T>, key: string, value: T): void {
    if (table.has(key)) return;
    table.set(key, value);
    this.journal.push(() => table.delete(key));
  }

  /** Gives undefined, and takes back what the work recorded, where it gives undefined or finds something not affine. */
  tentatively<T>(work: () => T | undefined, onFailure?: (cause: string) => void): T | undefined {
    const mark = this.journal.length;
    try {
      const result = work();
      if (result !== undefined) return result;
    } catch (error) {
      if (!(error instanceof NotAffine)) throw error;
      onFailure?.(error.message);
    }
    this.undo(mark);
    return undefined;
  }

  /** Runs the work for its result alone. */
  dryRun<T>(work: () => T): T {
    const mark = this.journal.length;
    try {
      return work();
    } finally {
      this.undo(mark);
    }
  }

  private undo(mark: number): void {
    while (this.journal.length > mark) this.journal.pop()!();
  }

  /** All variables but the parameters vary while the region runs. */
  readonly varies = (name: string): boolean => !this.parametersByName.has(name);

  /** A new name for an array or a local. */
  storageName(hint: string): string {
    const name = freeName(hint, (candidate) => this.storageNames.has(candidate));
    this.storageNames.add(name);
    return name;
  }
}

/** An identifier that looks like `hint`, which may be any C text. */
export function freeName(hint: string, isTaken: (name: string) => boolean): string {
  const words = (hint.match(/\w+/g) ?? []).join("_").slice(0, 32);
  const stem = /^[A-Za-z_]/.test(words) ? words : `v${words}`;
  let name = stem;
  for (let suffix = 2; isTaken(name); suffix++) name = `${stem}_${suffix}`;
  return name;
}

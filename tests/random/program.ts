/**
 * A random program as data. It says what is computed and which spellings are wished for. Array extents follow from
 * the subscripts, and the printer grants a wish only where the C stays defined, so that a shrunk program is valid too.
 */
import type { Linear } from "./linear.js";

export const ELEMENT_TYPES = {
  double: { bytes: 8, kind: "f" },
  float: { bytes: 4, kind: "f" },
  int64_t: { bytes: 8, kind: "i" },
  int: { bytes: 4, kind: "i" },
  int16_t: { bytes: 2, kind: "i" },
  int8_t: { bytes: 1, kind: "i" },
  uint64_t: { bytes: 8, kind: "u" },
  unsigned: { bytes: 4, kind: "u" },
  uint8_t: { bytes: 1, kind: "u" },
} as const;

export type ElementType = keyof typeof ELEMENT_TYPES;

/** The cells of a `position` array lie in `[0, POSITIONS)`. */
export const POSITIONS = 8;

export interface Variable {
  readonly name: string;
  readonly type: ElementType;
  readonly rank: number;
  readonly layout:
    | "flat" // a[i * n + j], and *a for a scalar
    | "row-names" // flat, with `T *row = a + i * n` before inner loops
    | "vla"
    | "fixed" // T a[][40]
    | "rows" // T **a, T ***a
    | "struct" // a->data[i * a->stride + j]
    | "fields" // a[i * n + j].value
    | "members" // a[i * n + j].value[0]
    | "complex" // flat, of T _Complex
    | "global" // declared in the file; the caller copies it in and out
    | "local" // declared in the function
    | "walking" // *a++
    | "running"; // a[a_next++]
  /** A `dominant` matrix can be factorized without pivoting. */
  readonly fill: "signed" | "positive" | "dominant" | "position";
  readonly restrict?: boolean;
  /** Use a size such as `n` as a stride where it is large enough, in place of a parameter of its own. */
  readonly sizesAsStrides?: boolean;
  /** A local scalar: whether it is stored at the end. Otherwise it is declared as late as can be. */
  readonly exported?: boolean;
  /** A local array: the counter of the loop whose body declares it, without values. */
  readonly declaredIn?: string;
}

export interface Subscript {
  readonly value: Linear;
  /** `by` is positive. As text, it is a sum of sizes. */
  readonly divided?: { readonly operator: "/" | "%"; readonly by: number | string };
  /** The product of a counter and a size, which is added before the division. */
  readonly row?: { readonly counter: string; readonly size: string };
  /** The cell before that one, in a ring of this size. */
  readonly before?: string;
}

export interface Cell {
  readonly kind: "cell";
  readonly variable: string;
  /** A cell here reads a `position` array. */
  readonly subscripts: readonly (Subscript | Cell)[];
  /** As a subscript, it stands under a mask that shows its range and changes nothing. */
  readonly mask?: boolean;
  /** In an array of structs, it is the second field. */
  readonly isOther?: boolean;
}

export type Value =
  | Cell
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "counter"; readonly name: string }
  /** `left operator right` over counters and sizes. */
  | { readonly kind: "compare"; readonly left: Linear; readonly operator: string; readonly right: Linear }
  /** C text in which `$0`, `$1`, … stand for the operands. */
  | { readonly kind: "formula"; readonly text: string; readonly operands: readonly Value[] };

/** The counter takes values in `[lower, upper)`, from the top if `down`. */
export interface Loop {
  readonly kind: "loop";
  readonly counter: string;
  readonly lower: Linear;
  readonly upper: Linear;
  /** Further bounds, which only narrow the range. */
  readonly atLeast?: Linear;
  readonly below?: Linear;
  /** Cells of a `position` array, which stand for the two bounds. */
  readonly fromData?: readonly [Cell, Cell];
  readonly step: number;
  /** A positive size that stands for the step of an upward loop. */
  readonly stepBy?: string;
  readonly down: boolean;
  /** `library` asks for `memset` or `memcpy`. */
  readonly spelling: "<" | "<=" | "!=" | "while" | "do" | "library";
  readonly body: readonly Statement[];
}

export type Statement =
  | Loop
  | { readonly kind: "assign"; readonly target: Cell; readonly operator: string; readonly value: Value }
  | {
      readonly kind: "if";
      readonly test: Value;
      readonly body: readonly Statement[];
      readonly otherwise: readonly Statement[];
      /** Where it tests a size for equality, it is a case of a `switch`, like those that follow it. */
      readonly isSwitch?: boolean;
    }
  | { readonly kind: "continue"; readonly test: Value; readonly breaks?: boolean };

export type Sizes = Readonly<Record<string, number>>;

export interface Call {
  readonly sizes: Sizes;
  readonly threads: number;
  /** Added to each stride that has a parameter of its own. Below 0, the rows of flat arrays overlap. */
  readonly padding: number;
  /** The `guest` starts `offset` cells into the `host`. An array of `rows` as its own guest has one row twice. */
  readonly alias?: { readonly guest: string; readonly host: string; readonly offset: number };
}

export interface Program {
  readonly seed: number;
  readonly family: string;
  readonly variables: readonly Variable[];
  readonly body: readonly Statement[];
  readonly indexType: "int" | "long" | "size_t" | "unsigned";
  /** Where counters are declared; `exported` ones stand at the top, and their exit values are stored. */
  readonly counters: "in-loops" | "at-top" | "exported";
  /** OpenMP constructs over the outermost loops that can take them. Those may race, so each call has one thread. */
  readonly constructs?: readonly string[];
  /** Pragmas of other compilers, over each plain `for`. */
  readonly hints?: readonly string[];
  /** The sizes are the first call's, as constants. */
  readonly constantSizes: boolean;
  readonly calls: readonly Call[];
}

export function isCell(subscript: Subscript | Cell): subscript is Cell {
  return "kind" in subscript;
}

export function childrenOf(statement: Statement): readonly Statement[] {
  return statement.kind === "if"
    ? [...statement.body, ...statement.otherwise]
    : statement.kind === "loop"
      ? statement.body
      : [];
}

/** Each statement, with the loops around it from the outermost. */
export function placesOf(
  body: readonly Statement[],
  loops: readonly Loop[] = [],
): { statement: Statement; loops: readonly Loop[] }[] {
  return body.flatMap((statement) => [
    { statement, loops },
    ...placesOf(childrenOf(statement), statement.kind === "loop" ? [...loops, statement] : loops),
  ]);
}

export function partsOf(value: Value): Value[] {
  const below =
    value.kind === "formula" ? value.operands : value.kind === "cell" ? value.subscripts.filter(isCell) : [];
  return [value, ...below.flatMap(partsOf)];
}

/** The values in the statement itself and all their parts, without those of its children. */
export function valuesOf(statement: Statement): Value[] {
  if (statement.kind === "loop") return [...(statement.fromData ?? [])];
  return (statement.kind === "assign" ? [statement.target, statement.value] : [statement.test]).flatMap(partsOf);
}

export function cellsOf(body: readonly Statement[]): Cell[] {
  return placesOf(body).flatMap(({ statement }) => valuesOf(statement).filter((value) => value.kind === "cell"));
}

export function isWritten(body: readonly Statement[], name: string): boolean {
  return placesOf(body).some(({ statement }) => statement.kind === "assign" && statement.target.variable === name);
}

/** Builds small Scops over the parameter `n` by hand. Cells are written as in C: `"a[i][j - 1]"`, `"sum"`. */
import type { Action } from "../../src/ir/action.js";
import { binary, index, type BinaryOperator, type Element, type Expression } from "../../src/ir/expression.js";
import { bandOf, sequenceOf, statementsOf, type ScheduleTree } from "../../src/ir/schedule-tree.js";
import { cellVariable, type Access, type Iterator, type Scop, type Statement } from "../../src/ir/scop.js";
import { INT, unsignedOf, type ScalarType } from "../../src/ir/types.js";
import { atLeast, equal, lessThan, times, type Constraint } from "../../src/polyhedral/affine.js";
import { parseAffine, parseConstraints } from "../../src/polyhedral/notation.js";
import { constrain, intersect, setOf, UNIVERSE, type IntegerSet } from "../../src/polyhedral/set.js";

export const UNSIGNED = unsignedOf(INT);

/** A cell, a constant or an operation. The subscript `?` stands for `at[i] % 4`, with the innermost iterator. */
export type Value = string | number | readonly [Value, BinaryOperator, Value];

export type Part =
  | { kind: "loop"; name: string; lower: string; upper: string; step: 1 | -1; body: Part[] }
  | { kind: "where"; condition: string; body: Part[] }
  | { kind: "assign"; target: string; value: Value; predicate?: Value };

/** Runs over `[lower, upper)`. */
export function loop(name: string, lower: string | number, upper: string | number, ...body: Part[]): Part {
  return { kind: "loop", name, lower: String(lower), upper: String(upper), step: 1, body };
}

export function backwards(part: Part): Part {
  return part.kind === "loop" ? { ...part, step: -1 } : part;
}

export function where(condition: string, ...body: Part[]): Part {
  return { kind: "where", condition, body };
}

export function assign(target: string, value: Value, predicate?: Value): Part {
  return { kind: "assign", target, value, predicate };
}

export interface Traits {
  readonly type?: ScalarType;
  readonly temporary?: readonly string[];
  /** Arrays that nothing reads after the region. */
  readonly dead?: readonly string[];
}

export function scopOf(parts: Part[], { type = UNSIGNED, temporary = [], dead = [] }: Traits = {}): Scop {
  const statements: Statement[] = [];
  const ranks = new Map<string, number>();
  let offset = 0;
  const nextSpan = () => ({ file: "small.c", start: offset, end: offset++, line: 1, column: offset });

  const statementOf = (part: Part & { kind: "assign" }, iterators: Iterator[], domain: IntegerSet): Statement => {
    const id = `S${statements.length}`;
    const accesses: Access[] = [];
    const element = (text: string, kind: Access["kind"], conditional: boolean): Element => {
      const [array, ...texts] = text.split(/\]?\[|\]$/).filter(Boolean) as [string, ...string[]];
      const known = texts.map((subscript) => (subscript === "?" ? undefined : parseAffine(subscript)));
      const indirect = () => valueOf([`at[${iterators.at(-1)?.name ?? 0}]`, "%", 4], conditional);
      const subscripts = known.map((subscript) => (subscript ? index(subscript) : indirect()));
      const exact = !known.includes(undefined);
      const cells = known.flatMap((subscript, at): Constraint[] =>
        subscript
          ? [equal(cellVariable(at), subscript)]
          : [atLeast(cellVariable(at), 0), lessThan(cellVariable(at), 4)],
      );
      const access = `${id}_${accesses.length}`;
      const sure = kind === "must-write" && (conditional || !exact) ? "may-write" : kind;
      accesses.push({
        id: access,
        array,
        kind: sure,
        cells: setOf(cells),
        exact,
        subscripts: known,
        conditional,
        span: nextSpan(),
      });
      ranks.set(array, known.length);
      return { kind: "element", type, array, subscripts, access };
    };
    const valueOf = (value: Value, conditional: boolean): Expression => {
      if (typeof value === "number") return { kind: "literal", type, text: String(value) };
      if (typeof value === "string") return element(value, "read", conditional);
      return binary(value[1], valueOf(value[0], conditional), valueOf(value[2], conditional));
    };
    const condition = part.predicate === undefined ? undefined : valueOf(part.predicate, false);
    const value = valueOf(part.value, Boolean(condition));
    const action: Action = { kind: "assign", value, target: element(part.target, "must-write", Boolean(condition)) };
    const body: Action[] = condition ? [{ kind: "if", condition, whenTrue: [action], whenFalse: [] }] : [action];
    return { id, iterators, domain, body, accesses, span: nextSpan() };
  };

  const build = (body: Part[], iterators: Iterator[], domain: IntegerSet): ScheduleTree =>
    sequenceOf(
      body.map((part): ScheduleTree => {
        if (part.kind === "where")
          return build(part.body, iterators, intersect(domain, parseConstraints(part.condition)));
        if (part.kind === "assign") {
          statements.push(statementOf(part, iterators, domain));
          return { kind: "leaf", statement: statements.at(-1)!.id };
        }
        const bounds = [atLeast(part.name, parseAffine(part.lower)), lessThan(part.name, parseAffine(part.upper))];
        const child = build(
          part.body,
          [...iterators, { name: part.name, span: nextSpan() }],
          constrain(domain, bounds),
        );
        const schedule = new Map(statementsOf(child).map((id) => [id, times(part.name, part.step)]));
        return bandOf([{ counter: `@${part.name}`, schedule }], child);
      }),
    );

  const schedule = build(parts, [], UNIVERSE);
  const arrays = [...ranks].map(([name, rank]) => ({
    name,
    type,
    extents: Array.from({ length: rank }, () => undefined),
    liveOut: !temporary.includes(name) && !dead.includes(name),
    layout: temporary.includes(name)
      ? ({ kind: "temporary" } as const)
      : rank === 0
        ? ({ kind: "scalar", place: name } as const)
        : ({ kind: "nested", base: name, suffixes: Array.from({ length: rank }, () => "") } as const),
  }));
  const parameters = [{ name: "n", value: { kind: "captured", type: INT, text: "n" } as const }];
  return {
    name: "small",
    span: nextSpan(),
    parameters,
    context: UNIVERSE,
    arrays,
    statements,
    schedule,
    assumptions: [],
    exits: [],
  };
}

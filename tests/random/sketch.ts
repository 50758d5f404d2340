/** The vocabulary in which the families write programs. It draws the layouts and spellings that they leave open. */
import type { Dice } from "./dice.js";
import { linear } from "./linear.js";
import type { Cell, ElementType, Loop, Statement, Subscript, Value, Variable } from "./program.js";

export type Position = string | number | Subscript | Cell;
export type Indexer = (...subscripts: Position[]) => Cell;
type Body = Statement | readonly Statement[];

export const literal = (text: string | number): Value => ({ kind: "literal", text: String(text) });
export const formula = (text: string, ...operands: Value[]): Value => ({ kind: "formula", text, operands });
export const assign = (target: Cell, operator: string, value: Value): Statement => ({
  kind: "assign",
  target,
  operator,
  value,
});

export function sum(terms: readonly Value[]): Value {
  return terms.length === 1 ? terms[0]! : formula(terms.map((_, index) => `$${index}`).join(" + "), ...terms);
}

export function compare(left: string, operator: string, right: string): Value {
  return { kind: "compare", left: linear(left), operator, right: linear(right) };
}

export function when(test: Value, body: Body, otherwise: Body = []): Statement {
  return { kind: "if", test, body: [body].flat(), otherwise: [otherwise].flat() };
}

export function isFloating(type: ElementType): boolean {
  return type === "double" || type === "float";
}

export class Sketch {
  readonly variables: Variable[] = [];
  /** The type of most floating-point arrays. */
  readonly real: "double" | "float";
  private readonly usualLayout: Variable["layout"];
  private readonly plainLoops: boolean;
  private readonly restrict: boolean;

  constructor(
    readonly dice: Dice,
    readonly constantSizes: boolean,
    /** Signed arithmetic may overflow, as under `-fwrapv`. */
    readonly wraps: boolean,
  ) {
    this.real = dice.pick(["double", "float"]);
    this.usualLayout = this.anyLayout();
    this.plainLoops = dice.chance(0.6);
    this.restrict = dice.chance(0.25);
  }

  /** Mostly `real`, and now and then the other precision. */
  anyReal(): ElementType {
    return this.dice.chance(0.06) ? this.dice.pick(["double", "float"]) : this.real;
  }

  number(value: number): Value {
    const text = Number.isInteger(value) ? value.toFixed(1) : String(Number(value.toPrecision(4)));
    return literal(this.anyReal() === "float" ? `${text}f` : text);
  }

  array(rank: number, type: ElementType = this.anyReal(), wishes: Partial<Variable> = {}): Indexer {
    const drawn = this.dice.chance(0.85) ? this.usualLayout : this.anyLayout();
    const layout = (rank === 0 && drawn !== "global") || (drawn === "rows" && rank < 2) ? "flat" : drawn;
    const name = "ABCDEFGHJKLMNOPQRSUVWXYZ"[this.variables.length]!;
    const sizesAsStrides = this.dice.chance(0.6) && !this.constantSizes;
    this.variables.push({
      name,
      type,
      rank,
      layout,
      fill: "signed",
      restrict: this.restrict,
      sizesAsStrides,
      ...wishes,
    });
    return (...subscripts) => ({
      kind: "cell",
      variable: name,
      subscripts: subscripts.map((subscript) =>
        typeof subscript === "object" ? subscript : { value: linear(subscript) },
      ),
    });
  }

  /** An array whose subscripts go in a random order. */
  permuted(rank: number, type?: ElementType): Indexer {
    const array = this.array(rank, type);
    const order = this.dice.shuffled(Array.from({ length: rank }, (_, position) => position));
    return (...subscripts) => array(...order.map((position) => subscripts[position]!));
  }

  scalar(type: ElementType = this.real, exported = this.dice.chance(0.25)): Cell {
    return this.array(0, type, { layout: "local", exported })();
  }

  /** A cell that moves on by one each time that it is used. */
  stream(type: ElementType = this.real): Cell {
    return this.array(0, type, { layout: this.dice.pick(["walking", "running"]) })();
  }

  loop(counter: string, lower: string | number, upper: string | number, ...body: Body[]): Loop {
    const spelling = this.plainLoops ? "<" : this.dice.pick(["<", "<", "<", "<=", "<=", "!=", "while", "do"]);
    const bounds = { lower: linear(lower), upper: linear(upper) };
    return { kind: "loop", counter, ...bounds, step: 1, down: false, spelling, body: body.flat() };
  }

  /** A perfect nest over `[counter, lower, upper]` triples, from the outermost. */
  nest(ranges: readonly (readonly [string, string | number, string | number])[], ...body: Body[]): Statement[] {
    return ranges.reduceRight<Statement[]>((inner, range) => [this.loop(...range, inner)], body.flat());
  }

  /** `target = start; loops: target += term`, in the cell itself or through a scalar. */
  accumulate(target: Cell, start: Value, around: (into: Cell) => Body, finish?: (total: Value) => Value): Statement[] {
    const { type } = this.variables.find(({ name }) => name === target.variable)!;
    const into = this.dice.chance(0.5) ? target : this.scalar(type);
    const last = into === target && !finish ? [] : [assign(target, "=", finish?.(into) ?? into)];
    return [...(into === start ? [] : [assign(into, "=", start)]), ...[around(into)].flat(), ...last];
  }

  private anyLayout(): Variable["layout"] {
    return this.dice.weighted({
      flat: 8,
      vla: 6,
      fixed: 3,
      global: 2,
      "row-names": 2,
      struct: 1,
      rows: 1,
      fields: 1,
      members: 1,
    });
  }
}

export function downward(loop: Loop, down = true): Loop {
  return { ...loop, down };
}

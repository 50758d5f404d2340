/** The meaning of each kind of expression. A scalar is a vector of one lane. */
import { fusedProductOf } from "../../ir/contraction.js";
import { isVectorValued, type Element, type Expression, type Local } from "../../ir/expression.js";
import { pairedOperationOf, shuffledLanes, type Call } from "../../ir/paired.js";
import { evaluate as evaluateAffine, type Affine } from "../../polyhedral/affine.js";
import { truthOf, type Arithmetic } from "./arithmetic.js";
import { Fault } from "./findings.js";
import type { Cell, Storage, Tasks } from "./memory.js";
import { constantOf, fractionOf, hashOfText, inputOf, literalOf, mix, wrapped, type Value } from "./terms.js";

/** A lane is undefined where it depends on an uninitialized value. That is a fault only once it matters. */
export type Lanes = readonly (Value | undefined)[];

export interface Inputs {
  /** Picks the samples of the data, and the processor's features. */
  readonly seed: number;
  /** The captured integers that parameters come from, by their text. */
  readonly sizes: ReadonlyMap<string, number>;
}

export interface Place {
  readonly storage: Storage;
  readonly addressOf: (subscripts: readonly number[]) => number;
}

type Of<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

const LITERALS = new WeakMap<Expression, Value>();

function lanesOf<T>(count: number, make: (lane: number) => T): T[] {
  const lanes: T[] = [];
  for (let lane = 0; lane < count; lane++) lanes.push(make(lane));
  return lanes;
}

/** What one thread sees. */
export class Frame {
  tasks: Tasks = [];

  constructor(
    readonly inputs: Inputs,
    readonly arithmetic: Arithmetic,
    /** With the parameters. */
    readonly counters: Map<string, number> = new Map(),
    readonly arrays: Map<string, Place> = new Map(),
    readonly locals: Map<string, Storage> = new Map(),
  ) {}

  /** Another thread, which shares all that is declared so far. */
  fork(tasks: Tasks, counters: readonly (readonly [string, number])[] = []): Frame {
    const own = new Map([...this.counters, ...counters]);
    return Object.assign(new Frame(this.inputs, this.arithmetic, own, new Map(this.arrays), new Map(this.locals)), {
      tasks,
    });
  }

  readonly counter = (name: string): number => this.counters.get(name) ?? missing(name);

  affine(value: Affine): number {
    return evaluateAffine(value, this.counter);
  }

  private decisive(node: Expression, role: string): Value {
    const [value] = this.evaluate(node);
    if (!value) throw new Fault(`${role} depends on an uninitialized value`);
    return value;
  }

  number(node: Expression): number {
    if (node.kind === "index" && node.type.bits === 64) return this.affine(node.value);
    return Number(this.decisive(node, "a subscript or bound").sample);
  }

  holds(node: Expression): boolean {
    return this.arithmetic.holds(this.decisive(node, "a branch"));
  }

  /** Touches the cells of the lanes that the mask picks, or of all. */
  cells(node: Element | Local, isWrite: boolean, mask?: readonly (boolean | undefined)[]): (Cell | undefined)[] {
    const place = node.kind === "element" ? (this.arrays.get(node.array) ?? missing(node.array)) : undefined;
    const storage = node.kind === "local" ? (this.locals.get(node.name) ?? missing(node.name)) : place!.storage;
    const subscripts = node.kind === "element" ? node.subscripts.map((subscript) => this.number(subscript)) : [];
    const address = node.kind === "element" ? place!.addressOf(subscripts) : 0;
    return lanesOf(node.type.lanes ?? 1, (lane) =>
      mask?.[lane] === false ? undefined : storage.touch(address, subscripts, lane, isWrite, this.tasks),
    );
  }

  evaluate(node: Expression): Lanes {
    const { arithmetic, inputs } = this;
    const { type } = node;
    switch (node.kind) {
      case "element":
      case "local":
        return this.cells(node, false).map((cell) => cell!.value);
      case "literal":
        if (!LITERALS.has(node))
          LITERALS.set(node, literalOf(node.text, type) ?? inputOf(hashOfText(node.text), type, 0));
        return [LITERALS.get(node)];
      case "index": {
        const value = this.affine(node.value);
        return [constantOf(type.kind === "float" ? value : wrapped(BigInt(value), type))];
      }
      case "captured": {
        const size = type.kind === "float" ? undefined : inputs.sizes.get(node.text);
        return [
          size === undefined
            ? inputOf(hashOfText(node.text), type, inputs.seed)
            : constantOf(wrapped(BigInt(size), type)),
        ];
      }
      case "unary":
        return this.evaluate(node.operand).map((lane) => lane && arithmetic.unary(node.operator, type, lane));
      case "convert":
        return this.evaluate(node.operand).map((lane) => lane && arithmetic.convert(lane, node.operand.type, type));
      case "binary":
        return this.binary(node);
      case "conditional":
        return this.conditional(node);
      case "call":
        return this.call(node);
      case "extremum":
        return [constantOf(BigInt(Math[node.operator](...node.operands.map((operand) => this.number(operand)))))];
      case "splat":
        return new Array<Value | undefined>(type.lanes!).fill(this.evaluate(node.operand)[0]);
      case "vector":
        return node.operands.map((operand) => this.evaluate(operand)[0]);
      case "lane":
        return [this.evaluate(node.operand)[node.lane]];
    }
  }

  private tests(node: Expression): (boolean | undefined)[] {
    return this.evaluate(node).map((lane) => lane && this.arithmetic.holds(lane));
  }

  private binary(node: Of<"binary">): Lanes {
    const { arithmetic } = this;
    const { operator } = node;
    if (operator === "&&" || operator === "||") {
      const [left, decides] = [this.tests(node.left), operator === "||"];
      const right = left.length === 1 && left[0] !== !decides ? left : this.tests(node.right);
      return left.map((own, lane) => {
        const result = own === !decides ? right[lane] : own;
        return result === undefined ? undefined : truthOf(result);
      });
    }
    const [lefts, rights] = [this.evaluate(node.left), this.evaluate(node.right)];
    return lefts.map((left, lane) => {
      const right = rights[lane];
      if (!left || !right) return undefined;
      switch (operator) {
        case "<":
        case "<=":
        case ">":
        case ">=":
        case "==":
        case "!=":
          return truthOf(arithmetic.compare(operator, left, right));
        default:
          return arithmetic.binary(operator, node.type, left, right, fusedProductOf(node) && node.fuses);
      }
    });
  }

  private conditional({ condition, whenTrue, whenFalse, eager, skips }: Of<"conditional">): Lanes {
    const mask = this.tests(condition);
    if (!eager && !isVectorValued(condition))
      return mask[0] === undefined ? [undefined] : this.evaluate(mask[0] ? whenTrue : whenFalse);
    let taken: Lanes = [];
    if (skips === "lanes" && whenTrue.kind === "element")
      taken = this.cells(whenTrue, false, mask).map((cell) => cell?.value);
    else if (!skips || mask.some((lane) => lane !== false)) taken = this.evaluate(whenTrue);
    return this.evaluate(whenFalse).map((other, lane) => {
      const picks = mask[mask.length > 1 ? lane : 0];
      return picks === undefined ? undefined : picks ? taken[lane] : other;
    });
  }

  private call(node: Call): Lanes {
    const { arithmetic } = this;
    const { type, callee } = node;
    const operation = pairedOperationOf(node);
    const operands = node.operands
      .slice(0, operation === "shuffle" ? 2 : undefined)
      .map((operand) => this.evaluate(operand));
    const [first = [], second = [], third = []] = operands;
    const count = type.lanes ?? 1;
    const combine = (operator: "+" | "*", left: Value | undefined, right: Value | undefined): Value | undefined =>
      left && right && arithmetic.binary(operator, type, left, right);
    switch (operation) {
      case undefined:
        return lanesOf(count, (lane) => {
          const values = operands.map((lanes) => lanes[lane]);
          return values.every((value) => value !== undefined) ? arithmetic.call(callee, type, values) : undefined;
        });
      case "dot":
      case "spread": {
        const sums = [...first];
        second.forEach((factor, at) => {
          const lane = operation === "dot" ? Math.floor((at * count) / second.length) : at % count;
          sums[lane] = combine("+", sums[lane], combine("*", factor, third[at]));
        });
        return sums;
      }
      case "total":
        return [first.reduce((sum, lane) => combine("+", sum, lane))];
      case "any":
        return [first.includes(undefined) ? undefined : truthOf(first.some((lane) => arithmetic.holds(lane!)))];
      case "bits": {
        if (first.includes(undefined)) return [undefined];
        const bits = first.reduce((sum, lane, at) => sum + (arithmetic.holds(lane!) ? 2 ** at : 0), 0);
        return [constantOf(BigInt(bits))];
      }
      case "shuffle":
        return shuffledLanes(node).map((lane) => (lane < first.length ? first[lane] : second[lane - first.length]));
      case "repeat":
      case "widen":
        return lanesOf(count, (lane) => first[lane % first.length]);
      case "NEON":
      case "AVX2":
      case "AVX512BW":
        return [truthOf(fractionOf(mix(hashOfText(callee), this.inputs.seed)) < 0.5)];
    }
  }
}

function missing(name: string): never {
  throw new Fault(`${name} is not in scope`);
}

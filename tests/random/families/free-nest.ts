/**
 * Nests of no particular kind. Floating-point results are weighted means or slowly growing sums, so they stay finite.
 * Integer results are unsigned or narrow, or sums of small inputs, so nothing overflows unless it may wrap.
 */
import { linear } from "../linear.js";
import type { Cell, ElementType, Statement, Value } from "../program.js";
import { assign, compare, formula, isFloating, literal, when } from "../sketch.js";
import type { Indexer, Position, Sketch } from "../sketch.js";

interface Store {
  readonly rank: number;
  readonly type: ElementType;
  readonly at: Indexer;
}

const COUNTERS = ["i", "j", "k"];
const MOST_ASSIGNMENTS = 5;

class FreeNest {
  private readonly inputs: Store[];
  private readonly results: Store[];
  private readonly floating: boolean;
  /** The probability of each unusual feature at each place. Most programs are tame, so that most can be modelled. */
  private readonly oddness: number;
  private assignments = 0;

  constructor(private readonly sketch: Sketch) {
    const { dice } = sketch;
    this.floating = dice.chance(sketch.wraps ? 0.15 : 0.65);
    this.oddness = dice.pick([0.02, 0.05, 0.1, 0.2]);
    const store = (type: ElementType): Store => {
      const rank = dice.pick([1, 1, 2, 2, 2, 2, 3]);
      return { rank, type, at: sketch.array(rank, type) };
    };
    const wrapping = sketch.wraps
      ? dice.pick(["int", "int", "int64_t"])
      : dice.pick(["unsigned", "unsigned", "uint64_t", "uint8_t", "int8_t"]);
    const typeOf = (...others: ElementType[]): ElementType =>
      dice.chance(0.15) ? dice.pick(others) : this.floating ? sketch.real : wrapping;
    this.inputs = dice.several(1, 2, () => store(typeOf("int", "int16_t", "uint8_t")));
    this.results = dice.several(1, 3, () =>
      store(typeOf(this.floating ? "double" : "unsigned", this.floating ? "float" : "uint8_t")),
    );
    if (dice.chance(0.4)) {
      const type = this.results[0]!.type;
      const scalar = dice.chance(0.2) ? sketch.array(0, type)() : sketch.scalar(type, dice.chance(0.7));
      this.results.push({ rank: 0, type, at: () => scalar });
    }
  }

  loop(outer: readonly string[], depth: number): Statement {
    const { dice } = this.sketch;
    const counter = COUNTERS[outer.length]!;
    const size = dice.pick(["n", "n", "m", "m", "p"]);
    const follows = (): boolean => outer.length > 0 && dice.chance(0.17);
    const lower = follows() ? `${dice.pick(outer)}+${dice.between(0, 1)}` : dice.pick([0, 0, 0, 0, 1, 1, 2]);
    const upper = follows()
      ? dice.pick([`${dice.pick(outer)}+${dice.between(0, 3)}`, `${size}-${dice.pick(outer)}`])
      : dice.pick([size, size, size, size, `${size}-1`, `${size}+1`, dice.pick([1, 4, 5, 16, 17])]);
    return {
      ...this.sketch.loop(counter, this.odd(0.5) ? -2 : lower, upper, this.body([...outer, counter], depth - 1)),
      step: this.odd(1.5) ? dice.between(2, 4) : 1,
      down: this.odd(1.5),
      atLeast: outer.length > 0 && this.odd(0.5) ? linear(`${dice.pick(outer)}-${dice.between(1, 5)}`) : undefined,
      below: this.odd(0.7) ? linear(`${dice.pick([...outer, "m", "p"])}+${dice.between(0, 5)}`) : undefined,
    };
  }

  private odd(weight = 1): boolean {
    return this.sketch.dice.chance(this.oddness * weight);
  }

  private body(counters: readonly string[], depth: number): Statement[] {
    const { dice } = this.sketch;
    const room = (probability: number): boolean => this.assignments < MOST_ASSIGNMENTS && dice.chance(probability);
    const main = (): Statement[] => (depth > 0 ? [this.loop(counters, depth)] : this.action(counters));
    const skip: Statement[] = this.odd(0.4) ? [{ kind: "continue", test: this.test(counters) }] : [];
    const before = room(0.25) ? this.action(counters) : [];
    const middle = this.odd() ? [when(this.test(counters), main(), room(0.4) ? this.action(counters) : [])] : main();
    return [...before, ...skip, ...middle, ...(room(0.2) ? main() : []), ...(room(0.15) ? this.action(counters) : [])];
  }

  private test(counters: readonly string[]): Value {
    const { dice } = this.sketch;
    const counter = dice.pick(counters);
    switch (dice.pick(["affine", "affine", "affine", "data", "data", "remainder", "both"])) {
      case "affine": {
        const left = dice.chance(0.3) ? `${counter}+${dice.pick(counters)}` : counter;
        return compare(
          left,
          dice.pick(["<", "<=", ">", ">=", "==", "!="]),
          `${dice.pick([...counters, "n", "m", "3"])}+${dice.between(-2, 2)}`,
        );
      }
      case "data":
        return formula(
          "$0 > $1",
          this.cell([...this.inputs, ...this.results], counters),
          this.cell(this.inputs, counters),
        );
      case "remainder":
        return formula(`$0 % ${dice.between(2, 3)} ${dice.pick(["==", "!="])} ${dice.between(0, 1)}`, {
          kind: "counter",
          name: counter,
        });
      case "both":
        return formula(dice.pick(["$0 && $1", "$0 || $1"]), this.test(counters), this.test(counters));
    }
  }

  private subscript(counter: string, counters: readonly string[]): Position {
    const { dice } = this.sketch;
    if (!this.odd()) return `${counter}+${dice.pick([0, 0, 0, 0, 0, 1, -1, 2])}`;
    const other = dice.pick(counters);
    const choice = dice.pick([
      "0",
      `2*${counter}`,
      `2*${counter}+1`,
      `${counter}+${other}`,
      `${counter}-${other}`,
      `n-1-${counter}`,
      "/",
      "%",
      "table",
    ]);
    if (choice === "/" || choice === "%")
      return {
        value: linear(`${counter}+${dice.between(-1, 1)}`),
        divided: { operator: choice, by: dice.between(2, 3) },
      };
    if (choice !== "table") return choice;
    return this.sketch.variables.length < 12 ? this.sketch.array(1, "int", { fill: "position" })(counter) : counter;
  }

  private cell(stores: readonly Store[], counters: readonly string[]): Cell {
    const { dice } = this.sketch;
    const { rank, at } = dice.pick(stores);
    const order = dice.chance(0.6) ? counters : dice.shuffled(counters);
    return at(
      ...Array.from({ length: rank }, (_, position) =>
        this.subscript(order.at(position - rank) ?? dice.pick(counters), counters),
      ),
    );
  }

  /** At most about 100. */
  private input(counters: readonly string[]): Value {
    const { dice } = this.sketch;
    if (dice.chance(0.1)) return { kind: "counter", name: dice.pick(counters) };
    return this.cell(this.inputs, counters);
  }

  private update(target: Cell, counters: readonly string[], extra: readonly Value[] = []): Statement {
    const { sketch } = this;
    const { dice } = sketch;
    const any = (): Value => (dice.chance(0.7) ? this.cell(this.results, counters) : this.input(counters));
    const [x, y, z] = [extra[0] ?? any(), any(), this.input(counters)];
    if (!this.floating) {
      const text = dice.pick([
        "$0 + $1",
        "$0 * $2 + $1",
        "$0 - $1 + $2",
        "($0 ^ $2) + 1",
        "($0 >> 1) + $1",
        "$0 / 3 + $2",
        "$0 % 7 + $1",
        "$0 < $1 ? $2 : $1",
        `__builtin_${dice.pick(["popcount", "popcount", "parity", "bswap32", "ffs"])}((unsigned)$0) / 2 + $1`,
        "__builtin_clz($0 | 1) + $1",
        "__builtin_expect($0 != 0, 1) ? __builtin_ctzll($0) : $1",
      ]);
      return assign(
        target,
        dice.pick(["=", "=", "+=", "+=", "-=", "^="]),
        formula(text, ...[x, y, z].slice(0, text.includes("$2") ? 3 : 2)),
      );
    }
    if (dice.chance(0.3))
      return assign(
        target,
        dice.pick(["+=", "-="]),
        formula("$0 * $1", extra[0] ? sketch.number(1e-5) : this.input(counters), extra[0] ?? z),
      );
    if (dice.chance(0.1)) return assign(target, "+=", formula("$1 * $0", x, sketch.number(1e-4)));
    const text = dice.pick([
      "$3 * $0 + $2",
      "$3 * ($0 + $1) - $2",
      "$3 * $0 - $3 * $1 + $2",
      "halfway($0, $1) + $2",
      "sqrt(fabs($0)) + $1 / 2",
      "$0 > $2 ? $1 : $2",
      "$0 / (1 + $2 * $2) + $3",
      "(float)$0 * $3 + $2",
    ]);
    return assign(target, "=", formula(text, x, y, z, sketch.number(0.47)));
  }

  private action(counters: readonly string[]): Statement[] {
    const { sketch } = this;
    const { dice } = sketch;
    this.assignments++;
    const target = this.cell(this.results, counters);
    const { type } = this.results[0]!;
    const kinds = { update: 12, temporary: 2, scratch: counters.length < 3 ? 1 : 0, reduction: 2, stream: 1 };
    switch (sketch.variables.length < 14 ? dice.weighted(kinds) : "update") {
      case "update":
        return [this.update(target, counters)];
      case "temporary": {
        const temporary = sketch.scalar(type);
        const set = assign(temporary, "=", this.cell(this.results, counters));
        return [this.odd() ? when(this.test(counters), set) : set, this.update(target, counters, [temporary])];
      }
      case "scratch": {
        const row = sketch.array(1, type, dice.chance(0.5) ? { layout: "local" } : {});
        const inner = [...counters, "v"];
        const fill = sketch.loop(
          "v",
          0,
          "p",
          assign(row("v"), "=", this.cell([...this.inputs, ...this.results], inner)),
        );
        return [
          fill,
          sketch.loop(
            "v",
            0,
            "p",
            this.update(this.cell(this.results, inner), inner, [row(dice.pick(["v", "p-1-v", "v+1"]))]),
          ),
        ];
      }
      case "reduction":
        return [this.reduction(counters)];
      case "stream":
        if (dice.chance(0.5))
          return [assign(target, "=", formula("$0 + $1", sketch.stream(type), this.input(counters)))];
        return [assign(sketch.stream(type), "=", this.cell(this.results, counters))];
    }
  }

  private reduction(counters: readonly string[]): Statement {
    const { sketch } = this;
    const { dice } = sketch;
    const type = this.floating ? sketch.real : dice.pick(["int", "int64_t", "unsigned"]);
    const into = dice.chance(0.6) ? sketch.scalar(type, true) : sketch.array(1, type)(dice.pick([0, ...counters]));
    const term = this.input(counters);
    const kind = dice.pick([
      "+=",
      "+=",
      "MIN",
      "MAX",
      "if",
      ...(isFloating(type) ? [] : ["^=", "|=", "&="]),
      ...(type === "unsigned" ? ["*="] : []),
    ]);
    if (kind === "if") return when(formula("$0 > $1", term, into), assign(into, "=", term));
    if (kind === "MIN" || kind === "MAX") return assign(into, "=", formula(`${kind}($0, $1)`, into, term));
    return assign(into, kind, kind === "*=" ? formula("$0 | $1", term, literal(1)) : term);
  }
}

export function freeNest(sketch: Sketch): Statement[] {
  const nest = new FreeNest(sketch);
  return sketch.dice.several(1, sketch.dice.pick([1, 2, 3]), () =>
    nest.loop([], sketch.dice.pick([1, 2, 2, 2, 2, 3, 3])),
  );
}

/** Nests with reuse: products, contractions, convolutions and chains of matrix-vector products. */
import type { Cell, ElementType, Statement, Value } from "../program.js";
import { assign, compare, downward, formula, isFloating, literal, when, type Indexer, type Sketch } from "../sketch.js";

export type Range = readonly [string, string | number, string | number];

/** The types of a result and of its inputs. Integer inputs are small, so no signed sum overflows. */
export function typesOf(sketch: Sketch): [ElementType, ElementType] {
  if (sketch.dice.chance(0.7)) return [sketch.anyReal(), sketch.anyReal()];
  return sketch.dice.pick<[ElementType, ElementType]>([
    ["int", "int"],
    ["int", "int16_t"],
    ["int", "int8_t"],
    ["int64_t", "int"],
    ["unsigned", "unsigned"],
    ["uint8_t", "uint8_t"],
    ["int16_t", "int16_t"],
    ["float", "uint8_t"],
  ]);
}

export function update(sketch: Sketch, type: ElementType, into: Cell, a: Value, b: Value): Statement {
  const { dice } = sketch;
  const factor = isFloating(type) ? sketch.number(1.3) : literal(3);
  switch (
    dice.weighted({ plain: 8, scaled: 3, spelled: 2, subtracted: 2, distance: 1, least: 2, guarded: 1, other: 1 })
  ) {
    case "plain":
      return assign(into, "+=", formula("$0 * $1", a, b));
    case "scaled":
      return assign(into, "+=", formula(dice.pick(["$2 * $0 * $1", "$0 * $1 * $2", "$0 * ($2 * $1)"]), a, b, factor));
    case "spelled":
      return assign(into, "=", formula(dice.pick(["$0 + $1 * $2", "$1 * $2 + $0"]), into, a, b));
    case "subtracted":
      return assign(into, "-=", formula("$0 * $1", a, b));
    case "distance":
      return assign(into, "+=", formula("($0 - $1) * ($0 - $1)", a, b));
    case "least":
      return assign(into, "=", formula(dice.pick(["MIN($0, $1 + $2)", "MAX($0, $1 * $2)"]), into, a, b));
    case "guarded":
      return when(formula("$0 > $1", a, b), assign(into, "+=", a));
    case "other":
      if (isFloating(type)) return assign(into, "=", formula("$3 * $0 + $1 * $2", into, a, b, sketch.number(0.9)));
      return assign(into, dice.pick(["^=", "+="]), formula("$0 & $1", a, b));
  }
}

/** Sums over `summed` for each point of `free`: as a perfect nest in any order, or with a start and a finish. */
function contract(
  sketch: Sketch,
  free: Range[],
  summed: Range[],
  ordered: boolean,
  target: Cell,
  type: ElementType,
  a: Value,
  b: Value,
): Statement[] {
  const { dice } = sketch;
  const start = dice.pick([literal(0), target, formula("$0 * 2", target)]);
  const step = (into: Cell): Statement => update(sketch, type, into, a, b);
  if (dice.chance(0.5)) {
    const finish = dice.pick([undefined, undefined, "$0 > 0 ? $0 : 0", "$0 / 3"]);
    const around = (into: Cell): Statement[] => sketch.nest(summed, step(into));
    return sketch.nest(
      free,
      sketch.accumulate(target, start, around, finish ? (total) => formula(finish, total) : undefined),
    );
  }
  const shared = dice.between(0, free.length - 1);
  const inner = [...free.slice(shared), ...summed];
  const first = start === target ? [] : sketch.nest(free.slice(shared), assign(target, "=", start));
  return sketch.nest(free.slice(0, shared), first, sketch.nest(ordered ? inner : dice.shuffled(inner), step(target)));
}

export function product(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [type, input] = typesOf(sketch);
  const [c, a] = [sketch.permuted(2, type), sketch.permuted(2, input)];
  const b = dice.chance(0.15) ? a : sketch.permuted(2, input);
  const j: Range = dice.chance(0.25)
    ? dice.pick([
        ["j", 0, "i+1"],
        ["j", "i", "n"],
        ["j", 0, "i"],
      ])
    : ["j", 0, "m"];
  const k: Range = dice.chance(0.2)
    ? dice.pick([
        ["k", 0, "i+1"],
        ["k", "i+1", "n"],
        ["k", 0, "j"],
        ["k", "j", "p"],
      ])
    : ["k", 0, "p"];
  const ordered = j[2] !== "m" || k[1] !== 0 || k[2] !== "p";
  const first = contract(sketch, [["i", 0, "n"], j], [k], ordered, c("i", "j"), type, a("i", "k"), b("k", "j"));
  if (!isFloating(type) || dice.chance(0.8)) return first;
  const [d, e] = [sketch.permuted(2, type), sketch.permuted(2, type)];
  const free: Range[] = [
    ["i", 0, "n"],
    ["j", 0, "p"],
  ];
  return [...first, ...contract(sketch, free, [["k", 0, "m"]], false, d("i", "j"), type, c("i", "k"), e("k", "j"))];
}

export function contraction(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [type, input] = typesOf(sketch);
  if (dice.chance(0.25)) {
    // A product in place, through a scratch row.
    const [a, b] = [sketch.array(3), sketch.permuted(2)];
    const row = sketch.array(1, sketch.real, dice.chance(0.5) ? { layout: "local" } : {});
    const around = (into: Cell): Statement =>
      sketch.loop("k", 0, "m", assign(into, "+=", formula("$0 * $1", a("h", "i", "k"), b("k", "j"))));
    const fill = sketch.loop("j", 0, "m", sketch.accumulate(row("j"), literal(0), around));
    return sketch.nest(
      [
        ["h", 0, "r"],
        ["i", 0, "n"],
      ],
      fill,
      sketch.loop("j", 0, "m", assign(a("h", "i", "j"), "=", row("j"))),
    );
  }
  // The extra counter joins these of the result and the two inputs.
  const joins = dice.pick(["cab", "ca", "cb", "ab"]);
  const cell = (role: string, cellType: ElementType, ...counters: string[]): Cell => {
    const all = joins.includes(role) ? ["h", ...counters] : counters;
    return (dice.chance(0.5) ? sketch.permuted(all.length, cellType) : sketch.array(all.length, cellType))(...all);
  };
  const extra: Range[] = [["h", 0, "r"]];
  const free: Range[] = dice.shuffled([...(joins === "ab" ? [] : extra), ["i", 0, "n"], ["j", 0, "m"]]);
  const summed: Range[] = dice.shuffled([...(joins === "ab" ? extra : []), ["k", 0, "p"]]);
  return contract(
    sketch,
    free,
    summed,
    false,
    cell("c", type, "i", "j"),
    type,
    cell("a", input, "i", "k"),
    cell("b", input, "k", "j"),
  );
}

export function convolution(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const [type, input] = typesOf(sketch);
  const window = (counter: string): Range =>
    dice.pick([
      [counter, 0, "r"],
      [counter, 0, 3],
      [counter, -1, 2],
    ]);
  const x = `${dice.pick([1, 1, 1, 2])}*j${dice.pick(["+", "+", "-"])}v`;
  const [i, j]: Range[] = [
    ["i", 0, "n"],
    ["j", 0, "m"],
  ] as const;
  const run = (free: Range[], summed: Range[], image: string[], weights: string[]): Statement[] => {
    const out = sketch.array(free.length, type)(...free.map(([counter]) => counter));
    const [a, b] = [image, weights].map((subscripts) => sketch.array(subscripts.length, input)(...subscripts));
    return contract(sketch, free, summed, false, out, type, a!, b!);
  };
  switch (dice.pick(["filter", "image", "image", "layer", "bordered"])) {
    case "filter":
      return run([j!], [["v", 0, "p"]], [x], ["v"]);
    case "image":
      return run([i!, j!], [window("u"), window("v")], ["i+u", x], ["u", "v"]);
    case "layer":
      return run(
        [["h", 0, "t"], ["i", 0, "r"], j!],
        [["k", 0, "r"], window("u"), window("v")],
        ["k", "i+u", x],
        ["h", "k", "u", "v"],
      );
    case "bordered": {
      const [out, image, weights] = [sketch.array(2, type), sketch.array(2, input), sketch.array(1, input)];
      const inside = formula("$0 && $1", compare("j+v", ">=", "1"), compare("j+v", "<=", "m"));
      const around = (into: Cell): Statement =>
        sketch.loop("v", 0, "r", when(inside, update(sketch, type, into, image("i", "j+v-1"), weights("v"))));
      return sketch.nest([i!, j!], sketch.accumulate(out("i", "j"), literal(0), around));
    }
  }
}

export function matrixVector(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const matrix = sketch.array(2);
  const vectors: Indexer[] = [sketch.array(1), sketch.array(1)];
  const columns = dice.pick(["n", "m", "m", "i"]);
  const fused = dice.chance(0.4);
  const passes = dice.several(2, 3, (): Statement[] => {
    const [input, other, output] = [dice.pick(vectors), dice.pick(vectors), sketch.array(1)];
    const across = (statement: Statement): Statement =>
      downward(sketch.loop("j", 0, columns, statement), dice.chance(0.1));
    const kind = dice.pick(["rows", "rows", "columns", "columns", "outer"]);
    if (kind === "outer")
      return [
        across(assign(matrix("i", "j"), "+=", formula("$2 * $0 * $1", input("i"), other("j"), sketch.number(0.001)))),
      ];
    vectors.push(output);
    if (kind === "columns")
      return [across(assign(output("j"), "+=", formula("$0 * $1", matrix("i", "j"), input("i"))))];
    const around = (into: Cell): Statement =>
      across(assign(into, "+=", formula("$0 * $1", matrix("i", "j"), input("j"))));
    return sketch.accumulate(output("i"), dice.pick([literal(0), output("i")]), around);
  });
  return (fused ? [passes.flat()] : passes).map((pass) => sketch.loop("i", 0, "n", pass));
}

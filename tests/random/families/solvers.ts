/** Nests in which later results use earlier ones: factorizations, triangular solves, shortest paths, dynamic programs. */
import type { Cell, Statement, Value } from "../program.js";
import { assign, compare, downward, formula, literal, when, type Sketch } from "../sketch.js";

export function factorization(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const matrix = sketch.array(2, sketch.real, { fill: "dominant" });
  const transposed = dice.chance(0.3);
  const a = (row: string, column: string): Cell => (transposed ? matrix(column, row) : matrix(row, column));
  const less = (into: Cell, x: Value, y: Value): Statement => assign(into, "-=", formula("$0 * $1", x, y));
  const over = (pivot: Value) => (total: Value) => formula("$0 / $1", total, pivot);
  const root = (total: Value): Value => formula(sketch.real === "float" ? "sqrtf($0)" : "sqrt($0)", total);
  const reduced = (
    target: Cell,
    from: string,
    to: string,
    x: Value,
    y: Value,
    finish?: (total: Value) => Value,
  ): Statement[] => sketch.accumulate(target, target, (into) => sketch.loop("k", from, to, less(into, x, y)), finish);

  switch (
    dice.pick([
      "lu-rows",
      "lu-right",
      "cholesky-rows",
      "cholesky-right",
      "solve",
      "solve-many",
      "multiply",
      "orthogonalize",
    ])
  ) {
    case "lu-rows": {
      const left = sketch.loop(
        "j",
        0,
        "i",
        reduced(a("i", "j"), "0", "j", a("i", "k"), a("k", "j"), over(a("j", "j"))),
      );
      return [
        sketch.loop(
          "i",
          0,
          "n",
          left,
          sketch.loop("j", "i", "n", reduced(a("i", "j"), "0", "i", a("i", "k"), a("k", "j"))),
        ),
      ];
    }
    case "lu-right": {
      const fused = dice.chance(0.5);
      const factor = fused && dice.chance(0.5) ? sketch.scalar() : a("i", "k");
      const scale = assign(factor, "=", over(a("k", "k"))(a("i", "k")));
      const row = sketch.loop("j", "k+1", "n", less(a("i", "j"), factor, a("k", "j")));
      const passes = fused ? [[scale, row]] : [[scale], [row]];
      return [
        sketch.loop(
          "k",
          0,
          "n",
          passes.map((pass) => sketch.loop("i", "k+1", "n", pass)),
        ),
      ];
    }
    case "cholesky-rows": {
      const left = sketch.loop(
        "j",
        0,
        "i",
        reduced(a("i", "j"), "0", "j", a("i", "k"), a("j", "k"), over(a("j", "j"))),
      );
      return [sketch.loop("i", 0, "n", left, reduced(a("i", "i"), "0", "i", a("i", "k"), a("i", "k"), root))];
    }
    case "cholesky-right": {
      const column = sketch.loop("i", "k+1", "n", assign(a("i", "k"), "/=", a("k", "k")));
      const rest = sketch.nest(
        [
          ["i", "k+1", "n"],
          ["j", "k+1", "i+1"],
        ],
        less(a("i", "j"), a("i", "k"), a("j", "k")),
      );
      return [sketch.loop("k", 0, "n", assign(a("k", "k"), "=", root(a("k", "k"))), column, rest)];
    }
    case "solve": {
      const x = sketch.array(1);
      const forward = sketch.loop("i", 0, "n", reduced(x("i"), "0", "i", a("i", "k"), x("k"), over(a("i", "i"))));
      const backward = sketch.loop("i", 0, "n", reduced(x("i"), "i+1", "n", a("i", "k"), x("k"), over(a("i", "i"))));
      return dice.pick([[forward], [downward(backward)], [forward, downward(backward)]]);
    }
    case "solve-many": {
      const x = sketch.permuted(2);
      const ranges = dice.shuffled([
        ["i", 0, "n"],
        ["j", 0, "m"],
      ] as const);
      return sketch.nest(ranges, reduced(x("i", "j"), "0", "i", a("i", "k"), x("k", "j"), over(a("i", "i"))));
    }
    case "multiply": {
      const x = sketch.permuted(2);
      return sketch.nest(
        [
          ["i", 0, "n"],
          ["j", 0, "m"],
        ],
        reduced(x("i", "j"), "i+1", "n", a("k", "i"), x("k", "j")),
      );
    }
    case "orthogonalize": {
      const [q, r, norm] = [sketch.permuted(2), sketch.array(2), sketch.scalar()];
      const dot = (x: Value, y: Value) => (into: Cell) =>
        sketch.loop("i", 0, "n", assign(into, "+=", formula("$0 * $1", x, y)));
      const project = sketch.accumulate(r("k", "j"), literal(0), dot(q("i", "k"), a("i", "j")));
      const normalize = sketch.loop("i", 0, "n", assign(q("i", "k"), "=", over(norm)(a("i", "k"))));
      const rest = sketch.loop(
        "j",
        "k+1",
        "n",
        project,
        sketch.loop("i", 0, "n", less(a("i", "j"), q("i", "k"), r("k", "j"))),
      );
      return [
        sketch.loop(
          "k",
          0,
          "n",
          sketch.accumulate(norm, literal(0), dot(a("i", "k"), a("i", "k")), root),
          normalize,
          rest,
        ),
      ];
    }
  }
}

export function shortestPaths(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick(["int", "unsigned", "uint8_t", "int16_t", sketch.real, sketch.real]);
  const d = sketch.array(2, type, { fill: "positive" });
  // In the last two, a step changes its own pivot row and column, so their order within the step shows.
  const path = formula(dice.pick(["$0 + $1", "$0 + $1", "($0 + $1) / 3", "$0 / 2 + $1 / 4"]), d("i", "k"), d("k", "j"));
  const relax = dice.chance(0.7)
    ? assign(d("i", "j"), "=", formula("MIN($0, $1)", d("i", "j"), path))
    : when(formula("$1 < $0", d("i", "j"), path), assign(d("i", "j"), "=", path));
  return sketch.nest(
    [
      ["k", 0, "n"],
      ...dice.shuffled([
        ["i", 0, "n"],
        ["j", 0, "n"],
      ] as const),
    ],
    relax,
  );
}

export function dynamicProgram(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick(["int", "int", "unsigned", sketch.real]);
  const [table, x, y] = [sketch.array(2, type), sketch.array(1, type), sketch.array(1, type)];
  const best = dice.pick(["MIN", "MAX"]);
  const improve = (into: Cell, a: Value, b: Value): Statement =>
    assign(into, "=", formula(`${best}($0, $1 + $2)`, into, a, b));
  if (dice.chance(0.5)) {
    const score = formula(dice.pick(["$0 > $1 ? 2 : 1", "$0 - $1"]), x("i"), y("j"));
    const choice = formula(
      `${best}(${best}($0, $1) + 1, $2 + $3)`,
      table("i-1", "j"),
      table("i", "j-1"),
      table("i-1", "j-1"),
      score,
    );
    return sketch.nest(
      dice.shuffled([
        ["i", 1, "n"],
        ["j", 1, "m"],
      ] as const),
      assign(table("i", "j"), "=", choice),
    );
  }
  // The two parts of an interval share no element, so a cell is at most the sum of a row of inputs.
  const pair = when(compare("i+1", "<", "j"), improve(table("i", "j"), table("i+1", "j-1"), x("i")));
  const splits = sketch.loop(
    "k",
    dice.pick(["i", "i+1"]),
    "j",
    improve(table("i", "j"), table("i", "k"), table("k+1", "j")),
  );
  return [downward(sketch.loop("i", 0, "n", sketch.loop("j", "i+1", "n", dice.chance(0.5) ? pair : [], splits)))];
}

/** The best score of each interval, from its ends and from each way to split it, as in RNA folding. */
export function intervalProgram(sketch: Sketch): Statement[] {
  const { dice } = sketch;
  const type = dice.pick(["int", "int", "int", "int16_t", "int64_t", "unsigned"]);
  const [table, letter] = [sketch.array(2, type), sketch.array(1, "int8_t")];
  const [best, better] = dice.pick([
    ["MAX", ">"],
    ["MAX", ">"],
    ["MIN", "<"],
  ]);
  const cell = table("i", "j");
  const into = dice.chance(0.25) ? sketch.scalar(type) : cell;
  const improve = (value: Value): Statement =>
    dice.pick([
      assign(into, "=", formula(`${best}($0, $1)`, into, value)),
      assign(into, "=", formula(`$0 ${better}= $1 ? $0 : $1`, into, value)),
      when(formula(`$1 ${better} $0`, into, value), assign(into, "=", value)),
    ]);
  const paired = formula("$0 + ($1 + $2 > 3 ? 1 : 0)", table("i+1", "j-1"), letter("i"), letter("j"));
  const ends = [
    improve(table("i", "j-1")),
    improve(table("i+1", "j")),
    when(compare("i", "<", "j-1"), improve(paired), dice.chance(0.5) ? improve(table("i+1", "j-1")) : []),
  ].filter(() => dice.chance(0.6));
  const split = formula("$0 + $1", table("i", "k"), table("k+1", "j"));
  const splits = downward(sketch.loop("k", dice.pick(["i", "i+1"]), "j", improve(split)), dice.chance(0.1));
  const steps = dice.chance(0.7) ? [...ends, splits] : [splits, ...ends];
  const body = into === cell ? steps : [assign(into, "=", cell), ...steps, assign(cell, "=", into)];
  return dice.chance(0.7)
    ? [downward(sketch.loop("i", 0, "n", sketch.loop("j", "i+1", "n", body)))]
    : [sketch.loop("j", 0, "n", downward(sketch.loop("i", 0, "j", body)))];
}
